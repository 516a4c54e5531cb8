package walsim.analysis.index;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Table;
import walsim.engine.page.Page;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.IndexScan;
import walsim.engine.settings.Settings;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.primary.Primary;
import walsim.primary.btree.Btree;
import walsim.primary.log.WalWriter;
import walsim.wal.Lsn;
import walsim.wal.MemoryWalStore;
import walsim.wal.record.Checkpoint;

/** The empty file of an index {@code i} on columns c0, c1 and so on, with no heap behind it. */
final class WrittenIndex implements AutoCloseable {
  final IndexDefinition definition;
  final Btree tree;
  private final Engine engine;
  private final BtreeReader reader;
  private final RelationFork fork;

  WrittenIndex(List<DataType> types, List<IndexDefinition.KeyColumn> keys, int maxKeysPerPage) {
    var columns = new ArrayList<Attribute>();
    types.forEach(type -> columns.add(Attribute.of("c" + columns.size(), type)));
    definition =
        IndexDefinition.of("i", Table.createLocator(16384), new TupleDescriptor(columns), keys);
    Settings settings =
        Settings.DEFAULTS.with(List.of("walsim.max_keys_per_page=" + maxKeysPerPage));
    Checkpoint first = Primary.createInitialControlFile(1, settings).checkpoint();
    engine = Engine.create(new LiveRuntime(0, _ -> {}), settings, new OverlayDisk(null));
    engine.procArray().resetXidCounters(first.nextXid());
    var end = new EndOfRecoveryInfo(Lsn.NONE, first.redoLsn(), 1, first.nextXid(), first.nextOid());
    reader = new BtreeReader(engine.runtime(), engine.bufferPool(), definition.locator(), "i");
    fork = reader.fork();
    engine.bufferPool().createFork(fork);
    tree =
        new Btree(
            engine, new WalWriter(engine, new MemoryWalStore(), end, _ -> {}), definition, "t");
  }

  /** Advances the horizon, so that the deleted pages can be reused. */
  void consumeXid() {
    engine.procArray().resetXidCounters(engine.procArray().nextXid() + 1);
  }

  int getBlockCount() {
    return engine.bufferPool().getBlockCount(fork);
  }

  Page copyPage(int block) {
    return engine.bufferPool().copyPage(fork, block);
  }

  /** Checks the tree as if it had the order of {@code expected}. */
  void checkStructure(IndexDefinition expected) {
    new BtreeStructureCheck(
            getBlockCount(),
            this::copyPage,
            hasHeapTidKey -> new BtreePageCheck(expected, hasHeapTidKey, Long.MAX_VALUE, null))
        .checkTree();
  }

  List<Long> scanTids(IndexRange range, Direction direction) {
    var scan = new IndexScan(reader, range, direction);
    var tids = new ArrayList<Long>();
    for (long tid = scan.nextTid(); tid != IndexScan.END; tid = scan.nextTid()) {
      tids.add(tid);
    }
    return tids;
  }

  @Override
  public void close() {
    engine.disk().close();
  }
}

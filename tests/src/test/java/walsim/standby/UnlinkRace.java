package walsim.standby;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.page.Page;
import walsim.engine.page.SearchKey;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.KeyRange;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.wal.FileIo;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.queue.QueueStore;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.Checkpoint;

/**
 * A minimal form of the unlink race, for an external model checker: a backward scan over three leaf
 * pages, concurrent with the redo of one record. Each instance is one run.
 */
public final class UnlinkRace {
  private static final List<Page> pages = new ArrayList<>();
  private static RelFileLocator index;
  private static Settings settings =
      Settings.DEFAULTS.with(List.of("walsim.max_keys_per_page=4", "shared_buffers=1MB"));
  private static byte[] unlink;
  private static long unlinkLsn;
  private static long runCount;

  private final BtreeReader reader;
  private final BtreeRedo redo;
  private final WalRecord record =
      new WalRecord().decode(unlink, 0, unlinkLsn, unlinkLsn + unlink.length);

  public UnlinkRace() {
    runCount++;
    Engine engine = Engine.create(new LiveRuntime(0, _ -> {}), settings, new OverlayDisk(null));
    reader = new BtreeReader(engine.runtime(), engine.bufferPool(), index, "t_pkey");
    for (int block = 0; block < pages.size(); block++) {
      Buffer buffer = engine.bufferPool().pinAndLockForOverwrite(reader.fork(), block);
      System.arraycopy(pages.get(block).bytes(), 0, buffer.page().bytes(), 0, Page.SIZE);
      buffer.unlockExclusiveAndUnpin();
    }
    var conflicts = new ConflictResolver(engine, new StandbyDelayTimer(engine));
    var blocks =
        new BlockRedo(
            engine.bufferPool(),
            conflicts,
            new PageRedoStatus(_ -> {}, new InvalidPages(engine.bufferPool())),
            RecoveryStart.withoutFiles(unlinkLsn));
    redo = new BtreeRedo(engine, blocks, conflicts);
  }

  /** Returns the message of the error that ended the scan, or an empty string. */
  public String scanBackward() {
    try {
      Buffer leaf = reader.findLeaf(SearchKey.Endpoint.LAST);
      while (leaf != null) {
        leaf = reader.stepLeft(leaf);
      }
      return "";
    } catch (SqlException error) {
      return error.getMessage();
    }
  }

  public void redoUnlink() {
    redo.redo(record, 0);
  }

  public static long getRunCount() {
    return runCount;
  }

  /**
   * Runs the scenario's setup on a primary, and saves the index pages from just before the unlink
   * record.
   */
  public static void prepareIndex(boolean faulty) {
    settings = faulty ? settings.with(Variant.UNLINK_ONE_PAGE_AT_A_TIME) : settings;
    Path directory = FileIo.call(() -> Files.createTempDirectory("walsim-race"));
    ControlFile control = Primary.createInitialControlFile(1, settings);
    Checkpoint first = control.checkpoint();
    try (var store = QueueStore.open(directory, 1, first.redoLsn(), false);
        var disk = new OverlayDisk(null)) {
      Engine writer = Engine.create(new LiveRuntime(0, _ -> {}), settings, disk);
      writer.procArray().resetXidCounters(first.nextXid());
      var end =
          new EndOfRecoveryInfo(Lsn.NONE, first.redoLsn(), 1, first.nextXid(), first.nextOid());
      var primary =
          new Primary(
              writer, store, writer.createStandbyConnections(List::of), control, end, List.of());
      primary.logEndOfRecovery(false);
      primary.allowWrites();
      WriteStatements sql = primary.createStatements(writer.connect("writer"));
      index = sql.createTable("t").getPrimaryKey().locator();
      sql.insert("t", new KeyRange(1, 9), 0);
      sql.delete("t", new KeyRange(4, 6));
      sql.vacuum("t", true);
      primary.wal().flushAll();
      store.scan(first.redoLsn(), UnlinkRace::captureUnlinkRecord);
      Engine standby = Engine.create(writer.runtime(), settings, disk);
      new Recovery(standby, store, RecoveryStart.withoutFiles(first.redoLsn()), _ -> {})
          .replayStored(new RecoveryTarget.AtLsn(unlinkLsn));
      RelationFork fork = standby.bufferPool().getFork(index, ForkNumber.MAIN);
      while (pages.size() < standby.bufferPool().getBlockCount(fork)) {
        pages.add(standby.bufferPool().copyPage(fork, pages.size()));
      }
    } finally {
      FileIo.deleteTree(directory);
    }
  }

  private static boolean captureUnlinkRecord(WalRecord record) {
    unlinkLsn = record.lsn();
    unlink = Arrays.copyOfRange(record.bytes(), record.offset(), record.offset() + record.length());
    return record.type() != RecordType.BTREE_UNLINK;
  }
}

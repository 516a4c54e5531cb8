package walsim.check;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import walsim.engine.Engine;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Table;
import walsim.engine.scan.HeapScan;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.xact.CommitLog;

/**
 * Reads a node's committed rows without a snapshot or a lock. No transaction may write
 * concurrently.
 */
public final class CommittedDataReader {
  private CommittedDataReader() {}

  public static CatalogSnapshot readCatalog(Engine engine) {
    return engine.catalog().read(createCommittedFilter(engine.commitLog()));
  }

  /** Returns the committed rows of {@code table}, in no particular order. */
  public static List<RowValues> readRowValues(Engine engine, Table table) {
    return readRows(engine, table, createCommittedFilter(engine.commitLog()));
  }

  /** Returns every row version that the heap of {@code table} contains, visible or not. */
  static List<RowValues> readAllVersions(Engine engine, Table table) {
    return readRows(engine, table, (_, _) -> true);
  }

  private static List<RowValues> readRows(Engine engine, Table table, HeapScan.Filter filter) {
    var rows = new ArrayList<RowValues>();
    var decoder = new TupleDecoder(table.descriptor(), ToastReader.NONE);
    HeapScan.forEach(
        engine.bufferPool(),
        table.heapLocator(),
        filter,
        (tuple, tid) ->
            rows.add(
                RowValues.copyOf(
                    decoder.setHeapTuple(tuple.bytes(), tuple.position(), tuple.getLength(tid)))));
    return rows;
  }

  /** Returns the committed values of the key-value table {@code table} by id. */
  public static NavigableMap<Long, Long> readRows(Engine engine, Table table) {
    var rows = new TreeMap<Long, Long>();
    HeapScan.forEach(
        engine.bufferPool(),
        table.heapLocator(),
        createCommittedFilter(engine.commitLog()),
        (row, _) -> rows.put(row.getColumn(0), row.getColumn(1)));
    return rows;
  }

  private static HeapScan.Filter createCommittedFilter(CommitLog log) {
    return (row, _) -> log.isCommitted(row.xmin()) && !log.isCommitted(row.deleterXid());
  }
}

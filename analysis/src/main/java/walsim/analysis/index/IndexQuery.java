package walsim.analysis.index;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.TupleDescriptor;
import walsim.wal.ForkNumber;

/**
 * One reader's scan of a real table through an index, and the heap scan that it must match. The
 * session is in a repeatable read transaction that holds AccessShareLocks on both relations.
 */
record IndexQuery(
    Engine engine, Relation table, TupleDescriptor tableColumns, IndexDefinition index) {
  /** The scan keeps a pin between two fetches, as a cursor does. */
  private static final int FETCH_SIZE = 1000;

  /** Returns empty if the index was dropped or invalidated. */
  static Optional<IndexQuery> find(
      Engine engine, DatabaseCatalog catalog, int tableOid, int indexOid) {
    Relation table = catalog.findRelation(tableOid).orElse(null);
    if (table != null && IndexDefinitions.isRecoveredTable(table)) {
      for (Index index : catalog.listIndexes(table)) {
        if (index.relation().oid() == indexOid && IndexDefinitions.isScannable(index)) {
          IndexDefinition definition = IndexDefinitions.create(catalog, table, index);
          return Optional.of(
              new IndexQuery(engine, table, catalog.getDescriptor(table), definition));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Runs the scans, and returns a description of their first difference, or null.
   *
   * @param checkStop throws to end the query early
   */
  @Nullable String run(Session session, Direction direction, Runnable checkStop) {
    BufferPool pool = engine.bufferPool();
    Visibility visibility = session.runQuery(Transaction::createVisibility);
    RelationFork heap =
        session.runQuery(_ -> pool.getFork(table.requireLocator(), ForkNumber.MAIN));
    int blockCount = pool.getBlockCount(heap);
    Runnable checkInterrupts =
        () -> {
          session.backend().checkInterrupts();
          checkStop.run();
        };
    for (long first = 0; first == 0 || first < blockCount; first += IndexScanCheck.BLOCK_COUNT) {
      var check = new IndexScanCheck(index, tableColumns, direction, (int) first);
      session.execute(_ -> scanHeap(visibility, check, checkInterrupts));
      TableScan scan =
          session.runQuery(transaction -> {
            var reader = new BtreeReader(engine.runtime(), pool, index.locator(), index.name());
            var opened =
                new TableScan(
                    pool,
                    heap,
                    reader,
                    IndexRange.ALL,
                    direction,
                    visibility,
                    _ -> checkInterrupts.run());
            transaction.registerScan(opened);
            return opened;
          });
      int rowCount;
      do {
        rowCount = session.runQuery(_ -> scan.fetch(FETCH_SIZE, check::addIndexRow));
      } while (rowCount == FETCH_SIZE);
      String failure = check.findFailure();
      if (failure != null) {
        return describeScan(direction) + " " + failure;
      }
    }
    return null;
  }

  private void scanHeap(Visibility visibility, IndexScanCheck check, Runnable checkInterrupts) {
    HeapScan.forEach(
        engine.bufferPool(),
        table.requireLocator(),
        (tuple, _) -> {
          checkInterrupts.run();
          return visibility.test(tuple);
        },
        (_, tid) -> check.addHeapRow(tid));
  }

  private String describeScan(Direction direction) {
    return (direction == Direction.FORWARD ? "a forward" : "a backward")
        + " scan of index "
        + table.schema()
        + "."
        + index.name()
        + " in database "
        + table.database().name();
  }
}

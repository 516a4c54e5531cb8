package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.engine.buffer.BufferPool;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.Visibility;
import walsim.wal.ForkNumber;

/**
 * Decides whether a transaction that began before the base's checkpoint had changed a selected
 * table by then. Until its commit, every tuple that it has inserted or deleted is on a page with
 * its xid. So its changes are complete if they account for all such tuples.
 */
final class EarlyChangeSearch {
  /** 1 GB. Larger selections are not scanned. */
  private static final int MAX_BLOCK_COUNT = 131_072;

  private final RecordedCluster cluster;
  private final TableResolver tables;
  private final BufferPool pool;

  EarlyChangeSearch(RecordedCluster cluster, TableResolver tables) {
    this.cluster = cluster;
    this.tables = tables;
    this.pool = cluster.engine().bufferPool();
  }

  /** {@code transaction} has the changes that were replayed, and has not been committed yet. */
  boolean provesComplete(DecodedTransaction transaction) {
    List<Relation> selected = listSelectedTables(cluster.catalog());
    if (!transaction.isComplete()
        || !selected.equals(listSelectedTables(cluster.getWriterCatalog()))) {
      return false;
    }
    long blockCount = 0;
    for (Relation table : selected) {
      tables.requireRedone(table.requireLocator());
      blockCount += pool.getBlockCount(pool.getFork(table.requireLocator(), ForkNumber.MAIN));
    }
    if (blockCount > MAX_BLOCK_COUNT) {
      return false;
    }
    long unexplainedCount = 0;
    for (Relation table : selected) {
      unexplainedCount += countXidReferences(table, transaction::isOwnXid);
    }
    for (TableSummary table : transaction.summarizeTables()) {
      unexplainedCount -= table.inserts() + 2 * table.updates() + table.deletes();
    }
    return unexplainedCount == 0;
  }

  private List<Relation> listSelectedTables(ClusterCatalog catalog) {
    var selected = new ArrayList<Relation>();
    for (Database database : catalog.listDatabases()) {
      if (tables.matcher().matchesDatabase(database)) {
        for (Relation relation : catalog.open(database).listRelations()) {
          if (tables.matcher().isSelectedTable(catalog, relation)) {
            selected.add(relation);
          }
        }
      }
    }
    return selected;
  }

  private long countXidReferences(Relation table, IntPredicate isOwnXid) {
    cluster.requireCompleteFile(table.requireLocator());
    Visibility visibility = cluster.takeSnapshot();
    long[] count = {0};
    HeapScan.forEach(
        pool,
        table.requireLocator(),
        (_, _) -> true,
        (tuple, _) -> {
          count[0] += isOwnXid.test(tuple.xmin()) ? 1 : 0;
          count[0] += isOwnXid.test(visibility.getUpdaterXid(tuple)) ? 1 : 0;
        });
    return count[0];
  }
}

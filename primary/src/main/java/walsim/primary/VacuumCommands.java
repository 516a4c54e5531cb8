package walsim.primary;

import java.util.ArrayList;
import java.util.concurrent.TimeUnit;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.primary.btree.BtreeVacuum;
import walsim.primary.heap.HeapVacuum;
import walsim.primary.heap.Pruner;
import walsim.primary.log.CheckpointDelay;
import walsim.primary.log.WalWriter;

/** VACUUM of a table or of the catalog. */
final class VacuumCommands {
  private static final long LOCK_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final int LOCK_ATTEMPTS = 20;

  private final RelationStorage storage;
  private final Engine engine;
  private final WalWriter wal;
  private final CheckpointDelay checkpointDelay;
  private final Pruner pruner;

  VacuumCommands(RelationStorage storage, CheckpointDelay checkpointDelay, Pruner pruner) {
    this.storage = storage;
    this.engine = storage.engine();
    this.wal = storage.wal();
    this.checkpointDelay = checkpointDelay;
    this.pruner = pruner;
  }

  void vacuumTable(Transaction transaction, String name, boolean mayWait, boolean truncate) {
    vacuumLockedTable(
        transaction,
        transaction.lockTable(name, LockMode.SHARE_UPDATE_EXCLUSIVE, mayWait),
        truncate);
  }

  /**
   * Vacuums a table that the statement names. The name is first resolved under an AccessShareLock
   * that is released again (expand_vacuum_rel), so a later waiter can get the table before vacuum
   * does. That lock is omitted if the table is free, where it has no effect.
   */
  void vacuumNamedTable(Transaction transaction, String name, boolean truncate) {
    Table table;
    try {
      table = transaction.lockTable(name, LockMode.SHARE_UPDATE_EXCLUSIVE, false);
    } catch (SqlException error) {
      if (error.state() != SqlState.LOCK_NOT_AVAILABLE) {
        throw error;
      }
      transaction.awaitLockAvailability(
          transaction.getCatalogSnapshot().getTable(name).lockTag(), LockMode.ACCESS_SHARE);
      table = transaction.lockTable(name, LockMode.SHARE_UPDATE_EXCLUSIVE, true);
    }
    vacuumLockedTable(transaction, table, truncate);
  }

  private void vacuumLockedTable(Transaction transaction, Table table, boolean truncate) {
    var heap = new HeapVacuum(engine, wal, table.heapLocator());
    var indexes = new ArrayList<BtreeVacuum>();
    for (Index index : table.indexes()) {
      indexes.add(new BtreeVacuum(storage.openBtree(table, index)));
    }
    heap.pruneAndCollectDeadItems(pruner);
    if (heap.hasDeadItems()) {
      indexes.forEach(index -> index.removeEntries(heap::isDead));
    }
    heap.markDeadItemsUnused();
    indexes.forEach(BtreeVacuum::recyclePages);
    if (truncate && heap.shouldTruncate() && lockWithoutQueueing(transaction, table)) {
      heap.truncate(checkpointDelay);
    }
  }

  /**
   * Retries the AccessExclusiveLock without queueing, since a queued request would block others.
   */
  private boolean lockWithoutQueueing(Transaction transaction, Table table) {
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      if (transaction.acquireLock(table.lockTag(), LockMode.ACCESS_EXCLUSIVE, false)) {
        return true;
      }
      engine.runtime().sleep(LOCK_RETRY_NANOS);
    }
    return false;
  }

  /** The catalog has no index, and is read without a lock, so it is never truncated. */
  void vacuumCatalog(Transaction transaction) {
    transaction.acquireLock(
        LockTag.ofRelation(Table.DATABASE, Catalog.OID), LockMode.SHARE_UPDATE_EXCLUSIVE, true);
    var heap = new HeapVacuum(engine, wal, Catalog.LOCATOR);
    heap.pruneAndCollectDeadItems(pruner);
    heap.markDeadItemsUnused();
  }
}

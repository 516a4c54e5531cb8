package walsim.engine;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Relation;
import walsim.engine.catalog.Sequence;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.scan.CommandIds;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.Visibility;
import walsim.engine.xact.Snapshot;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;

/** The transaction in which a statement runs. Guarded by its session's LWLock. */
public final class Transaction {
  private final Engine engine;
  private final Backend backend;
  private final TransactionStack stack;
  private final SnapshotManager snapshotManager;
  private Isolation isolation;

  Transaction(Engine engine, Backend backend, Isolation isolation) {
    this.engine = engine;
    this.backend = backend;
    this.isolation = isolation;
    this.stack = new TransactionStack(engine, backend);
    this.snapshotManager = stack.snapshotManager();
  }

  /** For the session, which defines savepoints and ends the transaction. */
  TransactionStack stack() {
    return stack;
  }

  public Backend backend() {
    return backend;
  }

  public Isolation isolation() {
    return isolation;
  }

  void setIsolation(Isolation level) {
    isolation = level;
  }

  /** Throws unless {@code SET TRANSACTION mode} may still change this transaction. */
  void requireUnstarted(String mode) {
    if (snapshotManager.isFirstSnapshotSet() || stack.isInSubtransaction()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION,
          "SET TRANSACTION "
              + mode
              + (snapshotManager.isFirstSnapshotSet()
                  ? " must be called before any query"
                  : " must not be called in a subtransaction"));
    }
  }

  /**
   * Returns the snapshot for a statement that opens no scan. It is retained at least until the
   * statement ends.
   */
  public Snapshot getSnapshot() {
    setFirstSnapshot();
    return snapshotManager.getSnapshot();
  }

  /** Fixes the isolation level and, at repeatable read, the snapshot (FirstSnapshotSet). */
  void setFirstSnapshot() {
    snapshotManager.markFirstSnapshotSet();
    if (isolation == Isolation.REPEATABLE_READ) {
      snapshotManager.takeTransactionSnapshot();
    }
  }

  /** Returns an id by which others can import the current snapshot, until this transaction ends. */
  public String exportSnapshot() {
    if (stack.isInSubtransaction()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION, "cannot export a snapshot from a subtransaction");
    }
    return snapshotManager.exportSnapshot(getSnapshot());
  }

  public void importSnapshot(String id) {
    if (snapshotManager.isFirstSnapshotSet()
        || topXid() != Xids.NONE
        || stack.isInSubtransaction()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION,
          "SET TRANSACTION SNAPSHOT must be called before any query");
    }
    if (isolation != Isolation.REPEATABLE_READ) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ");
    }
    snapshotManager.importSnapshot(id);
  }

  /** The top-level xid, or {@link Xids#NONE} if nothing was written yet. */
  public int topXid() {
    return stack.topXid();
  }

  /** Whether an xid is this transaction's, or that of a subtransaction that has not aborted. */
  public boolean ownsXid(int xid) {
    return stack.ownsXid(xid);
  }

  /**
   * Returns the xid of the innermost level. Assigns it if necessary, after those of its parents.
   */
  public int getOrAssignXid() {
    return stack.getOrAssignXid();
  }

  /** Does {@link #getOrAssignXid} for a caller that writes no WAL. */
  public void assignXidWithoutWrite() {
    stack.getOrAssignXidWithoutWrite();
  }

  public int getOrAssignTopXid() {
    return stack.getOrAssignTopXid();
  }

  /**
   * Takes a lock until the innermost level aborts or the transaction ends. An AccessExclusiveLock
   * on a relation is logged, so that standbys take it too.
   *
   * @return false if the lock is unavailable and {@code mayWait} is false
   */
  public boolean acquireLock(LockTag tag, LockMode mode, boolean mayWait) {
    return stack.acquireLock(tag, mode, mayWait);
  }

  /**
   * Records a catalog change that invalidates cached data of {@code relation}. The message is
   * logged now, for the decoding of this transaction, and again in the commit record, for all
   * others.
   */
  public void invalidateRelation(int relation) {
    stack.invalidateRelation(relation);
  }

  /**
   * Sets the xid of a record that logical decoding reads. The first such record of a subtransaction
   * also gets the top-level xid.
   */
  public RecordBuilder attachXids(RecordBuilder record) {
    return stack.attachXids(record);
  }

  /** Schedules files for deletion at commit and at abort. */
  public void scheduleFileDeletion(
      List<RelFileLocator> dropOnCommit, List<RelFileLocator> dropOnAbort) {
    stack.scheduleFileDeletion(dropOnCommit, dropOnAbort);
  }

  /** Builds the PREPARE record. The transaction remains active until its session releases it. */
  public PrepareRecord toPrepareRecord(String gid) {
    return stack.toPrepareRecord(gid);
  }

  /** Waits until another transaction or subtransaction has ended (XactLockTableWait). */
  public void awaitTransactionEnd(int xid) {
    // A released subtransaction releases its xid lock, and continues as part of its top-level xid.
    for (int attempt = 0; engine.procArray().isRunning(xid, engine.commitLog()); attempt++) {
      // The xid is in the proc array, but its transaction has not yet acquired the xid lock.
      if (attempt > 1) {
        backend.sleep(TimeUnit.MILLISECONDS.toNanos(1));
      }
      LockTag tag =
          LockTag.ofTransaction(attempt == 0 ? xid : engine.subtransactions().getTopXid(xid));
      awaitLockAvailability(tag, LockMode.SHARE);
    }
  }

  /** Acquires a lock, and releases it at once. */
  public void awaitLockAvailability(LockTag tag, LockMode mode) {
    backend.acquireLock(
        tag, mode, true, () -> engine.lockManager().release(backend.lockOwner(), tag, mode));
  }

  /** The tables that exist now, by name. */
  public Map<String, Table> getTables() {
    return getCatalogSnapshot().tables();
  }

  /** The catalog as it is now, with this transaction's own changes. */
  public CatalogSnapshot getCatalogSnapshot() {
    return stack.hasChangedCatalog()
        ? snapshotManager.getChangedCatalog()
        : engine.catalog().getOrLoad(snapshotManager::readCatalog);
  }

  /**
   * Looks up and locks a relation. Repeats {@code lookup} after the lock is granted, because {@code
   * name} may refer to another relation by then (RangeVarGetRelidExtended).
   *
   * @param lookup throws if there is no such relation
   */
  public <T extends Relation> T lockRelation(
      String name, Function<CatalogSnapshot, T> lookup, LockMode mode, boolean mayWait) {
    int initialLockCount = stack.getLockCount();
    T relation = lookup.apply(getCatalogSnapshot());
    while (true) {
      if (!acquireLock(relation.lockTag(), mode, mayWait)) {
        throw new SqlException(
            SqlState.LOCK_NOT_AVAILABLE, "could not obtain lock on relation \"" + name + "\"");
      }
      int lockedOid = relation.oid();
      boolean isStale = true;
      try {
        relation = lookup.apply(getCatalogSnapshot());
        isStale = relation.oid() != lockedOid;
      } finally {
        // Other sessions may still be waiting for the dropped relation.
        if (isStale) {
          stack.releaseLocksAfter(initialLockCount);
        }
      }
      if (!isStale) {
        return relation;
      }
    }
  }

  public Table lockTable(String name, LockMode mode, boolean mayWait) {
    return lockRelation(name, catalog -> catalog.getTable(name), mode, mayWait);
  }

  /** Locks a table for a query. As in PostgreSQL, a repeatable read snapshot is fixed first. */
  public Table openTable(String name, LockMode mode) {
    setFirstSnapshot();
    return lockTable(name, mode, true);
  }

  /** Looks up a sequence, and locks it as nextval does. */
  public Sequence openSequence(String name) {
    return lockSequence(name, LockMode.ROW_EXCLUSIVE);
  }

  public Sequence lockSequence(String name, LockMode mode) {
    return lockRelation(name, catalog -> catalog.getSequence(name), mode, true);
  }

  /** Starts a scan of a key-value table that is {@linkplain #openTable open}. */
  public Cursor openScan(Table table, KeyRange range, Direction direction) {
    return openIndexScan(table, table.getPrimaryKey(), IndexRange.of(range), direction);
  }

  /**
   * Whether a scan under {@code snapshot} may use {@code index}. It may not if the index was built
   * after the snapshot was taken.
   */
  public boolean canUseIndex(Index index, Snapshot snapshot) {
    return snapshotManager.canUseIndex(index, snapshot);
  }

  /** Starts a scan of an open table through an index that {@link #canUseIndex} accepts. */
  public Cursor openIndexScan(Table table, Index index, IndexRange range, Direction direction) {
    return openIndexScan(table, index, range, direction, snapshotManager.getSnapshot());
  }

  /** Starts an index scan under {@code snapshot}, which this transaction's xmin covers. */
  public Cursor openIndexScan(
      Table table, Index index, IndexRange range, Direction direction, Snapshot snapshot) {
    if (!canUseIndex(index, snapshot)) {
      throw new SqlException(
          SqlState.SERIALIZATION_FAILURE,
          "index \"" + index.name() + "\" is newer than the transaction's snapshot");
    }
    return snapshotManager.openIndexCursor(
        table, index, range, direction, snapshot, stack.getDepth());
  }

  /** Starts a scan of an open table in heap order. */
  public Cursor openSequentialScan(Table table) {
    return openSequentialScan(table, snapshotManager.getSnapshot());
  }

  /** Starts a scan in heap order under {@code snapshot}, which this transaction's xmin covers. */
  public Cursor openSequentialScan(Table table, Snapshot snapshot) {
    return snapshotManager.openSequentialCursor(table, snapshot, stack.getDepth());
  }

  public CommandIds commandIds() {
    return snapshotManager.commandIds();
  }

  /** Makes the changes so far visible to the scans that this statement opens later. */
  public void incrementCommandId() {
    commandIds().incrementId();
  }

  /**
   * Returns a test that sees every committed change, whatever the isolation level, and all of this
   * transaction's. Its snapshot is retained until the transaction ends.
   */
  public Visibility createLatestVisibility() {
    return snapshotManager.createVisibility(snapshotManager.takeRetainedSnapshot());
  }

  /**
   * Registers a scan of a real cluster's table, so that its pin takes part in recovery conflicts.
   * It is closed when the transaction ends.
   */
  public void registerScan(TableScan scan) {
    backend.scans.add(scan);
  }

  /** Returns the visibility test of the snapshot that {@link #getSnapshot} returns. */
  public Visibility createVisibility() {
    return snapshotManager.createVisibility(getSnapshot());
  }

  /** Fails if this transaction has a scan of the table open (CheckTableNotInUse). */
  public void requireUnused(Table table, String command) {
    if (snapshotManager.hasOpenScan(table)) {
      throw new SqlException(
          SqlState.OBJECT_IN_USE,
          "cannot "
              + command
              + " \""
              + table.name()
              + "\" because it is being used by active queries in this session");
    }
  }

  void endStatement() {
    snapshotManager.endStatement();
  }
}

package walsim.engine;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.xact.XidList;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.Invalidation;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * The nesting levels of one transaction, with their xids and locks, and the steps that end a level
 * or the transaction (xact.c). {@link Transaction} documents the methods that it forwards.
 */
final class TransactionStack {
  private final Engine engine;
  private final Backend backend;
  private final SnapshotManager snapshotManager;
  private final List<TransactionState> levels = new ArrayList<>();

  /** The subxids of all open and released subtransactions, oldest first. */
  private final XidList subxids = new XidList();

  /** The subxids that no assignment record has reported yet. */
  private final XidList unreportedSubxids = new XidList();

  private boolean loggedExclusiveLock;
  private boolean changedCatalog;

  /** False if only a function such as pg_current_xact_id() has needed an xid. */
  private boolean mayHaveWrittenWal;

  TransactionStack(Engine engine, Backend backend) {
    this.engine = engine;
    this.backend = backend;
    this.snapshotManager = new SnapshotManager(engine, backend, this::ownsXid);
    levels.add(new TransactionState(""));
  }

  SnapshotManager snapshotManager() {
    return snapshotManager;
  }

  /** The number of levels, which is 1 outside subtransactions. */
  int getDepth() {
    return levels.size();
  }

  boolean hasChangedCatalog() {
    return changedCatalog;
  }

  int topXid() {
    return levels.get(0).xid;
  }

  boolean ownsXid(int xid) {
    return xid == topXid() || subxids.contains(xid);
  }

  int getOrAssignXid() {
    mayHaveWrittenWal = true;
    return getOrAssignXidWithoutWrite();
  }

  int getOrAssignXidWithoutWrite() {
    int first = levels.size();
    while (first > 0 && levels.get(first - 1).xid == Xids.NONE) {
      first--;
    }
    for (int depth = first; depth < levels.size(); depth++) {
      assignXid(levels.get(depth), depth == 0);
    }
    return getInnermostLevel().xid;
  }

  int getOrAssignTopXid() {
    mayHaveWrittenWal = true;
    if (topXid() == Xids.NONE) {
      assignXid(levels.getFirst(), true);
    }
    return topXid();
  }

  private void assignXid(TransactionState level, boolean top) {
    WriteAccess writeAccess = requireWriteAccess();
    level.xid = writeAccess.assignXid(backend.proc());
    if (top) {
      engine.lockManager().setXid(backend.lockOwner(), level.xid);
    } else {
      subxids.add(level.xid);
      unreportedSubxids.add(level.xid);
    }
    backend.acquireLock(LockTag.ofTransaction(level.xid), LockMode.EXCLUSIVE, true, () -> {});
    if (unreportedSubxids.size() == engine.procArray().maxCachedSubxids()) {
      writeAccess.insertRecord(
          new StandbyRecords.Assignment(topXid(), unreportedSubxids.toArray())
              .toRecord()
              .setXid(level.xid));
      unreportedSubxids.clear();
    }
  }

  private WriteAccess requireWriteAccess() {
    WriteAccess writeAccess = engine.sessions().writeAccess();
    if (writeAccess == null) {
      throw new SqlException(
          SqlState.READ_ONLY_SQL_TRANSACTION, "cannot assign TransactionIds during recovery");
    }
    return writeAccess;
  }

  boolean acquireLock(LockTag tag, LockMode mode, boolean mayWait) {
    if (mode.number() > LockMode.ROW_EXCLUSIVE.number()
        && engine.sessions().writeAccess() == null) {
      throw new SqlException(
          SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute LOCK TABLE during recovery");
    }
    int loggedXid =
        mode == LockMode.ACCESS_EXCLUSIVE && tag.isRelation() ? getOrAssignXid() : Xids.NONE;
    return backend.acquireLock(
        tag,
        mode,
        mayWait,
        () -> {
          getInnermostLevel().locks.add(new TransactionState.HeldLock(tag, mode));
          if (loggedXid != Xids.NONE) {
            loggedExclusiveLock = true;
            var lock = new StandbyRecords.LoggedLock(loggedXid, tag.field1(), tag.field2());
            requireWriteAccess()
                .insertRecord(StandbyRecords.LoggedLock.toRecord(List.of(lock)).setXid(loggedXid));
          }
        });
  }

  /** Returns the number of locks that the innermost level has acquired. */
  int getLockCount() {
    return getInnermostLevel().locks.size();
  }

  /** Releases the innermost level's locks, except the first {@code lockCount}. */
  void releaseLocksAfter(int lockCount) {
    while (getLockCount() > lockCount) {
      TransactionState.HeldLock held = getInnermostLevel().locks.removeLast();
      engine.lockManager().release(backend.lockOwner(), held.tag(), held.mode());
    }
  }

  void invalidateRelation(int relation) {
    Invalidation message = Invalidation.ofRelation(Table.DATABASE, relation);
    changedCatalog = true;
    snapshotManager.invalidateChangedCatalog();
    getInnermostLevel().invalidations.add(message);
    requireWriteAccess().insertRecord(attachXids(message.toRecord()));
  }

  RecordBuilder attachXids(RecordBuilder record) {
    record.setXid(getOrAssignXid());
    if (isInSubtransaction() && !getInnermostLevel().topXidLogged) {
      getInnermostLevel().topXidLogged = true;
      record.setTopXid(topXid());
    }
    return record;
  }

  void scheduleFileDeletion(List<RelFileLocator> dropOnCommit, List<RelFileLocator> dropOnAbort) {
    getInnermostLevel().dropOnCommit.addAll(dropOnCommit);
    getInnermostLevel().dropOnAbort.addAll(dropOnAbort);
  }

  void defineSavepoint(String name) {
    levels.add(new TransactionState(name));
  }

  boolean isInSubtransaction() {
    return levels.size() > 1;
  }

  /** The index of the innermost savepoint with this name. */
  private int findSavepointDepth(String savepoint) {
    for (int depth = levels.size() - 1; depth > 0; depth--) {
      if (levels.get(depth).savepointName.equals(savepoint)) {
        return depth;
      }
    }
    throw new SqlException(
        SqlState.INVALID_SAVEPOINT_SPECIFICATION, "savepoint \"" + savepoint + "\" does not exist");
  }

  void releaseSavepoint(String savepoint) {
    mergeLevelsFrom(findSavepointDepth(savepoint));
  }

  private void mergeLevelsFrom(int depth) {
    TransactionState parent = levels.get(depth - 1);
    List<TransactionState> children = levels.subList(depth, levels.size());
    for (TransactionState child : children) {
      releaseXidLock(child);
      parent.mergeChild(child);
    }
    children.clear();
    snapshotManager.reassignCursors(depth);
  }

  void rollbackToSavepoint(String savepoint) {
    int depth = findSavepointDepth(savepoint);
    while (levels.size() > depth + 1) {
      rollbackInnermost();
      levels.removeLast();
    }
    rollbackInnermost();
  }

  /** Aborts the innermost subtransaction, and keeps its savepoint defined. */
  void rollbackInnermost() {
    TransactionState level = getInnermostLevel();
    snapshotManager.closeCursorsFrom(levels.size());
    if (level.xid != Xids.NONE) {
      TransactionEndRecord abort =
          createEndRecord(level, false, subxids.copyFrom(Xids.getNext(level.xid)));
      requireWriteAccess().recordOutcome(abort, backend, false);
      engine.procArray().endSubtransaction(backend.proc(), abort);
      subxids.removeFrom(level.xid);
      snapshotManager.invalidateChangedCatalog();
    }
    level.locks.forEach(
        held -> engine.lockManager().release(backend.lockOwner(), held.tag(), held.mode()));
    releaseXidLock(level);
    level.dropOnAbort.forEach(engine.bufferPool()::dropRelation);
    levels.set(levels.size() - 1, new TransactionState(level.savepointName));
    snapshotManager.endStatement();
  }

  private void releaseXidLock(TransactionState level) {
    // The lock is missing if the lock table was full when the xid was assigned.
    LockTag tag = LockTag.ofTransaction(level.xid);
    if (level.xid != Xids.NONE && engine.lockManager().isHeldBy(backend.lockOwner(), tag)) {
      engine.lockManager().release(backend.lockOwner(), tag, LockMode.EXCLUSIVE);
    }
  }

  /**
   * Commits or aborts, in the order that other sessions rely on: WAL and commit log, proc array,
   * catalog cache, locks, and finally the files.
   */
  Durability finish(boolean commit) {
    TransactionState top = mergeAllLevels();
    Durability durability = Durability.NONE;
    List<RelFileLocator> dropped = List.of();
    if (top.xid != Xids.NONE) {
      TransactionEndRecord endRecord = createEndRecord(top, commit, subxids.toArray());
      durability =
          requireWriteAccess()
              .recordOutcome(
                  commit ? endRecord.withOrigin(backend.origin()) : endRecord,
                  backend,
                  mayHaveWrittenWal);
      engine.procArray().endTransaction(backend.proc(), endRecord.getNewestXid());
      if (changedCatalog) {
        engine.catalog().invalidate();
      }
      dropped = endRecord.droppedFiles();
    }
    releaseResources();
    dropped.forEach(engine.bufferPool()::dropRelation);
    return durability;
  }

  PrepareRecord toPrepareRecord(String gid) {
    if (snapshotManager.hasExported()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot PREPARE a transaction that has exported snapshots");
    }
    TransactionState top = mergeAllLevels();
    var locks = new ArrayList<PrepareRecord.HeldLock>();
    locks.add(LockTag.ofTransaction(getOrAssignXid()).toHeldLock(LockMode.EXCLUSIVE));
    top.locks.forEach(held -> locks.add(held.tag().toHeldLock(held.mode())));
    return new PrepareRecord(
            top.xid,
            gid,
            Table.DATABASE,
            getCurrentTimestamp(),
            subxids.toArray(),
            top.dropOnCommit,
            top.dropOnAbort,
            top.invalidations,
            locks)
        .withOrigin(backend.origin());
  }

  /** Releases the remaining snapshots and locks. */
  void releaseResources() {
    snapshotManager.endTransaction();
    engine.lockManager().releaseAll(backend.lockOwner());
    backend.signalTransactionEnd();
  }

  private TransactionState mergeAllLevels() {
    snapshotManager.closeCursorsFrom(0);
    mergeLevelsFrom(1);
    return levels.get(0);
  }

  private TransactionEndRecord createEndRecord(
      TransactionState level, boolean commit, int[] children) {
    return new TransactionEndRecord(
        commit,
        false,
        level.xid,
        getCurrentTimestamp(),
        children,
        commit ? level.dropOnCommit : level.dropOnAbort,
        commit ? level.invalidations : List.of(),
        loggedExclusiveLock);
  }

  private long getCurrentTimestamp() {
    return XlogRecords.toTimestamp(engine.runtime().now());
  }

  private TransactionState getInnermostLevel() {
    return levels.getLast();
  }
}

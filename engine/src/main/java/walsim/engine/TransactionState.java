package walsim.engine;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.wal.RelFileLocator;
import walsim.wal.record.Invalidation;

/** One nesting level of a transaction: the state to undo if only this level aborts. */
final class TransactionState {
  /** A mode that was first taken at this level. */
  record HeldLock(LockTag tag, LockMode mode) {}

  final String savepointName;
  final List<HeldLock> locks = new ArrayList<>();
  final List<RelFileLocator> dropOnCommit = new ArrayList<>(0);
  final List<RelFileLocator> dropOnAbort = new ArrayList<>(0);
  final List<Invalidation> invalidations = new ArrayList<>(0);
  int xid;

  /** Whether a WAL record of this subtransaction has carried the top-level xid. */
  boolean topXidLogged;

  TransactionState(String savepoint) {
    this.savepointName = savepoint;
  }

  /** Adds the locks, pending deletions and invalidations of a released subtransaction. */
  void mergeChild(TransactionState child) {
    locks.addAll(child.locks);
    dropOnCommit.addAll(child.dropOnCommit);
    dropOnAbort.addAll(child.dropOnAbort);
    invalidations.addAll(child.invalidations);
  }
}

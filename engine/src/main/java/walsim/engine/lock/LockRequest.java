package walsim.engine.lock;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** An owner's request for one mode, and its entry in the lock's wait queue. */
public final class LockRequest {
  /** The state of a request. */
  public enum Outcome {
    /** The owner held the mode before the request. */
    ALREADY_HELD,
    GRANTED,
    WAITING,
    /** The request conflicts, and either waiting was not allowed or the wait was cancelled. */
    NOT_AVAILABLE,
    /** The request is part of a deadlock, and is not in the queue. */
    DEADLOCK
  }

  final LockOwner owner;
  final Lock lock;
  final LockMode mode;

  /** Guarded by the lock-manager LWLock while it is {@link Outcome#WAITING}. */
  Outcome outcome = Outcome.WAITING;

  /** For {@link Outcome#DEADLOCK}: the description of the waits-for cycle. */
  String deadlockDetail = "";

  LockRequest(LockOwner owner, Lock lock, LockMode mode) {
    this.owner = owner;
    this.lock = lock;
    this.mode = mode;
  }

  @Override
  public String toString() {
    return mode.label() + " on " + lock.tag;
  }

  /** The error for a request that ended in {@link Outcome#DEADLOCK}. */
  public SqlException createDeadlockError() {
    return new SqlException(SqlState.DEADLOCK_DETECTED, "deadlock detected", deadlockDetail, false);
  }
}

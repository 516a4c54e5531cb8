package walsim.sim;

import java.util.IdentityHashMap;
import java.util.List;
import walsim.check.Violations;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.sql.Sql;

/**
 * Checks that a deadlock on one node is the clients' own doing. An application avoids deadlocks by
 * the lock modes that PostgreSQL's manual gives for each command, so a stronger mode is a bug.
 */
final class DeadlockCheck {
  static final String CHECK_NAME = "deadlock-has-documented-locks";

  /** For each session, the strongest mode that a statement of its transaction may take. */
  private final IdentityHashMap<LockOwner, LockMode> documentedModes = new IdentityHashMap<>();

  /** Precedes each statement of {@code session}. */
  void recordStatement(LockOwner session, Sql sql, boolean isInBlock) {
    LockMode mode = getDocumentedMode(sql);
    LockMode previous = isInBlock ? documentedModes.get(session) : null;
    documentedModes.put(session, previous != null && isStronger(previous, mode) ? previous : mode);
  }

  /** Returns an upper bound. A query takes RowExclusiveLock on a sequence that it advances. */
  private static LockMode getDocumentedMode(Sql sql) {
    if (sql instanceof Sql.LockTable lock) {
      return lock.mode();
    }
    if (sql instanceof Sql.PublicationCommand) {
      return LockMode.SHARE_UPDATE_EXCLUSIVE;
    }
    if (sql instanceof Sql.Plannable || sql instanceof Sql.DeclareCursor) {
      return LockMode.ROW_EXCLUSIVE;
    }
    return sql instanceof Sql.Begin
            || sql instanceof Sql.Savepoint
            || sql instanceof Sql.ReleaseSavepoint
            || sql instanceof Sql.RollbackTo
        ? LockMode.ACCESS_SHARE
        : LockMode.ACCESS_EXCLUSIVE;
  }

  /** Call within an inspection, before the victim of a deadlock releases its locks. */
  void checkLocks(LockManager.Status status, Violations violations) {
    for (List<LockManager.Grant> locks : List.of(status.grants(), status.waiters())) {
      for (LockManager.Grant lock : locks) {
        LockMode documented = documentedModes.get(lock.owner());
        if (documented != null && lock.tag().isRelation() && isStronger(lock.mode(), documented)) {
          violations.add(
              CHECK_NAME,
              "deadlock detected while %s needs %s on %s, but its statements are documented to take at most %s"
                  .formatted(lock.owner(), lock.mode().label(), lock.tag(), documented.label()));
          return;
        }
      }
    }
  }

  private static boolean isStronger(LockMode mode, LockMode other) {
    return mode.number() > other.number();
  }
}

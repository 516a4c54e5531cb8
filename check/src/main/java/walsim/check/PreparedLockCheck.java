package walsim.check;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;

/**
 * Checks that a prepared transaction holds its AccessExclusiveLock until it ends, also during
 * promotion. The check waits in the lock's queue, so any release grants it the lock.
 */
final class PreparedLockCheck {
  private final Engine engine;
  private final Violations violations;
  private final Set<Integer> exemptXids = new HashSet<>();

  /**
   * Creates a check for one thread.
   *
   * @param exempt the transactions that were prepared when recovery started at a shutdown
   *     checkpoint; PostgreSQL does not hold their locks either
   */
  PreparedLockCheck(Engine engine, List<PrepareRecord> exempt, Violations violations) {
    this.engine = engine;
    this.violations = violations;
    exempt.forEach(prepare -> this.exemptXids.add(prepare.xid()));
  }

  /**
   * Waits for one prepared transaction's lock, if any, and checks that the transaction has ended
   * when the lock is granted.
   */
  void checkOneLock(Session session) {
    for (PrepareRecord prepare : engine.preparedTransactions().list()) {
      for (PrepareRecord.HeldLock lock : prepare.locks()) {
        LockTag tag = LockTag.of(lock);
        if (tag.isRelation()
            && lock.mode() == LockMode.ACCESS_EXCLUSIVE.number()
            && !exemptXids.contains(prepare.xid())) {
          session.execute(transaction -> {
            transaction.acquireLock(tag, LockMode.ACCESS_SHARE, true);
            checkTransactionEnded(prepare, tag);
          });
          return;
        }
      }
    }
  }

  private void checkTransactionEnded(PrepareRecord prepare, LockTag tag) {
    if (!engine.commitLog().isFinished(prepare.xid())) {
      exemptXids.add(prepare.xid());
      violations.add(
          "prepared-lock-never-free",
          "a reader acquired a lock on "
              + tag
              + ", on which prepared transaction "
              + Xids.format(prepare.xid())
              + " holds an AccessExclusiveLock");
    }
  }
}

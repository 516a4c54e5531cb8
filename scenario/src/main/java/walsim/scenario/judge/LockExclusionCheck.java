package walsim.scenario.judge;

import java.util.Optional;
import walsim.check.LockCheck;
import walsim.check.Violations;
import walsim.engine.lock.LockMode;
import walsim.engine.settings.SynchronousCommitLevel;

/** Checks that no statement on a table began and ended while a conflicting lock was held. */
final class LockExclusionCheck {
  private final ObservedHistory history;

  LockExclusionCheck(ObservedHistory history) {
    this.history = history;
  }

  /** Returns a violation if {@code request} cannot have been granted. */
  Optional<Violations.Violation> findViolation(TableLock request) {
    return history.locks.stream()
        .filter(held ->
            held.table == request.table
                && held.transaction != request.transaction
                && held.mode.conflictsWith(request.mode)
                && isHeld(held, request.statement.node(), request.statement.time()))
        .findFirst()
        .map(held ->
            new Violations.Violation(
                LockCheck.NAME,
                "%s acquired %s on table \"%s\" of %s while the %s of %s was held"
                    .formatted(
                        request.statement.describe(),
                        request.mode.label(),
                        held.table.name,
                        request.statement.node(),
                        held.mode.label(),
                        held.statement.describe())));
  }

  /** Whether {@code lock} was certainly held on {@code node} throughout {@code time}. */
  private boolean isHeld(TableLock lock, String node, TimeRange time) {
    WalEvent acquisition = WalEvent.of(lock.statement, SynchronousCommitLevel.OFF);
    WalEvent prepare = lock.isPrepared ? lock.transaction.prepare : null;
    boolean isPrepared =
        prepare != null
            && !lock.transaction.mayHaveFinished(time)
            && history.guarantees.isVisible(prepare, node, time);
    boolean isOpen = lock.heldUntil != null && time.precedes(lock.heldUntil);
    if (history.timeline.isPrimary(node, time) && isPrepared) {
      return true;
    }
    if (node.equals(acquisition.node())) {
      return isOpen && acquisition.time().precedes(time);
    }
    // A standby that starts at a shutdown checkpoint lacks the locks of earlier transactions.
    return lock.mode == LockMode.ACCESS_EXCLUSIVE
        && history.timeline.isStandby(node, time)
        && !history.timeline.mayHaveStartedOrStopped(
            node, lock.transaction.firstStatement.time(), time)
        && (isPrepared || (isOpen && history.guarantees.isVisible(acquisition, node, time)));
  }
}

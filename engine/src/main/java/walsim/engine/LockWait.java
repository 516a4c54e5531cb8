package walsim.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ServerLog;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockRequest;
import walsim.engine.lock.LockRequest.Outcome;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Setting;

/** A session's wait for one queued lock request (ProcSleep). */
final class LockWait {
  private final Engine engine;
  private final Backend backend;
  private final LockRequest request;
  private final Instant start;
  private boolean isLogged;

  LockWait(Engine engine, Backend backend, LockRequest request) {
    this.engine = engine;
    this.backend = backend;
    this.request = request;
    this.start = engine.runtime().now();
  }

  /**
   * Waits until the request has an outcome, and checks for a deadlock once, after deadlock_timeout.
   * Returns the error if an interrupt or a timeout ends the wait first, and otherwise null.
   */
  @Nullable SqlException await() {
    PendingInterrupts interrupts = backend.interrupts();
    long statementDeadline = interrupts.statementDeadline();
    LockManager locks = engine.lockManager();
    LockOwner owner = backend.lockOwner();
    owner.setWaitStart(start);
    long deadlockCheck =
        engine.runtime().computeDeadline(backend.settings().get(Setting.DEADLOCK_TIMEOUT));
    long lockDeadline = backend.computeTimeoutDeadline(Setting.LOCK_TIMEOUT);
    long timeoutDeadline = Math.min(lockDeadline, statementDeadline);
    Outcome outcome;
    while ((outcome = locks.getOutcome(request)) == Outcome.WAITING) {
      SqlException error = interrupts.findError(true);
      // If both timeouts have expired, the earlier one is reported.
      if (lockDeadline < statementDeadline
          && interrupts.hasPassed(lockDeadline)
          && (error == null || !error.isFatal())) {
        return new SqlException(
            SqlState.LOCK_NOT_AVAILABLE, "canceling statement due to lock timeout");
      }
      if (error != null) {
        return error;
      }
      if (!backend.await(
              owner.wakeup(),
              () ->
                  locks.getOutcome(request) != Outcome.WAITING
                      || interrupts.findError(true) != null,
              Math.min(deadlockCheck, timeoutDeadline))
          && deadlockCheck <= timeoutDeadline) {
        locks.checkDeadlock(owner);
        deadlockCheck = NodeRuntime.NO_DEADLINE;
        logLongWait();
      }
    }
    if (isLogged) {
      logEvent(
          outcome == Outcome.DEADLOCK ? "detected deadlock while waiting for" : "acquired", "");
    }
    return null;
  }

  private void logLongWait() {
    isLogged = backend.settings().isOn(Setting.LOG_LOCK_WAITS);
    List<LockOwner> holders = isLogged ? engine.lockManager().findBlockers(request) : List.of();
    if (isLogged && engine.lockManager().getOutcome(request) == Outcome.WAITING) {
      logEvent(
          "still waiting for",
          (holders.size() == 1 ? "Process" : "Processes")
              + " holding the lock: "
              + formatPids(holders)
              + ". Wait queue: "
              + formatPids(engine.lockManager().listQueue(request))
              + ".");
    }
  }

  private static String formatPids(List<LockOwner> owners) {
    return owners.stream()
        .map(owner -> Integer.toString(owner.pid()))
        .collect(Collectors.joining(", "));
  }

  private void logEvent(String event, String detail) {
    String elapsed = ServerLog.formatMillis(Duration.between(start, engine.runtime().now()));
    engine
        .log()
        .write(
            ServerMessage.ofLog(
                "process " + backend.pid() + " " + event + " " + request + " after " + elapsed,
                detail));
  }
}

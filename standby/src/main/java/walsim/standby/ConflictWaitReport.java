package walsim.standby;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Engine;
import walsim.engine.RecoveryConflict;
import walsim.engine.error.ServerLog;
import walsim.engine.error.ServerMessage;
import walsim.engine.lock.LockOwner;
import walsim.engine.settings.Setting;

/**
 * Shows one wait of the startup process in pg_stat_activity and, under log_recovery_conflict_waits,
 * in the server log (LogRecoveryConflict).
 */
final class ConflictWaitReport {
  private final Engine engine;
  private final RecoveryConflict conflict;
  private final Instant start;
  private boolean isLogged;

  ConflictWaitReport(Engine engine, RecoveryConflict conflict, WaitEvent event) {
    this.engine = engine;
    this.conflict = conflict;
    this.start = engine.runtime().now();
    engine.sessions().setStartupWaitEvent(event);
  }

  /** Logs the wait once, if it has lasted deadlock_timeout. */
  void logIfLong(Supplier<List<LockOwner>> blockers) {
    if (isLogged
        || !engine.settings().isOn(Setting.LOG_RECOVERY_CONFLICT_WAITS)
        || getElapsedTime().toNanos() < engine.settings().get(Setting.DEADLOCK_TIMEOUT)) {
      return;
    }
    isLogged = true;
    List<LockOwner> owners = blockers.get();
    String pids =
        owners.stream()
            .map(owner -> Integer.toString(owner.pid()))
            .collect(Collectors.joining(", "));
    String noun = owners.size() == 1 ? "process" : "processes";
    write("still waiting", owners.isEmpty() ? "" : "Conflicting " + noun + ": " + pids + ".");
  }

  void endWait() {
    engine.sessions().setStartupWaitEvent(null);
    if (isLogged) {
      write("finished waiting", "");
    }
  }

  private Duration getElapsedTime() {
    return Duration.between(start, engine.runtime().now());
  }

  private void write(String event, String detail) {
    String elapsed = ServerLog.formatMillis(getElapsedTime());
    engine
        .log()
        .write(
            ServerMessage.ofLog(
                "recovery "
                    + event
                    + " after "
                    + elapsed
                    + ": recovery conflict on "
                    + conflict.label(),
                detail));
  }
}

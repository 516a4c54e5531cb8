package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;
import static walsim.sql.system.SystemObjectFactory.toNullableLsn;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.recovery.RecoveryControl;
import walsim.engine.recovery.RecoveryControl.PauseState;
import walsim.engine.type.Datum;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;

/** The functions that inspect and control recovery. */
final class RecoveryFunctions {
  private RecoveryFunctions() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        createFunction("pg_is_in_recovery", "", "bool", (context, _) -> isInRecovery(context)),
        createFunction(
            "pg_last_wal_receive_lsn",
            "",
            "pg_lsn",
            (context, _) -> toNullableLsn(context.node().getRecoveryControl().getReceivedLsn())),
        createFunction(
            "pg_last_wal_replay_lsn",
            "",
            "pg_lsn",
            (context, _) -> findReplayedLsn(context.node().getRecoveryControl())),
        createFunction(
            "pg_last_xact_replay_timestamp",
            "",
            "timestamptz",
            (context, _) -> findLastTransactionTimestamp(context.node().getRecoveryControl())),
        createFunction("pg_wal_replay_pause", "", "void", (context, _) -> setPaused(context, true)),
        createFunction(
            "pg_wal_replay_resume", "", "void", (context, _) -> setPaused(context, false)),
        createFunction(
            "pg_is_wal_replay_paused",
            "",
            "bool",
            (context, _) -> requireRecovery(context).getPauseState() != PauseState.NOT_PAUSED),
        createFunction(
            "pg_get_wal_replay_pause_state",
            "",
            "text",
            (context, _) -> requireRecovery(context).getPauseState().label()),
        createFunction("pg_promote", "bool, int4", "bool", RecoveryFunctions::promote)
            .withParameterNames(List.of("wait", "wait_seconds"), List.of("true", "60")));
  }

  private static boolean isInRecovery(StatementContext context) {
    return context.node().getPrimary() == null;
  }

  /** Every node replays its own WAL when it starts, which these two functions do not report. */
  private static @Nullable Long findReplayedLsn(RecoveryControl control) {
    return control.hasStartedAsStandby() ? control.getReplayedLsn() : null;
  }

  private static @Nullable Long findLastTransactionTimestamp(RecoveryControl control) {
    OptionalLong timestamp = control.getLastTransactionTimestamp();
    return control.hasStartedAsStandby() && timestamp.isPresent() ? timestamp.getAsLong() : null;
  }

  private static RecoveryControl requireRecovery(StatementContext context) {
    if (!isInRecovery(context)) {
      throw new SqlException(
              SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "recovery is not in progress")
          .withHint("Recovery control functions can only be executed during recovery.");
    }
    return context.node().getRecoveryControl();
  }

  private static Datum setPaused(StatementContext context, boolean paused) {
    if (!requireRecovery(context).setPaused(paused)) {
      throw new SqlException(
              SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "standby promotion is ongoing")
          .withHint(
              "pg_wal_replay_%s() cannot be executed after promotion is triggered."
                  .formatted(paused ? "pause" : "resume"));
    }
    return SessionFunction.VOID_VALUE;
  }

  private static boolean promote(StatementContext context, Datum[] arguments) {
    RecoveryControl control = requireRecovery(context);
    long waitSeconds = arguments[1].toLong();
    if (waitSeconds <= 0) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "\"wait_seconds\" must not be negative or zero");
    }
    control.promote();
    if (!arguments[0].toBoolean()) {
      return true;
    }
    Engine engine = context.session().engine();
    boolean isPromoted =
        context
            .session()
            .backend()
            .awaitInterruptibly(
                BackendActivity.WaitEvent.PROMOTE,
                engine.runtime().remoteActivityEvent(),
                () -> !isInRecovery(context) && !engine.sessions().isInRecovery(),
                engine.runtime().computeDeadline(TimeUnit.SECONDS.toNanos(waitSeconds)));
    if (!isPromoted) {
      String duration = waitSeconds + (waitSeconds == 1 ? " second" : " seconds");
      context
          .session()
          .backend()
          .sendNotice(
              ServerMessage.ofWarning(
                  SqlState.WARNING, "server did not promote within " + duration));
    }
    return isPromoted;
  }
}

package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.BackendActivity;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockOwner;
import walsim.engine.settings.Setting;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;

/** The functions that identify a session, and those that signal or inspect another. */
final class BackendFunctions {
  private BackendFunctions() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        createFunction(
            "version",
            "",
            "text",
            (context, _) ->
                "PostgreSQL " + context.session().settings().getText(Setting.SERVER_VERSION)),
        createDatabaseFunction("current_database"),
        createDatabaseFunction("current_catalog"),
        createUserFunction("current_user"),
        createUserFunction("current_role"),
        createUserFunction("session_user"),
        createUserFunction("user"),
        createFunction("current_schema", "", "name", (_, _) -> "public"),
        createFunction(
            "current_schemas",
            "bool",
            "name[]",
            (_, arguments) ->
                arguments[0].toBoolean() ? List.of("pg_catalog", "public") : List.of("public")),
        createFunction(
            "current_query", "", "text", (context, _) -> getActivity(context).status().query()),
        createFunction(
            "inet_client_addr",
            "",
            "inet",
            (context, _) -> getActivity(context).client().address()),
        createFunction(
            "pg_postmaster_start_time",
            "",
            "timestamptz",
            (context, _) -> context.session().engine().sessions().startTime()),
        createFunction(
            "pg_backend_pid", "", "int4", (context, _) -> context.session().backend().pid()),
        createFunction("pg_cancel_backend", "int4", "bool", BackendFunctions::cancelBackend),
        createFunction(
                "pg_terminate_backend", "int4, int8", "bool", BackendFunctions::terminateBackend)
            .withParameterNames(List.of("pid", "timeout"), List.of("0")),
        createFunction(
            "pg_blocking_pids",
            "int4",
            "int4[]",
            (context, arguments) -> listBlockingPids(context, arguments[0].toLong())),
        createFunction(
            "pg_isolation_test_session_is_blocked",
            "int4, int4[]",
            "bool",
            BackendFunctions::isBlockedByAny));
  }

  private static SessionFunction createDatabaseFunction(String name) {
    return createFunction(
            name, "", "name", (context, _) -> getActivity(context).client().databaseName())
        .toStable();
  }

  private static SessionFunction createUserFunction(String name) {
    return createFunction(
            name, "", "name", (context, _) -> getActivity(context).client().userName())
        .toStable();
  }

  private static BackendActivity getActivity(StatementContext context) {
    return context.session().backend().activity();
  }

  private static boolean cancelBackend(StatementContext context, Datum[] arguments) {
    Session target = findSessionOrWarn(context, (int) arguments[0].toLong());
    if (target != null) {
      target.cancel();
    }
    return target != null;
  }

  private static boolean terminateBackend(StatementContext context, Datum[] arguments) {
    int pid = (int) arguments[0].toLong();
    long timeoutMillis = arguments[1].toLong();
    if (timeoutMillis < 0) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "\"timeout\" must not be negative");
    }
    if (context.session().engine().walSenders().terminate(pid)) {
      return true;
    }
    Session target = findSessionOrWarn(context, pid);
    if (target == null) {
      return false;
    }
    target.terminate();
    return timeoutMillis == 0 || awaitTermination(context.session(), pid, timeoutMillis);
  }

  private static boolean awaitTermination(Session session, int pid, long timeoutMillis) {
    Engine engine = session.engine();
    Backend backend = session.backend();
    long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(timeoutMillis, Integer.MAX_VALUE));
    boolean hasEnded =
        backend.awaitInterruptibly(
            BackendActivity.WaitEvent.BACKEND_TERMINATION,
            engine.sessions().sessionTerminated(),
            () -> engine.sessions().findByPid(pid) == null,
            engine.runtime().computeDeadline(timeoutNanos));
    if (!hasEnded) {
      backend.sendNotice(
          ServerMessage.ofWarning(
              SqlState.WARNING,
              "backend with PID "
                  + pid
                  + " did not terminate within "
                  + timeoutMillis
                  + " milliseconds"));
    }
    return hasEnded;
  }

  private static @Nullable Session findSessionOrWarn(StatementContext context, int pid) {
    Session target = context.session().engine().sessions().findByPid(pid);
    if (target == null) {
      context
          .session()
          .backend()
          .sendNotice(
              ServerMessage.ofWarning(
                  SqlState.WARNING, "PID " + pid + " is not a PostgreSQL backend process"));
    }
    return target;
  }

  /** A prepared transaction has the process id 0. */
  private static List<Integer> listBlockingPids(StatementContext context, long pid) {
    return context.session().engine().lockManager().listBlockers((int) pid).stream()
        .map(LockOwner::pid)
        .toList();
  }

  private static boolean isBlockedByAny(StatementContext context, Datum[] arguments) {
    List<Integer> blockingPids = listBlockingPids(context, arguments[0].toLong());
    boolean isBlocked = false;
    for (Datum pid : ArrayValue.readElements(arguments[1], DataTypes.INT4.layout())) {
      if (pid == null) {
        throw new SqlException(SqlState.INTERNAL_ERROR, "array must not contain nulls");
      }
      isBlocked |= blockingPids.contains((int) pid.toLong());
    }
    return isBlocked;
  }
}

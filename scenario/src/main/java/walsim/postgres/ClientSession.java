package walsim.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Variables;
import walsim.sql.Quoting;
import walsim.sql.Sql;
import walsim.sql.SqlParser;
import walsim.sql.Statement;

/**
 * A scenario's session on a node in another process. One thread at a time runs statements; any
 * thread may read the backend's PID.
 */
public final class ClientSession {
  private final String name;
  private final SessionNode node;
  private final Function<String, SessionNode> nodes;
  private final StatementTranslator translator;
  private volatile @Nullable SimpleQueryConnection currentConnection;

  /** The incarnation of the node that {@link #currentConnection} is connected to. */
  private volatile int incarnation;

  ClientSession(
      String name,
      SessionNode node,
      Function<String, SessionNode> nodes,
      StatementTranslator translator) {
    this.translator = translator;
    this.nodes = nodes;
    this.name = name;
    this.node = node;
  }

  public Optional<Integer> findBackendPid() {
    return Optional.ofNullable(currentConnection).map(SimpleQueryConnection::getBackendPid);
  }

  public Outcome executeStatements(List<Statement> statements, Map<String, String> savedValues) {
    return executeStatements(statements, savedValues, _ -> {});
  }

  /** {@code beforeStatement} receives the index of each statement before it is sent. */
  Outcome executeStatements(
      List<Statement> statements, Map<String, String> savedValues, IntConsumer beforeStatement) {
    var results = new ArrayList<Outcome.Result>();
    // The socket may still hold an error that the node sent before it went down.
    SimpleQueryConnection previous = currentConnection;
    boolean wasStale =
        previous != null && previous.isInTransaction() && incarnation != node.getIncarnation();
    try {
      SimpleQueryConnection connection = connect();
      for (Statement statement : statements) {
        beforeStatement.accept(results.size());
        String sql = translateStatement(statement, savedValues);
        results.add(
            statement.sql() instanceof Sql.CopyTo
                ? connection.executeCopyTo(sql)
                : connection.execute(sql));
      }
      return new Outcome(List.copyOf(results), null);
    } catch (StepFailure e) {
      if (e.failure().fatal()) {
        awaitBackendExit();
        close();
      }
      Outcome.Failure failure = e.failure();
      if ((failure.state().equals(SqlState.ADMIN_SHUTDOWN.code()) || (wasStale && failure.fatal()))
          && incarnation != node.getIncarnation()) {
        // Whether a stopping server sends this error before it closes the connection is a race.
        failure =
            new Outcome.Failure(
                SqlState.CONNECTION_FAILURE.code(), node.name() + " is shutting down", "", true);
      }
      return new Outcome(
          List.copyOf(results),
          failure.state().startsWith("08") && !node.isRunning()
              ? new Outcome.Failure(
                  failure.state(), failure.message(), node.consumeExitReason(), true)
              : failure);
    }
  }

  /** Reconnects without an error if the node went down while no transaction was open. */
  SimpleQueryConnection connect() {
    SimpleQueryConnection connection = currentConnection;
    if (connection == null
        || (!connection.isInTransaction() && incarnation != node.getIncarnation())) {
      close();
      incarnation = node.getIncarnation();
      connection = new SimpleQueryConnection(node.getSocketPath(), name);
      currentConnection = connection;
    }
    return connection;
  }

  private String translateStatement(Statement statement, Map<String, String> savedValues) {
    return translator.translateStatement(
        statement,
        sql -> Variables.bindSql(sql, savedValues),
        publisher ->
            Quoting.quoteLiteral(node.formatSubscriptionConnection(nodes.apply(publisher))));
  }

  /** Returns whether a transaction was open. No statement may be running. */
  boolean rollBackOpenTransaction() {
    SimpleQueryConnection connection = currentConnection;
    if (connection == null || !connection.isInTransaction()) {
      return false;
    }
    executeStatements(SqlParser.parse("rollback"), Map.of());
    return true;
  }

  /** Executes {@code terminate} or {@code kill}, on any thread. */
  public void endBackend(Action.EndBackend step) {
    int pid = findBackendPid().orElse(0);
    if (!hasBackend(pid)) {
      throw new StepFailure(step.createNoBackendFailure());
    }
    if (step.isKill()) {
      node.killBackend(pid);
    } else {
      Poll.waitUntil(
          () -> node.evaluateCondition("pg_terminate_backend(" + pid + ")") || !hasBackend(pid));
      Poll.waitUntil(() -> !hasBackend(pid));
    }
  }

  /** A restarted node can give the same pid to another session. */
  private boolean hasBackend(int pid) {
    return incarnation == node.getIncarnation()
        && node.evaluateCondition("count(*) > 0 from pg_stat_activity where pid = " + pid);
  }

  /** A backend sends its FATAL error before it releases its locks and its snapshot. */
  private void awaitBackendExit() {
    findBackendPid().ifPresent(pid -> Poll.waitUntil(() -> !hasBackend(pid)));
  }

  void close() {
    SimpleQueryConnection connection = currentConnection;
    currentConnection = null;
    if (connection != null) {
      connection.close();
    }
  }
}

package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.ErrorCheck;
import walsim.engine.RecoveryConflict;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockManager;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Variables;
import walsim.sql.Statement;

/**
 * The client of a scenario session. After it loses its connection, it reconnects at the next step.
 */
final class SimClient {
  private static final long TERMINATION_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final SimulationContext context;
  private final String sessionName;
  private final SimNode node;
  private @Nullable SimConnection connection;

  /** The results of the completed statements of the current step. */
  private final List<Outcome.Result> results = new ArrayList<>();

  /** The distinct failures that recovery conflicts have caused in this session. */
  private final Set<Outcome.Failure> conflictFailures = new HashSet<>();

  SimClient(SimulationContext context, String sessionName, SimNode node) {
    this.context = context;
    this.sessionName = sessionName;
    this.node = node;
  }

  void submitQuery(
      Action.Query query, Map<String, String> variables, Consumer<Outcome> onCompletion) {
    results.clear();
    NodeIncarnation incarnation = node.currentIncarnation();
    SimConnection previousConnection = connection;
    if (previousConnection != null
        && (previousConnection.incarnation() != incarnation || incarnation.isStopping())) {
      connection = null;
      if (previousConnection.wasInBlock()) {
        onCompletion.accept(handleError(node.exitStatus().createConnectionLostError()));
        return;
      }
    }
    if (incarnation == null || incarnation.isStopping()) {
      onCompletion.accept(handleError(node.exitStatus().createConnectionRefusedError()));
      return;
    }
    incarnation.runClient(
        sessionName,
        query,
        () -> executeStatements(incarnation, query.statements(), variables),
        onCompletion,
        () -> onCompletion.accept(handleError(node.exitStatus().createConnectionLostError())));
  }

  private Outcome executeStatements(
      NodeIncarnation incarnation, List<Statement> statements, Map<String, String> variables) {
    try {
      SimConnection current =
          connection != null ? connection : new SimConnection(context, sessionName, incarnation);
      connection = current;
      for (Statement statement : statements) {
        results.add(current.executeStatement(Variables.bindStatement(statement, variables)));
      }
      return new Outcome(List.copyOf(results), null);
    } catch (SqlException error) {
      context.runInspection(() -> ErrorCheck.checkError(sessionName, error, context.violations()));
      return handleError(
          error.state() == SqlState.ADMIN_SHUTDOWN
                  && context.getScheduler().inspect(incarnation::isStopping)
              ? new SqlException(
                  SqlState.CONNECTION_FAILURE, node.name() + " is shutting down", "", true)
              : error);
    }
  }

  /** Whether the node still has the session's backend. */
  boolean hasBackend() {
    SimConnection current = connection;
    return current != null && context.getScheduler().inspect(() -> isConnected(current));
  }

  private static boolean isConnected(SimConnection connection) {
    NodeIncarnation incarnation = connection.incarnation();
    return !incarnation.isTerminated()
        && incarnation.engine().sessions().list().contains(connection.session());
  }

  /** Terminates the backend, which must exist, and completes when it has exited. */
  void terminateBackend(Action step, Consumer<Outcome> onCompletion) {
    SimConnection target = requireNonNull(connection);
    Supplier<Outcome> task =
        () -> {
          // A session that is finishing a statement can miss the request.
          for (target.session().terminate(); isConnected(target); target.session().terminate()) {
            target.incarnation().engine().runtime().sleep(TERMINATION_INTERVAL_NANOS);
          }
          return Outcome.DONE;
        };
    target
        .incarnation()
        .runClient("terminator", step, task, onCompletion, () -> onCompletion.accept(Outcome.DONE));
  }

  private Outcome handleError(SqlException error) {
    if (error.isFatal()) {
      connection = null;
    }
    Outcome.Failure failure = Outcome.Failure.of(error);
    if (RecoveryConflict.of(error).isPresent()) {
      conflictFailures.add(failure);
    }
    return new Outcome(List.copyOf(results), failure);
  }

  /** Whether this client received {@code failure} because of a recovery conflict. */
  boolean isRecoveryConflict(Outcome.Failure failure) {
    return conflictFailures.contains(failure);
  }

  SimNode node() {
    return node;
  }

  /** Whether the session has an open transaction block. Call within an inspection. */
  boolean isInBlock() {
    return connection != null
        && !connection.incarnation().isTerminated()
        && connection.wasInBlock();
  }

  /** Returns the lock that the running statement waits for. Call within an inspection. */
  Optional<LockManager.Wait> findLockWait() {
    return connection == null ? Optional.empty() : connection.findLockWait();
  }

  /** Describes the wait of a statement that is blocked, but not on a lock or at a breakpoint. */
  String describeNonLockWait() {
    if (connection == null) {
      return "to connect";
    }
    return switch (connection.getWaitEvent()) {
      case PG_SLEEP -> "in pg_sleep";
      case RUNNING_XACTS -> "for a running-xacts record that makes its slot consistent";
      case SLOT_SYNC -> "until it can copy a failover slot";
      case PUBLISHER -> "for its publisher";
      case NONE -> "for a standby's acknowledgement";
    };
  }
}

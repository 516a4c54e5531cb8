package walsim.live;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import walsim.failover.ScratchDirectory;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.sql.Sql;

/** Runs scenarios on temporary live nodes. */
public final class LiveScenarioRunner {
  private static final Set<Action.NodeCommand> STARTS =
      Set.of(Action.NodeCommand.START, Action.NodeCommand.RESTART);

  private LiveScenarioRunner() {}

  /** Returns why live nodes cannot run {@code scenario}, or empty if they can. */
  public static Optional<String> findSkipReason(Scenario scenario) {
    var disconnectedNodes = new HashSet<String>();
    if (scenario.quiesces()) {
      return Optional.of("it waits for quiescence, which live nodes do not report");
    }
    boolean subscribes =
        scenario.streamStatements().anyMatch(each -> each.sql() instanceof Sql.CreateSubscription);
    for (Step step : scenario.streamAllSteps().toList()) {
      Action action = step.action();
      if (!step.expectation().atMost().isEmpty()) {
        return Optional.of("it limits a metric that only the simulator counts");
      }
      Optional<String> reason = findActionSkipReason(action);
      if (reason.isPresent()) {
        return reason;
      }
      if (action instanceof Action.Admin(Action.NodeCommand command, String node)) {
        if (command == Action.NodeCommand.DISCONNECT) {
          disconnectedNodes.add(node);
        } else if (command == Action.NodeCommand.CONNECT) {
          disconnectedNodes.remove(node);
        }
      }
      if (subscribes && !disconnectedNodes.isEmpty()) {
        return Optional.of("it has a subscription, and disconnects a node");
      }
      if (subscribes && action instanceof Action.Admin && expectsSqlState(step)) {
        return Optional.of("it expects the error of a replication worker");
      }
      if (isStart(action) && disconnectedNodes.contains(action.subject())) {
        return Optional.of("it starts a disconnected standby");
      }
    }
    return Optional.empty();
  }

  private static boolean expectsSqlState(Step step) {
    return step.expectation().oneOf().stream()
        .anyMatch(each -> each instanceof Expectation.Fails fails && !fails.sqlState().isEmpty());
  }

  private static boolean isStart(Action action) {
    return action instanceof Action.Follow
        || action instanceof Action.Rewind
        || (action instanceof Action.Admin admin && STARTS.contains(admin.command()));
  }

  private static Optional<String> findActionSkipReason(Action action) {
    return switch (action) {
      case Action.SetBreakpoint _, Action.ClearBreakpoint _ ->
          Optional.of("only the simulator can hold an actor");
      case Action.Converge _ -> Optional.of("only the simulator can execute its converge step");
      case Action.Admin admin when admin.command().needsSimulatedDisk() ->
          Optional.of("it needs a simulated disk");
      case Action.Admin admin when admin.command() == Action.NodeCommand.BLOCK_ARCHIVE ->
          Optional.of("it blocks a node's archiving");
      case Action.Query query when query.formatSql().contains("pg_ls_waldir") ->
          Optional.of("it lists WAL segments, and a live node removes WAL in other units");
      case Action.Admin _,
          Action.Query _,
          Action.Follow _,
          Action.FileTransfer _,
          Action.Changes _,
          Action.Configure _,
          Action.EndBackend _,
          Action.ExpectLog _,
          Action.Await _,
          Action.Sleep _,
          Action.Race _ ->
          Optional.empty();
    };
  }

  /** Runs {@code scenario}, which must have no {@link #findSkipReason}. */
  public static Transcript run(Scenario scenario) {
    try (var scratch = ScratchDirectory.create(Path.of(System.getProperty("java.io.tmpdir")));
        var cluster = new LiveCluster(scenario, scratch.getPath())) {
      return cluster.runScenario();
    }
  }
}

package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Suspension;
import walsim.primary.Primary;
import walsim.scenario.Action;
import walsim.scenario.Cluster;
import walsim.scenario.Scenario;

/**
 * One {@link Cluster#submitQuiescenceWait} on simulated nodes. Each round flushes all WAL and lets
 * virtual time pass. The wait ends after a round that changed nothing.
 */
final class SimQuiescence {
  /** Longer than the intervals at which replay, feedback, workers and archivers retry. */
  private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(1100);

  /** The rounds take far more virtual time than real time, so periodic tasks are disabled. */
  private static final List<String> DEFAULT_SETTINGS =
      List.of("checkpoint_timeout=1d", "walsim.snapshot_interval=1d");

  private final SimulationContext context;
  private final List<Action> unfinishedActions;
  private final Runnable onCompletion;

  SimQuiescence(SimulationContext context, List<Action> unfinishedActions, Runnable onCompletion) {
    this.context = context;
    this.unfinishedActions = unfinishedActions;
    this.onCompletion = onCompletion;
  }

  /** Returns the nodes of {@code scenario}, with the defaults that its waits need. */
  static List<Scenario.NodeSpec> listNodes(Scenario scenario) {
    if (!scenario.quiesces()) {
      return scenario.nodes();
    }
    return scenario.nodes().stream()
        .map(node ->
            new Scenario.NodeSpec(
                node.name(),
                node.upstream(),
                Stream.concat(DEFAULT_SETTINGS.stream(), node.settings().stream()).toList()))
        .toList();
  }

  void start() {
    context.runtime().startOperator("quiescence", () -> runRound(List.of()));
  }

  private @Nullable Suspension runRound(List<Long> previousState) {
    List<Long> state = context.getScheduler().inspect(this::flushAndReadState);
    if (state.equals(previousState)) {
      onCompletion.run();
      return null;
    }
    return new Suspension(
        context.runtime().createConditionVariable(),
        () -> false,
        context.runtime().computeDeadline(ROUND_NANOS),
        () -> runRound(state));
  }

  private List<Long> flushAndReadState() {
    var state = new ArrayList<Long>();
    state.add((long) unfinishedActions.size());
    for (SimNode node : context.nodes()) {
      // On real servers, this wait stops such a standby.
      node.exitStatus().ignoreExitsAfterDivergence();
      NodeIncarnation process = node.currentIncarnation();
      Primary primary = process == null ? null : process.primary();
      if (process != null && primary != null) {
        state.add(primary.wal().insertedLsn());
        if (primary.wal().flushedLsn() < primary.wal().insertedLsn()) {
          process.spawnAdminTask("flush", primary.wal()::flushAll);
        }
      } else if (process != null) {
        state.add(process.replayedLsn());
      }
    }
    return state;
  }
}

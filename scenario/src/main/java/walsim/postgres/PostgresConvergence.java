package walsim.postgres;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import walsim.check.Violations;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Convergence;
import walsim.scenario.Outcome;
import walsim.scenario.RepairSubmitter;
import walsim.scenario.Scenario;
import walsim.scenario.StepTimeout;

/**
 * Executes a {@code converge} step on real servers, with only what an administrator can see and do.
 * Each round repairs the nodes and ends idle and prepared transactions, but cancels no statement.
 * When no step is left, every node must catch up with no repair in between.
 */
final class PostgresConvergence {
  /** Longer than the intervals at which servers reconnect, flush WAL and report their state. */
  private static final Duration MIN_DEADLOCK_DURATION = Duration.ofMillis(2500);

  private static final Duration SNAPSHOT_INTERVAL = Duration.ofMillis(250);

  private final Scenario scenario;
  private final PostgresCluster cluster;
  private final Collection<PostgresNode> nodes;
  private final Action.Converge step;
  private final ServerProcesses processes;
  private final RepairSubmitter submitter;
  private final long deadlockNanos;

  /** The outcomes of the catch-ups since the last repair, in the order of the nodes. */
  private final List<CompletableFuture<Outcome>> catchUps = new ArrayList<>();

  private volatile List<Action> awaitedActions = List.of();
  private List<Action> catchUpActions = List.of();
  private long lastSnapshotNanos;
  private long lastRoundNanos;

  /** For how long all of {@link #awaitedActions} have been blocked while every process slept. */
  private long blockedNanos;

  PostgresConvergence(
      Scenario scenario,
      PostgresCluster cluster,
      Collection<PostgresNode> nodes,
      Action.Converge step) {
    this.scenario = scenario;
    this.cluster = cluster;
    this.nodes = nodes;
    this.step = step;
    processes = new ServerProcesses(nodes);
    submitter = new RepairSubmitter(cluster);
    deadlockNanos = MIN_DEADLOCK_DURATION.toNanos() + StepTimeout.computeTimerNanos(scenario);
  }

  /** Blocks until the cluster has converged or is closed, or it has reported a violation. */
  void run() {
    var repair = new PostgresRepair(scenario, nodes, step.commitsPrepared());
    lastSnapshotNanos = System.nanoTime();
    try (processes) {
      Poll.waitUntil(() -> nodes.stream().anyMatch(PostgresNode::isClosed) || runRound(repair));
    }
  }

  /** Describes why the step has not finished. Any thread may call it. */
  Optional<String> describeWait() {
    List<String> waits =
        awaitedActions.stream()
            .map(action ->
                "for %s, which waits %s"
                    .formatted(
                        action instanceof Action.Query ? action.subject() : action,
                        requireNonNullElse(cluster.findWaitReason(action), "for a server process")))
            .toList();
    return Optional.of(waits.isEmpty() ? submitter.describeWait() : String.join("; and ", waits));
  }

  private boolean runRound(PostgresRepair repair) {
    for (PostgresNode node : nodes) {
      if (repair.hasFailed(node) && !isBusy(node.name())) {
        cluster.reportViolation(
            new Violations.Violation("node-stays-up", node.consumeExitReason()));
        return true;
      }
    }
    // Read first: a step that finishes during the repairs may leave a transaction open.
    List<Action> pending = listPendingActions();
    boolean hasRepaired = repairCluster(repair);
    if (hasRepaired || !pending.isEmpty()) {
      catchUps.clear();
    } else if (catchUps.isEmpty()) {
      startCatchUps();
    } else if (catchUps.stream().allMatch(CompletableFuture::isDone)) {
      if (catchUps.stream().allMatch(outcome -> outcome.join().failure() == null)
          && nodes.stream().allMatch(PostgresNode::isAcceptingConnections)) {
        return true;
      }
      catchUps.clear();
    }
    List<Action> awaited = new ArrayList<>(pending);
    for (int index = 0; index < catchUps.size(); index++) {
      if (!catchUps.get(index).isDone()) {
        awaited.add(catchUpActions.get(index));
      }
    }
    if (isDeadlocked(awaited, hasRepaired)) {
      cluster.reportViolation(
          new Violations.Violation(
              Convergence.CHECK_NAME,
              "(" + step + ") cannot finish: waiting " + describeWait().orElseThrow()));
      return true;
    }
    if (System.nanoTime() - lastSnapshotNanos > SNAPSHOT_INTERVAL.toNanos()) {
      logStandbySnapshots();
      nodes.forEach(processes::wakePollingProcesses);
    }
    return false;
  }

  /**
   * An earlier {@code catch-up} can wait for an LSN past the switch point of a promotion, and a
   * {@code connect} for the stream of a standby that the archive has supplied with all WAL.
   */
  private List<Action> listPendingActions() {
    return cluster.listUnfinishedActions().stream()
        .filter(action ->
            !(action instanceof Action.Converge)
                && !(action instanceof Action.Admin admin
                    && (admin.command() == NodeCommand.CATCH_UP
                        || admin.command() == NodeCommand.CONNECT)))
        .toList();
  }

  private boolean isBusy(String subject) {
    return listPendingActions().stream()
        .anyMatch(
            action -> action.subject().equals(subject) && !(action instanceof Action.Changes));
  }

  /** Returns whether anything needed a repair. */
  private boolean repairCluster(PostgresRepair repair) {
    boolean hasRepaired = false;
    for (PostgresNode node : nodes) {
      Optional<NodeCommand> command = repair.findCommand(node, isBusy(node.name()));
      command.ifPresent(
          selected -> submitter.submitAction(new Action.Admin(selected, node.name())));
      hasRepaired |= command.isPresent() || repair.repairState(node);
    }
    for (String session : scenario.sessions().keySet()) {
      hasRepaired |= !isBusy(session) && cluster.getSession(session).rollBackOpenTransaction();
    }
    return hasRepaired;
  }

  private void startCatchUps() {
    catchUpActions =
        nodes.stream()
            .<Action>map(node -> new Action.Admin(NodeCommand.CATCH_UP, node.name()))
            .toList();
    for (Action action : catchUpActions) {
      catchUps.add(new CompletableFuture<>());
      submitter.submitAction(action, catchUps.getLast()::complete);
    }
  }

  /** A standby may need a running-xacts record to open, to release a lock or to create a slot. */
  private void logStandbySnapshots() {
    for (PostgresNode node : nodes) {
      if (node.isAcceptingConnections() && !node.isStandby()) {
        cluster.tryLogStandbySnapshot(node);
      }
    }
    lastSnapshotNanos = System.nanoTime();
  }

  /** Counts only the time in which no process can run, so that machine load cannot cause it. */
  private boolean isDeadlocked(List<Action> awaited, boolean hasRepaired) {
    long roundNanos = Math.min(System.nanoTime() - lastRoundNanos, SNAPSHOT_INTERVAL.toNanos());
    if (hasRepaired || awaited.isEmpty() || !awaited.equals(awaitedActions)) {
      blockedNanos = 0;
    } else if (ProcessTable.isAvailable()
        && processes.areAllSleeping()
        && awaited.stream().allMatch(action -> cluster.findWaitReason(action) != null)) {
      blockedNanos += roundNanos;
    }
    awaitedActions = awaited;
    lastRoundNanos = System.nanoTime();
    return blockedNanos > deadlockNanos;
  }
}

package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.check.History;
import walsim.check.Violations;
import walsim.engine.lock.LockManager;
import walsim.engine.runtime.Suspension;
import walsim.scenario.Action;
import walsim.scenario.Cluster;
import walsim.scenario.Convergence;
import walsim.scenario.NodeCommandExecutor;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Variables;
import walsim.sim.runtime.Breakpoints;
import walsim.sim.runtime.Scheduler;
import walsim.sim.runtime.SimRuntime;
import walsim.wal.InputException;

/** The simulated implementation of {@link Cluster}: dispatches actions to nodes and clients. */
final class SimCluster implements Cluster {
  private final SimulationContext context;
  private final Breakpoints breakpoints;
  private final SimRuntime runnerRuntime;
  private final Map<String, SimClient> clients = new LinkedHashMap<>();

  private final IdentityHashMap<Action, SimNodeOperations> nodeOperationsByAction =
      new IdentityHashMap<>();

  /** The submitted actions that have not finished, oldest first. */
  private final List<Action> unfinishedActions = new ArrayList<>();

  private @Nullable ConvergeExecutor convergence;

  private final Consumer<Boolean> raceListener;
  private int drainedViolationCount;

  /** {@code raceListener} receives true when a race begins, and false when it ends. */
  SimCluster(Scenario scenario, Scheduler scheduler, long seed, Consumer<Boolean> raceListener) {
    this.breakpoints = new Breakpoints(scheduler);
    this.raceListener = raceListener;
    var runtime = new SimRuntime(scheduler, breakpoints, seed);
    this.runnerRuntime = runtime.forTracks();
    this.context =
        new SimulationContext(
            runtime,
            runtime.createRandom("system").nextLong(),
            new ArrayList<>(),
            new HashMap<>(),
            new HashMap<>(),
            new History(),
            new Violations(runtime),
            new Violations(runtime),
            scenario.hasAction(Action.Converge.class));
    for (Scenario.NodeSpec spec : SimQuiescence.listNodes(scenario)) {
      String upstream = spec.upstream();
      context
          .nodes()
          .add(new SimNode(context, spec, upstream == null ? null : context.getNode(upstream)));
    }
    scenario
        .sessions()
        .forEach(
            (name, node) -> clients.put(name, new SimClient(context, name, context.getNode(node))));
  }

  @Override
  public SimRuntime runtime() {
    return runnerRuntime;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Distinct steps can have equal actions.
  public void submit(Action action, Map<String, String> variables, Consumer<Outcome> onCompletion) {
    unfinishedActions.add(action);
    startAction(
        action,
        variables,
        outcome -> {
          unfinishedActions.removeIf(other -> other == action);
          onCompletion.accept(outcome);
        });
  }

  private void startAction(
      Action action, Map<String, String> variables, Consumer<Outcome> onCompletion) {
    switch (action) {
      case Action.Converge converge -> {
        convergence = new ConvergeExecutor(context, this, converge.commitsPrepared());
        convergence.start(onCompletion);
      }
      case Action.Query query ->
          requireNonNull(clients.get(query.subject())).submitQuery(query, variables, onCompletion);
      case Action.Changes changes -> new SlotReader(context, changes).start(onCompletion);
      case Action.Configure configure -> onCompletion.accept(configureNode(configure, variables));
      case Action.EndBackend end -> endBackend(end, onCompletion);
      case Action.SetBreakpoint setBreakpoint -> {
        breakpoints.add(setBreakpoint.actor(), setBreakpoint.point(), setBreakpoint.skipCount());
        onCompletion.accept(Outcome.DONE);
      }
      case Action.ClearBreakpoint clearBreakpoint -> {
        breakpoints.release(clearBreakpoint.actor());
        onCompletion.accept(Outcome.DONE);
      }
      case Action.Admin admin ->
          startNodeCommand(admin, onCompletion, executor -> executor.execute(admin.command()));
      case Action.Follow follow ->
          startNodeCommand(
              follow,
              onCompletion,
              executor -> executor.followUpstream(context.getNode(follow.upstream())));
      case Action.FileTransfer transfer ->
          startNodeCommand(
              transfer,
              onCompletion,
              executor -> executor.transferFiles(transfer, context::getNode));
      case Action.Await _, Action.ExpectLog _, Action.Sleep _, Action.Race _ ->
          throw new IllegalArgumentException("only the scenario runner can execute " + action);
    }
  }

  private Outcome configureNode(Action.Configure configure, Map<String, String> variables) {
    try {
      context
          .getNode(configure.node())
          .configure(Variables.bindSettings(configure.settings(), variables));
      return Outcome.DONE;
    } catch (InputException e) {
      return Outcome.ofNodeFailure(String.valueOf(e.getMessage()));
    }
  }

  /** A node's backends are threads, so a kill is a crash of the node, and then a start. */
  private void endBackend(Action.EndBackend end, Consumer<Outcome> onCompletion) {
    SimClient client = requireNonNull(clients.get(end.session()));
    String node = client.node().name();
    if (!client.hasBackend()) {
      onCompletion.accept(Outcome.ofFailure(end.createNoBackendFailure()));
    } else if (end.isKill()) {
      startAction(
          new Action.Admin(Action.NodeCommand.CRASH, node),
          Map.of(),
          _ ->
              startAction(
                  new Action.Admin(Action.NodeCommand.START, node), Map.of(), onCompletion));
    } else {
      client.terminateBackend(end, onCompletion);
    }
  }

  @Override
  public void submitQuiescenceWait(Runnable onCompletion) {
    new SimQuiescence(context, unfinishedActions, onCompletion).start();
  }

  @Override
  public List<String> readLog(String node) {
    return context.getNode(node).logLines();
  }

  /** Runs {@code command} on a new thread, whose name is part of saved schedules. */
  private void startNodeCommand(
      Action action,
      Consumer<Outcome> onCompletion,
      Function<NodeCommandExecutor<SimNode, ?>, @Nullable Suspension> command) {
    var nodeOperations = new SimNodeOperations(context, onCompletion);
    var executor =
        new NodeCommandExecutor<>(nodeOperations, context.getNode(action.subject()), onCompletion);
    nodeOperationsByAction.put(action, nodeOperations);
    context
        .runtime()
        .startOperator(
            action.subject(),
            () -> {
              context.getScheduler().events().reportEvent(action);
              return command.apply(executor);
            });
  }

  @Override
  public @Nullable String findWaitReason(Action action) {
    if (action instanceof Action.Changes changes) {
      return context
          .getScheduler()
          .inspect(new SlotReader(context, changes)::findWaitReason)
          .orElse(null);
    }
    if (action instanceof Action.EndBackend) {
      return null;
    }
    if (action instanceof Action.Converge) {
      return requireNonNull(convergence).getWaitReason();
    }
    SimClient client = action instanceof Action.Query ? clients.get(action.subject()) : null;
    String text =
        client == null
            ? requireNonNull(nodeOperationsByAction.get(action)).getWaitReason()
            : context
                .getScheduler()
                .getBlockReason(action.subject())
                .or(() -> client.findLockWait().map(SimCluster::describeLockWait))
                .orElseGet(client::describeNonLockWait);
    return text == null ? null : context.history().resolveRelationNames(text);
  }

  static String describeLockWait(LockManager.Wait wait) {
    return "for "
        + wait.mode().label()
        + " on "
        + wait.tag()
        + (wait.blockers().isEmpty()
            ? ", which has no conflicting holder or earlier waiter"
            : ", blocked by "
                + wait.blockers().stream()
                    .map(Object::toString)
                    .collect(Collectors.joining(" and ")));
  }

  @Override
  public String getStallCheckName(Action action) {
    if (action instanceof Action.Converge) {
      return Convergence.CHECK_NAME;
    }
    return Optional.ofNullable(clients.get(action.subject()))
            .flatMap(SimClient::findLockWait)
            .filter(wait -> wait.blockers().isEmpty())
            .isPresent()
        ? "no-waiter-forgotten"
        : Cluster.super.getStallCheckName(action);
  }

  /**
   * Tolerates a recovery conflict if the scheduler fired a timer early. An early expiry of the
   * standby delay models a slow query, which replay correctly cancels.
   */
  @Override
  public boolean isToleratedFailure(Outcome.Failure failure) {
    return context.getScheduler().hasFiredEarly()
        && clients.values().stream().anyMatch(client -> client.isRecoveryConflict(failure));
  }

  @Override
  public List<String> describeLostCommits(Action action) {
    SimClient client = action instanceof Action.Query ? clients.get(action.subject()) : null;
    NodeIncarnation incarnation =
        client == null ? null : context.getScheduler().inspect(client.node()::currentIncarnation);
    return incarnation == null ? List.of() : incarnation.listener().lostCommitDescriptions();
  }

  @Override
  public void setRacing(boolean racing) {
    context.getScheduler().setRacing(racing);
    raceListener.accept(racing);
  }

  @Override
  public long getMetric(String name) {
    return context.getScheduler().metrics().getCount(name);
  }

  @Override
  public List<Violations.Violation> drainViolations() {
    List<Violations.Violation> all = context.violations().list();
    int drained = drainedViolationCount;
    drainedViolationCount = all.size();
    return all.subList(drained, all.size());
  }

  /** Reports each exit that no step has observed, and the violations that were deferred. */
  @Override
  public List<Violations.Violation> collectFinalViolations() {
    var violations = new ArrayList<Violations.Violation>();
    for (SimNode node : context.nodes()) {
      if (node.exitStatus().hasUnreportedExit()) {
        violations.add(
            new Violations.Violation("node-stays-up", node.exitStatus().consumeReason()));
      }
    }
    violations.addAll(context.finalViolations().list());
    return violations;
  }

  Map<String, SimClient> clients() {
    return clients;
  }

  List<Action> unfinishedActions() {
    return unfinishedActions;
  }

  SimulationInspector createInspector() {
    return new SimulationInspector(context, breakpoints);
  }

  History getHistory() {
    return context.history();
  }

  boolean hasFailedCheck() {
    return !context.getScheduler().inspect(context.violations()::list).isEmpty();
  }
}

package walsim.postgres;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Suspension;
import walsim.scenario.Action;
import walsim.scenario.Convergence;
import walsim.scenario.NodeCommandExecutor;
import walsim.scenario.Scenario;
import walsim.scenario.Variables;
import walsim.sql.Sql;

/** A scenario's nodes on real servers. Closing the {@link Sandbox} stops them. */
final class PostgresCluster extends ExternalCluster<PostgresNode>
    implements PostgresQuiescence.UnfinishedSteps {
  /** At the runner's interval, they take longer than a standby's reconnection. */
  private static final int MAX_IDLE_POLL_COUNT = 6;

  private final Scenario scenario;
  private final Sandbox sandbox;
  private final TemplateCluster template;
  private final ServerProcesses processes = new ServerProcesses(nodes.values());
  private final IdentityHashMap<Action, Integer> idlePollCounts = new IdentityHashMap<>();
  private final PostgresInjectionPoints injectionPoints = new PostgresInjectionPoints();
  private final Queue<PostgresNodeOperations> commands = new ConcurrentLinkedQueue<>();
  private final PostgresQuiescence quiescence;

  PostgresCluster(Scenario scenario, Sandbox sandbox, TemplateCluster template) {
    super(scenario);
    this.scenario = scenario;
    this.sandbox = sandbox;
    this.template = template;
    this.quiescence = new PostgresQuiescence(nodes.values(), this, template);
    for (Scenario.NodeSpec spec : scenario.nodes()) {
      PostgresNode upstream = spec.upstream() == null ? null : getNode(spec.upstream());
      nodes.put(
          spec.name(),
          new PostgresNode(sandbox, nodes.size(), spec, upstream, scenario, template.layout()));
    }
  }

  @Override
  protected Job createJob(Action action, Map<String, String> savedValues) {
    quiescence.registerAction(
        action, action instanceof Action.Query ? getSessionNode(action.subject()) : null);
    return switch (action) {
      case Action.Query query -> {
        ClientSession session = getSession(query.subject());
        yield new Job(
            () ->
                session.executeStatements(
                    query.statements(), savedValues, index -> flushBeforeVacuum(query, index)),
            () ->
                WaitDiagnostics.describeStatementWait(
                    session, getSessionNode(query.subject()), nodes.values()));
      }
      case Action.Changes changes ->
          new Job(
              () -> PostgresSlotReader.readChanges(getNode(changes.subject()), changes),
              Optional::empty);
      case Action.Admin admin ->
          createCommandJob(admin.node(), executor -> executor.execute(admin.command()));
      case Action.Follow follow ->
          createCommandJob(
              follow.subject(), executor -> executor.followUpstream(getNode(follow.upstream())));
      case Action.FileTransfer transfer ->
          createCommandJob(
              transfer.subject(), executor -> executor.transferFiles(transfer, this::getNode));
      case Action.Configure configure ->
          Job.of(() ->
              getNode(configure.node())
                  .configure(Variables.bindSettings(configure.settings(), savedValues)));
      case Action.EndBackend end -> Job.of(() -> getSession(end.session()).endBackend(end));
      case Action.SetBreakpoint hold -> Job.of(() -> holdActor(hold));
      case Action.ClearBreakpoint release ->
          Job.of(() -> injectionPoints.releaseActor(release.actor()));
      case Action.Converge converge -> {
        var convergence = new PostgresConvergence(scenario, this, nodes.values(), converge);
        yield new Job(Job.of(convergence::run).task(), convergence::describeWait);
      }
      case Action.ExpectLog _, Action.Await _, Action.Sleep _, Action.Race _ ->
          throw new IllegalArgumentException("real servers cannot execute " + action);
    };
  }

  /**
   * While an asynchronous commit is unflushed, VACUUM sets no hint bit for the neighbouring xids,
   * and so marks none of their pages all-visible. The flush makes that independent of the WAL
   * writer's timing. It takes an xid, so it is omitted after a VACUUM, whose deleted index pages
   * that would make reusable.
   */
  private void flushBeforeVacuum(Action.Query query, int statementIndex) {
    if (scenario.quiesces()
        && statementIndex > 0
        && query.statements().get(statementIndex).sql() instanceof Sql.Vacuum
        && !(query.statements().get(statementIndex - 1).sql() instanceof Sql.Vacuum)) {
      PostgresNode node = getSessionNode(query.subject());
      if (node.readLog().isAcceptingWrites()) {
        var _ = node.tryQuery(DriverSql.FLUSH_WAL.format());
      }
    }
  }

  @Override
  public void submitQuiescenceWait(Runnable onCompletion) {
    runtime()
        .spawn(
            "quiescence",
            () -> {
              quiescence.awaitQuiescence();
              onCompletion.run();
            });
  }

  @Override
  public void awaitCommandPolls() {
    commands.forEach(PostgresNodeOperations::awaitNextPoll);
  }

  @Override
  public @Nullable Integer findBackendPid(Action.Query query) {
    return getSession(query.subject()).findBackendPid().orElse(null);
  }

  /** Also stops the servers, and gives their directories to the template's pool. */
  @Override
  public void close() {
    super.close();
    quiescence.close();
    processes.close();
    // The thread of an unfinished node command may still use a directory.
    boolean isReusable = listUnfinishedActions().stream().allMatch(Action.Query.class::isInstance);
    for (PostgresNode node : nodes.values()) {
      node.server().crash();
      if (isReusable && !Sandbox.isJvmShuttingDown()) {
        template.pool().releaseDirectory(node.server().dataDirectory());
      }
    }
  }

  /** Counts only the polls at which every process sleeps, so that machine load has no effect. */
  @Override
  public synchronized boolean hasStalled(Action action) {
    return ProcessTable.isAvailable()
        && processes.areAllSleeping()
        && idlePollCounts.merge(action, 1, Integer::sum) >= MAX_IDLE_POLL_COUNT;
  }

  @Override
  public String getStallCheckName(Action action) {
    return action instanceof Action.Converge
        ? Convergence.CHECK_NAME
        : super.getStallCheckName(action);
  }

  /** Does nothing if {@code primary} has stopped meanwhile, or has no free slot. */
  void tryLogStandbySnapshot(PostgresNode primary) {
    try {
      new PostgresNodeOperations(sandbox, template, nodes.values())
          .logStandbySnapshot(primary, () -> null);
    } catch (StepFailure _) {
      // The caller tries again.
    }
  }

  private void holdActor(Action.SetBreakpoint hold) {
    int slashIndex = hold.actor().indexOf('/');
    if (slashIndex < 0) {
      injectionPoints.holdSession(hold, getSession(hold.actor()), getSessionNode(hold.actor()));
    } else {
      injectionPoints.holdProcess(hold, getNode(hold.actor().substring(0, slashIndex)));
    }
  }

  private Job createCommandJob(
      String nodeName,
      Function<NodeCommandExecutor<PostgresNode, PostgresNode>, @Nullable Suspension> command) {
    var operations = new PostgresNodeOperations(sandbox, template, nodes.values());
    commands.add(operations);
    return Job.ofNodeCommand(operations, getNode(nodeName), command, operations::findWaitReason);
  }

  @Override
  public List<String> readLog(String node) {
    return getNode(node).readWholeLog();
  }
}

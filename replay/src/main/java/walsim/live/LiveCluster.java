package walsim.live;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Suspension;
import walsim.postgres.ClientSession;
import walsim.postgres.ExternalCluster;
import walsim.postgres.PostgresSlotReader;
import walsim.scenario.Action;
import walsim.scenario.NodeCommandExecutor;
import walsim.scenario.Scenario;
import walsim.scenario.Variables;

/** A scenario's nodes in child JVMs. */
final class LiveCluster extends ExternalCluster<LiveNode> {
  LiveCluster(Scenario scenario, Path scratchDirectory) {
    super(scenario);
    for (Scenario.NodeSpec spec : scenario.nodes()) {
      LiveNode upstream = spec.upstream() == null ? null : getNode(spec.upstream());
      nodes.put(spec.name(), new LiveNode(runtime(), scratchDirectory, spec, upstream));
    }
  }

  @Override
  protected Job createJob(Action action, Map<String, String> savedValues) {
    return switch (action) {
      case Action.Query query -> createQueryJob(query, savedValues);
      case Action.Admin admin ->
          createCommandJob(admin.node(), executor -> executor.execute(admin.command()));
      case Action.Follow follow ->
          createCommandJob(
              follow.subject(), executor -> executor.followUpstream(getNode(follow.upstream())));
      case Action.Configure configure ->
          Job.of(() ->
              getNode(configure.node())
                  .configure(Variables.bindSettings(configure.settings(), savedValues)));
      case Action.EndBackend end -> Job.of(() -> getSession(end.session()).endBackend(end));
      case Action.FileTransfer transfer ->
          createCommandJob(
              transfer.subject(), executor -> executor.transferFiles(transfer, this::getNode));
      case Action.Changes changes ->
          new Job(
              () -> PostgresSlotReader.readChanges(getNode(changes.subject()), changes),
              Optional::empty);
      case Action.SetBreakpoint _,
          Action.ClearBreakpoint _,
          Action.Converge _,
          Action.ExpectLog _,
          Action.Await _,
          Action.Sleep _,
          Action.Race _ ->
          throw new IllegalArgumentException("live nodes cannot execute " + action);
    };
  }

  private Job createQueryJob(Action.Query query, Map<String, String> savedValues) {
    ClientSession session = getSession(query.subject());
    LiveNode node = getSessionNode(query.subject());
    long startNanos = runtime().nanoTime();
    return new Job(
        () -> session.executeStatements(query.statements(), savedValues),
        () ->
            session
                .findBackendPid()
                .flatMap(pid ->
                    LiveWaitDiagnostics.describeStatementWait(
                        node, pid, runtime().nanoTime() - startNanos)));
  }

  private Job createCommandJob(
      String nodeName,
      Function<NodeCommandExecutor<LiveNode, LiveNode>, @Nullable Suspension> command) {
    var operations = new LiveNodeOperations(nodes.values());
    return Job.ofNodeCommand(operations, getNode(nodeName), command, operations::findWaitReason);
  }

  @Override
  public void submitQuiescenceWait(Runnable onCompletion) {
    throw new IllegalArgumentException("live nodes cannot wait for quiescence");
  }

  @Override
  public List<String> readLog(String node) {
    return getNode(node).readLog();
  }
}

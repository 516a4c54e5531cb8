package walsim.scenario;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.NodeOperations.SubscriptionWait;

/**
 * Executes one node command on a simulated node or a real server: checks its preconditions, and
 * calls the {@link NodeOperations} that it consists of.
 *
 * <p>Saved schedules depend on the number and order of those calls, because the simulator has
 * scheduling points in them.
 *
 * @param <N> a node, running or not
 * @param <P> a node's process
 */
public final class NodeCommandExecutor<N, P> {
  private final NodeOperations<N, P> operations;
  private final N node;
  private final Consumer<Outcome> onCompletion;

  /** {@code onCompletion} gets the outcome, unless one of {@code operations} reports a failure. */
  public NodeCommandExecutor(
      NodeOperations<N, P> operations, N node, Consumer<Outcome> onCompletion) {
    this.operations = operations;
    this.node = node;
    this.onCompletion = onCompletion;
  }

  public @Nullable Suspension execute(NodeCommand command) {
    return switch (command) {
      case BACKUP ->
          runIfDown(() -> takeBaseBackup(operations.getUpstream(node), this::reportSuccess));
      case START -> runIfDown(() -> startNode(operations.getUpstreamForStart(node)));
      case RESTART -> stopIfRunning(() -> startNode(operations.getUpstreamForStart(node)));
      case STOP -> runIfUp(node, _ -> stopIfRunning(this::reportSuccess));
      case CRASH -> injectFault(operations::crash);
      case TEAR -> injectFault(operations::crashWithTornWrites);
      case FILL_DISK -> injectFault(operations::fillDisk);
      case PROMOTE -> runIfStandby(standby -> operations.promote(standby, this::reportSuccess));
      case PAUSE -> setReplayPaused(true);
      case RESUME -> setReplayPaused(false);
      case DISCONNECT -> setConnected(false);
      case CONNECT -> setConnected(true);
      case DETACH -> stopIfRunning(() -> runIfHasFiles(this::detachAndStart));
      case BLOCK_ARCHIVE -> setArchivingBlocked(true);
      case UNBLOCK_ARCHIVE -> setArchivingBlocked(false);
      case CATCH_UP ->
          runIfUp(node, process -> catchUp(process, operations.listSubscriptionWaits(process)));
      case LOG_SNAPSHOT -> runIfUp(node, this::logStandbySnapshot);
    };
  }

  /** Starts or restarts the node as a standby of {@code upstream}, unless that forms a cycle. */
  public @Nullable Suspension followUpstream(N upstream) {
    return runIfAcyclic(upstream, () -> stopIfRunning(() -> startNode(upstream)));
  }

  /** {@code nodesByName} resolves the other node that {@code transfer} names. */
  public @Nullable Suspension transferFiles(
      Action.FileTransfer transfer, Function<String, N> nodesByName) {
    return switch (transfer) {
      case Action.Rewind rewind -> rewindAndFollow(nodesByName.apply(rewind.source()));
      case Action.SaveBackup save ->
          runIfUp(
              node, source -> operations.saveBackup(save.backup(), source, this::reportSuccess));
      case Action.Restore restore ->
          operations.hasBackup(restore.backup())
              ? stopIfRunning(() -> runIfDown(() -> restoreBackup(restore.backup())))
              : reportFailure("the backup " + restore.backup() + " has not been completed");
    };
  }

  private @Nullable Suspension restoreBackup(String backup) {
    operations.restoreBackup(node, backup);
    return reportSuccess();
  }

  private @Nullable Suspension rewindAndFollow(N source) {
    Continuation follow = () -> runIfAcyclic(source, () -> startNode(source));
    Continuation rewind =
        () -> runIfUp(source, process -> operations.rewind(node, process, follow));
    return runIfAcyclic(source, () -> stopIfRunning(() -> runIfAcyclic(source, rewind)));
  }

  private @Nullable Suspension detachAndStart() {
    operations.detach(node);
    return startNode(null);
  }

  private @Nullable Suspension setArchivingBlocked(boolean blocked) {
    operations.setArchivingBlocked(node, blocked);
    return reportSuccess();
  }

  private @Nullable Suspension runIfHasFiles(Continuation operation) {
    return operations.hasDataDirectory(node)
        ? runIfDown(operation)
        : reportFailure(getName() + " has no files");
  }

  private @Nullable Suspension runIfAcyclic(N upstream, Continuation operation) {
    for (N ancestor = upstream; ancestor != null; ancestor = operations.getUpstream(ancestor)) {
      if (ancestor.equals(node)) {
        return reportFailure(describeCycle(getName(), operations.getName(upstream)));
      }
    }
    return operation.resume();
  }

  /** Returns the error message for a node that would follow its own descendant. */
  public static String describeCycle(String nodeName, String upstreamName) {
    return nodeName + " cannot follow " + upstreamName + ", which follows it";
  }

  private @Nullable Suspension takeBaseBackup(@Nullable N upstream, Continuation next) {
    return upstream == null
        ? reportFailure(getName() + " has no upstream to take a backup of")
        : runIfUp(upstream, source -> operations.takeBaseBackup(node, source, next));
  }

  private @Nullable Suspension startNode(@Nullable N upstream) {
    return upstream != null && !operations.hasDataDirectory(node)
        ? takeBaseBackup(upstream, () -> startNode(upstream))
        : operations.start(node, upstream, this::reportSuccess);
  }

  private @Nullable Suspension stopIfRunning(Continuation next) {
    P process = operations.findProcess(node);
    return process == null ? next.resume() : operations.stop(process, next);
  }

  private @Nullable Suspension injectFault(Consumer<P> fault) {
    return runIfUp(
        node,
        process -> {
          fault.accept(process);
          return reportSuccess();
        });
  }

  private @Nullable Suspension setReplayPaused(boolean paused) {
    return runIfStandby(standby ->
        operations.setReplayPaused(standby, paused)
            ? reportSuccess()
            : reportFailure("standby promotion is ongoing"));
  }

  private @Nullable Suspension setConnected(boolean connected) {
    operations.setConnected(node, connected);
    return reportSuccess();
  }

  /** Waits for each subscription in turn, and then for physical replay. */
  private @Nullable Suspension catchUp(P process, List<SubscriptionWait> waits) {
    return waits.isEmpty()
        ? operations.awaitReplay(process, this::reportSuccess)
        : waits.getFirst().await(() -> catchUp(process, waits.subList(1, waits.size())));
  }

  private @Nullable Suspension logStandbySnapshot(P process) {
    return operations.isPrimary(process)
        ? operations.logStandbySnapshot(process, this::reportSuccess)
        : reportFailure("recovery is in progress on " + getName());
  }

  private @Nullable Suspension runIfUp(N target, Function<P, @Nullable Suspension> operation) {
    P process = operations.findProcess(target);
    if (process == null) {
      return reportFailure(operations.consumeExitReason(target));
    }
    operations.requireHealthy(process);
    return operation.apply(process);
  }

  private @Nullable Suspension runIfStandby(Function<P, @Nullable Suspension> operation) {
    return runIfUp(
        node,
        process ->
            operations.isStandby(process)
                ? operation.apply(process)
                : reportFailure(getName() + " is not in standby mode"));
  }

  private @Nullable Suspension runIfDown(Continuation operation) {
    return operations.findProcess(node) == null
        ? operation.resume()
        : reportFailure(getName() + " is running already");
  }

  private String getName() {
    return operations.getName(node);
  }

  private @Nullable Suspension reportSuccess() {
    return reportSuccess(List.of());
  }

  private @Nullable Suspension reportSuccess(List<String> notices) {
    onCompletion.accept(new Outcome(notices.stream().map(Outcome.Result::of).toList(), null));
    return null;
  }

  private @Nullable Suspension reportFailure(String message) {
    onCompletion.accept(Outcome.ofNodeFailure(message));
    return null;
  }
}

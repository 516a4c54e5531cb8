package walsim.postgres;

import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;
import walsim.scenario.NodeOperations;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * The primitives of one node command on real servers. Each blocks the command's thread, and throws
 * {@link StepFailure} to fail the step. Any thread may call {@link #findWaitReason}.
 */
final class PostgresNodeOperations implements NodeOperations<PostgresNode, PostgresNode> {
  /** A wait of this many polls, about 3 s, counts as blocked although its cause is unknown. */
  private static final int MAX_POLL_COUNT = 100;

  private final Sandbox sandbox;
  private final TemplateCluster template;
  private final PostgresFileTransfers transfers;
  private final Collection<PostgresNode> nodes;
  private volatile Supplier<Optional<String>> waitReason = Optional::empty;

  /** The polls of the current wait. */
  private final AtomicInteger pollCount = new AtomicInteger();

  PostgresNodeOperations(
      Sandbox sandbox, TemplateCluster template, Collection<PostgresNode> nodes) {
    this.sandbox = sandbox;
    this.template = template;
    this.transfers = new PostgresFileTransfers(sandbox, template);
    this.nodes = nodes;
  }

  /** Returns empty unless the command is blocked. */
  Optional<String> findWaitReason() {
    return waitReason
        .get()
        .or(() -> Optional.of("for its node").filter(_ -> pollCount.get() > MAX_POLL_COUNT));
  }

  @Override
  public String getName(PostgresNode node) {
    return node.name();
  }

  @Override
  public @Nullable PostgresNode getUpstream(PostgresNode node) {
    return node.upstream().orElse(null);
  }

  @Override
  public @Nullable PostgresNode getUpstreamForStart(PostgresNode node) {
    return getUpstream(node);
  }

  @Override
  public boolean hasDataDirectory(PostgresNode node) {
    return node.hasDataDirectory();
  }

  @Override
  public @Nullable PostgresNode findProcess(PostgresNode node) {
    return node.isRunning() ? node : null;
  }

  @Override
  public void requireHealthy(PostgresNode node) {
    node.requireHealthy();
  }

  @Override
  public String consumeExitReason(PostgresNode node) {
    return node.consumeExitReason();
  }

  @Override
  public boolean isStandby(PostgresNode node) {
    return node.isStandby();
  }

  @Override
  public boolean isPrimary(PostgresNode node) {
    return !node.isStandby();
  }

  @Override
  public @Nullable Suspension takeBaseBackup(
      PostgresNode node, PostgresNode source, Continuation next) {
    runWhileDown(
        node,
        () -> {
          transfers.takeBaseBackup(source, node.server().dataDirectory());
          node.server().enableStandbyMode();
        });
    return next.resume();
  }

  @Override
  public @Nullable Suspension saveBackup(String backup, PostgresNode source, Continuation next) {
    transfers.takeBaseBackup(source, transfers.getBackupDirectory(backup));
    return next.resume();
  }

  @Override
  public boolean hasBackup(String backup) {
    return Files.exists(transfers.getBackupDirectory(backup));
  }

  @Override
  public void restoreBackup(PostgresNode node, String backup) {
    // A promotion has ended the node's streaming, although the restored files are a standby's.
    node.setUpstream(getUpstream(node));
    runWhileDown(node, () -> transfers.restoreBackup(node, backup));
  }

  @Override
  public @Nullable Suspension rewind(PostgresNode node, PostgresNode source, Continuation next) {
    runWhileDown(node, () -> transfers.rewind(node, source));
    return next.resume();
  }

  @Override
  public void detach(PostgresNode node) {
    node.setUpstream(null);
    node.server().enableStandbyMode();
  }

  @Override
  public void setArchivingBlocked(PostgresNode node, boolean blocked) {
    node.archives().setBlocked(blocked);
    // After three failures, the archiver sleeps for a minute unless it gets a signal.
    node.tryQuery("select pg_reload_conf()");
  }

  @Override
  public @Nullable Suspension start(
      PostgresNode node, @Nullable PostgresNode upstream, RecoveryCallback next) {
    Runnable restoreRole = node.saveRole();
    try {
      runWhileDown(node, () -> new PostgresNodeStarter(sandbox, template).launch(node, upstream));
      waitUntil(node, PostgresNodeStarter.createStartTest(node, upstream));
    } catch (StepFailure e) {
      // As on a walsim node, an upstream that is refused changes nothing.
      if (node.hasDataDirectory() && node.readLog().hasRefusedUpstream()) {
        node.server().runIfDown(restoreRole);
      }
      throw e;
    }
    return next.resume(List.of());
  }

  private static void runWhileDown(PostgresNode node, Runnable task) {
    if (!node.server().runIfDown(task)) {
      throw StepFailure.ofNode(node.name() + " is running already");
    }
  }

  @Override
  public @Nullable Suspension stop(PostgresNode node, Continuation next) {
    node.stopExpectedly(node.server()::stop);
    return next.resume();
  }

  @Override
  public void crash(PostgresNode node) {
    node.stopExpectedly(node.server()::crash);
  }

  @Override
  public void crashWithTornWrites(PostgresNode node) {
    throw new IllegalArgumentException("tear needs a simulated disk");
  }

  @Override
  public void fillDisk(PostgresNode node) {
    throw new IllegalArgumentException("fill-disk needs a simulated disk");
  }

  @Override
  public @Nullable Suspension promote(PostgresNode standby, RecoveryCallback next) {
    try {
      sandbox.run("pg_ctl", "promote", "--no-wait", "-D", standby.server().dataDirectory());
    } catch (InputException e) {
      // A concurrent step has stopped or promoted the node.
      throw StepFailure.ofNode(String.valueOf(e.getMessage()));
    }
    // A pause does not block a promotion: the startup process ends it when it sees the request.
    waitReason = () -> WaitDiagnostics.findReplayConflict(standby);
    waitUntil(standby, () -> standby.readLog().isAcceptingWrites());
    standby.setUpstream(null);
    return next.resume(List.of());
  }

  @Override
  public boolean setReplayPaused(PostgresNode standby, boolean paused) {
    // Fails the step unless the standby accepts connections.
    standby.queryValue("select 1");
    String sql = paused ? "select pg_wal_replay_pause()" : "select pg_wal_replay_resume()";
    try {
      // Resumed replay can shut the server down before it sends the reply.
      Poll.waitUntil(() -> standby.tryQuery(sql).isPresent() || !standby.isRunning());
      return true;
    } catch (StepFailure e) {
      if (e.failure().state().equals(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.code())) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void setConnected(PostgresNode node, boolean connected) {
    int logLength = node.readLog().text().length();
    node.setConnected(connected);
    if (!connected) {
      Poll.waitUntil(() -> ReplicationProgress.terminateWalSenders(node, nodes));
    } else if (node.isRunning() && node.findReachableUpstream().isPresent()) {
      // The node may end its recovery at a target, or find that it cannot follow its upstream.
      pollUntil(() ->
          !node.isRunning()
              || !node.isStandby()
              || node.stopIfDiverged().isPresent()
              || node.readLog().hasStreamingFailedAfter(logLength)
              || ReplicationProgress.isStreaming(node)
              || WaitDiagnostics.describeReplayWait(node).isPresent());
    }
  }

  @Override
  public List<SubscriptionWait> listSubscriptionWaits(PostgresNode node) {
    if (isStandby(node)) {
      return List.of();
    }
    return PostgresSubscription.listEnabled(node, nodes).stream()
        .<SubscriptionWait>map(subscription ->
            next -> {
              waitReason = subscription::findWaitReason;
              waitUntil(node, subscription::hasCaughtUp);
              return next.resume();
            })
        .toList();
  }

  /** Also waits for hot standby feedback to reach the upstream: the next step may depend on it. */
  @Override
  public @Nullable Suspension awaitReplay(PostgresNode node, Continuation next) {
    if (node.isStandby() && node.upstream().isEmpty()) {
      Poll.waitUntil(() -> nodes.stream().noneMatch(PostgresNode::isArchivingFile));
      waitUntil(node, () -> PostgresNodeStarter.isArchiveRecoveryIdle(node));
      return next.resume();
    }
    List<PostgresNode> chain = node.listUpstreamChain();
    PostgresNode primary = chain.getLast();
    boolean isPrimaryRunning = primary.isRunning();
    long targetLsn =
        isPrimaryRunning
            ? primary.isStandby()
                ? ReplicationProgress.querySendableLsn(primary)
                : ReplicationProgress.flushWal(primary)
            : ReplicationProgress.awaitFinalLsn(node);
    if (primary == node || targetLsn == Lsn.NONE) {
      return next.resume();
    }
    waitReason =
        () ->
            WaitDiagnostics.describeReplayWait(node)
                .or(() -> WaitDiagnostics.describeStreamWait(chain).filter(_ -> isPrimaryRunning))
                .filter(_ -> node.isStandby() && !ReplicationProgress.hasReplayed(node, targetLsn));
    waitUntil(
        node,
        () ->
            node.readLog().isAcceptingWrites() || ReplicationProgress.hasReplayed(node, targetLsn));
    if (!ReplicationProgress.isFeedbackCurrent(node)) {
      // A WAL receiver sends feedback immediately after it reloads its configuration.
      node.tryQuery("select pg_reload_conf()");
      waitUntil(node, () -> ReplicationProgress.isFeedbackCurrent(node));
    }
    return next.resume();
  }

  @Override
  public @Nullable Suspension logStandbySnapshot(PostgresNode primary, Continuation next) {
    if (template.version() >= 16) {
      primary.queryValue("select pg_log_standby_snapshot()");
    } else {
      logSnapshotBySlotCreation(primary);
    }
    flushWithoutCommit(primary);
    return next.resume();
  }

  /** A commit would advance a standby's snapshots, and could reach its recovery target. */
  private void flushWithoutCommit(PostgresNode primary) {
    for (List<String> row : primary.queryRows(DriverSql.REQUEST_FLUSH.format())) {
      ProcessSignal.SIGHUP.sendTo(Long.parseLong(row.get(1)));
      long lsn = Lsn.parse(row.get(0));
      waitUntil(primary, () -> ReplicationProgress.querySendableLsn(primary) >= lsn);
    }
  }

  /**
   * Creating a logical slot logs a standby snapshot, and then waits for the transactions in it;
   * {@code lock_timeout} cancels that wait. A checkpoint would log a snapshot too, but would also
   * move the LSN at which a standby restarts.
   */
  private static void logSnapshotBySlotCreation(PostgresNode primary) {
    try (var connection =
        new SimpleQueryConnection(primary.server(), SimpleQueryConnection.DRIVER_NAME)) {
      connection.execute("set lock_timeout = 1");
      connection.execute(DriverSql.CREATE_AND_DROP_SLOT.format());
    } catch (StepFailure e) {
      if (!e.failure().state().equals(SqlState.LOCK_NOT_AVAILABLE.code())) {
        throw e;
      }
    }
  }

  /**
   * Fails the step if {@code node} exits or cannot follow its upstream before the wait ends, even
   * if it is restarted between two polls.
   */
  private void waitUntil(PostgresNode node, BooleanSupplier condition) {
    int startCount = node.getStartCount();
    pollUntil(() -> {
      node.requireHealthy();
      boolean isMet = condition.getAsBoolean();
      if (node.getStartCount() != startCount) {
        throw StepFailure.ofNode(node.name() + " was restarted during the step");
      }
      return isMet;
    });
  }

  private void pollUntil(BooleanSupplier condition) {
    try {
      Poll.waitUntil(() -> {
        pollCount.incrementAndGet();
        return condition.getAsBoolean();
      });
    } finally {
      pollCount.set(0);
    }
  }

  /** If the command is waiting, blocks until it has tested its condition anew. */
  void awaitNextPoll() {
    int initialCount = pollCount.get();
    Poll.waitUntil(() -> {
      int count = pollCount.get();
      return initialCount == 0 || count < initialCount || count > initialCount + 1;
    });
  }
}

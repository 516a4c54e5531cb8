package walsim.live;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.postgres.Poll;
import walsim.postgres.StepFailure;
import walsim.scenario.NodeOperations;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeExtension;
import walsim.server.live.NodeProcess;
import walsim.server.live.NodeRewind;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * The primitives of one node command on live nodes. Each blocks the command's thread, and throws
 * {@link StepFailure} to fail the step. Any thread may call {@link #findWaitReason}.
 */
final class LiveNodeOperations implements NodeOperations<LiveNode, LiveNode> {
  private final Collection<LiveNode> nodes;
  private volatile Supplier<Optional<String>> waitReason = Optional::empty;

  LiveNodeOperations(Collection<LiveNode> nodes) {
    this.nodes = nodes;
  }

  /** Returns empty unless the command is blocked. */
  Optional<String> findWaitReason() {
    return waitReason.get();
  }

  @Override
  public String getName(LiveNode node) {
    return node.name();
  }

  @Override
  public @Nullable LiveNode getUpstream(LiveNode node) {
    return node.upstream();
  }

  @Override
  public @Nullable LiveNode getUpstreamForStart(LiveNode node) {
    LiveNode upstream = node.upstream();
    return upstream != null && node.hasBeenPromoted() ? null : upstream;
  }

  @Override
  public boolean hasDataDirectory(LiveNode node) {
    return node.directory().isNode();
  }

  @Override
  public @Nullable LiveNode findProcess(LiveNode node) {
    return node.isRunning() ? node : null;
  }

  /** A live standby exits when it cannot follow its upstream, so a running one is healthy. */
  @Override
  public void requireHealthy(LiveNode node) {}

  @Override
  public String consumeExitReason(LiveNode node) {
    return node.consumeExitReason();
  }

  @Override
  public boolean isStandby(LiveNode node) {
    return node.isStandby();
  }

  @Override
  public boolean isPrimary(LiveNode node) {
    return !node.isStandby();
  }

  @Override
  public @Nullable Suspension takeBaseBackup(LiveNode node, LiveNode source, Continuation next) {
    copyFiles(source, node.directory());
    return next.resume();
  }

  private static void copyFiles(LiveNode source, NodeDirectory target) {
    FileIo.deleteTree(target.path());
    StepFailure.runNodeTool(
        () -> NodeProcess.takeBaseBackup(target, source.directory(), source.getSettings()));
  }

  @Override
  public @Nullable Suspension saveBackup(String backup, LiveNode source, Continuation next) {
    copyFiles(source, source.getBackupDirectory(backup));
    return next.resume();
  }

  @Override
  public boolean hasBackup(String backup) {
    return nodes.iterator().next().getBackupDirectory(backup).isNode();
  }

  @Override
  public void restoreBackup(LiveNode node, String backup) {
    Path source = node.getBackupDirectory(backup).path();
    Path target = node.directory().path();
    FileIo.deleteTree(target);
    FileIo.run(() -> {
      try (Stream<Path> files = Files.walk(source)) {
        for (Path file : files.toList()) {
          Files.copy(file, target.resolve(source.relativize(file)), COPY_ATTRIBUTES);
        }
      }
    });
  }

  @Override
  public @Nullable Suspension rewind(LiveNode node, LiveNode source, Continuation next) {
    StepFailure.runNodeTool(
        new NodeRewind(node.directory(), source.directory(), node.getSettings(), NodeExtension.NONE)
            ::run);
    return next.resume();
  }

  @Override
  public void detach(LiveNode node) {
    node.detach();
  }

  @Override
  public void setArchivingBlocked(LiveNode node, boolean blocked) {
    throw new IllegalArgumentException("a live node's archiving cannot be blocked");
  }

  @Override
  public @Nullable Suspension start(
      LiveNode node, @Nullable LiveNode upstream, RecoveryCallback next) {
    long targetLsn =
        Math.max(
            upstream == null ? Lsn.NONE : readSentLsn(upstream),
            hasDataDirectory(node) ? readSentLsn(node) : Lsn.NONE);
    node.launch(upstream);
    waitReason = () -> LiveWaitDiagnostics.describeReplayWait(node);
    node.waitUntil(() -> hasStarted(node, targetLsn));
    awaitStreaming(node);
    return next.resume(List.of());
  }

  /** For a standby, waits for {@code targetLsn} and its archive, unless its replay is blocked. */
  private static boolean hasStarted(LiveNode node, long targetLsn) {
    ServerStatus status = node.sendRequest(ControlRequest.STATUS);
    if (status.role() != NodeRole.STANDBY) {
      return status.recoveryEndLsn() != null;
    }
    Settings settings = node.getSettings();
    if (status.open()
        && (settings.isOn(Setting.RECOVERY_MIN_APPLY_DELAY)
            || LiveWaitDiagnostics.describeReplayWait(node).isPresent())) {
      return true;
    }
    return settings.isOn(Setting.STANDBY_MODE)
        && status.replayLsn().value() >= targetLsn
        && !LiveArchives.hasUnreplayedSegment(settings, status);
  }

  /** Waits until the upstream lists the standby, so that its next commit can be confirmed. */
  private static void awaitStreaming(LiveNode standby) {
    LiveNode upstream = standby.upstream();
    if (upstream != null && standby.isConnected()) {
      standby.waitUntil(() ->
          !upstream.evaluateCondition("count(*) = 0 from " + selectSender(standby))
              || LiveWaitDiagnostics.isPaused(standby)
              || standby.readLogSinceStart().stream().anyMatch(line -> line.contains("FATAL")));
    }
  }

  private static String selectSender(LiveNode standby) {
    return "pg_stat_replication where application_name = '" + standby.name() + "'";
  }

  private static long readSentLsn(LiveNode node) {
    try (ReadOnlyQueueWal wal = node.directory().readWal()) {
      return wal.sentLsn();
    }
  }

  @Override
  public @Nullable Suspension stop(LiveNode node, Continuation next) {
    node.stop(false);
    return next.resume();
  }

  @Override
  public void crash(LiveNode node) {
    node.stop(true);
  }

  @Override
  public void crashWithTornWrites(LiveNode node) {
    throw new IllegalArgumentException("tear needs a simulated disk");
  }

  @Override
  public void fillDisk(LiveNode node) {
    throw new IllegalArgumentException("fill-disk needs a simulated disk");
  }

  @Override
  public @Nullable Suspension promote(LiveNode standby, RecoveryCallback next) {
    waitReason = () -> LiveWaitDiagnostics.findReplayConflict(standby);
    standby.promote();
    return next.resume(List.of());
  }

  /** Always returns true: during a promotion, the node's own error fails the step. */
  @Override
  public boolean setReplayPaused(LiveNode standby, boolean paused) {
    if (!standby.sendRequest(ControlRequest.STATUS).open()) {
      throw StepFailure.ofNode(standby.name() + " is not yet accepting connections");
    }
    String sql = paused ? "select pg_wal_replay_pause()" : "select pg_wal_replay_resume()";
    // Resumed replay can end the node before it sends the reply.
    Poll.waitUntil(() -> standby.monitor().tryQuery(sql).isPresent() || !standby.isRunning());
    return true;
  }

  @Override
  public void setConnected(LiveNode node, boolean connected) {
    node.setConnected(connected);
    LiveNode upstream = node.upstream();
    if (node.isRunning() && upstream != null) {
      if (connected) {
        awaitStreaming(node);
      } else {
        node.waitUntil(
            () -> !upstream.evaluateCondition("count(*) > 0 from " + selectSender(node)));
      }
    }
  }

  @Override
  public List<SubscriptionWait> listSubscriptionWaits(LiveNode node) {
    return (node.isStandby()
            ? List.<LiveSubscription>of()
            : LiveSubscription.listEnabled(node, nodes))
        .stream()
            .<SubscriptionWait>map(subscription ->
                next -> {
                  waitReason = subscription::findWaitReason;
                  node.waitUntil(subscription::hasCaughtUp);
                  return next.resume();
                })
            .toList();
  }

  /** Also waits for hot standby feedback to reach the upstream: the next step may depend on it. */
  @Override
  public @Nullable Suspension awaitReplay(LiveNode node, Continuation next) {
    if (!node.isStandby()) {
      node.sendRequest(ControlRequest.FLUSH);
      return next.resume();
    }
    if (node.upstream() == null) {
      awaitArchivedWal(node);
      return next.resume();
    }
    List<LiveNode> chain = node.listUpstreamChain();
    LiveNode primary = chain.getLast();
    long targetLsn =
        primary.isRunning()
            ? primary.sendRequest(ControlRequest.FLUSH).replayLsn().value()
            : readSentLsn(node.isConnected() ? chain.get(1) : node);
    BooleanSupplier hasReplayed =
        () -> node.sendRequest(ControlRequest.STATUS).replayLsn().value() >= targetLsn;
    waitReason =
        () ->
            LiveWaitDiagnostics.describeReplayWait(node)
                .or(() ->
                    LiveWaitDiagnostics.describeStreamWait(chain).filter(_ -> primary.isRunning()));
    node.waitUntil(hasReplayed);
    waitReason = Optional::empty;
    node.waitUntil(() -> isFeedbackCurrent(node, chain.get(1)));
    return next.resume();
  }

  private void awaitArchivedWal(LiveNode standby) {
    standby.waitUntil(() -> nodes.stream().noneMatch(LiveArchives::hasPendingSegment));
    waitReason = () -> LiveWaitDiagnostics.findReplayConflict(standby);
    standby.waitUntil(() ->
        !standby.isStandby()
            || LiveWaitDiagnostics.isPaused(standby)
            || !LiveArchives.hasUnreplayedSegment(
                standby.getSettings(), standby.sendRequest(ControlRequest.STATUS)));
  }

  /** Whether the upstream has an xmin that protects every snapshot, or no feedback is sent. */
  private static boolean isFeedbackCurrent(LiveNode standby, LiveNode upstream) {
    if (!standby.isConnected()
        || !standby.evaluateCondition("current_setting('hot_standby_feedback') = 'on'")) {
      return true;
    }
    String slotName =
        standby
            .monitor()
            .tryQuery("show primary_slot_name")
            .map(rows -> rows.getFirst().getFirst())
            .orElse("");
    // Without a slot, the upstream keeps only the older of the xmin and the catalog xmin.
    String slotXmin =
        slotName.isEmpty()
            ? "least(xmin::text::bigint, catalog_xmin::text::bigint)"
            : "xmin::text::bigint";
    String xmin =
        standby
            .monitor()
            .tryQuery(
                """
                select least((select min(backend_xmin::text::bigint) from pg_stat_activity),
                             (select min(%s) from pg_replication_slots where invalidation_reason is null))
                """
                    .formatted(slotXmin))
            .map(rows -> rows.getFirst().getFirst())
            .orElse("");
    String isStale =
        slotName.isEmpty()
            ? "backend_xmin is distinct from '%s' from %s".formatted(xmin, selectSender(standby))
            : "active and xmin is distinct from '%s' from pg_replication_slots where slot_name = '%s'"
                .formatted(xmin, slotName);
    return !xmin.isEmpty() && !upstream.evaluateCondition(isStale);
  }

  @Override
  public @Nullable Suspension logStandbySnapshot(LiveNode primary, Continuation next) {
    primary.sendRequest(ControlRequest.LOG_SNAPSHOT);
    return next.resume();
  }
}

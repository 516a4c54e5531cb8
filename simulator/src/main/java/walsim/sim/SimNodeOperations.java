package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.PageCheck;
import walsim.engine.catalog.Subscription;
import walsim.engine.replication.WalKeepLimits;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Setting;
import walsim.primary.Primary;
import walsim.scenario.NodeOperations;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * The primitives of one node command on simulated nodes. They run on the command's own thread,
 * which is suspended while a node does the work.
 */
final class SimNodeOperations implements NodeOperations<SimNode, NodeIncarnation> {
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final SimulationContext context;
  private final Consumer<Outcome> onFailure;
  private Supplier<@Nullable String> waitReason = () -> "";
  private @Nullable String taskError;

  SimNodeOperations(SimulationContext context, Consumer<Outcome> onFailure) {
    this.context = context;
    this.onFailure = onFailure;
  }

  /** Describes the command's latest wait. Returns null if the awaited work is making progress. */
  @Nullable String getWaitReason() {
    return waitReason.get();
  }

  @Override
  public String getName(SimNode node) {
    return node.name();
  }

  @Override
  public @Nullable SimNode getUpstream(SimNode node) {
    return node.upstream();
  }

  @Override
  public @Nullable SimNode getUpstreamForStart(SimNode node) {
    return node.getNextUpstream();
  }

  /** A running rewind has removed the control file, but no base backup can replace its files. */
  @Override
  public boolean hasDataDirectory(SimNode node) {
    return node.hasFiles() || context.getScheduler().inspect(node.directory()::isLocked);
  }

  @Override
  public @Nullable NodeIncarnation findProcess(SimNode node) {
    return node.currentIncarnation();
  }

  /** A simulated standby exits when it cannot follow its upstream, so a running one is healthy. */
  @Override
  public void requireHealthy(NodeIncarnation process) {}

  @Override
  public String consumeExitReason(SimNode node) {
    return node.exitStatus().consumeReason();
  }

  @Override
  public boolean isStandby(NodeIncarnation process) {
    return !isPrimary(process) && process.server().control().isStandby();
  }

  @Override
  public boolean isPrimary(NodeIncarnation process) {
    return process.primary() != null;
  }

  @Override
  public Suspension takeBaseBackup(SimNode node, NodeIncarnation source, Continuation next) {
    return runOnNodeThread(source, "backup", () -> copyAfterCheckpoint(source, node), next);
  }

  /**
   * PostgreSQL switches the segment before and after a backup of a primary. That decides which
   * standbys can still stream once WAL is removed, so a primary that keeps all WAL omits it.
   */
  private void copyAfterCheckpoint(NodeIncarnation source, SimNode target) {
    Primary primary = source.primary();
    if (primary != null) {
      boolean switchesSegments =
          context
              .getScheduler()
              .inspect(() -> WalKeepLimits.removesWal(source.engine().settings()));
      if (switchesSegments) {
        primary.wal().switchSegment();
      }
      primary.checkpointer().createOnlineCheckpoint();
      if (switchesSegments) {
        primary.wal().switchSegment();
      }
    }
    target.directory().takeBaseBackup(source.node());
  }

  @Override
  public Suspension saveBackup(String backup, NodeIncarnation source, Continuation next) {
    var copy = new SimNode(context, new Scenario.NodeSpec(backup, null, List.of()), null);
    return takeBaseBackup(
        copy,
        source,
        () -> {
          context.runAtomically("the backup " + backup, () -> context.backups().put(backup, copy));
          return next.resume();
        });
  }

  @Override
  public boolean hasBackup(String backup) {
    return context.backups().containsKey(backup);
  }

  @Override
  public void restoreBackup(SimNode node, String backup) {
    node.directory().takeBaseBackup(requireNonNull(context.backups().get(backup)));
  }

  @Override
  public Suspension rewind(SimNode node, NodeIncarnation source, Continuation next) {
    return runOnNodeThread(source, "rewind", () -> node.directory().rewind(source), next);
  }

  @Override
  public void detach(SimNode node) {
    node.detach();
  }

  @Override
  public void setArchivingBlocked(SimNode node, boolean blocked) {
    node.setArchivingBlocked(blocked);
  }

  @Override
  public @Nullable Suspension start(
      SimNode node, @Nullable SimNode upstream, RecoveryCallback next) {
    NodeIncarnation process;
    try {
      process = node.start(upstream);
    } catch (InputException e) {
      return reportFailure(String.valueOf(e.getMessage()));
    }
    if (process == null) {
      return reportFailure(consumeExitReason(node));
    }
    SimWalStream connection = process.walStream();
    long localLsn = node.wal().flushedLsn();
    long targetLsn =
        upstream != null && connection != null && connection.isConnected()
            ? Math.max(localLsn, upstream.wal().flushedLsn())
            : localLsn;
    var progress = new RecoveryProgress(process);
    return waitUntil(
        process,
        "for its recovery",
        () -> isPrimary(process) || progress.hasStandbyStarted(targetLsn),
        progress.hasTargetOrArchive() ? RETRY_NANOS : -1,
        () -> next.resume(process.listener().recoveryMessages()));
  }

  /**
   * Repeats the request every {@link #RETRY_NANOS}, because a session that is finishing a statement
   * can miss it while replay waits for that session.
   */
  @Override
  public Suspension stop(NodeIncarnation process, Continuation next) {
    waitReason = () -> "for its shutdown";
    process.stop();
    return new Suspension(
        process.node().remoteActivityEvent(),
        process::isTerminated,
        context.runtime().computeDeadline(RETRY_NANOS),
        () ->
            context.getScheduler().inspect(process::isTerminated)
                ? next.resume()
                : stop(process, next));
  }

  @Override
  public void crash(NodeIncarnation process) {
    process.crash();
  }

  @Override
  public void crashWithTornWrites(NodeIncarnation process) {
    process.crashWithTornWrites();
  }

  @Override
  public void fillDisk(NodeIncarnation process) {
    process.fillDisk();
  }

  @Override
  public Suspension promote(NodeIncarnation standby, RecoveryCallback next) {
    standby.server().promote();
    return waitUntil(
        standby,
        "for replay to finish",
        () -> isPrimary(standby),
        () -> next.resume(standby.listener().recoveryMessages()));
  }

  @Override
  public boolean setReplayPaused(NodeIncarnation standby, boolean paused) {
    return standby.server().setPaused(paused);
  }

  @Override
  public void setConnected(SimNode node, boolean connected) {
    node.setConnected(connected);
  }

  @Override
  public List<SubscriptionWait> listSubscriptionWaits(NodeIncarnation process) {
    return context.getScheduler().inspect(process::listEnabledSubscriptions).stream()
        .<SubscriptionWait>map(
            subscription -> next -> awaitSubscription(process, subscription, next))
        .toList();
  }

  private @Nullable Suspension awaitSubscription(
      NodeIncarnation subscriber, Subscription subscription, Continuation next) {
    var catchUp = new SubscriberCatchUp(context, subscriber, subscription);
    Continuation awaitApply =
        () -> {
          waitReason = catchUp::getWaitReason;
          return catchUp.awaitApply(onFailure, next);
        };
    NodeIncarnation publisher = catchUp.publisher().currentIncarnation();
    Primary primary = publisher == null ? null : publisher.primary();
    return publisher == null || primary == null
        ? awaitApply.resume()
        : runOnNodeThread(publisher, "flush", primary.wal()::flushAll, awaitApply);
  }

  @Override
  public Suspension awaitReplay(NodeIncarnation process, Continuation next) {
    if (process.walStream() == null
        && !process.node().isPrimary()
        && process.engine().settings().isOn(Setting.RESTORE_FROM)) {
      return awaitArchivers(process, next);
    }
    NodeIncarnation source = process.node().getRootPrimary().currentIncarnation();
    Primary primary = source == null ? null : source.primary();
    if (source == null || primary == null) {
      SimWalStream connection = process.walStream();
      return awaitReplayedLsn(
          process, connection == null ? Lsn.NONE : connection.getReceivableLsn(), next);
    }
    return runOnNodeThread(
        source,
        "flush",
        primary.wal()::flushAll,
        () ->
            awaitReplayedLsn(
                process,
                primary.wal().flushedLsn(),
                () -> {
                  comparePagesIfQuiescent(source, primary, process);
                  return next.resume();
                }));
  }

  /** Waits until no node is about to archive a file, and then for the archive's replay. */
  private Suspension awaitArchivers(NodeIncarnation standby, Continuation next) {
    return waitUntil(
        standby,
        "for archiving",
        () -> context.nodes().stream().noneMatch(RecoveryProgress::isArchivingFile),
        RETRY_NANOS,
        () ->
            waitUntil(
                standby, "for replay", new RecoveryProgress(standby).createArchiveEndTest(), next));
  }

  /** Skips the comparison during a race, when either node may be modifying a page. */
  private void comparePagesIfQuiescent(
      NodeIncarnation source, Primary primary, NodeIncarnation standby) {
    SimNode node = standby.node();
    SimNode root = source.node();
    if (!context.getScheduler().isRacing()
        && node.getRootPrimary() == root
        && context
            .getScheduler()
            .inspect(() ->
                !source.isTerminated()
                    && node.lineage().generation() == root.lineage().generation())
        && primary.wal().insertedLsn() == standby.replayedLsn()) {
      context.runInspection(() ->
          PageCheck.comparePages(
              primary.engine(), standby.engine(), node.name(), context.violations()));
    }
  }

  private Suspension awaitReplayedLsn(NodeIncarnation process, long lsn, Continuation next) {
    return waitUntil(
        process, "for replay", () -> process.replayedLsn() >= lsn || isPrimary(process), next);
  }

  @Override
  public Suspension logStandbySnapshot(NodeIncarnation process, Continuation next) {
    // The executor's isPrimary call was the scheduling point for this read.
    Primary primary = context.getScheduler().inspect(() -> requireNonNull(process.primary()));
    return runOnNodeThread(
        process,
        "log-snapshot",
        () -> {
          primary.checkpointer().logStandbySnapshot();
          primary.wal().flushAll();
        },
        next);
  }

  /**
   * A task that acquires a node's LWLocks must run on a thread that a crash of that node kills. An
   * {@link InputException} of the task fails the step.
   */
  private Suspension runOnNodeThread(
      NodeIncarnation process, String threadName, Runnable task, Continuation next) {
    SimNode node = process.node();
    SharedLong finished = context.runtime().createSharedLong(0);
    process.spawnAdminTask(
        threadName,
        () -> {
          try {
            task.run();
          } catch (InputException e) {
            taskError = String.valueOf(e.getMessage());
          }
          finished.set(1);
          node.remoteActivityEvent().signal();
        });
    return waitUntil(
        process,
        "for " + node.name(),
        () -> finished.get() != 0,
        () -> taskError == null ? next.resume() : reportFailure(taskError));
  }

  /** Fails the step if {@code process} exits before the wait ends. */
  private Suspension waitUntil(
      NodeIncarnation process, String reason, BooleanSupplier condition, Continuation next) {
    return waitUntil(process, reason, condition, -1, next);
  }

  /** Also evaluates {@code condition} every {@code pollNanos}, unless that is negative. */
  private Suspension waitUntil(
      NodeIncarnation process,
      String reason,
      BooleanSupplier condition,
      long pollNanos,
      Continuation next) {
    waitReason = () -> reason;
    return new Suspension(
        process.node().remoteActivityEvent(),
        () -> condition.getAsBoolean() || process.isTerminated(),
        context.runtime().computeDeadline(pollNanos),
        () -> {
          if (process.isTerminated()) {
            return reportFailure(consumeExitReason(process.node()));
          }
          return pollNanos < 0 || condition.getAsBoolean()
              ? next.resume()
              : waitUntil(process, reason, condition, pollNanos, next);
        });
  }

  private @Nullable Suspension reportFailure(String message) {
    onFailure.accept(Outcome.ofNodeFailure(message));
    return null;
  }
}

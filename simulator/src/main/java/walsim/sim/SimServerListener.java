package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.check.ErrorCheck;
import walsim.check.History;
import walsim.check.NodeView;
import walsim.check.WalGeneration;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.error.SqlException;
import walsim.primary.Primary;
import walsim.server.ServerListener;
import walsim.sim.runtime.SimRuntime;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/** Passes the events of one {@link NodeIncarnation}'s server to the simulator and its checks. */
final class SimServerListener implements ServerListener {
  private final SimulationContext context;
  private final NodeIncarnation incarnation;
  private final SimNode node;

  /** Messages about the end of recovery: the new timeline, prepared transactions and the audit. */
  private final List<String> recoveryMessages = new ArrayList<>();

  private final List<String> lostCommitDescriptions = new ArrayList<>();

  /** Whether hot standby started from a shutdown checkpoint, which restores no recovery locks. */
  private boolean startedAtShutdownCheckpoint;

  private boolean hasReplayEnded;
  private @Nullable SnapshotProbe snapshotProbe;

  SimServerListener(SimulationContext context, NodeIncarnation incarnation) {
    this.context = context;
    this.incarnation = incarnation;
    this.node = incarnation.node();
  }

  void attachSnapshotProbe(SimRuntime runtime) {
    snapshotProbe = new SnapshotProbe(context, incarnation);
    snapshotProbe.attach(runtime);
  }

  @Override
  public void onRecordEnd(WalRecord record) {
    if (snapshotProbe != null) {
      snapshotProbe.checkReplayedRecord(record);
    }
  }

  @Override
  public void onBatchEnd() {
    if (snapshotProbe != null) {
      snapshotProbe.checkCurrentSnapshot(true);
    }
  }

  @Override
  public void onRecordStart(WalRecord record) {
    context.getScheduler().events().reportEvent(record);
    node.minRecoveryPointCheck().onRecordStart(record);
    if (record.type() == RecordType.CHECKPOINT_SHUTDOWN) {
      context.runInspection(() ->
          startedAtShutdownCheckpoint |=
              incarnation.server().recovery().standby().state() != StandbyState.SNAPSHOT_READY);
    }
  }

  @Override
  public void onInconsistentPage(String message) {
    context.violations().add("page-matches-image", message);
  }

  @Override
  public boolean canResumeReplay() {
    return true;
  }

  @Override
  public void replayEnded() {
    hasReplayEnded = true;
  }

  @Override
  public void recoveryEnded(EndOfRecoveryInfo end, int timeline) {
    boolean promoted = end.timeline() < timeline;
    context.runInspection(() -> {
      if (promoted) {
        recoveryMessages.add("now on timeline " + timeline + ", from " + Lsn.format(end.endLsn()));
      }
      incarnation
          .engine()
          .preparedTransactions()
          .list()
          .forEach(prepare ->
              recoveryMessages.add("recovered prepared transaction '" + prepare.gid() + "'"));
      WalGeneration walGeneration = node.lineage().generation();
      if (walGeneration != null) {
        context
            .history()
            .auditOutcomes(
                incarnation.engine(),
                walGeneration,
                promoted,
                node.lineage()::hasStreamedFromWriterOf,
                node::hasConfirmed,
                context.violations())
            .forEach(lost -> recordLostCommit(lost, promoted));
      }
      node.becomePrimary(end.endLsn());
    });
  }

  private void recordLostCommit(History.LostCommit lost, boolean promoted) {
    SimNode upstream = node.upstream();
    List<String> holders =
        upstream == null
            ? List.of()
            : upstream.synchronousCommitCheck().listStandbysWithCopy(lost.acknowledgement());
    String message =
        "lost "
            + lost.describe()
            + (holders.isEmpty()
                ? ""
                : ", which only " + String.join(" and ", holders) + " had at its acknowledgement");
    recoveryMessages.add(message);
    lostCommitDescriptions.add(
        "the " + (promoted ? "promotion" : "recovery") + " of " + node.name() + " " + message);
  }

  @Override
  public void checkpointCompleted(long redoLsn) {
    long requiredLsn = incarnation.server().walKeeper().computeRequiredLsn(redoLsn);
    if (requiredLsn != Lsn.NONE) {
      context.runAtomically(
          "the removal of WAL on " + node.name(),
          () -> node.walSender().removeWalBefore(requiredLsn));
    }
  }

  @Override
  public void primaryStarted(Primary startedPrimary) {
    incarnation.setPrimary(startedPrimary);
  }

  @Override
  public void workerFailed(String worker, String subscription, SqlException error) {
    context.getScheduler().events().reportEvent(error);
    context.runInspection(
        () -> ErrorCheck.checkError(node.name() + "/" + worker, error, context.violations()));
    if (!error.isTransient()) {
      incarnation.workerFailure().set(error);
      node.network().remoteActivityEvent().signal();
    }
  }

  @Override
  public void shutdownInitiated() {
    incarnation.stop();
  }

  @Override
  public void stopSessions() {
    incarnation.stopSessions();
  }

  /** Returns the state that the checks examine. Must be called within an inspection. */
  NodeView createNodeView() {
    ControlFile control = incarnation.server().control();
    WalGeneration walGeneration = requireNonNull(node.lineage().generation());
    boolean isBetweenGenerations = hasReplayEnded && !node.isPrimary();
    return new NodeView(
        incarnation.engine(),
        isBetweenGenerations
            ? new WalGeneration(walGeneration, incarnation.replayedLsn())
            : walGeneration,
        node.isPrimary() ? Lsn.MAX : incarnation.replayedLsn(),
        control.isStandby() && startedAtShutdownCheckpoint
            ? control.checkpoint().redoLsn()
            : Lsn.NONE);
  }

  /** One clause for each acknowledged commit that this run's recovery has lost. */
  List<String> lostCommitDescriptions() {
    return lostCommitDescriptions;
  }

  List<String> recoveryMessages() {
    return recoveryMessages;
  }
}

package walsim.server;

import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.settings.RequiredParameters;
import walsim.standby.RecoveryListener;
import walsim.standby.RecoveryRequests;
import walsim.standby.Restartpoints;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;

/** What a {@link Server} does at each event of its recovery, on the startup thread. */
final class RecoveryEvents implements RecoveryListener {
  private final Server server;
  private final Engine engine;
  private final ControlFile control;
  private final Restartpoints restartpoints;
  private final RecoveryRequests requests;
  private volatile boolean isPausedWithinBatch;

  RecoveryEvents(Server server, Restartpoints restartpoints, RecoveryRequests requests) {
    this.server = server;
    this.engine = server.engine();
    this.control = server.control();
    this.restartpoints = restartpoints;
    this.requests = requests;
  }

  @Override
  public void onBatchStart(WalBatch batch) {
    server.listener().onBatchStart(batch);
    if (control.isStandby() && batch.startLsn() >= control.minRecoveryLsn()) {
      server.recovery().pages().requireNoneMissing(server.dataDirectoryName());
    }
  }

  @Override
  public void onRecordStart(WalRecord record) {
    server.listener().onRecordStart(record);
    if (control.isStandby()) {
      server.replication().publisher().conflicts().resolveConflicts(record);
    }
  }

  @Override
  public void onRecordEnd(WalRecord record) {
    server.listener().onRecordEnd(record);
  }

  @Override
  public void onBatchEnd() {
    server.replication().publisher().signalReplayProgress();
    server.listener().onBatchEnd();
  }

  @Override
  public void onConsistencyReached(long lsn) {
    engine.log().write("consistent recovery state reached at " + Lsn.format(lsn));
  }

  @Override
  public void onCheckpointReplayed(long lsn, long endLsn, Checkpoint checkpoint) {
    if (control.isStandby()) {
      engine.slots().saveDirtySlots();
      restartpoints.createRestartpoint(lsn, endLsn, checkpoint);
      server.releaseWal(checkpoint.redoLsn());
    }
  }

  @Override
  public void onLimitsChanged(RequiredParameters primaryParameters) {
    restartpoints.saveRequiredParameters(primaryParameters);
    if (control.isStandby()) {
      requireSufficientParameters(primaryParameters);
    }
  }

  /**
   * Throws {@link InputException} if one of {@code primaryParameters} exceeds this standby's
   * setting (RecoveryRequiresIntParameter). If replay can be resumed, an open standby first pauses
   * so that its queries can finish, and a shutdown request suppresses the error.
   */
  void requireSufficientParameters(RequiredParameters primaryParameters) {
    RequiredParameters localParameters = RequiredParameters.of(engine.settings());
    if (server.listener().canResumeReplay()
        && localParameters.findInsufficientParameter(primaryParameters).isPresent()) {
      if (engine.sessions().acceptingConnections().isSet()) {
        engine.log().write("recovery has paused");
        isPausedWithinBatch = true;
        requests.pauseAndAwaitResumption();
        isPausedWithinBatch = false;
      }
      if (requests.stop().isSet()) {
        return;
      }
    }
    localParameters.requireAtLeast(primaryParameters);
  }

  @Override
  public void onInconsistentPage(String message) {
    server.listener().onInconsistentPage(message);
  }

  /** Whether replay is paused because of insufficient parameters. Any thread may call it. */
  boolean isPausedWithinBatch() {
    return isPausedWithinBatch;
  }
}

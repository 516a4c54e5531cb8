package walsim.primary.xact;

import java.util.List;
import java.util.function.LongConsumer;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.settings.RequiredParameters;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.primary.log.CheckpointDelay;
import walsim.primary.log.WalWriter;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.StandbyRecords;

/** Takes checkpoints, one at a time, and logs the snapshots that standbys start from. */
public final class Checkpointer {
  private final Engine engine;
  private final WalWriter wal;
  private final XidOidAllocator idAllocator;
  private final CheckpointDelay checkpointDelay;
  private final LWLock lwLock;
  private ControlFile control;
  private LongConsumer completionAction = _ -> {};

  public Checkpointer(
      Engine engine,
      WalWriter wal,
      XidOidAllocator idAllocator,
      CheckpointDelay checkpointDelay,
      ControlFile control) {
    this.engine = engine;
    this.wal = wal;
    this.idAllocator = idAllocator;
    this.checkpointDelay = checkpointDelay;
    this.lwLock = engine.runtime().createLWLock("checkpoint");
    this.control = control;
  }

  /** Sets the action that receives each checkpoint's redo LSN once it is in the control file. */
  public void setCompletionAction(LongConsumer action) {
    completionAction = action;
  }

  /** Takes a checkpoint concurrently with other writers (CreateCheckPoint). */
  public void createOnlineCheckpoint() {
    engine.runtime().reachInjectionPoint(InjectionPoint.CHECKPOINT_BEGINS);
    try (var _ = lwLock.acquireExclusive()) {
      int oldestActive = engine.procArray().getRunningXacts().oldestRunningXid();
      long redoLsn = wal.beginCheckpoint();
      engine.runtime().reachInjectionPoint(InjectionPoint.CHECKPOINT_REDO_LSN_CHOSEN);
      Checkpoint checkpoint = idAllocator.buildCheckpoint(redoLsn, wal.timeline(), oldestActive);
      checkpointDelay.awaitActiveDelays();
      engine.flush(checkpoint.redoLsn(), wal::flushAll);
      if (engine.settings().isOn(Setting.LOG_STANDBY_SNAPSHOTS)) {
        logLocksAndXacts();
      }
      completeCheckpoint(checkpoint, false);
    }
  }

  /**
   * Takes a checkpoint with no concurrent writers: at shutdown, or at the end of crash recovery.
   */
  public void createShutdownCheckpoint(int previousTimeline) {
    try (var _ = lwLock.acquireExclusive()) {
      Checkpoint checkpoint =
          idAllocator.buildCheckpoint(wal.beginCheckpoint(), previousTimeline, Xids.NONE);
      engine.flush(checkpoint.redoLsn(), wal::flushAll);
      completeCheckpoint(checkpoint, true);
    }
  }

  /** Logs the required parameters if they differ from the control file's (XLogReportParameters). */
  public void reportParameters() {
    RequiredParameters parameters = RequiredParameters.of(engine.settings());
    try (var _ = lwLock.acquireExclusive()) {
      if (!parameters.equals(control.requiredParameters())) {
        wal.flush(wal.insert(parameters.toParameterChange().toRecord()).endLsn());
        control = control.withRequiredParameters(parameters);
        control.write(engine.disk());
      }
    }
  }

  private void completeCheckpoint(Checkpoint checkpoint, boolean shutdown) {
    assert lwLock.isHeldExclusively() : "the checkpoint LWLock is not held exclusively";
    assert checkpoint.redoLsn() >= control.checkpoint().redoLsn()
        : "redo position "
            + Lsn.format(checkpoint.redoLsn())
            + " precedes that of the previous checkpoint";
    engine.slots().saveDirtySlots();
    WalWriter.LsnRange range = wal.insert(checkpoint.toRecord(shutdown));
    wal.flush(range.endLsn());
    control = control.withCheckpoint(range.startLsn(), checkpoint).withMinRecoveryLsn(Lsn.NONE);
    control.write(engine.disk());
    engine.runtime().reachInjectionPoint(InjectionPoint.CHECKPOINT_BEFORE_OLD_WAL_REMOVAL);
    completionAction.accept(checkpoint.redoLsn());
  }

  /**
   * Logs a standby snapshot. A standby whose redo begins between the snapshot's two records gets
   * the locks from the snapshot of its checkpoint. If the settings allow that snapshot to omit
   * locks, the checkpoint LWLock keeps checkpoints and other snapshots from between the two
   * records.
   */
  public void logStandbySnapshot() {
    Settings settings = engine.settings();
    if (settings.isOn(Setting.LOG_STANDBY_SNAPSHOTS)
        && settings.get(Setting.MAX_LOGGED_LOCKS) < 0) {
      logLocksAndXacts();
      return;
    }
    try (var _ = lwLock.acquireExclusive()) {
      logLocksAndXacts();
    }
  }

  /**
   * Logs the exclusive locks, and then the running transactions (LogStandbySnapshot). A standby
   * opens at the second record, and so has every lock by then.
   */
  private void logLocksAndXacts() {
    List<StandbyRecords.LoggedLock> locks =
        engine.lockManager().listGrants().stream()
            .filter(grant -> grant.mode() == LockMode.ACCESS_EXCLUSIVE && grant.tag().isRelation())
            .map(grant ->
                new StandbyRecords.LoggedLock(
                    grant.xid(), grant.tag().field1(), grant.tag().field2()))
            .toList();
    long limit = engine.settings().get(Setting.MAX_LOGGED_LOCKS);
    if (limit >= 0 && locks.size() > limit) {
      wal.insert(StandbyRecords.LocksOverflowed.toRecord());
    } else if (!locks.isEmpty()) {
      wal.insert(StandbyRecords.LoggedLock.toRecord(locks));
    }
    engine.runtime().reachInjectionPoint(InjectionPoint.STANDBY_SNAPSHOT_LOCKS_LOGGED);
    idAllocator.logRunningXacts();
  }
}

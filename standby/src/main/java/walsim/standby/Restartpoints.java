package walsim.standby;

import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.runtime.LWLock;
import walsim.engine.settings.RequiredParameters;
import walsim.wal.record.Checkpoint;

/** Maintains the restartpoint and the minimum recovery point in a standby's control file. */
public final class Restartpoints {
  private final Engine engine;
  private final LWLock controlFileLock;
  private ControlFile control;

  public Restartpoints(Engine engine, ControlFile control) {
    this.engine = engine;
    this.controlFileLock = engine.runtime().createLWLock("control-file");
    this.control = control;
  }

  /** Creates a restartpoint at a replayed checkpoint (CreateRestartPoint). */
  public void createRestartpoint(long lsn, long endLsn, Checkpoint checkpoint) {
    if (lsn > control().checkpointLsn()) {
      // The flushed commit log has outcomes up to endLsn, which a snapshot at an earlier LSN must
      // not see.
      engine.flush(checkpoint.redoLsn(), () -> updateMinRecoveryPoint(endLsn, endLsn));
      try (var _ = controlFileLock.acquireExclusive()) {
        writeControlFile(control.withCheckpoint(lsn, checkpoint));
      }
    }
  }

  /**
   * Must be called before changes from WAL up to {@code lsn} are written to disk
   * (UpdateMinRecoveryPoint). It stores {@code newMinRecoveryLsn}, so that the next calls need no
   * write. Any thread may call it.
   */
  public void updateMinRecoveryPoint(long lsn, long newMinRecoveryLsn) {
    try (var _ = controlFileLock.acquireExclusive()) {
      if (lsn > control.minRecoveryLsn()) {
        writeControlFile(control.withMinRecoveryLsn(Math.max(lsn, newMinRecoveryLsn)));
      }
    }
  }

  /**
   * Durably records the promotion to {@code timeline}, and returns the new control file. Its
   * minimum recovery point is {@code endLsn}, at which that timeline begins.
   */
  public ControlFile recordPromotion(int timeline, long endLsn) {
    try (var _ = controlFileLock.acquireExclusive()) {
      writeControlFile(control.withTimeline(timeline).withMinRecoveryLsn(endLsn));
      return control;
    }
  }

  public void saveRequiredParameters(RequiredParameters limits) {
    try (var _ = controlFileLock.acquireExclusive()) {
      writeControlFile(control.withRequiredParameters(limits));
    }
  }

  public ControlFile control() {
    try (var _ = controlFileLock.acquireShared()) {
      return control;
    }
  }

  private void writeControlFile(ControlFile next) {
    assert controlFileLock.isHeldExclusively() : "the control-file lock is not held";
    next.write(engine.disk());
    control = next;
  }
}

package walsim.sim;

import java.util.function.BooleanSupplier;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.archive.Archiver;
import walsim.standby.StandbyRecovery;

/** The conditions on a node's recovery for which node commands wait. */
record RecoveryProgress(NodeIncarnation process) {
  boolean hasTargetOrArchive() {
    return restores() || process.hasRecoveryTarget();
  }

  private boolean restores() {
    return process.engine().settings().isOn(Setting.RESTORE_FROM);
  }

  /**
   * Whether a standby accepts connections, or has replayed up to {@code targetLsn}. With a target
   * or an archive it must also have gone as far as it can, so that the outcome of a start is known.
   */
  boolean hasStandbyStarted(long targetLsn) {
    if (!process.server().control().isStandby()) {
      return false;
    }
    Settings settings = process.engine().settings();
    boolean isOpen = process.engine().sessions().acceptingConnections().isSet();
    if (isOpen
        && (!hasTargetOrArchive()
            || settings.isOn(Setting.RECOVERY_MIN_APPLY_DELAY)
            || process.server().isPaused())) {
      return true;
    }
    return (process.replayedLsn() >= targetLsn || (hasTargetOrArchive() && isStreamInterrupted()))
        && settings.isOn(Setting.STANDBY_MODE)
        && (!restores() || getExhaustedArchiveCount() > 0);
  }

  private boolean isStreamInterrupted() {
    StandbyRecovery recovery = process.server().standbyRecovery();
    return recovery != null && recovery.isStreamInterrupted();
  }

  /** Returns a test of whether recovery has stopped, or has replayed all that is archived now. */
  BooleanSupplier createArchiveEndTest() {
    // The next search of the archive may have begun before the last file was stored.
    long count = getExhaustedArchiveCount() + 2;
    return () ->
        process.primary() != null
            || process.server().isPaused()
            || getExhaustedArchiveCount() >= count;
  }

  private long getExhaustedArchiveCount() {
    StandbyRecovery recovery = process.server().standbyRecovery();
    return recovery == null ? 0 : recovery.getExhaustedArchiveCount();
  }

  /** Whether {@code node} is about to archive a file. */
  static boolean isArchivingFile(SimNode node) {
    NodeIncarnation current = node.currentIncarnation();
    Archiver archiver = current == null ? null : current.server().archiver();
    return archiver != null && archiver.hasPendingFile();
  }
}

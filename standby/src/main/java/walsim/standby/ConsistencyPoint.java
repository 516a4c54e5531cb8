package walsim.standby;

import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;

/**
 * Decides from which LSN on the data directory is consistent: its minimum recovery point, and the
 * end of its online backup if it has one (CheckRecoveryConsistency). Startup thread only.
 */
final class ConsistencyPoint {
  private final RecoveryStart start;

  /** {@link Lsn#NONE} once the backup's end record has been replayed, or if none is expected. */
  private long pendingBackupStartLsn;

  ConsistencyPoint(RecoveryStart start) {
    this.start = start;
    this.pendingBackupStartLsn = start.backupStartLsn();
  }

  boolean isReachedAt(long lsn) {
    return pendingBackupStartLsn == Lsn.NONE && lsn >= start.consistentLsn();
  }

  /** Takes the end record of the backup that started at {@code backupStartLsn}. */
  void endBackup(long backupStartLsn) {
    if (backupStartLsn == pendingBackupStartLsn) {
      pendingBackupStartLsn = Lsn.NONE;
    }
  }

  /** Rejects a shutdown checkpoint at {@code checkpointLsn} that precedes the backup's end. */
  void requireNoBackupAtShutdown(long checkpointLsn) {
    if (pendingBackupStartLsn != Lsn.NONE && checkpointLsn > start.lsn()) {
      throw new MalformedWalException(
          "the server shut down before the end of the online backup "
              + start.dataDirectoryName()
              + ", which was therefore canceled; use another backup");
    }
  }

  /** Throws {@link InputException} if a replay that ends at {@code endLsn} is not consistent. */
  void requireReachedAt(long endLsn, String walName) {
    if (start.consistentLsn() != Lsn.MAX && !isReachedAt(endLsn)) {
      throw new InputException(
          "replay of "
              + walName
              + " ends at "
              + Lsn.format(endLsn)
              + ", before "
              + start.dataDirectoryName()
              + " is consistent"
              + (pendingBackupStartLsn != Lsn.NONE
                  ? " at the end of its online backup"
                  : " at " + Lsn.format(start.consistentLsn()))
              + ": all WAL up to there is needed, and a target must not be earlier");
    }
  }
}

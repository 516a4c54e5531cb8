package walsim.standby;

import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.wal.Lsn;
import walsim.wal.record.Checkpoint;

/**
 * The start LSN of recovery, and the conditions for reaching consistency.
 *
 * @param dataDirectoryName the name of the data directory in error messages
 * @param checkpoint the checkpoint of the data files; null if there are no data files, in which
 *     case a page is known only after its first full-page image
 * @param consistentLsn the minimum recovery point; {@link Lsn#MAX} if unknown
 * @param backupStartLsn the start of a base backup whose end record must be replayed, or {@link
 *     Lsn#NONE}
 * @param logsHintBits whether the primary has data checksums or wal_log_hints
 */
public record RecoveryStart(
    String dataDirectoryName,
    long lsn,
    @Nullable Checkpoint checkpoint,
    long consistentLsn,
    long backupStartLsn,
    boolean hotStandby,
    boolean logsHintBits) {

  /** Starts at the checkpoint in a node's control file. */
  public static RecoveryStart of(
      String dataDirectoryName, ControlFile control, boolean hotStandby) {
    long consistent = control.isStandby() ? control.minRecoveryLsn() : Lsn.MAX;
    return new RecoveryStart(
        dataDirectoryName,
        control.checkpoint().redoLsn(),
        control.checkpoint(),
        consistent,
        Lsn.NONE,
        hotStandby,
        false);
  }

  /** Starts at {@code lsn}, without data files. */
  public static RecoveryStart withoutFiles(long lsn) {
    return new RecoveryStart("", lsn, null, Lsn.NONE, Lsn.NONE, true, false);
  }
}

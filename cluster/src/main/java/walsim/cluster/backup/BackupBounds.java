package walsim.cluster.backup;

import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.WalEnd;
import walsim.wal.record.XlogRecords;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;

/**
 * The WAL that a backup needs to become consistent.
 *
 * @param systemId the cluster's system identifier; 0 if the metadata does not have it
 * @param startLsn the redo location
 * @param endLsn the consistent point
 * @param timeline the timeline of the consistent point
 */
public record BackupBounds(long systemId, long startLsn, long endLsn, int timeline) {
  /** Whether the backup may be of the cluster that wrote {@code wal}. */
  public boolean matchesSystem(ReadableWal wal) {
    return systemId == 0 || systemId == wal.systemId();
  }

  public boolean isOnHistory(TimelineHistory history) {
    return history.getTimelineAt(endLsn - 1) == timeline;
  }

  /** Derives the bounds from a backup's own files, for metadata that does not have them. */
  static BackupBounds readFromFiles(Backup backup, ReadableWal wal) {
    PgControl control = backup.readControlFile(wal.version());
    BackupLabel label = backup.readLabel().orElse(null);
    long startLsn = label == null ? control.checkpoint().redoLsn() : label.startLsn();
    int timeline = label == null ? control.checkpoint().timeline() : label.timeline();
    var bounds =
        new BackupBounds(
            control.systemId(),
            startLsn,
            Math.max(
                control.minRecoveryLsn(),
                (label == null ? control.checkpointLsn() : label.checkpointLsn()) + 1),
            Math.max(timeline, control.minRecoveryTimeline()));
    if (label == null
        || label.end() != BackupLabel.End.END_RECORD
        || !bounds.matchesSystem(wal)
        || !bounds.isOnHistory(wal.history())) {
      return bounds;
    }
    WalEnd end =
        wal.scan(
            startLsn,
            record ->
                record.type() != RecordType.BACKUP_END
                    || XlogRecords.BackupEnd.of(record).startLsn() != startLsn);
    if (end.reason() != WalEnd.Reason.TARGET) {
      throw new InputException(
          wal.name() + " ends before the end of backup " + backup.location() + ": add its WAL");
    }
    return new BackupBounds(control.systemId(), startLsn, end.lsn(), timeline);
  }
}

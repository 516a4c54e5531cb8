package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import walsim.analysis.replay.BaseWalValidator.CheckpointRecord;
import walsim.cluster.backup.Backup;
import walsim.server.live.NodeDirectory;
import walsim.standby.RecoveryStart;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.record.Checkpoint;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;

/**
 * Finds where recovery of a PostgreSQL data directory begins and where it becomes consistent, as
 * archive recovery does (InitWalRecovery).
 */
final class ClusterBaseReader {
  private final Backup backup;
  private final Path directory;
  private final ReadableWal wal;
  private final PgControl control;
  private final BaseWalValidator validator;

  ClusterBaseReader(Backup backup, ReadableWal wal) {
    this.backup = backup;
    this.directory = backup.location();
    this.wal = wal;
    this.control = backup.readControlFile(wal.version());
    this.validator = new BaseWalValidator(directory, wal);
  }

  BaseBackupInfo read() {
    requireMatchingControlFile();
    Optional<BackupLabel> label = backup.readLabel();
    backup.requireUsable(wal.version());
    new DataDirectoryValidator(backup, wal.version()).requireStartupFiles();
    RecoveryStart start =
        label.isPresent() ? createStartFromLabel(label.get()) : createStartFromControlFile();
    return new BaseBackupInfo(backup, start, control.hasChecksums(), control.parameters());
  }

  private void requireMatchingControlFile() {
    NodeDirectory.requireSameSystem(
        wal.name(), wal.systemId(), directory.toString(), control.systemId());
    if (control.segmentSize() != wal.layout().segmentSize()) {
      throw new InputException(
          backup.resolve(PgControl.FILE)
              + " has a WAL segment size of "
              + control.segmentSize()
              + " bytes, but "
              + wal.name()
              + " has segments of "
              + wal.layout().segmentSize()
              + ": use a base from after the last pg_resetwal");
    }
    if (control.parameters().isWalLevelMinimal()) {
      throw new InputException(
          backup.resolve(PgControl.FILE)
              + " says that WAL was generated with wal_level=minimal, which omits bulk loads:"
              + " use a backup taken after wal_level was raised");
    }
  }

  private RecoveryStart createStartFromLabel(BackupLabel label) {
    if (label.end() == BackupLabel.End.MIN_RECOVERY_POINT && !isInRecovery()) {
      throw new InputException(
          backup.resolve(BackupLabel.FILE)
              + " is of a standby, but "
              + PgControl.FILE
              + " is not: the backup is corrupted, so use another");
    }
    return createStart(
        validator.readCheckpoint(label.checkpointLsn(), label.startLsn(), label.timeline()),
        Lsn.NONE,
        label.end() == BackupLabel.End.END_RECORD ? label.startLsn() : Lsn.NONE);
  }

  private RecoveryStart createStartFromControlFile() {
    Checkpoint stored = control.checkpoint();
    CheckpointRecord logged =
        validator.readCheckpoint(control.checkpointLsn(), stored.redoLsn(), stored.timeline());
    // A standby advances the next xid in its control file between restartpoints.
    if (logged.checkpoint().epochSecond() != stored.epochSecond()
        || logged.checkpoint().nextOid() != stored.nextOid()
        || logged.checkpoint().nextXid() > stored.nextXid()) {
      throw new InputException(
          backup.resolve(PgControl.FILE)
              + " and "
              + wal.name()
              + " have different checkpoints at "
              + Lsn.format(control.checkpointLsn())
              + ": they are of servers that diverged, so use another base");
    }
    boolean crashed = !isInRecovery() && control.state() != PgControl.State.SHUT_DOWN;
    // A restore that was interrupted has moved its backup's bounds into the control file.
    return createStart(
        logged,
        crashed ? findLocalWalEnd() : control.backupEndLsn(),
        control.backupEndLsn() == Lsn.NONE ? control.backupStartLsn() : Lsn.NONE);
  }

  private boolean isInRecovery() {
    return control.state() == PgControl.State.IN_ARCHIVE_RECOVERY
        || control.state() == PgControl.State.SHUT_DOWN_IN_RECOVERY;
  }

  /** A server that crashed may have written pages up to the end of its own WAL. */
  private long findLocalWalEnd() {
    Checkpoint checkpoint = control.checkpoint();
    int timeline = Math.max(checkpoint.timeline(), control.minRecoveryTimeline());
    long endLsn;
    try (ReadableWal baseWal = WalOpener.open(List.of(directory), timeline)) {
      new BaseWalValidator(directory, baseWal)
          .readCheckpoint(control.checkpointLsn(), checkpoint.redoLsn(), checkpoint.timeline());
      endLsn = baseWal.verify(checkpoint.redoLsn());
    } catch (InputException e) {
      throw new InputException(
          directory
              + " was not shut down and has no "
              + BackupLabel.FILE
              + ", so it needs either that file, if it is a backup, or its own pg_wal: "
              + e.getMessage(),
          e);
    }
    validator.requireEndOnHistory("the end of its own WAL", endLsn, timeline);
    return endLsn;
  }

  private RecoveryStart createStart(
      CheckpointRecord record, long consistentLsn, long backupStartLsn) {
    Checkpoint checkpoint = record.checkpoint();
    if (control.minRecoveryLsn() != Lsn.NONE) {
      validator.requireEndOnHistory(
          "its minimum recovery point", control.minRecoveryLsn(), control.minRecoveryTimeline());
    }
    new TransactionFileValidator(backup, wal.version()).requireFiles(checkpoint, record.details());
    return new RecoveryStart(
        directory.toString(),
        checkpoint.redoLsn(),
        checkpoint,
        Math.max(record.lsn() + 1, Math.max(consistentLsn, control.minRecoveryLsn())),
        backupStartLsn,
        true,
        control.isHintBitLoggingNeeded());
  }
}

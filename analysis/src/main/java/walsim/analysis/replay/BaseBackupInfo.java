package walsim.analysis.replay;

import java.nio.file.Path;
import walsim.cluster.backup.Backup;
import walsim.cluster.backup.BackupFinder;
import walsim.cluster.backup.BackupSelector;
import walsim.engine.ControlFile;
import walsim.server.live.NodeDirectory;
import walsim.standby.RecoveryStart;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.XlogRecords;

/**
 * The files that a replay starts from.
 *
 * @param hasChecksums whether their pages have data checksums
 * @param parameters those of their primary
 */
record BaseBackupInfo(
    Backup files,
    RecoveryStart start,
    boolean hasChecksums,
    XlogRecords.ParameterChange parameters) {

  /**
   * A base backup or a stopped cluster of PostgreSQL, or a stopped walsim node; of a repository,
   * the newest backup. The caller closes {@link #files}. One from which recovery could not begin
   * with this WAL is refused.
   */
  static BaseBackupInfo open(Path directory, ReadableWal wal) {
    FileIo.requireAccessible(directory);
    var node = new NodeDirectory(directory);
    if (node.isNode()) {
      return openNode(node, wal);
    }
    Path location =
        BackupSelector.selectNewest(directory, wal, RecoveryTarget.END_OF_WAL).location();
    Backup backup = BackupFinder.requireBackup(location).open();
    try {
      return new ClusterBaseReader(backup, wal).read();
    } catch (RuntimeException e) {
      backup.close();
      throw e;
    }
  }

  private static BaseBackupInfo openNode(NodeDirectory node, ReadableWal wal) {
    if (node.isRunning()) {
      throw new InputException(node + " is running: stop it before using it as a base");
    }
    ControlFile control = node.readControlFile();
    NodeDirectory.requireSameSystem(
        wal.name(), wal.systemId(), node.toString(), control.systemId());
    Checkpoint checkpoint = control.checkpoint();
    var validator = new BaseWalValidator(node.path(), wal);
    validator.readCheckpoint(control.checkpointLsn(), checkpoint.redoLsn(), checkpoint.timeline());
    long consistentLsn;
    try (ReadableWal baseWal = node.readWal()) {
      // A primary may have written pages up to the end of its WAL.
      consistentLsn =
          control.isStandby() ? control.minRecoveryLsn() : baseWal.verify(checkpoint.redoLsn());
      validator.requireEndOnHistory(
          "its latest change", consistentLsn, baseWal.history().getTimelineAt(consistentLsn - 1));
    }
    var start =
        new RecoveryStart(
            node.toString(),
            checkpoint.redoLsn(),
            checkpoint,
            consistentLsn,
            Lsn.NONE,
            true,
            false);
    return new BaseBackupInfo(
        Backup.openDirectory(node.path()),
        start,
        false,
        control.requiredParameters().toParameterChange());
  }

  /** The location of a file that a cluster has at {@code path}, such as {@code base/5/16384}. */
  Path resolve(String path) {
    return files.resolve(path);
  }

  Path directory() {
    return files.location();
  }
}

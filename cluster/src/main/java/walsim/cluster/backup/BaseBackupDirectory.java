package walsim.cluster.backup;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import walsim.wal.FileIo;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;

/** The output directory of pg_basebackup in either format, or any other data directory. */
record BaseBackupDirectory(Path location, boolean isTar) implements StoredBackup {
  /** Recognizes a backup by any of its parts, so that one with a missing part is reported. */
  static Optional<StoredBackup> find(Path directory) {
    if (Files.exists(directory.resolve(PgControl.FILE))) {
      return Optional.of(new BaseBackupDirectory(directory, false));
    }
    if (hasTarFile(directory)) {
      return Optional.of(new BaseBackupDirectory(directory, true));
    }
    return Files.exists(directory.resolve(BackupLabel.FILE))
                && Files.isDirectory(directory.resolve("base"))
            || Files.exists(directory.resolve(BackupManifestReader.FILE))
        ? Optional.of(
            new BaseBackupDirectory(directory, !Files.isDirectory(directory.resolve("base"))))
        : Optional.empty();
  }

  static boolean hasTarFile(Path directory) {
    for (Path file : FileIo.listDirectory(directory)) {
      if (isTarFile(file)) {
        return true;
      }
    }
    return false;
  }

  /** Whether {@code file} has the name of pg_basebackup's main or WAL archive. */
  static boolean isTarFile(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.contains(".tar") && name.matches("(base|pg_wal)" + TarArchive.SUFFIX);
  }

  @Override
  public String describeFormat() {
    return isTar ? "pg_basebackup tar" : "data directory";
  }

  @Override
  public Backup open() {
    return isTar ? TarBackup.openBaseBackup(location) : DirectoryBackup.open(location);
  }

  /**
   * A plain directory may have the manifest of an earlier backup, and its label is cheap to read.
   */
  @Override
  public Optional<BackupBounds> readRecordedBounds() {
    Path manifest = location.resolve(BackupManifestReader.FILE);
    return isTar && Files.exists(manifest)
        ? Optional.of(new BackupManifestReader(manifest).getBounds())
        : Optional.empty();
  }
}

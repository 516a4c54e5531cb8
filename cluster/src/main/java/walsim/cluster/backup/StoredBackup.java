package walsim.cluster.backup;

import java.nio.file.Path;
import java.util.Optional;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.UnsupportedBackupException;

/** A backup in the layout of the tool that wrote it. It is opened only on request. */
public sealed interface StoredBackup
    permits BaseBackupDirectory, PgBackRestBackupSet, BarmanBackup, WalgBackup {
  /** The directory that selects this backup as a base. */
  Path location();

  /** The tool and the kind of backup, such as {@code pgBackRest incremental}. */
  String describeFormat();

  /** Throws {@link UnsupportedBackupException} for a format that walsim does not read. */
  Backup open();

  /** Reads the bounds from the tool's metadata; empty if it does not have them. */
  Optional<BackupBounds> readRecordedBounds();

  /** Throws {@link InputException} if the tool could not use its repository for a restore. */
  default void requireRestorableByTool() {}

  /** Throws {@link InputException} if the tool's own list of WAL differs from its archive. */
  default void requireIndexedWal() {}

  /** The name by which the tool lists this backup. */
  default String getName() {
    return String.valueOf(location().toAbsolutePath().normalize().getFileName());
  }

  default BackupBounds readBounds(ReadableWal wal) {
    return readRecordedBounds()
        .orElseGet(() -> {
          try (Backup backup = open()) {
            return BackupBounds.readFromFiles(backup, wal);
          }
        });
  }

  /** Whether a tool keeps it in a repository, together with the WAL that it needs. */
  default boolean isInToolRepository() {
    return !(this instanceof BaseBackupDirectory);
  }
}

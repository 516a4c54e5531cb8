package walsim.cluster.backup;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;

/** Recognizes backups and repositories by their layouts. */
public final class BackupFinder {
  /** A Barman home has its backups in {@code SERVER/base}, three levels down. */
  private static final int MAX_DEPTH = 3;

  /** The directories of repositories that have only WAL or history, and many entries. */
  private static final Set<String> SKIPPED_NAMES =
      Set.of("wals", "wal_005", "incoming", "streaming", "lost+found");

  private BackupFinder() {}

  /**
   * Returns the one backup that {@code path} names: its directory, its {@code base.tar}, or the
   * subdirectory in which pgBackRest or Barman stores its data directory. Empty for any other path,
   * such as a repository.
   */
  public static Optional<StoredBackup> findBackup(Path path) {
    Path parent = path.resolve("..").normalize();
    if (!Files.isDirectory(path)) {
      return BaseBackupDirectory.isTarFile(path) && Files.exists(path)
          ? Optional.of(new BaseBackupDirectory(parent, true))
          : Optional.empty();
    }
    Optional<? extends StoredBackup> owner =
        switch (String.valueOf(path.getFileName())) {
          case "pg_data" -> PgBackRestBackupSet.find(parent);
          case "data" -> BarmanBackup.find(parent);
          case WalgBackup.PARTS_DIRECTORY -> WalgBackup.find(parent);
          default -> Optional.empty();
        };
    return owner.isPresent() ? Optional.of(owner.get()) : findInDirectory(path);
  }

  /** Returns the one backup that {@code path} names, or throws {@link InputException}. */
  public static StoredBackup requireBackup(Path path) {
    return findBackup(path)
        .orElseThrow(() ->
            new InputException(
                path
                    + " is not a base backup or a cluster: it has no "
                    + PgControl.FILE
                    + ", no base.tar, and no completed backup of pgBackRest, Barman or WAL-G"));
  }

  private static Optional<StoredBackup> findInDirectory(Path directory) {
    if (Files.exists(directory.resolve(PgControl.FILE))) {
      return BaseBackupDirectory.find(directory);
    }
    return PgBackRestBackupSet.find(directory)
        .or(() -> BarmanBackup.find(directory))
        .or(() -> WalgBackup.find(directory))
        .or(() -> BaseBackupDirectory.find(directory));
  }

  /** Lists the completed backups in {@code path}, which is one backup or a repository. */
  public static List<StoredBackup> listBackups(Path path) {
    FileIo.requireAccessible(path);
    Optional<StoredBackup> single = findBackup(path);
    if (single.isPresent()) {
      return List.of(single.get());
    }
    var backups = new ArrayList<StoredBackup>();
    if (Files.isDirectory(path)) {
      collectBackups(path, 0, backups);
    }
    return List.copyOf(backups);
  }

  private static void collectBackups(Path directory, int depth, List<StoredBackup> backups) {
    if (PgBackRestBackupSet.isStanza(directory)) {
      backups.addAll(PgBackRestBackupSet.listStanza(directory));
      return;
    }
    for (Path entry : FileIo.listDirectory(directory)) {
      if (SKIPPED_NAMES.contains(String.valueOf(entry.getFileName()))
          || !Files.isDirectory(entry)
          || isPgBackRestArchive(entry)) {
        continue;
      }
      StoredBackup backup = findInDirectory(entry).orElse(null);
      if (backup == null && depth + 1 < MAX_DEPTH) {
        collectBackups(entry, depth + 1, backups);
      } else if (backup != null && isCompleted(backup) && !isAlias(entry)) {
        backups.add(backup);
      }
    }
  }

  /** Whether {@code entry} is a link, such as {@code latest}, to a backup beside it. */
  private static boolean isAlias(Path entry) {
    return Files.isSymbolicLink(entry)
        && FileIo.call(() ->
            Files.isSameFile(entry.resolve(".."), entry.toAbsolutePath().resolveSibling(".")));
  }

  /** A data directory without a label is a cluster beside its backups, and not one of them. */
  private static boolean isCompleted(StoredBackup backup) {
    return switch (backup) {
      case BarmanBackup barman -> !barman.isUnfinished();
      case WalgBackup walg -> !walg.isUnfinished();
      case PgBackRestBackupSet _ -> true;
      case BaseBackupDirectory directory ->
          directory.isTar()
              || !Files.exists(directory.location().resolve("postmaster.opts"))
              || Files.exists(directory.location().resolve(BackupLabel.FILE));
    };
  }

  /**
   * Lists the backups of the repository that contains {@code path}, which is an archive or a backup
   * of pgBackRest, Barman or WAL-G. Empty for any other path.
   */
  public static List<StoredBackup> listEnclosingRepository(Path path) {
    Path directory = path.toAbsolutePath().normalize();
    for (int level = 0; level <= MAX_DEPTH && directory.getParent() != null; level++) {
      String name = String.valueOf(directory.getFileName());
      Path backups =
          isPgBackRestArchive(directory)
              ? directory.resolve("../../backup").resolve(name).normalize()
              : switch (name) {
                case "wals" -> directory.resolveSibling("base");
                case "wal_005" -> directory.resolveSibling("basebackups_005");
                default -> null;
              };
      if (backups != null && Files.isDirectory(backups)) {
        return listBackups(backups);
      }
      directory = requireNonNull(directory.getParent());
    }
    return List.of();
  }

  private static boolean isPgBackRestArchive(Path directory) {
    return PgBackRestIni.exists(directory.resolve("archive.info"));
  }

  /** Whether {@code directory} holds only backups, so that a search for WAL can skip it. */
  public static boolean isBackupDirectory(Path directory) {
    return Files.exists(directory.resolve("PG_VERSION"))
        || Files.exists(directory.resolve("backup.info"))
        || Files.exists(directory.resolve("backup.manifest"));
  }

  /** Refuses an encrypted pgBackRest repository, of which {@code path} is a part. */
  public static void requireUnencryptedArchive(Path path) {
    for (Path directory = path.toAbsolutePath().getParent();
        directory != null;
        directory = directory.getParent()) {
      if (Files.exists(directory.resolve("archive.info"))) {
        PgBackRestBackupSet.requireUnencrypted(directory.resolve("archive.info"));
        return;
      }
    }
  }
}

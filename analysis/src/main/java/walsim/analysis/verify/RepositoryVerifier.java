package walsim.analysis.verify;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.backup.BackupFinder;
import walsim.cluster.backup.StoredBackup;
import walsim.wal.InputException;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/** Verifies a whole repository, which may have several stanzas, servers or major versions. */
public final class RepositoryVerifier {
  private RepositoryVerifier() {}

  /** Throws {@link InputException} if there is no WAL, or no backup that it applies to. */
  public static VerifyResult verify(VerifyOptions options) {
    List<StoredBackup> backups = listRepository(options);
    VerifyResult result =
        backups.isEmpty() ? BackupVerifier.verify(options) : verifyClusters(options, backups);
    if (result.backups().isEmpty()) {
      throw new InputException(
          "no backup can be checked: "
              + result.skipped().getFirst()
              + "; give another WAL, --timeline or --base");
    }
    return result;
  }

  /** Empty unless the WAL's directory has the backups too, and no option is about one cluster. */
  private static List<StoredBackup> listRepository(VerifyOptions options) {
    Path root = options.walPaths().getFirst();
    if (options.base() != null
        || options.walPaths().size() > 1
        || options.timeline() != SegmentFiles.LATEST_TIMELINE
        || !(options.target() instanceof RecoveryTarget.EndOfWal)
        || !Files.isDirectory(root)
        || BackupFinder.findBackup(root).isPresent()) {
      return List.of();
    }
    List<StoredBackup> backups = BackupFinder.listBackups(root);
    return backups.stream().allMatch(StoredBackup::isInToolRepository) ? backups : List.of();
  }

  private static VerifyResult verifyClusters(VerifyOptions options, List<StoredBackup> backups) {
    Path root = options.walPaths().getFirst();
    List<Path> archives = new ArrayList<>(WalOpener.listClusterArchives(root));
    archives.removeIf(archive -> BackupFinder.listEnclosingRepository(archive).isEmpty());
    Map<String, BackupResult> resultsByLocation = new LinkedHashMap<>();
    for (Path archive : archives.isEmpty() ? List.of(root) : archives) {
      for (BackupResult result : BackupVerifier.verify(options.withWal(archive)).backups()) {
        // The archives before and after an upgrade share their backups.
        resultsByLocation.merge(
            getKey(Path.of(result.location())),
            result,
            (first, second) -> second.consistentLsn() == null ? first : second);
      }
    }
    for (StoredBackup backup : backups) {
      resultsByLocation.computeIfAbsent(
          getKey(backup.location()),
          _ ->
              new RestoreCheck(backup, options)
                  .failOnWal(
                      new InputException(
                          root
                              + " has no WAL of the cluster of "
                              + backup.location()
                              + ": restore its archive from another copy, or take a new backup")));
    }
    return VerifyResult.of(List.copyOf(resultsByLocation.values()), List.of());
  }

  private static String getKey(Path location) {
    return location.toAbsolutePath().normalize().toString();
  }
}

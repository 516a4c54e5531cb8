package walsim.analysis.verify;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.Backup;
import walsim.cluster.backup.BackupManifest;
import walsim.cluster.backup.ParallelTasks;
import walsim.cluster.backup.RelationFileName;
import walsim.engine.page.Page;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;

/** Checks all files of a backup on background threads, while the caller replays its WAL. */
final class BackupScan implements AutoCloseable {
  private static final int BUFFER_SIZE = 16 * Page.SIZE;

  /** Deeper than any directory of PostgreSQL's, so that only a loop of links is cut off. */
  private static final int MAX_DEPTH = 8;

  /** What pg_verifybackup ignores too, since a restore may edit these files. */
  private static final Set<String> IGNORED_PATHS =
      Set.of(
          "backup_manifest", "pg_wal", "postgresql.auto.conf", "recovery.signal", "standby.signal");

  private final Backup backup;
  private final boolean hasChecksums;
  private final @Nullable BackupManifest manifest;
  private final String tablespaceDirectoryName;
  private final List<FileCheck> files = new ArrayList<>();
  private final List<String> unlistedPaths = new ArrayList<>();
  private final long totalSize;
  private @Nullable ParallelTasks tasks;

  BackupScan(
      Backup backup,
      @Nullable BackupManifest manifest,
      PostgresVersion version,
      boolean hasChecksums) {
    this.backup = backup;
    this.manifest = manifest;
    this.hasChecksums = hasChecksums;
    this.tablespaceDirectoryName = RelFileLocator.getTablespaceDirectoryName(version);
    var paths = new TreeSet<String>();
    collectFiles("", 0, paths);
    if (manifest != null) {
      paths.stream()
          .filter(path -> !manifest.files().containsKey(path))
          .forEach(unlistedPaths::add);
      paths.addAll(manifest.files().keySet());
      // pgBackRest's restore fails on a damaged file even if it is one of these.
      paths.removeIf(path -> IGNORED_PATHS.contains(path) && !manifest.isEnforced());
    }
    for (String path : paths) {
      var file =
          new FileCheck(
              backup,
              path,
              manifest == null ? null : manifest.files().get(path),
              findLoggedFile(path, paths));
      files.add(file);
    }
    this.totalSize = files.stream().mapToLong(file -> Math.max(0, file.size)).sum();
  }

  private void collectFiles(String directory, int depth, Set<String> paths) {
    for (String name : backup.list(directory)) {
      String path = directory.isEmpty() ? name : directory + "/" + name;
      // A tablespace's directory may also have the files of other clusters.
      boolean foreign =
          depth == 2
              && directory.startsWith(Backup.TABLESPACE_DIRECTORY)
              && !name.equals(tablespaceDirectoryName);
      if (IGNORED_PATHS.contains(path) || foreign || name.equals("lost+found")) {
        continue;
      }
      if (backup.isFile(path)) {
        paths.add(path);
      } else if (depth < MAX_DEPTH && backup.isDirectory(path)) {
        collectFiles(path, depth + 1, paths);
      }
    }
  }

  /** Recovery resets an unlogged relation from its init fork, so its other forks are not read. */
  private static @Nullable RelationFileName findLoggedFile(String path, Set<String> paths) {
    RelationFileName name = RelationFileName.parse(path);
    if (name == null || name.fork() == ForkNumber.INIT) {
      return name;
    }
    String forkPath = name.forkPath();
    String mainPath =
        forkPath.substring(0, forkPath.length() - name.fork().getFileSuffix().length());
    return paths.contains(mainPath + ForkNumber.INIT.getFileSuffix()) ? null : name;
  }

  /** Starts with the largest files, so that the threads finish together. */
  void start(boolean readsTablesAgain, LongConsumer onBytesRead) {
    List<FileCheck> largestFirst =
        files.stream().sorted(Comparator.comparingLong(file -> -file.size)).toList();
    tasks =
        ParallelTasks.start(
            largestFirst,
            () -> {
              byte[] buffer = new byte[BUFFER_SIZE];
              var page = new Page();
              return file -> file.run(buffer, page, hasChecksums, readsTablesAgain, onBytesRead);
            });
  }

  /** Waits for the scan, and returns the checked files in the order of their paths. */
  List<FileCheck> awaitFiles() {
    requireNonNull(tasks).await();
    return files;
  }

  long getTotalSize() {
    return totalSize;
  }

  /**
   * Adds the damaged files, and the invalid pages that remain in {@link FileCheck#invalidPages}.
   *
   * @param consistentLsn {@link Lsn#NONE} if it is unknown which invalid pages redo replaces
   */
  void addFindings(
      FindingCollector findings,
      long consistentLsn,
      Function<RelFileLocator, @Nullable String> relationNames) {
    for (FileCheck file : awaitFiles()) {
      RelationFileName name = file.relationFile;
      if (file.defect != null) {
        findings.addProblem(
            Problem.Kind.FILE,
            name == null ? null : relationNames.apply(name.locator()),
            file.defect);
      } else if (name != null && consistentLsn != Lsn.NONE) {
        addPageFindings(findings, file, name, consistentLsn, relationNames);
      }
    }
    for (String path : unlistedPaths) {
      findings.addWarning(
          backup.resolve(path) + " is not in the manifest: it was added after the backup");
    }
    if (manifest == null || !manifest.hasChecksums()) {
      findings.addUnchecked(
          manifest == null
              ? "file sizes and checksums, since the backup has no manifest"
              : "file checksums, since the manifest has none");
    }
    if (!hasChecksums) {
      findings.addUnchecked("page checksums, since the cluster has data checksums off");
    }
  }

  private void addPageFindings(
      FindingCollector findings,
      FileCheck file,
      RelationFileName name,
      long consistentLsn,
      Function<RelFileLocator, @Nullable String> relationNames) {
    boolean isMap = name.fork() == ForkNumber.FSM || name.fork() == ForkNumber.VM;
    if (!file.invalidPages.isEmpty() && isMap) {
      findings.addWarning(
          file.describeInvalidPages(name, hasChecksums)
              + ": PostgreSQL resets such a page of a map, and VACUUM rebuilds it");
    } else if (!file.invalidPages.isEmpty()) {
      findings.addProblem(
          Problem.Kind.PAGE,
          relationNames.apply(name.locator()),
          file.describeInvalidPages(name, hasChecksums)
              + ", which no WAL record replaces: use another backup, and run pg_checksums or"
              + " pg_amcheck on the source, which may have the same damage");
    } else if (!isMap && Long.compareUnsigned(file.newestPageLsn, consistentLsn) > 0) {
      findings.addProblem(
          Problem.Kind.PAGE,
          relationNames.apply(name.locator()),
          backup.resolve(file.path)
              + " has a page with LSN "
              + Lsn.format(file.newestPageLsn)
              + ", after the end of the backup at "
              + Lsn.format(consistentLsn)
              + ": the file is newer than the others, so restore it or use another backup");
    }
  }

  @Override
  public void close() {
    if (tasks != null) {
      tasks.close();
    }
  }
}

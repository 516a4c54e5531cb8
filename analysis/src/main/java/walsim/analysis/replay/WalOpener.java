package walsim.analysis.replay;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import walsim.cluster.backup.BackupFinder;
import walsim.cluster.backup.BackupWal;
import walsim.cluster.backup.StoredBackup;
import walsim.server.live.NodeDirectory;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.queue.QueueFiles;
import walsim.wal.queue.ReadOnlyQueueWal;
import walsim.wal.segment.SegmentFile;
import walsim.wal.segment.SegmentFiles;

/** Opens whatever a user names as WAL. */
public final class WalOpener {
  /** A pgBackRest repository has its segments four levels down. */
  private static final int MAX_DEPTH = 5;

  private static final int MAX_FILES = 2_000_000;

  /** Archivers sort segments into directories by this many digits of their names. */
  private static final int PREFIX_LENGTH = 16;

  private WalOpener() {}

  /** One node directory, queue, cluster, backup or archive, or any number of segment files. */
  public static ReadableWal open(List<Path> paths, int timeline) {
    return locate(paths).apply(timeline);
  }

  /**
   * Finds the files of what {@link #open} takes, and returns a function that opens them on a
   * timeline. This throws if the paths have no WAL, and the function if that WAL is damaged.
   */
  public static IntFunction<ReadableWal> locate(List<Path> paths) {
    for (Path path : paths) {
      if (Files.notExists(path)) {
        throw new InputException(path + " does not exist");
      }
      FileIo.requireAccessible(path);
    }
    Path first = paths.get(0);
    if (paths.size() == 1 && !Files.isDirectory(first.resolve("pg_wal"))) {
      Optional<StoredBackup> backup = BackupFinder.findBackup(first);
      if (backup.isPresent()) {
        return timeline -> BackupWal.open(backup.get(), timeline);
      }
    }
    if (paths.size() == 1 && Files.isDirectory(first)) {
      return locateInDirectory(first);
    }
    int newest = 0;
    for (Path path : paths) {
      if (Files.isDirectory(path)) {
        throw new InputException(
            path + " is a directory: name one directory, or only segment files");
      }
      SegmentFile segment = SegmentFile.of(path);
      newest = Math.max(newest, segment == null ? 0 : segment.parseTimeline());
    }
    if (newest == 0) {
      throw new InputException(
          first + " is not a WAL segment: its name is not 24 hexadecimal digits");
    }
    var files = new ArrayList<>(paths);
    for (Path sibling : FileIo.listDirectory(requireNonNull(first.toAbsolutePath().getParent()))) {
      if (HistoryFiles.parseTimelineId(sibling) > 0) {
        files.add(sibling);
      }
    }
    int newestTimeline = newest;
    return timeline ->
        new SegmentFiles(
            paths.size() == 1 ? first.toString() : "the list of segments",
            files,
            timeline == SegmentFiles.LATEST_TIMELINE ? newestTimeline : timeline);
  }

  private static IntFunction<ReadableWal> locateInDirectory(Path directory) {
    // A directory that can be listed but not entered would seem to hold nothing.
    FileIo.requireAccessible(directory.resolve("."));
    var node = new NodeDirectory(directory);
    Path inner = directory.resolve("pg_wal");
    Path walDirectory = Files.isDirectory(inner) ? inner : directory;
    List<Path> files = FileIo.listDirectory(walDirectory);
    if (node.isNode() || QueueFiles.isQueue(files)) {
      return timeline ->
          requireLatestTimeline(
              node.isNode() ? node.readWal() : ReadOnlyQueueWal.open(walDirectory),
              directory,
              timeline);
    }
    List<Path> all = hasSegment(files) ? files : listNestedFiles(walDirectory);
    if (!hasSegment(all)) {
      throw new IncompleteWalException(
          walDirectory
              + " holds no WAL: it is not a walsim node or queue, and has no PostgreSQL segment files");
    }
    requireOneCluster(walDirectory, all);
    return timeline -> openSegments(walDirectory, all, timeline);
  }

  private static ReadableWal requireLatestTimeline(
      ReadableWal queue, Path directory, int timeline) {
    if (timeline != SegmentFiles.LATEST_TIMELINE && timeline != queue.history().timeline()) {
      queue.close();
      throw new InputException(
          directory + " is a walsim node's WAL, of which only the latest timeline can be read");
    }
    return queue;
  }

  private static ReadableWal openSegments(Path directory, List<Path> files, int timeline) {
    try {
      return new SegmentFiles(directory.toString(), files, timeline);
    } catch (InputException e) {
      files.stream()
          .filter(file -> SegmentFile.of(file) != null)
          .findFirst()
          .ifPresent(BackupFinder::requireUnencryptedArchive);
      throw e;
    }
  }

  /**
   * The files of an archive that sorts them into directories. The backups beside them are passed
   * over.
   */
  private static List<Path> listNestedFiles(Path root) {
    var files = new ArrayList<Path>();
    List<Path> level = List.of(root);
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
      var next = new ArrayList<Path>();
      for (Path directory : level) {
        for (Path entry : FileIo.listDirectory(directory)) {
          (isArchiveDirectory(entry) ? next : files).add(entry);
        }
        if (files.size() + next.size() > MAX_FILES) {
          throw new InputException(
              root
                  + " has more than "
                  + MAX_FILES
                  + " files: name the directory that holds the WAL");
        }
      }
      level = next;
    }
    files.addAll(level);
    return files;
  }

  /** Whether {@code entry} is a directory that may hold WAL. One that is unreadable is an error. */
  private static boolean isArchiveDirectory(Path entry) {
    if (!Files.isDirectory(entry) || entry.endsWith("lost+found")) {
      return false;
    }
    FileIo.requireAccessible(entry.resolve("."));
    return !BackupFinder.isBackupDirectory(entry);
  }

  /**
   * A repository may have the WAL of several clusters, such as those before and after an upgrade.
   */
  private static void requireOneCluster(Path root, List<Path> files) {
    List<Path> archives = listClusterArchives(root, files);
    if (!archives.isEmpty()) {
      throw new InputException(
          root
              + " holds the WAL of several clusters: name one of "
              + archives.stream().map(Path::toString).collect(Collectors.joining(", ")));
    }
  }

  /** Lists the directories of WAL below {@code root} if they are of several clusters, or none. */
  public static List<Path> listClusterArchives(Path root) {
    return listClusterArchives(root, listNestedFiles(root));
  }

  private static List<Path> listClusterArchives(Path root, List<Path> files) {
    var firstSegments = new TreeMap<Path, SegmentFile>();
    for (Path file : files) {
      Path parent = requireNonNull(file.getParent());
      SegmentFile segment = parent.equals(root) ? null : SegmentFile.of(file);
      if (segment != null && segment.kind() == SegmentFile.Kind.COMPLETE) {
        boolean namedByPrefix = parent.endsWith(segment.name().substring(0, PREFIX_LENGTH));
        firstSegments.putIfAbsent(
            namedByPrefix ? requireNonNull(parent.getParent()) : parent, segment);
      }
    }
    boolean hasSeveralClusters =
        firstSegments.size() > 1
            && firstSegments.values().stream()
                    .flatMap(segment -> SegmentFiles.readSystemId(segment).stream())
                    .distinct()
                    .count()
                > 1;
    return hasSeveralClusters ? List.copyOf(firstSegments.keySet()) : List.of();
  }

  private static boolean hasSegment(List<Path> files) {
    for (Path file : files) {
      if (SegmentFile.of(file) != null) {
        return true;
      }
    }
    return false;
  }
}

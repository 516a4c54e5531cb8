package walsim.cluster.backup;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;

/** Operations on the relative paths that archives and manifests contain. */
final class BackupPaths {
  /** The limit on the files of one backup, which bounds the memory of its index. */
  static final int MAX_FILE_COUNT = 2_000_000;

  private static final int MAX_PATH_LENGTH = 4096;

  private BackupPaths() {}

  /**
   * Removes empty and {@code .} components, so that an absolute path becomes relative to the
   * backup. Refuses a path with {@code ..}.
   *
   * @param source the file that contains {@code path}, for the message
   */
  static String normalize(String path, Path source) {
    var normalized = new StringJoiner("/");
    for (String component : path.split("/", -1)) {
      if (component.equals("..") || component.contains("\0") || path.length() > MAX_PATH_LENGTH) {
        throw new InputException(
            source
                + " has the path \""
                + path.substring(0, Math.min(path.length(), 100))
                + "\", which is not inside a data directory: use another backup");
      }
      if (!component.isEmpty() && !component.equals(".")) {
        normalized.add(component);
      }
    }
    return normalized.toString();
  }

  /** Resolves {@code path}, and replaces characters that the file system's encoding lacks. */
  static Path resolve(Path directory, String path) {
    try {
      return directory.resolve(path);
    } catch (InvalidPathException _) {
      return directory.resolve(path.replaceAll("[^ -~]", "?"));
    }
  }

  /** Returns the names directly below {@code directory}, including those of implied directories. */
  static SortedSet<String> listChildren(NavigableSet<String> paths, String directory) {
    String prefix = directory.isEmpty() ? "" : directory + "/";
    var names = new TreeSet<String>();
    String path = paths.higher(prefix);
    while (path != null && path.startsWith(prefix)) {
      int slash = path.indexOf('/', prefix.length());
      names.add(path.substring(prefix.length(), slash < 0 ? path.length() : slash));
      // The character after '/' skips the rest of a subdirectory.
      path = slash < 0 ? paths.higher(path) : paths.ceiling(path.substring(0, slash) + '0');
    }
    return names;
  }

  static boolean hasChildren(NavigableSet<String> paths, String directory) {
    String next = paths.higher(directory + "/");
    return next != null && next.startsWith(directory + "/");
  }

  static void requireFileCount(int fileCount, Path source) {
    if (fileCount > MAX_FILE_COUNT) {
      throw new UnsupportedBackupException(
          source + " has more than " + MAX_FILE_COUNT + " files, which is walsim's limit");
    }
  }
}

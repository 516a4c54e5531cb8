package walsim.server.live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import walsim.wal.FileIo;

/**
 * Temporary names that other processes ignore, so that a rename publishes a file or directory
 * atomically.
 */
final class TemporaryFiles {
  private static final String SUFFIX = ".draft";

  private TemporaryFiles() {}

  static Path getTemporaryPath(Path path) {
    return path.resolveSibling(path.getFileName() + SUFFIX);
  }

  /**
   * Returns a file name that no other process or call creates. {@link UUID#randomUUID} would first
   * load the security providers, which takes about 15 ms.
   */
  static String createUniqueName() {
    var random = ThreadLocalRandom.current();
    return new UUID(random.nextLong() ^ ProcessHandle.current().pid(), random.nextLong())
        .toString();
  }

  static boolean isTemporary(Path path) {
    return path.toString().endsWith(SUFFIX);
  }

  static void moveAtomically(Path from, Path to) {
    FileIo.run(() -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
  }
}

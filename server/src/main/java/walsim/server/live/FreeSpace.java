package walsim.server.live;

import java.io.File;
import java.nio.file.Path;
import java.util.Optional;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.InputException;

/** Compares the free space on a node's file system with walsim.min_free_space. */
final class FreeSpace {
  private static final int DEFAULT_PERCENT = 5;

  /** Twice what a new queue file needs, so that the shutdown checkpoint can still be written. */
  private static final long MIN_DEFAULT_BYTES = 32L << 20;

  private static final long MAX_DEFAULT_BYTES = 1L << 30;

  private final NodeDirectory directory;
  private final long configuredBytes;
  private final long walKeepBytes;

  FreeSpace(NodeDirectory directory, Settings settings) {
    this.directory = directory;
    this.configuredBytes = settings.get(Setting.MIN_FREE_SPACE);
    this.walKeepBytes = settings.get(Setting.WAL_KEEP_SIZE);
  }

  static long computeDefaultThreshold(long totalBytes) {
    return Math.clamp(totalBytes / 100 * DEFAULT_PERCENT, MIN_DEFAULT_BYTES, MAX_DEFAULT_BYTES);
  }

  /** Returns an error message with a hint, if the free space is below the threshold. */
  Optional<String> findShortage() {
    File existing =
        directory
            .findOutermostMissingDirectory()
            .map(Path::getParent)
            .orElse(directory.path())
            .toFile();
    long freeBytes = existing.getUsableSpace();
    long totalBytes = existing.getTotalSpace();
    long thresholdBytes =
        configuredBytes >= 0 ? configuredBytes : computeDefaultThreshold(totalBytes);
    // A total of zero means that the file system did not report its size.
    if (totalBytes == 0 || freeBytes >= thresholdBytes) {
      return Optional.empty();
    }
    return Optional.of(
        "the disk that holds %s has %d MB free, below walsim.min_free_space of %d MB: free some space, or %s"
            .formatted(directory, freeBytes >> 20, thresholdBytes >> 20, formatHint()));
  }

  private String formatHint() {
    return walKeepBytes < 0
        ? "let nodes remove old WAL with --set wal_keep_size=SIZE (the default, -1, keeps all)"
        : "lower wal_keep_size from "
            + (walKeepBytes >> 20)
            + " MB, and check that no slot or lagging follower retains WAL";
  }

  void requireAvailable() {
    findShortage()
        .ifPresent(shortage -> {
          throw new InputException(shortage);
        });
  }

  /** An existing node with wal_keep_size may start, since it first removes its old WAL. */
  void requireAvailableForStart() {
    if (walKeepBytes < 0 || !directory.isNode()) {
      requireAvailable();
    }
  }
}

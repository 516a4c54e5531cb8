package walsim.failover;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A failover's temporary directory, with mode 0700. The failover and each of its nodes hold a
 * shared lock on a file in it, and the last to exit deletes it. If all of them are killed, the next
 * failover does.
 */
public final class ScratchDirectory implements AutoCloseable {
  /** The system property that gives a child process the directory's path. */
  static final String PROPERTY = "walsim.scratch";

  private static final String PREFIX = "walsim-failover";
  private static final String LOCK_FILE = "failover.lock";

  private final Path path;
  private final FileChannel channel;

  private ScratchDirectory(Path path, FileChannel channel) {
    this.path = path;
    this.channel = channel;
  }

  /** Creates a directory in {@code parent}, and deletes the current user's abandoned ones there. */
  public static ScratchDirectory create(Path parent) {
    return FileIo.call(() -> {
      Path path = Files.createTempDirectory(parent, PREFIX);
      deleteAbandoned(parent, Files.getOwner(path));
      // The file is locked before it has its name, or another failover could delete the directory.
      Path unnamed = Files.createFile(path.resolve(LOCK_FILE + ".tmp"));
      var scratch = new ScratchDirectory(path, lockShared(unnamed));
      Files.move(unnamed, path.resolve(LOCK_FILE), StandardCopyOption.ATOMIC_MOVE);
      return scratch;
    });
  }

  /** Shares the directory of the failover that started this process; null if none did. */
  public static @Nullable ScratchDirectory openInherited() {
    String inherited = System.getProperty(PROPERTY);
    if (inherited == null) {
      return null;
    }
    Path lockFile = Path.of(inherited, LOCK_FILE);
    var scratch = new ScratchDirectory(Path.of(inherited), FileIo.call(() -> lockShared(lockFile)));
    if (!Files.exists(lockFile)) {
      throw new InputException(inherited + " was deleted, since its failover has ended");
    }
    return scratch;
  }

  private static FileChannel lockShared(Path lockFile) throws IOException {
    FileChannel channel = FileChannel.open(lockFile);
    channel.lock(0, Long.MAX_VALUE, true);
    return channel;
  }

  private static void deleteAbandoned(Path parent, UserPrincipal user) {
    try (var candidates = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path candidate : candidates) {
        try {
          if (Files.isDirectory(candidate, LinkOption.NOFOLLOW_LINKS)
              && Files.getOwner(candidate, LinkOption.NOFOLLOW_LINKS).equals(user)) {
            deleteIfUnused(candidate);
          }
        } catch (IOException | UncheckedIOException _) {
          // A directory that cannot be deleted does not affect this run.
        }
      }
    } catch (IOException _) {
      // The parent may be writable without being readable.
    }
  }

  private static void deleteIfUnused(Path directory) throws IOException {
    Path lockFile = directory.resolve(LOCK_FILE);
    try (var exclusive = FileChannel.open(lockFile, StandardOpenOption.WRITE)) {
      if (exclusive.tryLock() != null) {
        // The lock file is deleted last, so that an interrupted deletion is resumed.
        FileIo.listDirectory(directory).stream()
            .filter(entry -> !entry.equals(lockFile))
            .forEach(FileIo::deleteTree);
        FileIo.deleteTree(directory);
      }
    } catch (NoSuchFileException _) {
      // Another process has deleted the directory, or is still creating it.
    }
  }

  public Path getPath() {
    return path;
  }

  /** Releases this process's lock, and deletes the directory if it was the last. */
  @Override
  public void close() {
    FileIo.run(channel::close);
    FileIo.run(() -> deleteIfUnused(path));
  }
}

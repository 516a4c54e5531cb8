package walsim.server.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A path that resolves to the same directory after it is renamed or replaced, as PostgreSQL's
 * working directory does. Chronicle takes only paths, so this is {@code /proc/self/fd/N} of the
 * open directory. On a system without that file system, the original path is used.
 */
final class PinnedDirectory implements AutoCloseable {
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  private final Path original;
  private final FileChannel channel;
  private final Path pinned;

  PinnedDirectory(Path original) {
    this.original = original;
    this.channel = FileIo.call(() -> FileChannel.open(original));
    List<Path> matches =
        FileIo.listDirectory(DESCRIPTORS).stream().filter(this::isOriginal).toList();
    // Of several descriptors, all but one belong to other threads, which may close them.
    this.pinned = matches.size() == 1 ? matches.getFirst() : original;
  }

  private boolean isOriginal(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, original);
    } catch (IOException _) {
      return false;
    }
  }

  /** Valid until this is closed. */
  Path getPath() {
    return pinned;
  }

  /** Returns a copy of {@code failure} with the original path instead of the pinned one. */
  RuntimeException restorePaths(RuntimeException failure) {
    if (failure instanceof InputException) {
      return new InputException(restorePath(String.valueOf(failure.getMessage())), failure);
    }
    if (!(failure instanceof UncheckedIOException
        && failure.getCause() instanceof FileSystemException cause)) {
      return failure;
    }
    String file = restorePath(String.valueOf(cause.getFile()));
    return new UncheckedIOException(
        switch (cause) {
          case AccessDeniedException _ -> new AccessDeniedException(file);
          case NoSuchFileException _ -> new NoSuchFileException(file);
          case DirectoryNotEmptyException _ -> new DirectoryNotEmptyException(file);
          default -> new FileSystemException(file, null, cause.getReason());
        });
  }

  private String restorePath(String text) {
    return text.replace(pinned.toString(), original.toString());
  }

  @Override
  public void close() {
    FileIo.run(channel::close);
  }
}

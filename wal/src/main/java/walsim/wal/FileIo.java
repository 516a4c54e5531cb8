package walsim.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Whole-file and whole-buffer operations, with failures as {@link UncheckedIOException}. */
public final class FileIo {
  /** An I/O operation with a result. */
  public interface Call<T> {
    T run() throws IOException;
  }

  /** An I/O operation without a result. */
  public interface Action {
    void run() throws IOException;
  }

  private FileIo() {}

  public static <T> T call(Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void run(Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs {@code action}, and adds the path of {@code file} to any exception. */
  public static void run(Path file, Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw wrapException(file, e);
    }
  }

  /**
   * Wraps {@code cause} and adds the path of {@code file}, which channel and stream errors such as
   * ENOSPC omit.
   */
  public static UncheckedIOException wrapException(Path file, IOException cause) {
    return new UncheckedIOException(
        cause instanceof FileSystemException
            ? cause
            : new FileSystemException(file.toString(), null, cause.getMessage()));
  }

  /**
   * Allocates disk blocks for {@code length} bytes at {@code position}, and preserves the contents.
   */
  public static void allocateBlocks(FileChannel channel, long position, int length)
      throws IOException {
    ByteBuffer contents = ByteBuffer.allocate(length);
    read(channel, contents, position);
    write(channel, contents.clear(), position);
  }

  /** Creates a directory unless it exists. Fails if its parent is missing. */
  public static void createDirectory(Path directory) {
    try {
      Files.createDirectory(directory);
    } catch (IOException e) {
      if (!Files.isDirectory(directory)) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * Returns the entries of {@code directory} sorted by name, or an empty list if it does not exist.
   */
  public static List<Path> listDirectory(Path directory) {
    var entries = new ArrayList<Path>();
    try (var stream = Files.newDirectoryStream(directory)) {
      for (Path entry : stream) {
        entries.add(entry);
      }
    } catch (NoSuchFileException _) {
      return entries;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Collections.sort(entries);
    return entries;
  }

  /** Fails with the cause if {@code path} does not exist, or if its directory cannot be entered. */
  public static void requireAccessible(Path path) {
    run(() -> path.getFileSystem().provider().checkAccess(path));
  }

  /** Reads {@code file}, and throws {@link InputException} if it exceeds {@code maxSize} bytes. */
  public static byte[] readBounded(Path file, int maxSize) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(maxSize + 1);
      if (bytes.length > maxSize) {
        throw new InputException(file + " is longer than its limit of " + maxSize + " bytes");
      }
      return bytes;
    } catch (IOException e) {
      throw wrapException(file, e);
    }
  }

  /** Reads the lines of a UTF-8 file. Accepts any line terminator and removes a byte order mark. */
  public static List<String> readLines(Path file) {
    return decodeLines(call(() -> Files.readAllBytes(file)));
  }

  /** Reads the UTF-8 resource {@code name} from the package of {@code owner}. It must exist. */
  public static String readResource(Class<?> owner, String name) {
    try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> decodeLines(byte[] text) {
    return new String(text, UTF_8).replace("\uFEFF", "").lines().toList();
  }

  /** Replaces a file's contents atomically and durably. */
  public static void replaceFile(Path file, byte[] contents) {
    Path temporary = file.resolveSibling(file.getFileName() + ".tmp");
    run(file, () -> Files.write(temporary, contents));
    syncPath(temporary);
    run(() -> Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE));
    syncPath(requireNonNull(file.toAbsolutePath().getParent()));
  }

  /** Makes a file, or a directory's entries, durable. */
  public static void syncPath(Path path) {
    run(
        path,
        () -> {
          try (var channel = FileChannel.open(path)) {
            channel.force(true);
          }
        });
  }

  /** Reads until the buffer is full or the file ends. */
  public static void read(FileChannel channel, ByteBuffer into, long position) throws IOException {
    long origin = position - into.position();
    int count = 0;
    while (into.hasRemaining() && count >= 0) {
      count = channel.read(into, origin + into.position());
    }
  }

  public static void write(FileChannel channel, ByteBuffer from, long position) throws IOException {
    long origin = position - from.position();
    while (from.hasRemaining()) {
      channel.write(from, origin + from.position());
    }
  }

  /** Deletes a file or a whole directory, without following links. */
  public static void deleteTree(Path root) {
    if (!Files.isSymbolicLink(root) && Files.isDirectory(root)) {
      listDirectory(root).forEach(FileIo::deleteTree);
    }
    run(() -> Files.deleteIfExists(root));
  }

  /** Throws {@link InputException} unless {@code directory} is absent or empty. Creates nothing. */
  public static void requireEmptyDirectory(Path directory) {
    if (Files.exists(directory)
        && !(Files.isDirectory(directory) && listDirectory(directory).isEmpty())) {
      throw new InputException(directory + " exists and is not an empty directory");
    }
  }

  /**
   * Throws {@link InputException} if {@code output} is not empty or is inside one of {@code
   * inputs}.
   */
  public static void validateOutputDirectory(Path output, List<Path> inputs) {
    requireEmptyDirectory(output);
    Path existing = output.toAbsolutePath().normalize();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    Path existingAncestor = existing;
    for (Path input : inputs) {
      if (Files.exists(input)
          && call(() -> existingAncestor.toRealPath().startsWith(input.toRealPath()))) {
        throw new InputException(
            output + " is inside " + input + ", and walsim never writes to its inputs");
      }
    }
  }

  /**
   * Opens a new file that only its owner can read. It is unlinked as it is opened, so nothing
   * remains however the process ends.
   */
  public static FileChannel openTemporaryFile(String prefix) {
    return call(() ->
        FileChannel.open(
            Files.createTempFile(prefix, null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE));
  }
}

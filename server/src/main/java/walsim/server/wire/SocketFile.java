package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.OwnerOnlyMode;

/** A listening Unix-domain socket at libpq's default name, to which only its owner can connect. */
final class SocketFile implements AutoCloseable {
  static final String NAME = ".s.PGSQL.5432";

  /** The size of sun_path on Linux, without the terminating zero. */
  private static final int MAX_PATH_BYTES = 107;

  private static final int FILE_TYPE_MASK = 0xF000;
  private static final int SOCKET_FILE_TYPE = 0xC000;

  private final Path path;
  private final ServerSocketChannel channel;
  private final Object fileKey;

  private SocketFile(Path path, ServerSocketChannel channel, Object fileKey) {
    this.path = path;
    this.channel = channel;
    this.fileKey = fileKey;
  }

  /** Throws {@link InputException} if {@link #bind} would refuse {@code directory}. */
  static void validateDirectory(Path directory) {
    Path path = getSocketPath(directory);
    int length = path.toString().getBytes(UTF_8).length;
    // The JDK refuses a path of exactly the maximum length.
    if (length >= MAX_PATH_BYTES) {
      throw new InputException(
          "socket path %s has %d bytes, but the limit is %d: listen in a directory with a shorter path"
              .formatted(path, length, MAX_PATH_BYTES - 1));
    }
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new InputException("cannot listen in " + directory + ", which is not a directory");
    }
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      FileIo.run(path, () -> requireStaleSocket(path));
    }
  }

  private static Path getSocketPath(Path directory) {
    return directory.toAbsolutePath().resolve(NAME);
  }

  /** A socket is stale if its server has exited, so that the kernel refuses connections. */
  private static void requireStaleSocket(Path path) throws IOException {
    int mode = (int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS);
    if ((mode & FILE_TYPE_MASK) != SOCKET_FILE_TYPE) {
      throw new InputException(
          path + " exists and is not a socket: remove it, or listen in another directory");
    }
    try (var probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      // A blocking connect would wait for a server whose backlog is full.
      probe.configureBlocking(false);
      probe.connect(UnixDomainSocketAddress.of(path));
    } catch (ConnectException _) {
      return;
    }
    throw createInUseError(path);
  }

  private static InputException createInUseError(Path path) {
    return new InputException(
        "another server listens on " + path + ": stop it, or listen in another directory");
  }

  /**
   * Listens in {@code directory}, which is created if it is missing. A stale socket is replaced.
   *
   * <p>A new socket's mode depends on the umask. So it is bound inside a private subdirectory, and
   * linked to its public name only after its mode has been set.
   */
  static SocketFile bind(Path directory, int backlog) throws IOException {
    boolean isStale = Files.exists(getSocketPath(directory), NOFOLLOW_LINKS);
    validateDirectory(directory);
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory, OwnerOnlyMode.DIRECTORY);
    }
    Path path = getSocketPath(directory);
    if (isStale) {
      Files.deleteIfExists(path);
    }
    // The private path is shorter than the public one, so it is within the limit.
    Path privateDirectory =
        path.resolveSibling(
            "." + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()));
    Path privatePath =
        Files.createDirectory(privateDirectory, OwnerOnlyMode.DIRECTORY).resolve("s");
    var channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.bind(UnixDomainSocketAddress.of(privatePath), backlog);
      Files.setPosixFilePermissions(privatePath, OwnerOnlyMode.FILE.value());
      Files.createLink(path, privatePath);
      return new SocketFile(path, channel, readFileKey(privatePath));
    } catch (IOException e) {
      channel.close();
      if (e instanceof FileAlreadyExistsException) {
        throw createInUseError(path);
      }
      throw e;
    } finally {
      Files.deleteIfExists(privatePath);
      Files.delete(privateDirectory);
    }
  }

  private static Object readFileKey(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS).fileKey();
  }

  Path path() {
    return path;
  }

  ServerSocketChannel channel() {
    return channel;
  }

  /** Removes the file, unless it has been replaced, and stops listening. */
  @Override
  public void close() {
    try (channel) {
      if (fileKey.equals(readFileKey(path))) {
        Files.delete(path);
      }
    } catch (IOException _) {
      // The directory was moved or removed. A socket that remains is stale for the next server.
    }
  }
}

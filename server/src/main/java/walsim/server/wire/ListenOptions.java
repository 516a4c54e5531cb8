package walsim.server.wire;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;

/**
 * Where a {@link WireServer} listens.
 *
 * @param socketDirectory the directory of the Unix-domain socket, or null for none
 * @param tcp null for no TCP socket
 */
public record ListenOptions(@Nullable Path socketDirectory, @Nullable Tcp tcp) {
  public static final ListenOptions NONE = new ListenOptions(null, null);

  /**
   * A socket on the loopback address.
   *
   * @param port 0 for a port that the operating system selects
   */
  public record Tcp(int port, PasswordFile passwordFile) {}

  /** Returns the socket of a server that listens in {@code socketDirectory}. */
  public static Path resolveSocket(Path socketDirectory) {
    return socketDirectory.resolve(SocketFile.NAME);
  }

  public boolean isEnabled() {
    return socketDirectory != null || tcp != null;
  }

  /** Throws {@link InputException} for the errors that can be found without changing a file. */
  public void validate() {
    if (socketDirectory != null) {
      SocketFile.validateDirectory(socketDirectory);
    }
    if (tcp != null) {
      tcp.passwordFile().validate();
    }
  }
}

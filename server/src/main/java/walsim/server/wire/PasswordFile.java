package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.OwnerOnlyMode;

/**
 * A file whose first line is the password for TCP connections, and that only its owner can access.
 *
 * @param upstreamPath the file from which a missing one is copied, if it exists: a standby has its
 *     primary's password
 */
public record PasswordFile(Path path, @Nullable Path upstreamPath) {
  private static final int MAX_SIZE = 1024;
  private static final int RANDOM_BYTE_COUNT = 18;

  /** Throws {@link InputException} if the file exists and is unusable. */
  void validate() {
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      readPassword(path);
    }
  }

  /** Returns the password. A missing file gets the upstream's password, or else a random one. */
  String readOrCreate() {
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return readPassword(path);
    }
    String password =
        upstreamPath != null && Files.exists(upstreamPath)
            ? readPassword(upstreamPath)
            : generatePassword();
    FileIo.run(
        path,
        () -> {
          try (var channel =
              FileChannel.open(
                  path,
                  Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                  OwnerOnlyMode.FILE)) {
            FileIo.write(channel, ByteBuffer.wrap((password + "\n").getBytes(UTF_8)), 0);
            channel.force(true);
          }
        });
    return password;
  }

  private static String generatePassword() {
    byte[] bytes = new byte[RANDOM_BYTE_COUNT];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static String readPassword(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InputException("password file " + file + " is not a regular file");
    }
    if (!OwnerOnlyMode.DIRECTORY
        .value()
        .containsAll(FileIo.call(() -> Files.getPosixFilePermissions(file)))) {
      throw new InputException(
          "password file " + file + " has group or world access: restrict it with chmod 600");
    }
    String text = DatabaseEncoding.UTF8.decodeText(Datum.of(FileIo.readBounded(file, MAX_SIZE)));
    String password = text == null ? "" : text.lines().findFirst().orElse("");
    if (password.isEmpty()) {
      throw new InputException(
          "password file "
              + file
              + " needs a UTF-8 password in its first line; remove the file to get a random one");
    }
    return password;
  }
}

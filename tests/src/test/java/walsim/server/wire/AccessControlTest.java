package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** The socket file, the password file and SCRAM. */
@Timeout(300)
class AccessControlTest {
  private static EmbeddedServer server;

  @TempDir private Path directory;

  @BeforeAll
  static void startServer(@TempDir Path data) {
    server = EmbeddedServer.start(data);
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private static WireServer listenIn(Path socketDirectory) {
    return server.listen(new ListenOptions(socketDirectory, null), Duration.ofHours(1));
  }

  private WireServer listenOnPort(int port) {
    var tcp = new ListenOptions.Tcp(port, new PasswordFile(directory.resolve("password"), null));
    return server.listen(new ListenOptions(null, tcp), Duration.ofHours(1));
  }

  private static String getMode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  private static Connection connect(WireServer listener, String password) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:"
            + listener.getPort()
            + "/postgres?sslResponseTimeout=600000&connectTimeout=600",
        "anyone",
        password);
  }

  @Test
  void socketAndItsNewDirectoryAreForTheOwnerAlone() throws IOException {
    Path created = directory.resolve("new");
    try (var _ = listenIn(created)) {
      assertThat(getMode(created)).isEqualTo("rwx------");
      assertThat(FileIo.listDirectory(created)).containsExactly(created.resolve(".s.PGSQL.5432"));
      assertThat(getMode(created.resolve(".s.PGSQL.5432"))).isEqualTo("rw-------");
    }
    assertThat(created).isEmptyDirectory();
  }

  @Test
  void staleSocketIsReplacedAndALiveOneIsNot() throws IOException {
    var address = UnixDomainSocketAddress.of(directory.resolve(".s.PGSQL.5432"));
    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address).close();
    try (var _ = listenIn(directory)) {
      assertThatThrownBy(() -> listenIn(directory)).hasMessageContaining("another server listens");
      try (var client = new RawClient(address)) {
        assertThat(client.startSession()).endsWith("Z I");
      }
    }
  }

  @Test
  void otherFileWithTheSocketsNameIsKept() throws IOException {
    Path file = Files.writeString(directory.resolve(".s.PGSQL.5432"), "data");
    assertThatThrownBy(() -> listenIn(directory)).hasMessageContaining("is not a socket");
    assertThat(file).hasContent("data");
  }

  @Test
  void socketPathMayHave106Bytes() {
    int nameLength = 106 - directory.resolve(".s.PGSQL.5432").toString().length() - 1;
    listenIn(directory.resolve("d".repeat(nameLength))).close();
    assertThatThrownBy(() -> listenIn(directory.resolve("d".repeat(nameLength + 1))))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("has 107 bytes, but the limit is 106");
  }

  @Test
  void tcpAcceptsOnlyTheGeneratedPassword() throws Exception {
    try (var listener = listenOnPort(0)) {
      Path file = directory.resolve("password");
      assertThat(getMode(file)).isEqualTo("rw-------");
      String password = Files.readString(file).strip();
      try (Connection connection = connect(listener, password)) {
        assertThat(connection.isValid(0)).isTrue();
      }
      assertThatThrownBy(() -> connect(listener, password + "x"))
          .hasMessage("FATAL: password authentication failed for user \"anyone\"");
      assertThat(server.getLog()).noneMatch(line -> line.contains(password));
      assertThatThrownBy(() -> listenOnPort(listener.getPort()))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("cannot listen on port " + listener.getPort());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Q | select 1 | | expected SASL response, got message type 81
          p | SCRAM-SHA-256-PLUS | n,,n=,r=a | client selected an invalid SASL authentication mechanism
          p | SCRAM-SHA-256 | p=tls-server-end-point,,n=,r=a | malformed SCRAM message
          p | SCRAM-SHA-256 | n,,n=,r= | malformed SCRAM message
          """)
  void tcpRefusesWhatIsNoScramExchange(char type, String first, String response, String error) {
    byte[] bytes = response == null ? new byte[0] : response.getBytes(UTF_8);
    try (var listener = listenOnPort(0);
        var client =
            new RawClient(
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), listener.getPort()))) {
      client.send(new FrontendScript().addStartup(FrontendScript.PROTOCOL_3_0, "user", "u"));
      client.readUntil("R");
      client.send(new FrontendScript().addMessage(type, first, bytes.length, bytes));
      assertThat(client.readUntilClosed()).containsExactly("E FATAL 08P01 " + error);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "rw-r-----, secret, has group or world access",
    "rw-------, '', needs a UTF-8 password"
  })
  void unusablePasswordFileIsRefusedBeforeTheNodeIsCreated(String mode, String text, String error)
      throws IOException {
    Path file = Files.writeString(directory.resolve("password"), text);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
    Path data = directory.resolve("data");

    CommandResult result =
        InProcessWalsim.run(
            "primary", "--data", data, "--port=0", "--password-file", file, "--duration=0");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(error);
    assertThat(data).doesNotExist();
  }
}

package walsim.server.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.server.wire.FrontendScript.PROTOCOL_3_0;

import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.server.ServerListener;

/** The start and the end of connections: negotiation, limits, cancellation and termination. */
@Timeout(300)
class ConnectionTest {
  private static final String TERMINATED =
      "E FATAL 57P01 terminating connection due to administrator command";

  private static EmbeddedServer server;

  @BeforeAll
  static void startServer(@TempDir Path directory) {
    server = EmbeddedServer.start(directory);
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private static List<String> sendAndFinish(FrontendScript script) {
    try (var client = new RawClient(server.getAddress())) {
      return client.send(script).finishInput();
    }
  }

  @Test
  void encryptionIsRefusedOnceForEachKind() {
    try (var client = new RawClient(server.getAddress())) {
      assertThat(client.send(new FrontendScript().addPacket(80877104)).readByte()).isEqualTo('N');
      assertThat(client.send(new FrontendScript().addPacket(80877103)).readByte()).isEqualTo('N');
      assertThat(client.send(new FrontendScript().addPacket(80877103)).readUntilClosed())
          .containsExactly(
              "E FATAL 0A000 unsupported frontend protocol 1234.5679: server supports 3.0 to 3.2");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, application_name, R 00000000, K 8 bytes",
    "2, application_name, R 00000000, K 36 bytes",
    "9999, application_name, v 0003000200000000, K 36 bytes",
    "0, _pq_.a, v 00030000000000015f70715f2e6100, K 8 bytes"
  })
  void protocolVersionIsNegotiated(int minor, String option, String first, String keyData) {
    assertThat(
            sendAndFinish(
                new FrontendScript().addStartup(PROTOCOL_3_0 + minor, "user", "u", option, "")))
        .startsWith(first)
        .endsWith(keyData, "Z I");
  }

  @Test
  void startupOptionsBecomeTheResetValues() {
    try (var client = new RawClient(server.getAddress())) {
      assertThat(
              client.startSession(
                  "options", "-c application_name=a\\ b  --lock-timeout=3s -cTimeZone=Asia/Tokyo"))
          .contains("S application_name a b", "S TimeZone Asia/Tokyo", "S in_hot_standby off");
      assertThat(client.runQuery("set lock_timeout = 1; reset lock_timeout; show lock_timeout"))
          .contains("D 3s");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "database, other, 3D000 database \"other\" does not exist",
    "user, '', 28000 no PostgreSQL user name specified in startup packet",
    "nonsense, 1, 42704 unrecognized configuration parameter \"nonsense\"",
    "options, -c lock_timeout, 42601 -c lock_timeout requires a value",
    "replication, database, 0A000 replication connections are not supported"
  })
  void invalidStartupParameterIsFatal(String name, String value, String error) {
    try (var client = new RawClient(server.getAddress())) {
      assertThat(client.startSession(name, value)).endsWith("E FATAL " + error);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Q, 16777217, '54000 message of type \"Q\" has 16777217 bytes, which exceeds the limit of 16777216 bytes'",
    "E, 10001, '54000 message of type \"E\" has 10001 bytes, which exceeds the limit of 10000 bytes'",
    "Q, -1, 08P01 invalid message length",
    "?, 4, 08P01 invalid frontend message type 63"
  })
  void invalidHeaderIsFatalBeforeItsBodyArrives(char type, int length, String error) {
    try (var client = server.connect()) {
      assertThat(client.send(new FrontendScript().addFields(type, length)).readUntilClosed())
          .containsExactly("E FATAL " + error);
    }
  }

  @Test
  void messagesAndResultsMayExceedTheBuffers() {
    String text = "x".repeat(300_000);
    try (var client = server.connect()) {
      assertThat(client.runQuery("select '" + text + "'")).contains("D " + text);
      assertThat(client.runQuery("select * from generate_series(1, 20000)"))
          .endsWith("D 20000", "C SELECT 20000", "Z I");
    }
  }

  @Test
  void flushSendsResultsWithoutSync() {
    try (var client = server.connect()) {
      client.send(new FrontendScript().addStatement("select 7").addMessage('H'));
      assertThat(client.readUntil("C")).endsWith("D 7", "C SELECT 1");
    }
  }

  @Test
  void onlyTheSessionsKeyCancelsItsStatement() {
    try (var holder = server.connect();
        var waiter = server.connect()) {
      holder.runQuery("create table cancelled (id int)");
      byte[] wrongKey = waiter.getCancelKey();
      wrongKey[wrongKey.length - 1] ^= 1;

      assertThat(cancelLockWait(holder, waiter, wrongKey)).endsWith("C SELECT 0", "Z I");
      assertThat(cancelLockWait(holder, waiter, waiter.getCancelKey()))
          .endsWith("E ERROR 57014 canceling statement due to user request", "Z I");
    }
  }

  /** Returns the waiter's responses. The lock is released only after the request was handled. */
  private static List<String> cancelLockWait(RawClient holder, RawClient waiter, byte[] key) {
    holder.runQuery("begin; lock table cancelled");
    waiter.send(new FrontendScript().addQuery("select * from cancelled"));
    server.waitUntil(
        () -> holder.runQuery("select count(*) from pg_locks where not granted").contains("D 1"));
    assertThat(sendAndFinish(new FrontendScript().addPacket(80877102, key))).isEmpty();
    holder.runQuery("commit");
    return waiter.readUntil("Z");
  }

  @Test
  void disconnectionRollsBackAndReleasesLocks() {
    try (var other = server.connect()) {
      other.runQuery("create table abandoned (id int)");
      try (var client = server.connect()) {
        assertThat(client.runQuery("begin; lock abandoned; insert into abandoned values (1)"))
            .endsWith("Z T");
      }
      try (var client = server.connect()) {
        client.send(new FrontendScript().addQuery("copy abandoned from stdin").addCopyData("2\n"));
        client.readUntil("G");
      }
      assertThat(other.runQuery("begin; lock abandoned; select count(*) from abandoned; commit"))
          .contains("D 0");
    }
  }

  @Test
  void idleSessionIsToldOfItsTermination() {
    try (var idle = server.connect();
        var other = server.connect()) {
      String pid = idle.runQuery("select pg_backend_pid()").get(1).substring(2);
      other.runQuery("select pg_terminate_backend(" + pid + ")");
      assertThat(idle.readUntilClosed()).containsExactly(TERMINATED);
    }
  }

  @Test
  void shutdownEndsEverySessionAndRemovesTheSocket(@TempDir Path directory) {
    var stopping = EmbeddedServer.start(directory, "max_connections=2");
    try (var silent = new RawClient(stopping.getAddress());
        var idle = stopping.connect();
        var sleeping = stopping.connect();
        var refused = new RawClient(stopping.getAddress())) {
      assertThat(refused.startSession())
          .containsExactly("E FATAL 53300 sorry, too many clients already");
      sleeping.send(new FrontendScript().addQuery("select pg_sleep(1000)"));

      stopping.close();

      for (RawClient client : List.of(silent, idle, sleeping)) {
        assertThat(client.readUntilClosed()).endsWith(TERMINATED);
      }
      assertThat(stopping.getSocketPath()).doesNotExist();
    }
  }

  @Test
  void nodeInRecoveryIsStartingUp(@TempDir Path directory) {
    var recoveryAllowed = new CompletableFuture<Boolean>();
    var listener =
        new ServerListener() {
          @Override
          public void recoveryStarting() {
            recoveryAllowed.join();
          }
        };
    try (var starting = new EmbeddedServer(directory, listener)) {
      starting.waitUntil(() -> Files.exists(starting.getSocketPath()));
      try (var client = new RawClient(starting.getAddress())) {
        assertThat(client.startSession())
            .containsExactly("E FATAL 57P03 the database system is starting up");
      } finally {
        recoveryAllowed.complete(true);
      }
      starting.awaitReady().connect().close();
    }
  }

  @Test
  void connectionsWithoutSessionsAreLimited(@TempDir Path directory) {
    var silentClients = new ArrayList<RawClient>();
    var address = UnixDomainSocketAddress.of(directory.resolve(".s.PGSQL.5432"));
    try (var _ = server.listen(new ListenOptions(directory, null), Duration.ofHours(1))) {
      while (silentClients.size() <= WireServer.MAX_HANDSHAKES) {
        silentClients.add(new RawClient(address));
      }
      assertThat(silentClients.getLast().readUntilClosed())
          .containsExactly("E FATAL 53300 sorry, too many clients already");
      assertThat(silentClients.getFirst().startSession()).endsWith("Z I");
    } finally {
      silentClients.forEach(RawClient::close);
    }
  }

  @Test
  void silentClientIsDisconnectedAtTheAuthenticationTimeout(@TempDir Path directory) {
    try (var _ = server.listen(new ListenOptions(directory, null), Duration.ofMillis(1));
        var client =
            new RawClient(UnixDomainSocketAddress.of(directory.resolve(".s.PGSQL.5432")))) {
      assertThat(client.readUntilClosed()).isEmpty();
    }
  }
}

package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;

/** Sends the same messages to walsim and to PostgreSQL 15, and compares the responses. */
@NeedsPostgres
@Timeout(300)
class PostgresProtocolTest {
  private static Sandbox sandbox;
  private static SocketAddress postgres;
  private static EmbeddedServer walsim;

  @BeforeAll
  static void startServers(@TempDir Path directory) {
    walsim = EmbeddedServer.start(directory);
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    PostgresProcess server = sandbox.initdb("protocol", "--encoding=UTF8").start();
    postgres = UnixDomainSocketAddress.of(sandbox.directory().resolve(".s.PGSQL." + server.port()));
  }

  @AfterAll
  static void stopServers() {
    walsim.close();
    sandbox.close();
  }

  private static List<String> runScript(SocketAddress server, String setUp, FrontendScript script) {
    try (var client = new RawClient(server)) {
      client.startSession();
      assertThat(client.runQuery(setUp)).noneMatch(line -> line.startsWith("E ")).endsWith("Z I");
      return client.send(script).finishInput();
    }
  }

  /** Returns the responses. */
  private static List<String> assertSameResponses(String setUp, FrontendScript script) {
    List<String> expected = runScript(postgres, setUp, script);
    assertThat(String.join("\n", runScript(walsim.getAddress(), setUp, script)))
        .isEqualTo(String.join("\n", expected));
    return expected;
  }

  @ParameterizedTest
  @EnumSource
  void responsesMatchPostgres(ProtocolCase protocolCase) {
    assertSameResponses(ProtocolCase.SET_UP, protocolCase.buildScript());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bool | t
          int2 | -2
          int4 | -70000
          int8 | 9223372036854775807
          oid | 4294967295
          float4 | -1.5e10
          float8 | NaN
          numeric | 0.00
          numeric | -123456789.000120
          numeric | 1e-70
          numeric | 1e300
          numeric | NaN
          numeric | -Infinity
          text | é日本
          bpchar | 'é '
          name | é
          bytea | \\x00ff
          date | 0044-03-15 BC
          time | 24:00:00
          timetz | 01:02:03.4-05:30
          timestamp | infinity
          timestamptz | 2027-01-07 22:04:57.138+01
          interval | -1 year 2 days 03:04:05.6
          uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          jsonb | {"a": [1.50, null]}
          pg_lsn | 16/B374D848
          tid | (70000,3)
          inet | 10.1.2.3/8
          cidr | 2001:db8::/32
          macaddr | 08:00:2b:01:02:03
          varbit | 101100111
          int2vector | 1 2
          int4[] | {}
          int8[] | [0:1][2:3]={{1,NULL},{3,4}}
          text[] | {é,"",NULL}
          numeric[] | {1.50,NaN}
          """)
  void binaryValueMatchesPostgresInBothDirections(String type, String literal) {
    String sql = "select $1::" + type;
    String hexText = HexFormat.of().formatHex(literal.getBytes(UTF_8));
    List<String> responses =
        assertSameResponses(
            "",
            new FrontendScript()
                .addParse("", sql)
                .addBind(0, 1, hexText)
                .addDescribe('P', "")
                .addExecute("", 0)
                .addSync());
    assertThat(responses.get(3)).startsWith("D 0x");
    String hexBinary = responses.get(3).substring("D 0x".length());

    assertSameResponses(
        "",
        new FrontendScript()
            .addParse("", sql)
            .addBind(1, 0, hexBinary)
            .addExecute("", 0)
            .addSync());
  }

  @ParameterizedTest
  @CsvSource({
    "int4, 000001",
    "int4, 0000000100",
    "text, 61c328",
    "text, 6100",
    "date, 7ffffff0",
    "time, ffffffffffffffff",
    "timestamp, 7ffffffffffffff0",
    "numeric, 00010000000000002710",
    "numeric, 0000000010000000",
    "numeric, 0003000140000001000000010929",
    "int4[], 000000010000000000000014",
    "int4[], 000000010000000200000017",
    "int4[], 0000000100000000000000170000000000000001"
  })
  void unusualBinaryInputMatchesPostgres(String type, String hexBinary) {
    assertSameResponses(
        "",
        new FrontendScript()
            .addParse("", "select $1::" + type)
            .addBind(1, 0, hexBinary)
            .addExecute("", 0)
            .addSync());
  }
}

package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.wal.FileIo;

/**
 * Runs the same statements on a live walsim node and on PostgreSQL, and compares the columns, rows,
 * tags, notices, SQLSTATEs and transaction states.
 */
@NeedsPostgres
class PostgresStatementsTest {
  private static final long SEED = Long.getLong("walsim.seed", 1);
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 600);

  @TempDir static Path root;

  private static Sandbox sandbox;
  private static EmbeddedServer node;
  private static RecordingConnection postgres;
  private static RecordingConnection walsim;

  @BeforeAll
  static void startServers() throws SQLException {
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    PostgresProcess server =
        sandbox
            .initdb("primary", "--locale=C", "--encoding=UTF8")
            .setParameter("autovacuum", "off")
            .setParameter("fsync", "off")
            .start();
    postgres =
        new RecordingConnection(server.dataDirectory().resolveSibling(".s.PGSQL." + server.port()));
    node = EmbeddedServer.start(root);
    walsim = new RecordingConnection(node.getSocketPath());
  }

  @AfterAll
  static void stopServers() throws SQLException {
    try (Sandbox _ = sandbox;
        EmbeddedServer _ = node;
        RecordingConnection _ = postgres) {
      walsim.close();
    }
  }

  private static List<String> readStatements(String resource) {
    return FileIo.readResource(PostgresStatementsTest.class, resource)
        .lines()
        .filter(line -> !line.startsWith("--"))
        .toList();
  }

  private static void assertSameResponse(String sql) {
    assertThat(walsim.execute(sql)).as("seed %d: %s", SEED, sql).isEqualTo(postgres.execute(sql));
  }

  @Test
  void typicalStatementsHaveTheSameResponseOrAreRefusedAsUnsupported() {
    SoftAssertions.assertSoftly(softly -> {
      for (String sql : readStatements("statements.sql")) {
        softly.assertThat(walsim.execute(sql)).as(sql).isEqualTo(postgres.execute(sql));
      }
      for (String sql : readStatements("unsupported.sql")) {
        softly
            .assertThat(postgres.execute(sql))
            .as(sql)
            .noneMatch(line -> line.startsWith("ERROR"));
        softly.assertThat(walsim.execute(sql)).as(sql).contains("ERROR 0A000");
      }
    });
    postgres.execute("rollback");
  }

  @Test
  void generatedStatementsHaveTheSameResponse() {
    var statements = new RandomStatements(SEED);
    assertSameResponse(RandomStatements.SCHEMA);

    for (int i = 0; i < CASE_COUNT; i++) {
      String sql = statements.generateStatement();
      List<String> expected = postgres.execute(sql);
      assertThat(walsim.execute(sql)).as("seed %d, case %d: %s", SEED, i, sql).isEqualTo(expected);
      if (expected.getLast().equals("status FAILED")) {
        assertSameResponse(i % 2 == 0 ? "rollback" : "rollback to s");
      }
    }

    assertSameResponse("rollback");
    assertSameResponse("select * from r");
  }

  @Test
  void copyWritesAndReadsTheSameData() throws IOException, SQLException {
    assertSameResponse(
        """
        create table exported (id int, t text, c char(3), n numeric, z timestamptz);
        insert into exported values (1, E'a\\tb\\\\c\\n"d",|', 'x', 1.50, '2027-01-08 04:05:06+01'),
          (2, '', null, null, null), (3, '\\N', 'é', 'NaN', 'infinity'), (4, 'none', '\\.', 0, null);
        insert into exported select g, md5(g::text) from generate_series(5, 2500) g;
        create table imported as select * from exported with no data\
        """);

    for (String options :
        List.of(
            "",
            "csv header",
            "(format binary)",
            "with (delimiter '|', null 'none', header)",
            "(format csv, quote '''', escape '\\', null 'none')")) {
      byte[] data = postgres.copyOut("copy exported to stdout " + options);
      assertThat(walsim.copyOut("copy exported to stdout " + options)).as(options).isEqualTo(data);
      assertSameCopyIn("copy imported from stdin " + options, data);
      assertSameResponse("select * from imported; truncate imported");
    }
    String query = "copy (select c from exported where id < 5 order by id desc) to stdout csv";
    assertThat(walsim.copyOut(query)).isEqualTo(postgres.copyOut(query));
  }

  @Test
  void copyAcceptsAndRejectsTheSameInput() throws IOException {
    assertSameResponse(
        "create table loaded (a int primary key, t varchar(3) not null, d int default 7)");

    for (String options : List.of("(delimiter ',')", "csv", "binary", "(freeze)")) {
      for (String data :
          List.of(
              "",
              "1,a",
              "1,a\r\n2,b\r\n",
              "1,a\n\\.\nignored",
              "1",
              "1,a,b",
              "x,a",
              "1,abcd",
              "1,\\N",
              "1,",
              "1,\"\"",
              "1,\"a",
              "1,\"a\nb\"",
              "1,\\x41\\102\\q",
              "1,\\377",
              "1,a\n1,b",
              "\n",
              "1,a\\,b",
              "1,a\0")) {
        assertSameCopyIn("copy loaded (a, t) from stdin " + options, data.getBytes(UTF_8));
        assertSameResponse("delete from loaded returning *");
      }
    }
  }

  private static void assertSameCopyIn(String sql, byte[] data) throws IOException {
    assertThat(walsim.copyIn(sql, data))
        .as("%s: %.40s", sql, new String(data, UTF_8))
        .isEqualTo(postgres.copyIn(sql, data));
  }
}

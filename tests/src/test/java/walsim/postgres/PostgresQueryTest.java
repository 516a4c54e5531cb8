package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static walsim.postgres.QueryComparison.SUCCESS;
import static walsim.postgres.QueryComparison.TIME_ZONE;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.WalOpener;
import walsim.postgres.QueryComparison.Outcome;
import walsim.postgres.QueryComparison.Point;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/**
 * Compares {@code query} with {@code psql --csv}. {@code -Dwalsim.bin=DIR} selects the programs of
 * another PostgreSQL version, and {@code walsim.cases} and {@code walsim.seed} the random
 * statements.
 */
@NeedsPostgres
class PostgresQueryTest {
  private static final long AMPLE_MEMORY = 16 << 20;

  /** So little that sorts and groupings spill, and merge in several passes. */
  private static final long SCARCE_MEMORY = 2 << 10;

  /** The first statements read whole tables. */
  private static final int TABLE_STATEMENT_COUNT = 6;

  private static final List<String> STATEMENTS =
      FileIo.readResource(PostgresQueryTest.class, "query-statements.sql").lines().toList();

  private static List<String> randomStatements;
  private static List<Point> points;
  private static Point randomPoint;
  private static boolean hasIcu;
  private static Sandbox sandbox;
  private static PostgresClient client;
  private static Path base;
  private static ReadableWal wal;
  private static RecordedCluster finalCluster;

  @BeforeAll
  static void recordHistory() {
    Path bin = PostgresInstallation.getSelectedBinDirectory();
    sandbox = new Sandbox(bin);
    client =
        new PostgresClient(
            sandbox, PostgresRecording.initPrimary(sandbox, "primary", "--wal-segsize=1").start());
    client.runSql(
        "set client_encoding = 'UTF8';"
            + FileIo.readResource(PostgresQueryTest.class, "query-schema.sql"));
    XidWraparound.approachWraparound(client, bin);
    hasIcu =
        client
            .runSql("select collprovider from pg_collation where collname = 'linguistic'")
            .startsWith("i");
    base = client.takeBackupByCopy("base").dataDirectory();
    var generator = new RandomQueries(Long.getLong("walsim.seed", 1));
    randomStatements =
        Stream.generate(generator::generateStatement)
            .limit(Integer.getInteger("walsim.cases", 1500))
            .toList();
    client.runSql(
        FileIo.readResource(PostgresQueryTest.class, "query-history.sql")
                .replace(
                    "\n:point",
                    "\n" + QueryComparison.createPointCommand(client, "fixed", STATEMENTS))
            + QueryComparison.createPointCommand(client, "random", randomStatements)
            + (client.readMajorVersion() >= 18
                ? "\ncreate table computed (a int, b int generated always as (a * 2) virtual);"
                : "")
            + "\ncheckpoint;");
    points = QueryComparison.readPoints(client, "fixed");
    randomPoint = QueryComparison.readPoints(client, "random").getFirst();
    wal = WalOpener.open(List.of(client.server().dataDirectory()), SegmentFiles.LATEST_TIMELINE);
    finalCluster = recoverTo(randomPoint);
  }

  @AfterAll
  static void stopServer() {
    try (var _ = sandbox;
        var _ = wal;
        var _ = finalCluster) {}
  }

  private static RecordedCluster recoverTo(Point point) {
    RecordedCluster cluster = RecordedCluster.open(wal, base);
    cluster.replay(new RecoveryTarget.AtLsn(point.lsn()));
    return cluster;
  }

  private static CommandResult runCommand(String sql, Object... options) {
    var arguments = new ArrayList<Object>(List.of("query", client.server().dataDirectory()));
    arguments.addAll(List.of("--base", base, "-c", sql));
    arguments.addAll(List.of(options));
    return InProcessWalsim.run(arguments.toArray());
  }

  @Test
  void statementsEqualPsqlAtEachPoint() {
    assertThat(points).hasSize(6);
    assertThat(points.stream().map(Point::outcomes).distinct()).hasSizeGreaterThanOrEqualTo(5);
    for (Point point : points) {
      try (RecordedCluster cluster = recoverTo(point)) {
        assertOutcomesEqual(cluster, point, AMPLE_MEMORY);
      }
    }
  }

  @Test
  void spilledSortsAndGroupingsEqualPsql() {
    assertOutcomesEqual(finalCluster, points.getLast(), SCARCE_MEMORY);
  }

  private static void assertOutcomesEqual(RecordedCluster cluster, Point point, long memory) {
    assertThat(point.outcomes()).hasSameSizeAs(STATEMENTS);
    for (int i = 0; i < STATEMENTS.size(); i++) {
      assertThat(QueryComparison.runQuery(cluster, STATEMENTS.get(i), memory))
          .as("%s at point %d", STATEMENTS.get(i), points.indexOf(point))
          .isEqualTo(point.outcomes().get(i));
    }
  }

  /** The command redoes only the pages of the table, which may have had another name. */
  @Test
  void commandEqualsPsql() {
    for (Point point : List.of(points.get(1), points.getLast())) {
      for (int i = 0; i < TABLE_STATEMENT_COUNT; i++) {
        CommandResult result =
            runCommand(
                STATEMENTS.get(i), "--until", Lsn.format(point.lsn()), "--time-zone", TIME_ZONE);
        assertThat(result.assertSuccess().out())
            .as(STATEMENTS.get(i))
            .isEqualTo(point.outcomes().get(i).csv());
      }
    }
  }

  /** Of several errors in one statement, PostgreSQL may find another one first. */
  @Test
  void randomStatementIsAnsweredAsByPostgresOrRefused() {
    assertThat(randomPoint.outcomes()).hasSameSizeAs(randomStatements);
    var differences = new ArrayList<String>();
    int refusedCount = 0;
    int answeredCount = 0;
    for (int i = 0; i < randomStatements.size(); i++) {
      Outcome expected = randomPoint.outcomes().get(i);
      Outcome actual =
          QueryComparison.runQuery(finalCluster, randomStatements.get(i), AMPLE_MEMORY);
      if (expected.sqlState().equals(SUCCESS) && actual.sqlState().equals("0A000")) {
        refusedCount++;
      } else if (actual.csv().equals(expected.csv())) {
        answeredCount += actual.sqlState().equals(SUCCESS) ? 1 : 0;
      } else {
        differences.add(randomStatements.get(i) + "\n  " + expected + "\n  " + actual + "\n");
      }
    }
    assertThat(differences).isEmpty();
    assertThat(answeredCount)
        .isGreaterThan(Math.max(randomStatements.size() / 2, 20 * refusedCount));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table accounts | Seq Scan
          table accounts order by id desc | Index Scan Backward using accounts_pkey
          table accounts order by branch desc, id | Index Scan using accounts_branch
          table accounts order by branch desc nulls last | Seq Scan
          select from accounts where branch = 1 order by id desc | Index Scan Backward using accounts_branch
          select from accounts where id in (1, 2) | Bitmap Heap Scan using accounts_pkey
          select from accounts where id = 1 order by branch | Bitmap Heap Scan using accounts_pkey
          select from accounts where balance = 5 | Seq Scan
          select max(id) from accounts | Index Scan Backward using accounts_pkey
          """)
  void plannerChoosesTheIndexThatFits(String sql, String expectedScan) {
    assertThat(QueryComparison.planQuery(finalCluster, sql).describeScans())
        .containsExactly(expectedScan + " on public.accounts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table account_view | 0A000: walsim does not support reading the view "account_view"
          table scratch | 0A000: cannot access temporary or unlogged relations during recovery
          table accounts_pkey | 42809: cannot open the index "accounts_pkey"
          select cmin from accounts | 0A000: walsim does not support the column cmin
          select now() | 0A000: walsim does not support the function now()
          select 1 from accounts, journal | 0A000: walsim does not support joins
          """)
  void unsupportedStatementIsRefusedByName(String sql, String expectedMessage) {
    CommandResult result = runCommand(sql);

    assertThat(result.err()).contains(expectedMessage);
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void linguisticOrderWithoutIndexIsRefused() {
    assumeTrue(hasIcu);
    assertThat(runCommand("select id from accounts where owner < 'b'").err())
        .contains("in the collation \"linguistic\" without an index", "COLLATE \"C\"");
    assertThat(QueryComparison.runQuery(finalCluster, "table accounts order by lower(owner)", 1))
        .isEqualTo(new Outcome("0A000", ""));
  }

  @Test
  void virtualGeneratedColumnIsRefused() {
    assumeTrue(client.readMajorVersion() >= 18);
    assertThat(runCommand("table computed").err()).contains("virtual generated column \"b\"");
    assertThat(runCommand("select a from computed").out()).isEqualTo("a\n");
  }

  @Test
  void unknownTypeIsMarked() {
    CommandResult result = runCommand("table prices").assertSuccess();

    assertThat(result.out()).isEqualTo("price\n<money \\x6400000000000000>\n");
    assertThat(result.err()).contains("type or encoding is unknown: 1");
  }

  @Test
  void undecodableArgumentIsRefused() {
    assertThat(runCommand("select 1 where 'a' = '\uFFFD'").err()).contains("LC_ALL=C.UTF-8");
  }

  @Test
  void missingDatabaseIsNamed() {
    assertThat(runCommand("select 1", "-d", "other").err())
        .contains("database \"other\" does not exist at the target; there are postgres");
  }

  @Test
  void jsonDistinguishesNullFromEmptyText() {
    assertThat(runCommand("select id, word from kinds where id in (0, 3, 5)", "--json").out())
        .isEqualTo(
            """
            {
              "columns" : ["id", "word"],
              "types" : ["integer", "text"],
              "rows" : [
                ["3", "two\\nlines"],
                ["5", ""],
                ["0", null]
              ],
              "undecodedValues" : 0
            }
            """);
  }
}

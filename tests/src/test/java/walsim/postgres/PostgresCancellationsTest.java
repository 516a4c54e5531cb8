package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.postgres.ConflictStager.Stage;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.Lsn;

/** Explains the log of a PostgreSQL standby on which each kind of conflict is staged. */
@NeedsPostgres
class PostgresCancellationsTest {
  /** A stage, and the values of {@code kind}, {@code table} and {@code operation} that it has. */
  private record Case(String kind, String table, String operation, Stage stage) {}

  private static final String SLEEP = "pg_sleep(600)";

  private static final String SCHEMA =
      """
      create database shop;
      create database depot;
      vacuum;
      \\connect depot
      create table carts as select generate_series(1, 100) id;
      vacuum;
      \\connect shop
      create table orders as select generate_series(1, 100) id;
      create index on orders (id);
      create table items (id int primary key, note text);
      create view listed as select id from items;
      create table decoy (id int);
      create table events (id int primary key, note text) partition by range (id);
      create table events_old partition of events for values from (0) to (100);
      create table "Job ""queue"" 1" (id int);
      create table logs (id int) partition by range (id);
      create table all_logs partition of logs default;
      create table stock (id int primary key, note text);
      create table prices (id int primary key);
      create table rates (id int);
      create table pinned as select 1 id;
      create table blocked (id int);
      select pg_switch_wal();
      create table held (id int);
      vacuum;
      """;

  private static final List<String> CLEAN_PINNED_PAGE = List.of("vacuum (truncate off) pinned");
  private static final List<String> ADD_DEAD_ROW =
      List.of("begin", "insert into pinned values (2)", "rollback");

  private static final List<Case> CASES =
      List.of(
          new Case(
              "snapshot",
              "public.orders",
              "vacuum",
              new Stage(
                  "shop",
                  List.of(),
                  List.of("select count(*), " + SLEEP + " from rates"),
                  false,
                  List.of("update orders set id = id + 1", "vacuum (truncate off) orders"))),
          new Case(
              "snapshot",
              "public.carts",
              "vacuum",
              new Stage(
                  "depot",
                  List.of(),
                  List.of("begin isolation level repeatable read", "select 1"),
                  true,
                  List.of("update carts set id = id + 1", "vacuum (truncate off) carts"))),
          createLockCase(
              "items",
              "ALTER TABLE or other DDL",
              "listed",
              List.of(),
              "begin; lock table decoy; alter table items alter note set default 'x'; commit"),
          createLockCase("events", "TRUNCATE", "events", List.of(), "truncate events_old"),
          createLockCase(
              "Job \"queue\" 1",
              "vacuum truncation",
              "\"Job \"\"queue\"\" 1\"",
              List.of(
                  "begin; insert into \"Job \"\"queue\"\" 1\" select generate_series(1, 2000); rollback"),
              "vacuum \"Job \"\"queue\"\" 1\""),
          createLockCase("logs", "TRUNCATE", "logs", List.of(), "truncate logs"),
          createLockCase("stock", "VACUUM FULL", "stock", List.of(), "vacuum full stock"),
          createLockCase("prices", "REINDEX", "prices", List.of(), "reindex index prices_pkey"),
          createLockCase(
              "legacy",
              "DROP",
              "legacy",
              List.of(
                  "create table fresh (id int primary key)", "alter table fresh rename to legacy"),
              "drop table legacy"),
          createLockCase(
              "rates", "LOCK TABLE", "rates", List.of(), "begin; lock table rates; commit"),
          new Case(
              "tablespace",
              "",
              "DROP TABLESPACE",
              new Stage(
                  "shop",
                  List.of("create tablespace scratch location ''"),
                  List.of(
                      "set temp_tablespaces = scratch",
                      "set work_mem = '64kB'",
                      "select " + SLEEP + " from generate_series(1, 20000)"),
                  false,
                  List.of("drop tablespace scratch"))),
          new Case(
              "database",
              "",
              "DROP DATABASE",
              new Stage(
                  "spare",
                  List.of("create database spare"),
                  List.of("select 1"),
                  true,
                  List.of("drop database spare"))),
          new Case(
              "pin",
              "public.pinned",
              "vacuum",
              new Stage(
                  "shop",
                  ADD_DEAD_ROW,
                  List.of("select id, " + SLEEP + " from pinned"),
                  false,
                  CLEAN_PINNED_PAGE)));

  /** These run without a limit on the delay, which could otherwise expire before the check. */
  private static final List<Case> DEADLOCK_CASES =
      List.of(
          new Case(
              "deadlock",
              "public.pinned",
              "vacuum",
              new Stage(
                  "shop",
                  List.of(
                      "begin; insert into pinned values (2); rollback",
                      "begin; lock table blocked; prepare transaction 'p'"),
                  List.of(
                      "begin",
                      "declare c cursor for select * from pinned",
                      "fetch c",
                      "select * from blocked"),
                  false,
                  CLEAN_PINNED_PAGE)),
          new Case(
              "deadlock",
              "public.held",
              "LOCK TABLE",
              new Stage(
                  "shop",
                  List.of(),
                  List.of("begin", "select * from held", "select * from blocked"),
                  false,
                  List.of("begin; lock table held; commit", "commit prepared 'p'"))));

  @TempDir static Path directory;
  private static Sandbox sandbox;
  private static ConflictStager stager;

  /** The log of the first run of the cases. */
  private static Path logDirectory;

  private static Case createLockCase(
      String table, String operation, String source, List<String> setup, String trigger) {
    String query = "select count(*), " + SLEEP + " -- \"ERROR:  \u001b[2J<b>\"\n\tfrom " + source;
    return new Case(
        "lock",
        "public." + table,
        operation,
        new Stage("shop", setup, List.of(query), false, List.of(trigger)));
  }

  @BeforeAll
  static void stageConflicts() throws Exception {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    stager = new ConflictStager(sandbox, SCHEMA);
    for (Case staged : CASES) {
      assertThat(stager.runStage(staged.stage, false)).as("%s", staged).isTrue();
    }
    stager.setOnStandby("max_standby_streaming_delay", "-1");
    for (Case staged : DEADLOCK_CASES) {
      assertThat(stager.runStage(staged.stage, false)).as("%s", staged).isTrue();
    }
    stager.setOnStandby(
        "max_standby_streaming_delay", Integer.toString(ConflictStager.DELAY_MILLIS));
    logDirectory = copyLog("first run");
  }

  @AfterAll
  static void closeSandbox() {
    sandbox.close();
  }

  private static Path copyLog(String name) throws IOException {
    stager.flushLog("end of " + name);
    Path copy = Files.createDirectory(directory.resolve(name));
    for (Path file : FileIo.listDirectory(stager.getLogDirectory())) {
      Files.copy(file, copy.resolve(file.getFileName()));
    }
    return copy;
  }

  /** The long transit time allows for any scheduling delay of the servers. */
  private static CommandResult runConflicts(Object... options) {
    Stream<Object> common =
        Stream.of(
            "conflicts",
            stager.getWalDirectory(),
            "--base",
            sandbox.directory().resolve("base"),
            "--transit",
            "5min");
    return InProcessWalsim.run(Stream.concat(common, Stream.of(options)).toArray());
  }

  private static JsonDocument explainLog(Path log) {
    return JsonDocument.parse(
        runConflicts(
                "--log",
                log,
                "--delay",
                ConflictStager.DELAY_MILLIS,
                "--longest-query",
                "5min",
                "--json")
            .assertSuccess()
            .out());
  }

  private static Path getLogFile(String name) {
    assumeTrue(
        !name.endsWith(".json") || stager.getMajorVersion() >= 15, "jsonlog needs version 15");
    return logDirectory.resolve(name);
  }

  /** Replay repeats its signal until the session yields, so a session may log a second error. */
  private static List<JsonDocument> listFirstOfEachSession(JsonDocument result) {
    var pids = new HashSet<Long>();
    return result.getObjects("cancellations").stream()
        .filter(cancellation -> pids.add(cancellation.getLong("pid")))
        .toList();
  }

  private static long countLoggedConflicts() throws IOException {
    return Files.readAllLines(logDirectory.resolve("standby.log")).stream()
        .filter(line ->
            line.matches(".* (ERROR|FATAL): .*(conflict with recovery|deadlock detected).*"))
        .count();
  }

  private static void assertCasesAreExplained(JsonDocument result) {
    List<Case> cases = Stream.concat(CASES.stream(), DEADLOCK_CASES.stream()).toList();
    List<JsonDocument> cancellations = listFirstOfEachSession(result);
    assertThat(cancellations).hasSameSizeAs(cases);
    for (int i = 0; i < cases.size(); i++) {
      Case staged = cases.get(i);
      assertThat(cancellations.get(i).fields())
          .containsEntry("status", "explained")
          .containsEntry("kind", staged.kind)
          .containsEntry("table", staged.table.isEmpty() ? null : staged.table)
          .containsEntry("database", staged.stage.database())
          .containsEntry("outcome", staged.stage.isIdle() ? "terminated" : "cancelled")
          .containsEntry(
              "statement", staged.stage.isIdle() ? null : staged.stage.query().getLast());
      assertThat(cancellations.get(i).getString("operation"))
          .as("%s", staged)
          .startsWith(staged.operation);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"standby.log", "standby.csv", "standby.json", ""})
  void everyCancellationIsExplainedOnceWithItsKindTableAndOperation(String name)
      throws IOException {
    JsonDocument result = explainLog(getLogFile(name));

    assertCasesAreExplained(result);
    assertThat(result.getObjects("cancellations")).hasSize((int) countLoggedConflicts());
  }

  @ParameterizedTest
  @ValueSource(strings = {"standby.csv", "standby.json"})
  void withoutWaitEntriesTheCandidatesIncludeTheRecordThatPostgresNamed(String name)
      throws IOException {
    Path log =
        Files.write(
            directory.resolve(name),
            Files.readAllLines(getLogFile(name)).stream()
                .filter(line -> !line.contains("waiting after"))
                .toList());

    JsonDocument result = explainLog(log);

    assertCasesAreExplained(result);
    List<JsonDocument> logged = listFirstOfEachSession(explainLog(getLogFile(name)));
    assertThat(logged).anyMatch(cancellation -> cancellation.getString("evidence").equals("log"));
    for (int i = 0; i < logged.size(); i++) {
      JsonDocument cancellation = listFirstOfEachSession(result).get(i);
      JsonDocument cause = cancellation.getObjects("candidates").getFirst();
      assertThat(cancellation.getString("evidence")).isNotEqualTo("log");
      assertThat(logged.get(i).getLsn("lsn"))
          .isBetween(cause.getLsn("lsn"), cause.getLsn("lastLsn"));
    }
  }

  @Test
  void recommendedSettingsSaveTheQueriesThatTheyAreMeantTo() throws SQLException {
    JsonDocument result = explainLog(logDirectory);
    JsonDocument recommendation = result.getObject("recommendation");
    Map<String, Object> settings = recommendation.getObject("settings").fields();
    assertThat(settings)
        .isEqualTo(Map.of("hot_standby_feedback", "on", "max_standby_streaming_delay", "600s"));
    assertThat(recommendation.getLong("maxLagMillis")).isEqualTo(600_000);
    assertThat(recommendation.getObjects("statements")).hasSize(1);
    for (JsonDocument statement : recommendation.getObjects("statements")) {
      stager.runOnPrimary(statement.getString("database"), statement.getString("sql"));
    }

    // The delay comes last, so that it cannot hide a failure of the other remedies.
    stager.setOnStandby("hot_standby_feedback", "on");
    var savedKinds = new ArrayList<String>();
    for (boolean needsDelay : List.of(false, true)) {
      if (needsDelay) {
        stager.setOnStandby(
            "max_standby_streaming_delay", settings.get("max_standby_streaming_delay").toString());
      }
      for (int i = 0; i < CASES.size(); i++) {
        JsonDocument cancellation = listFirstOfEachSession(result).get(i);
        if (cancellation.getBoolean("saved")
            && cancellation.getString("remedy").contains("max_standby") == needsDelay) {
          assertThat(stager.runStage(CASES.get(i).stage, needsDelay))
              .as("%s", CASES.get(i))
              .isFalse();
          savedKinds.add(CASES.get(i).kind);
        }
      }
    }

    assertThat(savedKinds).hasSize(CASES.size() - 1).doesNotContain("database");
    stager.setOnStandby(
        "max_standby_streaming_delay", Integer.toString(ConflictStager.DELAY_MILLIS));
  }

  @Test
  void textAndReportEscapeTheLogAndEndWithTheRecommendation() throws IOException {
    Path report = directory.resolve("report.html");

    String text =
        runConflicts(
                "--log",
                logDirectory,
                "--delay",
                ConflictStager.DELAY_MILLIS,
                "--time-zone",
                "Asia/Kolkata",
                "--report",
                report)
            .assertSuccess()
            .out();

    assertThat(text)
        .doesNotContain("\u001b")
        .contains("+05:30", "TRUNCATE on public.events_old of public.events");
    assertThat(text.substring(text.lastIndexOf("\n\n")))
        .contains("Recommendation", "max_standby_streaming_delay = -1", "lags");
    assertThat(Files.readString(report))
        .doesNotContain("\u001b", "[2J<b>")
        .contains("shop: public.legacy", "Asia/Kolkata", "cancellation that is explained");
  }

  @Test
  void cancellationsAfterTheEndOfTheWalAreNotExplained() throws IOException {
    List<JsonDocument> cancellations = explainLog(logDirectory).getObjects("cancellations");

    long segment = cancellations.getFirst().getLsn("lsn") >> 24;
    Path shortWal = linkSegments("short", number -> number < segment);

    CommandResult result =
        InProcessWalsim.run("conflicts", shortWal, "--log", logDirectory, "--json");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(JsonDocument.parse(result.out()).getObjects("cancellations"))
        .hasSameSizeAs(cancellations)
        .allSatisfy(cancellation ->
            assertThat(cancellation.fields())
                .containsEntry("status", "not covered")
                .containsEntry("table", null));
  }

  private static Path linkSegments(String name, LongPredicate isIncluded) throws IOException {
    Path wal = Files.createDirectory(directory.resolve(name));
    for (Path file : FileIo.listDirectory(stager.getWalDirectory())) {
      String segment = file.getFileName().toString();
      if (segment.length() == 24 && isIncluded.test(Long.parseLong(segment.substring(16), 16))) {
        Files.createSymbolicLink(wal.resolve(segment), file);
      }
    }
    return wal;
  }

  @Test
  void walBeforeTheBaseIsReadUnlessItHasAGap() throws IOException {
    Path wal = linkSegments("gap", number -> number != 2);

    long fromLsn =
        InProcessWalsim.runForJson("conflicts", wal, "--base", sandbox.directory().resolve("base"))
            .getLsn("fromLsn");

    assertThat(fromLsn >> 24).isGreaterThan(2);
    assertThat(
            InProcessWalsim.runForJson("conflicts", wal, "--from", Lsn.format(fromLsn))
                .getLsn("fromLsn"))
        .isEqualTo(fromLsn);
    assertThat(InProcessWalsim.run("conflicts", wal).exitCode()).isEqualTo(2);
    assertThat(JsonDocument.parse(runConflicts("--json").out()).getLsn("fromLsn") >> 24)
        .isEqualTo(1);
  }

  @Test
  void untilSkipsLaterCancellations() throws IOException {
    String time = listFirstOfEachSession(explainLog(logDirectory)).get(2).getString("time");

    JsonDocument result =
        JsonDocument.parse(runConflicts("--log", logDirectory, "--until", time, "--json").out());

    assertThat(listFirstOfEachSession(result)).hasSize(3);
    assertThat(result.getLong("skippedCount"))
        .isEqualTo(countLoggedConflicts() - result.getObjects("cancellations").size());
  }

  @Test
  void catalogCleanupThatInvalidatesALogicalSlotIsExplained() throws Exception {
    assumeTrue(stager.getMajorVersion() >= 16, "a standby has logical slots from version 16 on");
    stager.setOnStandby("hot_standby_feedback", "off");
    stager.createLogicalSlot("depot", "decoder");
    stager.runOnPrimary("depot", "create table scrap ()");
    stager.runOnPrimary("depot", "drop table scrap");
    stager.runOnPrimary("depot", "vacuum (truncate off) pg_class");
    stager.waitForReplay();

    JsonDocument invalidation = explainLog(copyLog("slot")).getObjects("cancellations").getLast();
    List<JsonDocument> forecast =
        JsonDocument.parse(runConflicts("--json").assertSuccess().out())
            .getObjects("slotInvalidations");

    assertThat(invalidation.fields())
        .containsEntry("kind", "slot")
        .containsEntry("slot", "decoder")
        .containsEntry("table", "pg_catalog.pg_class");
    assertThat(forecast)
        .anySatisfy(slots -> {
          assertThat(slots.fields()).containsEntry("database", "depot");
          assertThat(slots.getLong("catalogXmin"))
              .isGreaterThanOrEqualTo(
                  invalidation.getObjects("candidates").getFirst().getLong("xid"));
        });
  }

  @Test
  void baseNamesTheHazardsOfDroppedAndRewrittenTables() throws IOException {
    Path queries =
        Files.writeString(
            directory.resolve("queries.csv"),
            "name,database,duration,tables\nview,shop,1h,listed\nold,shop,1h,legacy\n");

    // Under load, the lock of CREATE VIEW can be longer than the staged one.
    JsonDocument result =
        JsonDocument.parse(
            runConflicts(
                    "--queries",
                    queries,
                    "--feedback",
                    "on",
                    "--from",
                    stager.getSchemaEndLsn(),
                    "--json")
                .assertSuccess()
                .out());

    List<String> hazards = result.joinFields("hazards", "database", "table", "kind");
    assertThat(hazards)
        .startsWith("spare null drop")
        .contains(
            "shop public.fresh ddl",
            "shop public.legacy ddl",
            "shop public.stock ddl",
            "depot public.carts pin");
    assertThat(
            result.getObjects("forecasts").getFirst().getObject("lockWait").getString("relation"))
        .isEqualTo("public.items");
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;

/**
 * Compares the outcomes of queries on PostgreSQL standbys with the forecast from the primary's WAL.
 */
@NeedsPostgres
class PostgresConflictsTest {
  private static final List<String> DATABASES = List.of("shop", "stock", "spare", "calm");
  private static final List<String> DELAYS = List.of("0ms", "2s");

  /** With a seed, the queries are random, and many of them end close to a cancellation time. */
  private static final Long SEED = Long.getLong("walsim.seed");

  private static final Map<String, List<ConflictTestCluster.ObservedResult>> observedResults =
      new LinkedHashMap<>();

  @TempDir static Path directory;
  private static Sandbox sandbox;
  private static Path wal;

  @BeforeAll
  static void runWorkload() throws Exception {
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    var cluster = new ConflictTestCluster(sandbox, DATABASES, DELAYS);
    String query = InProcessWalsim.run("conflicts", "--names-query").assertSuccess().out();
    Files.write(
        directory.resolve("names.csv"),
        DATABASES.stream().map(database -> cluster.queryAsCsv(database, query)).toList());
    cluster.scheduleOnPrimary(
        2.0, "shop", "update orders set id = id + 1", "vacuum (truncate off) orders");
    cluster.scheduleOnPrimary(
        2.0, "stock", "begin", "lock table items", "select pg_sleep(0.3)", "commit");
    cluster.scheduleOnPrimary(2.0, "calm", "create table fresh (id int primary key)");
    cluster.scheduleOnPrimary(6.5, "stock", "truncate events_old");
    cluster.scheduleOnPrimary(
        6.5,
        "calm",
        "begin",
        "insert into quiet select generate_series(1, 2000)",
        "rollback",
        "vacuum quiet",
        // Its checkpoint pins pages, and a concurrent vacuum would not truncate a pinned page.
        "drop database spare");
    // Pruning an aborted row takes a cleanup lock, and conflicts with no snapshot. It is scheduled
    // apart from the other conflicts: its signal goes to every backend, and in PostgreSQL 15 it
    // overwrites the reason of a cancellation that is still pending there.
    cluster.scheduleOnPrimary(
        9.8,
        "calm",
        "begin",
        "insert into pinned values (2)",
        "rollback",
        "vacuum (truncate off) pinned");
    observedResults.putAll(
        cluster.runQueries(
            SEED == null ? createFixedQueries() : createRandomQueries(new SplittableRandom(SEED))));
    wal = cluster.getWalDirectory();
  }

  @AfterAll
  static void closeSandbox() {
    sandbox.close();
  }

  /**
   * For each database, queries before, during and after the conflicts, both shorter and longer than
   * the delay.
   */
  private static List<ConflictTestCluster.PlannedQuery> createFixedQueries() {
    var queries = new ArrayList<ConflictTestCluster.PlannedQuery>();
    for (String database : DATABASES) {
      for (String table : List.of("listed", "events", "quiet")) {
        for (double[] time : new double[][] {{0.3, 0.4}, {1.0, 2.2}, {1.1, 5.0}, {5.4, 6.2}}) {
          queries.add(
              new ConflictTestCluster.PlannedQuery(
                  "q" + queries.size(), database, table, time[0], time[1]));
        }
      }
    }
    queries.add(
        new ConflictTestCluster.PlannedQuery(
            "early pin", "calm", ConflictTestCluster.PINNED_TABLE, 0.3, 0.4));
    queries.add(
        new ConflictTestCluster.PlannedQuery(
            "long pin", "calm", ConflictTestCluster.PINNED_TABLE, 8.6, 30));
    return queries;
  }

  private static List<ConflictTestCluster.PlannedQuery> createRandomQueries(
      RandomGenerator random) {
    return IntStream.range(0, 40)
        .mapToObj(i ->
            new ConflictTestCluster.PlannedQuery(
                "q" + i,
                DATABASES.get(random.nextInt(4)),
                List.of("items", "events", "quiet", "orders", ConflictTestCluster.PINNED_TABLE, "")
                    .get(random.nextInt(6)),
                random.nextInt(3, 62) / 10.0,
                random.nextInt(1, 60) / 10.0))
        .toList();
  }

  private static List<JsonDocument> runForecast(String observedDelay, String delay)
      throws IOException {
    Path queries =
        Files.write(
            directory.resolve("queries.csv"),
            Stream.concat(
                    Stream.of("name,database,duration,start,tables"),
                    observedResults.get(observedDelay).stream()
                        .map(ConflictTestCluster.ObservedResult::toCsvRow))
                .toList());
    return InProcessWalsim.runForJson(
            "conflicts",
            wal,
            "--queries",
            queries,
            "--names",
            directory.resolve("names.csv"),
            "--delay",
            delay)
        .getObjects("forecasts");
  }

  private static List<String> findWrongVerdicts(
      List<ConflictTestCluster.ObservedResult> observed, List<JsonDocument> forecasts) {
    var wrong = new ArrayList<String>();
    for (int i = 0; i < observed.size(); i++) {
      JsonDocument forecast = forecasts.get(i);
      String forecastKind = forecast.has("kind") ? forecast.getString("kind") : "";
      if (!forecast.getString("verdict").equals("maybe")
          && !forecastKind.equals(observed.get(i).kind())) {
        wrong.add(observed.get(i) + " was forecast as " + forecast.fields());
      }
    }
    return wrong;
  }

  @Test
  void noDefiniteVerdictIsWrongAndFewAreMaybe() throws IOException {
    var table = new TreeMap<String, Integer>();
    long maybeCount = 0;
    for (String delay : DELAYS) {
      List<JsonDocument> forecasts = runForecast(delay, delay);
      assertThat(findWrongVerdicts(observedResults.get(delay), forecasts)).isEmpty();
      for (int i = 0; i < forecasts.size(); i++) {
        String kind = observedResults.get(delay).get(i).kind();
        table.merge(
            delay
                + ", "
                + (kind.isEmpty() ? "survived" : kind)
                + ": "
                + forecasts.get(i).getString("verdict"),
            1,
            Integer::sum);
      }
      maybeCount +=
          forecasts.stream()
              .filter(forecast -> forecast.getString("verdict").equals("maybe"))
              .count();
    }
    System.out.println("delay, what the standby did: forecast " + table);

    List<ConflictTestCluster.ObservedResult> all =
        observedResults.values().stream().flatMap(List::stream).toList();
    assertThat(all)
        .extracting(ConflictTestCluster.ObservedResult::kind)
        .contains("snapshot", "lock", "database", "");
    assertThat(maybeCount).isLessThanOrEqualTo(all.size() / 5);
  }

  @Test
  @DisabledIfSystemProperty(named = "walsim.seed", matches = ".+")
  void queryThatAPinConflictCancelsIsForecastAsMaybe() throws IOException {
    for (String delay : DELAYS) {
      assertThat(observedResults.get(delay).getLast().kind()).isEqualTo("pin");
      assertThat(runForecast(delay, delay).getLast().fields())
          .containsEntry("verdict", "maybe")
          .containsEntry("kind", "pin")
          .containsEntry("relation", "public.pinned");
    }
  }

  @Test
  void comparisonDetectsAForecastForAnotherDelay() throws IOException {
    assertThat(findWrongVerdicts(observedResults.get("0ms"), runForecast("0ms", "30s")))
        .isNotEmpty();
  }

  @Test
  void eventTotalsHaveTableNamesAndDistinguishTruncationFromDdl() {
    JsonDocument report =
        InProcessWalsim.runForJson("conflicts", wal, "--names", directory.resolve("names.csv"));

    List<String> totals = report.joinFields("hazards", "database", "table", "kind");
    assertThat(totals)
        .contains(
            "shop public.orders cleanup",
            "stock public.items ddl",
            "stock public.events ddl",
            "calm public.quiet truncation",
            "calm public.pinned pin",
            "spare null drop");
    assertThat(totals).noneMatch(total -> total.matches("calm relation \\d+ ddl"));
  }
}

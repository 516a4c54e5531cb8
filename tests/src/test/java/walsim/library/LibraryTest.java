package walsim.library;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.check.Violations.Violation;
import walsim.differential.Comparison;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;

/** Runs every built-in scenario on walsim, and compares the results with real PostgreSQL's. */
class LibraryTest {
  private static final int SEED_COUNT = 5;
  private static final ExecutorService POSTGRES_EXECUTOR = Executors.newFixedThreadPool(3);

  /** A scenario with every kind of observation, whose expectations accept other values too. */
  private static final String SAMPLE =
      """
      description: A sample.
      nodes: {primary: {}}
      sessions: {a: primary, b: primary}
      steps:
        - a: create table t (id bigint primary key, value bigint)
        - a: insert into t values (1, 10), (2, 20)
        - a: update t set value = value where id <= 2
        - a: select value from t where id = 1
        - a: insert into t values (2, 0)
          expect: {message: e}
        - a: begin; lock table t
        - b: select count(*) from t
          expect: waits
      """;

  private static Transcript postgresSample;

  @AfterAll
  static void shutDownExecutor() {
    POSTGRES_EXECUTOR.shutdownNow();
  }

  @ParameterizedTest
  @MethodSource("walsim.scenario.file.Library#names")
  void builtInScenarioPassesInTheSimulator(String name) {
    for (int seed = 1; seed <= SEED_COUNT; seed++) {
      assertPassed(Simulation.run(Library.find(name).get(0), seed));
    }
  }

  @TestFactory
  @NeedsPostgres
  Stream<DynamicTest> simulatorAndPostgresProduceEqualObservations() {
    List<Scenario> scenarios =
        Library.names().stream()
            .map(name -> Library.find(name).get(0))
            .filter(scenario ->
                PostgresScenarioRunner.findSkipReason(
                        scenario, PostgresInstallation.getBinDirectory())
                    .isEmpty())
            .toList();
    assertThat(scenarios).hasSizeGreaterThanOrEqualTo(30);
    // toList() submits all real runs before the first test waits for one.
    return scenarios.stream().map(LibraryTest::createComparisonTest).toList().stream();
  }

  private static DynamicTest createComparisonTest(Scenario scenario) {
    Future<Transcript> real =
        POSTGRES_EXECUTOR.submit(
            () -> PostgresScenarioRunner.run(scenario, PostgresInstallation.getBinDirectory()));
    return DynamicTest.dynamicTest(
        scenario.name(),
        () -> assertAgree(assertPassed(Simulation.run(scenario, 1)), assertPassed(real.get())));
  }

  private static void assertAgree(Transcript simulated, Transcript real) {
    Comparison comparison = Comparison.of(simulated, real);
    assertThat(comparison.difference()).as(simulated.scenario().name()).isNull();
    assertThat(comparison.agreed()).isNotEmpty();
  }

  /**
   * These errors are in no built-in scenario, because later PostgreSQL versions raise none of them.
   */
  @TestFactory
  @NeedsPostgres
  DynamicTest slotErrorsOfVersion15AreTheSame() {
    return createComparisonTest(
        ScenarioFile.parse(
            "slot-errors",
            """
            sessions: {a: primary}
            steps:
              - a: create table t (id bigint primary key, value bigint)
              - a: select pg_create_logical_replication_slot('test', 'pgoutput')
              - changes: test
                expect: {error: "22023"}
              - a: insert into t values (1, 1); create publication pb for table t
              - changes: test
                expect: {error: "42704", message: publication "pb" does not exist}
            """));
  }

  @Test
  @NeedsPostgres
  void unmodifiedSampleProducesEqualObservations() {
    assertAgree(runInSimulator(SAMPLE), getPostgresSample());
  }

  @Test
  @NeedsPostgres
  void postgresMissesAnImporterAsTheVariantDoes() {
    String text =
        Library.readSource("conflict-misses-importer/pinned").replaceFirst("walsim-only.*", "");

    Transcript real =
        PostgresScenarioRunner.run(
            ScenarioFile.parse("pinned", text), PostgresInstallation.getBinDirectory());

    assertThat(real.violations())
        .map(Violation::check)
        .containsExactly("scan-returns-snapshot", "expectation");
    assertThat(real.violations().getLast().message())
        .contains("expected rows [[2]], but got rows [[1]]");
  }

  @ParameterizedTest
  @NeedsPostgres
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          slot       | 2 | but got rows [[prepare, p, null, null], [commit prepared, p, null, null]]
          subscriber | 1 | expected rows [[3]], but got rows []
          """)
  void postgresLosesRowsAfterASkippedPrepareAsTheVariantDoes(
      String scenarioName, int violationCount, String expectedMessage) {
    String text =
        Library.readSource("invalidations-skip-prepared/" + scenarioName)
            .replaceFirst("walsim-only.*", "");

    Transcript real =
        PostgresScenarioRunner.run(
            ScenarioFile.parse(scenarioName, text), PostgresInstallation.getBinDirectory());

    assertThat(real.violations())
        .hasSize(violationCount)
        .last()
        .asString()
        .contains(expectedMessage);
  }

  /** Each case changes one step for walsim only, in a way that the expectations accept. */
  @ParameterizedTest
  @NeedsPostgres
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (1, 10)       | (1, 11)       | 8 | SELECT 1 [value] [[11]]
          select value  | select id     | 8 | SELECT 1 [id] [[1]]
          id <= 2       | id <= 1       | 7 | UPDATE 1
          t values (2,  | u values (2,  | 9 | ERROR 42P01
          """)
  void comparisonDetectsAnInjectedDifference(
      String from, String to, int line, String expectedObservation) {
    Comparison.Difference difference =
        Comparison.of(runInSimulator(SAMPLE.replace(from, to)), getPostgresSample()).difference();

    assertThat(difference.walsim().step().line()).isEqualTo(line);
    assertThat(difference.walsim().formatLines()).containsExactly(expectedObservation);
  }

  private static Transcript runInSimulator(String text) {
    return assertPassed(Simulation.run(ScenarioFile.parse("sample", text), 1));
  }

  private static Transcript getPostgresSample() {
    if (postgresSample == null) {
      postgresSample =
          assertPassed(
              PostgresScenarioRunner.run(
                  ScenarioFile.parse("sample", SAMPLE), PostgresInstallation.getBinDirectory()));
    }
    return postgresSample;
  }

  private static Transcript assertPassed(Transcript transcript) {
    assertThat(transcript.violations()).as(() -> TranscriptText.of(transcript)).isEmpty();
    return transcript;
  }
}

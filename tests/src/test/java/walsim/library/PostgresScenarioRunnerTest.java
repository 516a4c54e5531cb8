package walsim.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations.Violation;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.scenario.file.Dialect;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sql.Sql;
import walsim.sql.Statement;

/** Tests which scenarios real servers skip, and how those servers report waits and errors. */
class PostgresScenarioRunnerTest {
  private static final String NEWER_POSTGRES = "WALSIM_NEWER_POSTGRES";

  private static Scenario parseScenario(String yamlFields) {
    return ScenarioFile.parse(
        "test", "{description: A test., sessions: {a: primary}, " + yamlFields + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          walsim-only: it is timing-dependent, steps: [a: checkpoint]            | timing-dependent
          steps: [hold: standby/startup at startup-awaits-conflict]              | holds an actor
          steps: [{a: checkpoint, expect: {at-most: {proc-array-exclusive: 1}}}] | limits a metric
          """)
  void stepsThatNeedWalsimAreSkipped(String yamlFields, String reason) {
    assertThat(PostgresScenarioRunner.findSkipReason(parseScenario(yamlFields)).orElseThrow())
        .contains(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          walsim.variant=import-xmin-shared-lock | it enables the variant import-xmin-shared-lock
          WALSIM.Send_Delay=1s                   | it sets walsim.send_delay, which only walsim has
          checkpoint_timeout=2s                  | PostgreSQL cannot set checkpoint_timeout to 2s
          wal_receiver_status_interval=100ms     | PostgreSQL cannot set wal_receiver_status_interval to 100ms
          checkpoint_timeout=30s                 |
          walsim.max_keys_per_page=4             |
          """)
  void settingsThatPostgresLacksAreSkipped(String setting, String reason) {
    assertThat(
            PostgresScenarioRunner.findSkipReason(
                parseScenario("steps: [a: checkpoint]").withSettings(List.of(setting))))
        .isEqualTo(Optional.ofNullable(reason));
  }

  @Test
  @NeedsPostgres
  void sqlAndSettingsThatWalsimLacksGoToTheServer() {
    String text =
        """
        nodes: {primary: {settings: {enable_sort: on, geqo_effort: 7, event_source: MixedCase}}}
        sessions: {a: primary}
        steps:
          - a: do $$ begin raise log 'sum is %', 1 + 2; end $$; select current_setting('event_source')
            save: source
          - expect-log: {primary: sum is 3}
          - a: select :'source', current_setting('enable_sort'), current_setting('geqo_effort'), null
            expect: {rows: [[MixedCase, on, 7, null]]}
          - a: with one as (select 1) select * from one
            expect: {tag: SELECT 1}
        """;

    assertThatThrownBy(() -> ScenarioFile.parse("test", text)).hasMessageStartingWith("test:1: ");
    assertThat(
            PostgresScenarioRunner.run(
                    ScenarioFile.parse("test", text, Dialect.POSTGRES),
                    PostgresInstallation.getBinDirectory())
                .violations())
        .isEmpty();
  }

  @Test
  @NeedsPostgres
  void slowStatementIsNotWaiting() {
    Scenario slow =
        parseScenario(
            """
            nodes: {primary: {}},
            settings: {shared_buffers: "'2mb'", walsim.max_keys_per_page: 4},
            steps: [a: "create table t (id bigint primary key, value bigint)",
                    {a: "insert into t select g, 0 from generate_series(1, 100000) g", expect: waits}]
            """);

    assertThat(runOnPostgres(slow).violations())
        .singleElement()
        .extracting(Violation::message)
        .asString()
        .endsWith("expected a wait, but got success");
  }

  @Test
  @NeedsPostgres
  void waitReasonsNameTheBlocker() {
    assertThat(runOnPostgres(Library.find("readers-queue-behind-startup").get(0)).entries())
        .filteredOn(Transcript.Blocked.class::isInstance)
        .extracting(entry -> ((Transcript.Blocked) entry).waitReason())
        .containsExactly(
            "for a lock held by holder", "for AccessShareLock on orders, blocked by startup");
  }

  @Test
  @EnabledIfEnvironmentVariable(
      named = NEWER_POSTGRES,
      matches = ".+",
      disabledReason = NEWER_POSTGRES + " does not name the bin directory of version 16 or later")
  void slotOnAStandbyWaitsForARunningXactsRecord() {
    Scenario scenario =
        ScenarioFile.parse(
            "test",
            """
            sessions: {reader: standby}
            steps:
              - catch-up: standby
              - reader: select pg_create_logical_replication_slot('test', 'pgoutput')
                expect: waits
              - log-snapshot: primary
              - await: reader
                expect: {rows: [[test]]}
            """);

    assertThat(
            PostgresScenarioRunner.run(scenario, Path.of(System.getenv(NEWER_POSTGRES)))
                .violations())
        .isEmpty();
  }

  /** No supported statement raises an internal error, so this test bypasses the SQL parser. */
  @Test
  @NeedsPostgres
  void internalErrorIsAViolationEvenIfItIsExpected() {
    var raise =
        new Statement("do $$ begin raise index_corrupted; end $$", new Sql.TakeCheckpoint());
    var anyError = new Expectation(List.of(new Expectation.Fails("", "")), Map.of());
    var scenario =
        new Scenario(
            "test",
            "A test.",
            List.of(new Scenario.NodeSpec("primary", null, List.of())),
            Map.of("a", "primary"),
            List.of(new Step(1, new Action.Query("a", List.of(raise)), anyError, null)),
            List.of(),
            List.of(),
            null,
            0);

    assertThat(runOnPostgres(scenario).violations())
        .containsExactly(new Violation("no-unexpected-error", "a: ERROR:  XX002: index_corrupted"));
  }

  private static Transcript runOnPostgres(Scenario scenario) {
    return PostgresScenarioRunner.run(scenario, PostgresInstallation.getBinDirectory());
  }
}

package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.file.ScenarioWriter;

/** Tests the steps that poll, use saved values, read logs and end backends. */
class ScenarioStepsTest {
  private static final String SESSIONS = "sessions: {a: primary, b: primary, reader: standby}\n";

  private static Transcript runScenario(String text) {
    Scenario written = ScenarioFile.parse("test", SESSIONS + text);
    return Simulation.run(ScenarioFile.parse("test", ScenarioWriter.toYaml(written)), 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {a: select 1, until: {rows: [[2]]}}         | expected rows [[2]], but got rows [[1]]
          {a: select 1, expect: {tag: SELECT 2}}      | expected the tag SELECT 2, but got SELECT 1
          {a: select '', expect: {rows: [[null]]}}    | expected rows [[null]], but got rows [[]]
          {a: select null, expect: {rows: [['null']]}} | but got rows [[null]]
          {expect-log: {primary: no such text}}       | the log has no new line
          {expect-no-log: {standby: ready to accept}} | the log has a new line
          {terminate: a}                              | a is not connected
          expect-log: {standby: read-only}, expect-log: {standby: read-only} | the log has no new line
          """)
  void unmetExpectationFails(String steps, String expectedMessage) {
    assertThat(runScenario("steps: [" + steps + "]").violations())
        .singleElement()
        .asString()
        .contains(expectedMessage);
  }

  @Test
  void pollingRetriesThroughErrorsAndOtherRows() {
    Transcript transcript =
        runScenario(
            """
            settings: {walsim.send_delay: 1s}
            steps:
              - a: create table t (n int); select pg_sleep(0.3); insert into t values (7)
              - reader: select n from t
                expect: {error: 42P01}
              - reader: select n from t
                until: {rows: [[7]]}
            """);

    assertThat(transcript.violations()).isEmpty();
  }

  @Test
  void savedValueReachesSqlAndSettings() {
    Transcript transcript =
        runScenario(
            """
            steps:
              - a: select 'it''s', 1
                save: word
              - b: select :'word' || ';', ':''word'''
                expect: {rows: [["it's;", ":'word'"]]}
              - a: select 100 + 23
                save: count
              - configure: {standby: {max_connections: ":'count'"}}
              - reader: show max_connections
                expect: {rows: [[100]]}
              - restart: standby
              - reader: show max_connections
                expect: {rows: [[123]]}
            """);

    assertThat(transcript.violations()).isEmpty();
  }

  @Test
  void viewWithAnXidColumnHasNoImplicitOrder() {
    assertThat(runScenario("steps: [a: 'select pid, backend_xmin from pg_stat_activity']").ok())
        .isTrue();
  }

  @Test
  void heldCommitIsInvisibleAndSurvivesACrash() {
    Transcript transcript =
        runScenario(
            """
            steps:
              - a: create table t (n int)
              - hold: a at commit-before-clog-update
              - a: insert into t values (1)
                expect: waits
              - b: select count(*) from t
                expect: {rows: [[0]]}
              - kill: b
              - await: a
                expect: {error: "08006"}
              - b: select count(*) from t
                expect: {rows: [[1]]}
            """);

    assertThat(transcript.violations()).isEmpty();
  }
}

package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.ScenarioFile;
import walsim.wal.InputException;

/**
 * The features that generated scenarios use: {@code expect: any}, disk faults and {@code converge}.
 */
class FaultsTest {
  private static final String SCENARIO_PREFIX =
      """
      sessions: {a: primary, b: primary, reader: standby}
      steps:
        - a: create table t (id bigint primary key, value bigint); insert into t values (1, 10)
      """;

  private static Transcript runSteps(String steps) {
    return Simulation.run(ScenarioFile.parse("faults", SCENARIO_PREFIX + steps.indent(2)), 0);
  }

  @Test
  void blockedSessionSkipsItsNextStepAndNeedsNoAwait() {
    Transcript transcript =
        runSteps(
            """
            - a: begin; lock table t
            - b: insert into t values (2, 20)
              expect: any
            - b: insert into t values (3, 30)
              expect: any
            - a: commit
            - b: select id from t
              expect: {rows: [[1], [2]]}
            """);

    assertThat(transcript.violations()).isEmpty();
    assertThat(TranscriptText.of(transcript)).contains("waits for line 5, and is skipped");
  }

  @Test
  void fullDiskTerminatesNodeAndLosesItsNextCommit() {
    assertThat(
            runSteps(
                    """
                    - fill-disk: primary
                    - a: select count(*) from t
                    - a: insert into t values (2, 20)
                      expect: {error: "08006"}
                    - start: primary
                    - a: insert into t values (3, 30); select id from t
                      expect: {rows: [[1], [3]]}
                    """)
                .violations())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"commit | [[1], [2]]", "rollback | [[1]]"})
  void convergeRepairsFaultsAndEndsTransactions(String end, String rows) {
    assertThat(
            runSteps(
                    """
                    - a: begin; insert into t values (2, 20); prepare transaction 'p'
                    - b: begin; insert into t values (3, 30)
                    - disconnect: standby
                    - tear: standby
                    - converge: %s
                    - reader: select id from t
                      expect: {rows: %s}
                    """
                        .formatted(end, rows))
                .violations())
        .isEmpty();
  }

  @Test
  void convergeRebuildsStandbyThatDivergedFromUpstream() {
    String text =
        """
        nodes: {primary: {}, near: {upstream: primary}, far: {upstream: primary}}
        sessions: {writer: primary, reader: far}
        steps:
          - writer: create table t (id bigint primary key, value bigint)
          - disconnect: near
          - writer: insert into t values (1, 10)
          - promote: near
          - stop: near
          - follow: {far: near}
          - converge: commit
          - reader: select id from t
            expect: {rows: []}
        """;

    assertThat(Simulation.run(ScenarioFile.parse("fork", text), 0).violations()).isEmpty();
  }

  @Test
  void convergeFailsIfReplayStaysBlocked() {
    assertThat(
            runSteps(
                    """
                    - hold: standby/startup at startup-awaits-conflict
                    - reader: begin; select * from t
                    - a: truncate t
                    - converge: commit
                    """)
                .violations())
        .singleElement()
        .asString()
        .contains("cluster-converges", "catch-up: standby, which waits for replay");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "- converge: soon | only commit, rollback",
        "- race: [[{converge: commit}], [{a: commit}]] | a race cannot contain a converge step"
      })
  void invalidConvergeStepIsRejected(String step, String cause) {
    assertThatThrownBy(() -> runSteps(step))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause);
  }
}

package walsim.library;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Transcript;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.judge.TranscriptJudge;

/** Tests {@code converge} and the checks of a transcript on real servers. */
class PostgresChecksTest {
  private static Transcript runOnPostgres(String text) {
    return PostgresScenarioRunner.run(
        ScenarioFile.parse("test", text), PostgresInstallation.getBinDirectory());
  }

  @Test
  @NeedsPostgres
  void convergeRepairsNodesAndEndsTransactions() {
    Transcript transcript =
        runOnPostgres(
            """
            sessions: {a: primary, b: primary, reader: standby}
            steps:
              - a: create table t (id int primary key); begin; insert into t values (1); prepare transaction 'x'
              - a: begin; insert into t values (2)
              - b: insert into t values (2), (3)
                expect: any
              - disconnect: standby
              - crash: standby
              - converge: commit
              - reader: table t
                expect: {rows: [[1], [2], [3]]}
            """);

    assertThat(transcript.violations()).isEmpty();
    assertThat(TranscriptJudge.judge(transcript).judgedCounts())
        .containsEntry("scan-returns-snapshot", 1);
  }

  /** Replay waits for the reader's snapshot, and the reader for a lock that replay holds. */
  @Test
  @NeedsPostgres
  void undetectedDeadlockViolatesConvergence() {
    Transcript transcript =
        runOnPostgres(
            """
            settings: {max_standby_streaming_delay: -1, max_standby_archive_delay: -1, deadlock_timeout: 10ms}
            sessions: {locker: primary, writer: primary, reader: standby}
            steps:
              - writer: create table a (id int); create table b (id int); insert into b values (1)
              - catch-up: standby
              - reader: begin isolation level repeatable read; table b
              - writer: delete from b
              - locker: begin; lock table a
              - writer: vacuum (truncate false) b
              - locker: commit
              - catch-up: standby
                expect: waits
              - reader: table a
                expect: waits
              - converge: commit
            """);

    assertThat(transcript.violations())
        .singleElement()
        .asString()
        .contains("cluster-converges", "for reader, which waits for AccessShareLock");
  }
}

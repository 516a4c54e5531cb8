package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.Durability;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.Lsn;

/** Presents the check with acknowledgements that the primary never gave. */
class SynchronousCommitCheckTest {
  private static final ClientLogEntry COMMIT =
      new ClientLogEntry(
          ClientLogEntry.Kind.COMMITTED, 1000, Lsn.NONE, Durability.REPLICATED, List.of());

  private static final String ONLY_A_HAS_THE_COMMIT =
      """
      nodes: {primary: {}, a: {upstream: primary}, b: {upstream: primary}}
      sessions: {writer: primary, at_a: a, at_b: b}
      steps:
        - disconnect: b
        - writer: create table t (n int)
        - catch-up: a
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"ANY 1 (a, b) | 0", "ANY 2 (a, b) | 1", "b | 1"})
  void commitNeedsAsManyCopiesAsTheSettingRequires(String standbyNames, int violationCount) {
    var simulation = FinishedSimulation.runScenario(ONLY_A_HAS_THE_COMMIT);
    SynchronousCommitCheck check = simulation.getSessionNode("writer").synchronousCommitCheck();
    var violations = new Violations(new SingleThreadedRuntime());

    simulation.runInspection(() ->
        check.checkAcknowledgement(
            COMMIT, Lsn.NONE, SynchronousStandbyNames.parse(standbyNames), violations));

    assertThat(violations.list()).hasSize(violationCount);
    assertThat(simulation.getSessionNode("at_a").hasConfirmed(COMMIT)).isTrue();
    assertThat(simulation.getSessionNode("at_b").hasConfirmed(COMMIT)).isFalse();
  }
}

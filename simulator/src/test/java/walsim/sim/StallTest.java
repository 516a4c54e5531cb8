package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.check.Violations.Violation;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;

/** A run that cannot make progress ends with a violation instead of hanging. */
class StallTest {
  @Test
  void blockedStepIsAViolationThatNamesItsBlocker() {
    assertThat(
            runAndGetViolations(
                """
                sessions: {a: primary, b: primary}
                steps:
                  - a: create table t (id bigint primary key, value bigint)
                  - a: begin; lock table t
                  - b: select * from t
                """))
        .containsExactly(
            new Violation(
                "step-finishes",
                "line 5 (b: select * from t) did not finish: waiting for AccessShareLock on table t, blocked by a"));
  }

  @Test
  void unobservedNodeExitIsAViolation() {
    String source = Library.readSource("lock-table-full");

    assertThat(runAndGetViolations(source.substring(0, source.lastIndexOf("  - catch-up"))))
        .singleElement()
        .satisfies(violation -> {
          assertThat(violation.check()).isEqualTo("node-stays-up");
          assertThat(violation.message()).contains("out of shared memory");
        });
  }

  private static List<Violation> runAndGetViolations(String scenario) {
    return Simulation.run(ScenarioFile.parse("test", scenario), 0).violations();
  }
}

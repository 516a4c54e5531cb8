package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;

/** Changes a standby's files without advancing its minimum recovery point. */
class MinRecoveryPointCheckTest {
  private static final String PATH = "base/5/99999";
  private static final String REPLAY_IS_PAST_THE_POINT =
      """
      sessions: {writer: primary, reader: standby}
      steps:
        - start: standby
        - writer: create table t (n int)
        - catch-up: standby
      """;

  @ParameterizedTest
  @CsvSource({
    "write-old-page, ''",
    "extend, ''",
    "write-new-page, standby writes a page of base/5/99999",
    "truncate, standby truncates base/5/99999",
    "delete, standby deletes base/5/99999"
  })
  void changeMustPrecedeTheMinRecoveryPoint(String change, String expectedMessage) {
    var simulation = FinishedSimulation.runScenario(REPLAY_IS_PAST_THE_POINT);
    SimNode standby = simulation.getSessionNode("reader");

    simulation.runInspection(() -> applyChange(standby.currentIncarnation(), change));

    String message =
        simulation.scheduler().inspect(simulation.cluster()::collectFinalViolations).stream()
            .findFirst()
            .map(Violations.Violation::message)
            .orElse("");
    assertThat(message.replaceFirst(" for WAL up to .*", "")).isEqualTo(expectedMessage);
  }

  private static void applyChange(NodeIncarnation standby, String change) {
    Disk disk = standby.engine().disk();
    var page = new Page();
    page.setLsn(
        change.equals("write-new-page")
            ? standby.replayedLsn()
            : standby.server().control().minRecoveryLsn());
    disk.write(PATH, 0, page.bytes());
    switch (change) {
      case "extend" -> disk.resize(PATH, 2L * Page.SIZE);
      case "truncate" -> disk.resize(PATH, 0);
      case "delete" -> disk.delete(PATH);
      default -> {}
    }
  }
}

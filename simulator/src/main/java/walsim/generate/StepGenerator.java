package walsim.generate;

import java.util.List;

/**
 * Generates the steps of one workload component. Generators share no session, so each can have a
 * track in the same race.
 */
interface StepGenerator {
  /** Generates the next steps outside a race. */
  List<GeneratedStep> generateSteps();

  /** Generates the steps that set up a state for the rest of a round. */
  default List<GeneratedStep> generateRoundStart() {
    return List.of();
  }

  /** Generates the next steps of a track in a race. */
  default List<GeneratedStep> generateRaceSteps() {
    return generateSteps();
  }

  /**
   * Generates the steps at the end of the scenario, which use the snapshots that are still open.
   */
  default List<GeneratedStep> generateFinalSteps() {
    return List.of();
  }
}

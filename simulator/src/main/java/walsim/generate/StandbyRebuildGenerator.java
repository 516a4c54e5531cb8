package walsim.generate;

import java.util.List;
import walsim.scenario.Action.NodeCommand;

/** Stops the last standby before a round, and rebuilds it from a base backup during the race. */
final class StandbyRebuildGenerator implements StepGenerator {
  private final GeneratorState state;
  private final String standby;
  private boolean isStopped;

  StandbyRebuildGenerator(GeneratorState state) {
    this.state = state;
    this.standby = state.standbys.getLast();
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    if (isStopped || !state.currentPrimary.equals(GeneratorState.PRIMARY)) {
      return List.of();
    }
    isStopped = true;
    return List.of(GeneratedStep.of(NodeCommand.STOP, standby));
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    return List.of();
  }

  @Override
  public List<GeneratedStep> generateRaceSteps() {
    if (!isStopped || !state.currentPrimary.equals(GeneratorState.PRIMARY)) {
      return List.of();
    }
    isStopped = false;
    return List.of(
        GeneratedStep.of(NodeCommand.BACKUP, standby),
        GeneratedStep.of(NodeCommand.START, standby));
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    return generateRaceSteps();
  }
}

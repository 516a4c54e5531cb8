package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Scenario;

/** Restarts each node in turn once it has caught up, as for a minor upgrade. */
final class RollingRestartGenerator implements StepGenerator {
  private final GeneratorState state;

  RollingRestartGenerator(GeneratorState state) {
    this.state = state;
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    var nodes = new ArrayList<>(state.nodes);
    if (state.random.nextBoolean(30)) {
      state.random.shuffle(nodes);
    }
    var steps = new ArrayList<GeneratedStep>();
    for (Scenario.NodeSpec node : nodes) {
      steps.add(state.createCatchUp(node.name()));
      steps.add(GeneratedStep.of(NodeCommand.RESTART, node.name()));
    }
    return steps;
  }

  /** In the middle of a round, the restarts would only discard what the sessions have set up. */
  @Override
  public List<GeneratedStep> generateSteps() {
    return List.of();
  }
}

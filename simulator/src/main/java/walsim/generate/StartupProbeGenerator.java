package walsim.generate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/**
 * Adds a scan of every table after the starts and promotions of another generator. The state in
 * which a node opens is transient, and an independent reader would rarely observe it.
 */
final class StartupProbeGenerator implements StepGenerator {
  private final GeneratorState state;
  private final StepGenerator delegate;
  private final Map<String, String> sessionsByNode = new HashMap<>();

  StartupProbeGenerator(GeneratorState state, StepGenerator delegate) {
    this.state = state;
    this.delegate = delegate;
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    return addProbes(delegate.generateRoundStart());
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    return addProbes(delegate.generateSteps());
  }

  @Override
  public List<GeneratedStep> generateRaceSteps() {
    return addProbes(delegate.generateRaceSteps());
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    return addProbes(delegate.generateFinalSteps());
  }

  private List<GeneratedStep> addProbes(List<GeneratedStep> steps) {
    var result = new ArrayList<GeneratedStep>();
    for (GeneratedStep step : steps) {
      result.add(step);
      if (step.action() instanceof Action.Admin(NodeCommand command, String node)
          && (command == NodeCommand.START
              || command == NodeCommand.RESTART
              || command == NodeCommand.PROMOTE)
          && !node.equals(GeneratorState.SUBSCRIBER)
          && state.random.nextBoolean(70)) {
        result.add(
            GeneratedStep.of(
                sessionsByNode.computeIfAbsent(node, _ -> state.declareSession("probe", node)),
                state.generateFullScans()));
      }
    }
    return result;
  }
}

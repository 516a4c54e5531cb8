package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Scenario;

/**
 * Generates node commands: starts, stops, faults and promotions. It may defer the recovery from a
 * fault to its next call.
 */
final class FaultGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final List<String> unpromoted;

  /** The standbys that have no downstream node and still have their declared upstream. */
  private final List<String> leafNodes;

  private List<GeneratedStep> pendingSteps = List.of();

  FaultGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.unpromoted = new ArrayList<>(state.standbys);
    this.leafNodes = new ArrayList<>(state.standbys);
    state.nodes.forEach(node -> leafNodes.remove(node.upstream()));
    if (random.isEnabled(Feature.LATE_START)) {
      pendingSteps =
          leafNodes.stream().map(node -> GeneratedStep.of(NodeCommand.START, node)).toList();
    }
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!pendingSteps.isEmpty()) {
      return generateFinalSteps();
    }
    String node = random.selectRandom(state.nodes).name();
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(
            Feature.RESTART,
            () ->
                random.nextBoolean(70)
                    ? List.of(GeneratedStep.of(NodeCommand.RESTART, node))
                    : generateOutage(NodeCommand.STOP, NodeCommand.START, node))
        .add(Feature.CRASH, () -> generateOutage(NodeCommand.CRASH, NodeCommand.START, node))
        .add(Feature.TORN_WRITES, () -> generateOutage(NodeCommand.TEAR, NodeCommand.START, node))
        .add(
            Feature.FULL_DISK,
            () ->
                splitSteps(
                    List.of(GeneratedStep.of(NodeCommand.FILL_DISK, node)),
                    List.of(GeneratedStep.of(NodeCommand.START, node)),
                    true))
        .add(
            Feature.DISCONNECT,
            () -> generateOutage(NodeCommand.DISCONNECT, NodeCommand.CONNECT, node))
        .add(
            leafNodes.isEmpty() ? 0 : random.getWeight(Feature.BASE_BACKUP),
            this::generateBaseBackup)
        .add(
            unpromoted.isEmpty() ? 0 : random.getWeight(Feature.PROMOTION), this::generatePromotion)
        .selectOrElse(List::of);
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    List<GeneratedStep> recovery = pendingSteps;
    pendingSteps = List.of();
    return recovery;
  }

  private List<GeneratedStep> generateOutage(NodeCommand fault, NodeCommand recovery, String node) {
    return splitSteps(
        List.of(GeneratedStep.of(fault, node)),
        List.of(GeneratedStep.of(recovery, node)),
        random.nextBoolean(30));
  }

  private List<GeneratedStep> splitSteps(
      List<GeneratedStep> first, List<GeneratedStep> followUp, boolean isDeferred) {
    pendingSteps = isDeferred ? followUp : List.of();
    return isDeferred ? first : Stream.concat(first.stream(), followUp.stream()).toList();
  }

  private List<GeneratedStep> generateBaseBackup() {
    String node = random.selectRandom(leafNodes);
    return splitSteps(
        List.of(
            GeneratedStep.of(NodeCommand.STOP, node), GeneratedStep.of(NodeCommand.BACKUP, node)),
        List.of(GeneratedStep.of(NodeCommand.START, node)),
        random.nextBoolean(30));
  }

  /**
   * The old primary keeps running, or is stopped or crashed. After the first promotion, other nodes
   * may follow the new primary.
   */
  private List<GeneratedStep> generatePromotion() {
    String node = unpromoted.remove(random.nextIntInclusive(0, unpromoted.size() - 1));
    var steps = new ArrayList<GeneratedStep>();
    if (random.nextBoolean(40)) {
      steps.add(
          GeneratedStep.of(
              random.selectRandom(NodeCommand.CRASH, NodeCommand.STOP), state.currentPrimary));
    }
    steps.add(GeneratedStep.of(NodeCommand.PROMOTE, node));
    var followers = new ArrayList<GeneratedStep>();
    for (Scenario.NodeSpec other : state.nodes) {
      boolean canFollow =
          other.name().equals(GeneratorState.PRIMARY)
              ? !state.isLogical()
              : unpromoted.contains(other.name());
      if (canFollow
          && state.currentPrimary.equals(GeneratorState.PRIMARY)
          && random.nextBoolean(40)) {
        followers.add(GeneratedStep.of(new Action.Follow(other.name(), node)));
      }
    }
    leafNodes.clear();
    state.promotedNodes.add(node);
    state.currentPrimary = node;
    return splitSteps(steps, followers, random.nextBoolean(50));
  }
}

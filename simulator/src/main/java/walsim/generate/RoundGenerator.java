package walsim.generate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import walsim.generate.GeneratedScenario.StepGroup;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/** Combines the steps of several generators into rounds of sequential steps and one race. */
final class RoundGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final List<StepGroup> groups;

  /** The standbys that start under load, and have not started yet. */
  private final Set<String> unstartedNodes = new HashSet<>();

  /** The rounds are appended to {@code groups}. */
  RoundGenerator(GeneratorState state, List<StepGroup> groups) {
    this.state = state;
    this.random = state.random;
    this.groups = groups;
    if (random.isEnabled(Feature.LATE_START)) {
      unstartedNodes.addAll(state.standbys);
      state.nodes.forEach(node -> unstartedNodes.remove(node.upstream()));
    }
  }

  /**
   * With a backlog, a standby is paused during the sequential steps and replays their WAL in the
   * race.
   */
  void generateRound(List<StepGenerator> generators, boolean endsInRace) {
    boolean hasBacklog =
        !state.standbys.isEmpty() && random.isEnabled(Feature.BACKLOG) && random.nextBoolean(70);
    var tracks = new ArrayList<List<GeneratedStep>>();
    if (hasBacklog) {
      String pausedNode = random.selectRandom(state.standbys);
      addSteps(List.of(GeneratedStep.of(NodeCommand.PAUSE, pausedNode)), true);
      tracks.add(List.of(GeneratedStep.of(NodeCommand.RESUME, pausedNode)));
    }
    for (StepGenerator generator : generators.reversed()) {
      if (random.nextBoolean(60)) {
        addSteps(generator.generateRoundStart(), hasBacklog);
      }
    }
    List<StepGenerator> writers =
        generators.stream().filter(WriteGenerator.class::isInstance).toList();
    for (int remainingCalls = random.nextIntInclusive(1, 9); remainingCalls > 0; remainingCalls--) {
      addSteps(
          random
              .selectRandom(!writers.isEmpty() && random.nextBoolean(25) ? writers : generators)
              .generateSteps(),
          hasBacklog);
    }
    for (StepGenerator generator : generators) {
      if (random.nextBoolean(generator instanceof ReadGenerator ? 80 : 65)) {
        var track = new ArrayList<GeneratedStep>();
        for (int remainingCalls = random.selectRandom(1, 1, 1, 2, 3);
            remainingCalls > 0;
            remainingCalls--) {
          track.addAll(generator.generateRaceSteps());
        }
        tracks.add(track);
      }
    }
    random.shuffle(tracks);
    tracks.replaceAll(this::admitSteps);
    groups.add(endsInRace ? new StepGroup(tracks) : StepGroup.of(interleave(tracks)));
  }

  /** Adds sequential steps. With a low lag, a standby catches up before its sessions' steps. */
  void addSteps(List<GeneratedStep> steps, boolean hasBacklog) {
    String node = steps.isEmpty() ? null : state.sessions.get(steps.getFirst().action().subject());
    if (node != null
        && state.standbys.contains(node)
        && !hasBacklog
        && random.isEnabled(Feature.LOW_LAG)) {
      addSteps(List.of(state.createCatchUp(node)), false);
    }
    groups.add(StepGroup.of(admitSteps(steps)));
  }

  /**
   * Omits the commands that precede a node's late start, because any of them would make the node
   * start with the scenario. Must be called in file order.
   */
  private List<GeneratedStep> admitSteps(List<GeneratedStep> steps) {
    var admitted = new ArrayList<GeneratedStep>();
    for (GeneratedStep step : steps) {
      if (step.action() instanceof Action.Admin(NodeCommand command, String node)) {
        if (command == NodeCommand.START || command == NodeCommand.RESTART) {
          state.countStart(node);
        }
        if (command == NodeCommand.START) {
          unstartedNodes.remove(node);
        } else if (unstartedNodes.contains(node)) {
          continue;
        }
      }
      admitted.add(step);
    }
    return admitted;
  }

  /** Merges {@code tracks} at random, keeps the order within each, and drops repetitions. */
  private List<GeneratedStep> interleave(List<List<GeneratedStep>> tracks) {
    var queues = new ArrayList<Deque<GeneratedStep>>();
    for (List<GeneratedStep> track : tracks) {
      var queue = new ArrayDeque<>(track);
      track.forEach(_ -> queues.add(queue));
    }
    random.shuffle(queues);
    return queues.stream().map(queue -> queue.remove().withRepeatCount(1)).toList();
  }
}

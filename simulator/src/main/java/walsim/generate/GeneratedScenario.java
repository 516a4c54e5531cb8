package walsim.generate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.file.ScenarioValidator;
import walsim.wal.InputException;

/** A generated scenario, structured so that the shrinker can remove its parts. */
public final class GeneratedScenario {

  /** A race of {@code tracks}, or sequential steps if there is only one track. */
  record StepGroup(List<List<GeneratedStep>> tracks) {
    static StepGroup of(List<GeneratedStep> steps) {
      return new StepGroup(List.of(steps));
    }
  }

  final long seed;
  final GeneratorTarget target;

  /**
   * The {@code name=value} pairs for all nodes. Each element of {@link #nodes} has only its own
   * settings.
   */
  final List<String> settings;

  final List<Scenario.NodeSpec> nodes;
  final Map<String, String> sessions;
  final List<StepGroup> groups;

  /** Removes empty tracks, and puts each step outside a race into a separate group. */
  GeneratedScenario(
      long seed,
      GeneratorTarget target,
      List<String> settings,
      List<Scenario.NodeSpec> nodes,
      Map<String, String> sessions,
      List<StepGroup> groups) {
    this.seed = seed;
    this.target = target;
    this.settings = settings;
    this.nodes = nodes;
    this.sessions = sessions;
    this.groups = groups.stream().flatMap(GeneratedScenario::normalizeGroup).toList();
  }

  private static Stream<StepGroup> normalizeGroup(StepGroup group) {
    List<List<GeneratedStep>> tracks =
        group.tracks.stream().filter(track -> !track.isEmpty()).toList();
    return tracks.size() > 1
        ? Stream.of(new StepGroup(tracks))
        : tracks.stream().flatMap(List::stream).map(line -> StepGroup.of(List.of(line)));
  }

  public static GeneratedScenario of(long seed) {
    return of(seed, GeneratorTarget.SIMULATOR);
  }

  public static GeneratedScenario of(long seed, GeneratorTarget target) {
    return new ScenarioGenerator(seed, target).generate();
  }

  public long seed() {
    return seed;
  }

  /**
   * Returns slightly smaller scenarios, with the largest reductions first. Some may fail {@link
   * #isValid}.
   */
  public List<GeneratedScenario> generateShrinkCandidates() {
    return new ShrinkCandidates(this).generateAll();
  }

  /** Returns the scenario up to the step with line {@code count}. No race may precede that step. */
  public GeneratedScenario keepFirstSteps(int count) {
    return new GeneratedScenario(seed, target, settings, nodes, sessions, groups.subList(0, count));
  }

  Stream<GeneratedStep> streamSteps() {
    return groups.stream().flatMap(group -> group.tracks.stream()).flatMap(List::stream);
  }

  /**
   * Whether every node that is referred to is declared, and a scenario file could contain these
   * steps.
   */
  public boolean isValid() {
    Set<String> declaredNodes =
        nodes.stream().map(Scenario.NodeSpec::name).collect(Collectors.toSet());
    if (nodes.isEmpty()
        || groups.isEmpty()
        || !nodes.stream()
            .map(Scenario.NodeSpec::upstream)
            .filter(Objects::nonNull)
            .allMatch(declaredNodes::contains)
        || !streamSteps()
            .flatMap(step -> getReferencedNodes(step.action()).stream())
            .allMatch(declaredNodes::contains)) {
      return false;
    }
    try {
      ScenarioValidator.check(toScenario());
      return true;
    } catch (InputException _) {
      return false;
    }
  }

  private List<String> getReferencedNodes(Action action) {
    if (action instanceof Action.Follow follow) {
      return List.of(follow.subject(), follow.upstream());
    }
    if (action instanceof Action.Rewind rewind) {
      return List.of(rewind.subject(), rewind.source());
    }
    if (action instanceof Action.Configure configure) {
      return List.of(configure.node());
    }
    return action.subject().isEmpty()
        ? List.of()
        : List.of(sessions.getOrDefault(action.subject(), action.subject()));
  }

  /** The steps are numbered consecutively in place of line numbers. Unused sessions are omitted. */
  public Scenario toScenario() {
    var usedSessions = new LinkedHashMap<>(sessions);
    usedSessions
        .keySet()
        .retainAll(streamSteps().map(step -> step.action().subject()).collect(Collectors.toSet()));
    return new Scenario(
        "generated scenario " + seed,
        "Generated from seed " + seed + ".",
        createNodeSpecs(),
        Collections.unmodifiableMap(usedSessions),
        createSteps(),
        List.of(),
        List.of(),
        null,
        0);
  }

  /**
   * Orders primaries before standbys, as the scenario reader does, so that a saved file runs
   * identically.
   */
  private List<Scenario.NodeSpec> createNodeSpecs() {
    return nodes.stream()
        .sorted(Comparator.comparing(node -> node.upstream() != null))
        .map(node ->
            new Scenario.NodeSpec(
                node.name(),
                node.upstream(),
                Stream.concat(settings.stream(), node.settings().stream()).toList()))
        .toList();
  }

  private List<Step> createSteps() {
    var steps = new ArrayList<Step>();
    int line = 1;
    for (StepGroup group : groups) {
      var tracks = new ArrayList<List<Step>>();
      int groupLine = group.tracks.size() > 1 ? line++ : line;
      for (List<GeneratedStep> track : group.tracks) {
        var trackSteps = new ArrayList<Step>();
        for (GeneratedStep step : track) {
          trackSteps.addAll(step.toSteps(line++));
        }
        tracks.add(List.copyOf(trackSteps));
      }
      steps.addAll(
          tracks.size() == 1
              ? tracks.getFirst()
              : GeneratedStep.of(new Action.Race(List.copyOf(tracks))).toSteps(groupLine));
    }
    return List.copyOf(steps);
  }
}

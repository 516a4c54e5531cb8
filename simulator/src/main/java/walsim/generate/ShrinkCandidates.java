package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import walsim.generate.GeneratedScenario.StepGroup;
import walsim.scenario.Scenario;
import walsim.sql.SchemaCommand;
import walsim.sql.Sql;
import walsim.sql.Statement;

/** Enumerates the scenarios that are one reduction smaller than a generated scenario. */
final class ShrinkCandidates {
  private final GeneratedScenario original;
  private final List<GeneratedScenario> candidates = new ArrayList<>();

  ShrinkCandidates(GeneratedScenario scenario) {
    this.original = scenario;
  }

  List<GeneratedScenario> generateAll() {
    List<StepGroup> groups = original.groups;
    for (int size = groups.size() / 2; size > 0; size /= 2) {
      for (int end = groups.size(); end >= size; end -= size) {
        addWithGroups(replaceRange(groups, end - size, size, List.of()));
      }
    }
    for (int index = groups.size() - 1; index >= 0; index--) {
      for (List<StepGroup> replacements : reduceGroup(groups.get(index).tracks())) {
        addWithGroups(replaceRange(groups, index, 1, replacements));
      }
    }
    for (int index = original.nodes.size() - 1; index >= 0; index--) {
      Scenario.NodeSpec node = original.nodes.get(index);
      addWithNodes(replaceRange(original.nodes, index, 1, List.of()));
      for (List<String> remaining : removeEachElement(node.settings())) {
        addWithNodes(
            replaceRange(
                original.nodes,
                index,
                1,
                List.of(new Scenario.NodeSpec(node.name(), node.upstream(), remaining))));
      }
    }
    for (List<String> remaining : removeEachElement(original.settings)) {
      candidates.add(
          new GeneratedScenario(
              original.seed,
              original.target,
              remaining,
              original.nodes,
              original.sessions,
              groups));
    }
    candidates.removeIf(candidate ->
        !findSubscriptionPrerequisites(candidate).isEmpty()
            && !findSubscriptionPrerequisites(candidate)
                .equals(findSubscriptionPrerequisites(original)));
    return candidates;
  }

  /**
   * Returns the statements without which the subscription would fail permanently for a reason that
   * is not a bug. Returns an empty list if there is no subscription.
   */
  private static List<Statement> findSubscriptionPrerequisites(GeneratedScenario scenario) {
    if (scenario
        .streamSteps()
        .flatMap(step -> step.getStatements().stream())
        .noneMatch(statement -> statement.sql() instanceof Sql.CreateSubscription)) {
      return List.of();
    }
    return scenario
        .streamSteps()
        .filter(step ->
            step.action().subject().equals(GeneratorState.SETUP_SESSION)
                || isOnSubscriber(step, scenario))
        .flatMap(step -> step.getStatements().stream())
        .filter(statement -> isSetupStatement(statement.sql()))
        .toList();
  }

  private static boolean isSetupStatement(Sql sql) {
    return sql instanceof SchemaCommand.CreateTable
        || sql instanceof SchemaCommand.AlterTable
        || sql instanceof Sql.CreatePublication
        || sql instanceof Sql.CreateSubscription
        || sql instanceof Sql.Utility;
  }

  private static boolean isOnSubscriber(GeneratedStep step, GeneratedScenario scenario) {
    return GeneratorState.SUBSCRIBER.equals(scenario.sessions.get(step.action().subject()));
  }

  /** Returns the possible replacements for the step group with {@code tracks}. */
  private List<List<StepGroup>> reduceGroup(List<List<GeneratedStep>> tracks) {
    var reductions = new ArrayList<List<StepGroup>>();
    boolean isRace = tracks.size() > 1;
    if (isRace) {
      removeEachElement(tracks)
          .forEach(remaining -> reductions.add(List.of(new StepGroup(remaining))));
    }
    for (int index = 0; index < tracks.size(); index++) {
      List<GeneratedStep> track = tracks.get(index);
      int trackIndex = index;
      Function<List<GeneratedStep>, StepGroup> replaceTrack =
          steps -> new StepGroup(replaceRange(tracks, trackIndex, 1, List.of(steps)));
      if (isRace && track.size() > 1) {
        removeEachElement(track)
            .forEach(remaining -> reductions.add(List.of(replaceTrack.apply(remaining))));
      }
      if (isRace) {
        // Move the track's first step before the race, or its last step after the race.
        int last = track.size() - 1;
        reductions.add(
            List.of(
                StepGroup.of(track.subList(0, 1)), replaceTrack.apply(track.subList(1, last + 1))));
        reductions.add(
            List.of(
                replaceTrack.apply(track.subList(0, last)),
                StepGroup.of(track.subList(last, last + 1))));
      }
      for (int stepIndex = 0; stepIndex < track.size(); stepIndex++) {
        for (GeneratedStep reduced : reduceStep(track.get(stepIndex))) {
          reductions.add(
              List.of(replaceTrack.apply(replaceRange(track, stepIndex, 1, List.of(reduced)))));
        }
      }
    }
    return reductions;
  }

  /**
   * Never removes a statement on the subscriber: without BEGIN, a write would commit and conflict
   * permanently with the subscription.
   */
  private List<GeneratedStep> reduceStep(GeneratedStep originalStep) {
    var steps = new ArrayList<GeneratedStep>();
    if (originalStep.getStatements().size() > 1 && !isOnSubscriber(originalStep, original)) {
      removeEachElement(originalStep.getStatements())
          .forEach(remaining -> steps.add(originalStep.withStatements(remaining)));
    }
    if (originalStep.repeatCount() > 1) {
      steps.add(originalStep.withRepeatCount(1));
    }
    return steps;
  }

  private void addWithGroups(List<StepGroup> groups) {
    candidates.add(
        new GeneratedScenario(
            original.seed,
            original.target,
            original.settings,
            original.nodes,
            original.sessions,
            groups));
  }

  private void addWithNodes(List<Scenario.NodeSpec> nodes) {
    candidates.add(
        new GeneratedScenario(
            original.seed,
            original.target,
            original.settings,
            nodes,
            original.sessions,
            original.groups));
  }

  private static <T> List<List<T>> removeEachElement(List<T> list) {
    return IntStream.range(0, list.size())
        .mapToObj(index -> replaceRange(list, index, 1, List.<T>of()))
        .toList();
  }

  private static <T> List<T> replaceRange(
      List<T> list, int fromIndex, int count, List<T> replacements) {
    return Stream.of(
            list.subList(0, fromIndex), replacements, list.subList(fromIndex + count, list.size()))
        .flatMap(List::stream)
        .toList();
  }
}

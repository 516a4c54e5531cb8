package walsim.scenario.file;

import static java.util.Objects.requireNonNull;
import static walsim.scenario.file.YamlNode.quoteText;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import walsim.engine.error.NameSuggester;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Variables;
import walsim.sql.Sql;
import walsim.sql.Statement;
import walsim.wal.InputException;

/**
 * Checks that a scenario's steps are consistent with each other. Visits the tracks of a race in
 * file order.
 */
public final class ScenarioValidator {
  private static final Expectation.ExpectedOutcome WAITS = new Expectation.Waits();

  private final Scenario scenario;
  private final Set<String> savedNames = new TreeSet<>();

  /** The node of each backup that an earlier step takes. */
  private final Map<String, String> backupSources = new TreeMap<>();

  private final Set<String> breakpointActors = new HashSet<>();

  /** The steps that may still be blocked, by session or node name. */
  private final Map<String, Deque<Step>> blockedSteps = new HashMap<>();

  private ScenarioValidator(Scenario scenario) {
    this.scenario = scenario;
  }

  public static void check(Scenario scenario) {
    var validator = new ScenarioValidator(scenario);
    List<Step> steps = scenario.streamAllSteps().toList();
    for (Step step : steps) {
      if (step.action() instanceof Action.SetBreakpoint breakpoint) {
        validator.breakpointActors.add(breakpoint.actor());
      }
    }
    steps.forEach(validator::check);
  }

  private void check(Step step) {
    Action action = step.action();
    checkExpectation(step);
    checkVariables(step);
    Deque<Step> unfinished =
        blockedSteps.computeIfAbsent(action.subject(), _ -> new ArrayDeque<>());
    switch (action) {
      case Action.Query query -> {
        Step blockedStep = unfinished.peekLast();
        if (blockedStep != null && mustWait(blockedStep)) {
          throw createError(
              step,
              quoteText(query.subject())
                  + " is still blocked in the step at line "
                  + blockedStep.line()
                  + ", and needs an await first");
        }
        query.statements().forEach(statement -> checkPublisher(step, statement));
      }
      case Action.Follow follow -> requireSameCluster(step, follow.upstream(), "follow it");
      case Action.Rewind rewind -> requireSameCluster(step, rewind.source(), "follow it");
      case Action.SaveBackup save -> backupSources.put(save.backup(), save.subject());
      case Action.Restore restore -> checkRestore(step, restore.backup());
      case Action.Await _ -> {
        if (unfinished.poll() == null) {
          throw createError(
              step,
              "no earlier step of "
                  + quoteText(action.subject())
                  + " has a pending \"expect: waits\"");
        }
      }
      case Action.ClearBreakpoint release when !breakpointActors.contains(release.actor()) ->
          throw createError(step, "no step holds " + quoteText(release.actor()));
      case Action.Race race -> checkTracks(race);
      case Action.ClearBreakpoint _,
          Action.SetBreakpoint _,
          Action.Configure _,
          Action.ExpectLog _,
          Action.EndBackend _,
          Action.Admin _,
          Action.Changes _,
          Action.Sleep _,
          Action.Converge _ -> {}
    }
    if (step.expectation().oneOf().contains(WAITS)) {
      unfinished.add(step);
    }
    if (step.savedValueName() != null) {
      savedNames.add(step.savedValueName());
    }
  }

  private void checkExpectation(Step step) {
    Action action = step.action();
    List<Expectation.ExpectedOutcome> expected = step.expectation().oneOf();
    if (action.subject().isEmpty() && !expected.equals(Expectation.SUCCESS.oneOf())) {
      throw createError(
          step, quoteText(action.toString()) + " can only expect \"ok\" or \"at-most\"");
    }
    if (!scenario.sessions().containsKey(action.subject())
        && !(action instanceof Action.Changes)
        && (step.savedValueName() != null
            || expected.stream().anyMatch(Expectation.HasRows.class::isInstance))) {
      throw createError(step, quoteText(action.toString()) + " returns no rows");
    }
    if (!scenario.sessions().containsKey(action.subject())
        && expected.stream().anyMatch(Expectation.HasTag.class::isInstance)) {
      throw createError(step, quoteText(action.toString()) + " has no command tag");
    }
    if (step.savedValueName() != null && mustWait(step)) {
      throw createError(
          step, "a step that waits has no value yet, so \"save\" belongs on its await");
    }
  }

  private void checkVariables(Step step) {
    for (String name : Variables.listNames(step.action())) {
      if (!savedNames.contains(name)) {
        throw createError(
            step,
            "no earlier step saves "
                + quoteText(name)
                + NameSuggester.formatSuggestion(name, savedNames));
      }
    }
  }

  private void checkPublisher(Step step, Statement statement) {
    if (statement.sql() instanceof Sql.SubscriptionCommand command
        && command.findPublisher() != null) {
      String publisher = requireNonNull(command.findPublisher());
      List<String> nodes = scenario.nodes().stream().map(Scenario.NodeSpec::name).toList();
      if (!nodes.contains(publisher)) {
        throw createError(
            step,
            "a connection names a node, and there is none called "
                + quoteText(publisher)
                + NameSuggester.formatSuggestion(publisher, nodes));
      }
      if (isSameCluster(
          publisher, requireNonNull(scenario.sessions().get(step.action().subject())))) {
        throw createError(
            step,
            "a subscriber needs a cluster of its own: declare a node with no upstream for it");
      }
    }
  }

  private void checkRestore(Step step, String backup) {
    String source = backupSources.get(backup);
    if (source == null) {
      throw createError(
          step,
          "no earlier step takes the backup "
              + quoteText(backup)
              + NameSuggester.formatSuggestion(backup, backupSources.keySet()));
    }
    requireSameCluster(step, source, "be restored from its backup");
  }

  private void requireSameCluster(Step step, String other, String operation) {
    String node = step.action().subject();
    if (!isSameCluster(node, other)) {
      throw createError(
          step,
          "%s is not in the same cluster as %s, and cannot %s"
              .formatted(quoteText(node), quoteText(other), operation));
    }
  }

  private boolean isSameCluster(String node, String other) {
    return scenario.findInitialPrimary(node).equals(scenario.findInitialPrimary(other));
  }

  private void checkTracks(Action.Race race) {
    var trackOf = new HashMap<String, Integer>();
    for (int track = 0; track < race.tracks().size(); track++) {
      for (Step step : race.tracks().get(track)) {
        String subject = step.action().subject();
        Integer other = trackOf.put(subject, track);
        if (other != null && other != track && scenario.sessions().containsKey(subject)) {
          throw createError(
              step, "the session " + quoteText(subject) + " is in two lists of one race");
        }
      }
    }
  }

  private static boolean mustWait(Step step) {
    return step.expectation().oneOf().equals(List.of(WAITS));
  }

  private InputException createError(Step step, String cause) {
    return YamlNode.createError(scenario.name(), step.line(), cause);
  }
}

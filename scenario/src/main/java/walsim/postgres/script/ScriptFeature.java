package walsim.postgres.script;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.sql.Statement;

/** A property of a scenario, without which its script omits some lines of {@link ScriptLibrary}. */
enum ScriptFeature {
  /** A node can be in recovery. */
  STANDBY,
  /** A standby can be without a stream, or can have an archive. */
  ARCHIVE,
  FEEDBACK,
  SYNCHRONOUS,
  SUBSCRIPTION,
  /** There can be both a standby and a logical slot. */
  STANDBY_SLOT,
  REWIND,
  HOLD,
  COPY,
  QUIESCENCE,
  /** A statement can refer to a psql variable. */
  VARIABLE,
  /** A step expects {@code any}. */
  ANY,
  /** A step may wait. */
  WAIT,
  SESSION_WAIT,
  NODE_WAIT;

  static ScriptFeature ofLabel(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT));
  }

  static Set<ScriptFeature> findFeatures(Scenario scenario) {
    Set<ScriptFeature> features = EnumSet.allOf(ScriptFeature.class);
    features.removeIf(feature -> !feature.isUsedBy(scenario));
    return features;
  }

  private boolean isUsedBy(Scenario scenario) {
    Predicate<Step> mayWait = step -> step.expectation().allowsWaiting();
    Predicate<Step> isOfSession = step -> scenario.sessions().containsKey(step.action().subject());
    return switch (this) {
      case STANDBY ->
          scenario.nodes().stream().anyMatch(node -> node.upstream() != null)
              || scenario.hasAction(Action.Follow.class)
              || REWIND.isUsedBy(scenario)
              || ARCHIVE.isUsedBy(scenario);
      case ARCHIVE ->
          scenario.hasAction(Action.Restore.class)
              || hasStep(scenario, ScriptFeature::isDetach)
              || mentionsAny(scenario, List.of("restore_", "standby_mode"));
      case FEEDBACK -> mentionsAny(scenario, List.of("hot_standby_feedback"));
      case SYNCHRONOUS -> mentionsAny(scenario, List.of("synchronous_standby_names"));
      case SUBSCRIPTION -> mentionsAny(scenario, List.of("subscription"));
      case STANDBY_SLOT ->
          STANDBY.isUsedBy(scenario) && mentionsAny(scenario, List.of("slot", "subscription"));
      case REWIND -> scenario.hasAction(Action.Rewind.class);
      case QUIESCENCE -> scenario.quiesces();
      case COPY -> mentionsAny(scenario, List.of("stdout"));
      case HOLD -> scenario.hasAction(Action.SetBreakpoint.class);
      case VARIABLE ->
          SUBSCRIPTION.isUsedBy(scenario)
              || hasStep(scenario, step -> step.savedValueName() != null);
      case ANY ->
          hasStep(
              scenario, step -> step.expectation().oneOf().contains(new Expectation.AnyOutcome()));
      case WAIT -> hasStep(scenario, mayWait);
      case SESSION_WAIT -> hasStep(scenario, mayWait.and(isOfSession));
      case NODE_WAIT -> hasStep(scenario, mayWait.and(isOfSession.negate()));
    };
  }

  private static boolean isDetach(Step step) {
    return step.action() instanceof Action.Admin admin
        && admin.command() == Action.NodeCommand.DETACH;
  }

  private static boolean hasStep(Scenario scenario, Predicate<Step> predicate) {
    return scenario.streamAllSteps().anyMatch(predicate);
  }

  /** Whether a setting or a statement contains one of the lower-case {@code words}. */
  static boolean mentionsAny(Scenario scenario, List<String> words) {
    return Stream.concat(
            scenario.listAllSettings().stream(), scenario.streamStatements().map(Statement::text))
        .map(text -> text.toLowerCase(Locale.ROOT))
        .anyMatch(text -> words.stream().anyMatch(text::contains));
  }
}

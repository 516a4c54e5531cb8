package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.sql.SettingCommand;
import walsim.sql.Sql;

/**
 * What a commit waits for at least. A client cannot tell when a changed setting takes effect, so
 * each value that a setting has anywhere in the scenario may apply.
 */
final class CommitSettings {
  private static final String LEVEL = Setting.SYNCHRONOUS_COMMIT.label();
  private static final String STANDBY_NAMES = Setting.SYNCHRONOUS_STANDBY_NAMES.label();

  private final Scenario scenario;
  private final List<ObservedStatement> statements;
  private final Map<String, SynchronousCommitLevel> levelsBySession = new HashMap<>();

  CommitSettings(Scenario scenario, List<ObservedStatement> statements) {
    this.scenario = scenario;
    this.statements = statements;
  }

  SynchronousCommitLevel getLevel(ObservedStatement commit) {
    return levelsBySession.computeIfAbsent(
        commit.session(),
        session ->
            listValues(LEVEL, commit.node(), session).stream()
                .map(values -> values.map(Settings::commitLevel).orElse(SynchronousCommitLevel.OFF))
                .min(Comparator.naturalOrder())
                .orElseThrow());
  }

  /** The records of two-phase commit are flushed at every level. */
  SynchronousCommitLevel getTwoPhaseLevel(ObservedStatement statement) {
    SynchronousCommitLevel level = getLevel(statement);
    return level.isRemote() ? level : SynchronousCommitLevel.LOCAL;
  }

  /**
   * Whether no synchronous commit of the declared upstream of {@code standby} returns without it.
   */
  boolean isRequiredStandby(Scenario.NodeSpec standby) {
    String primary = standby.upstream();
    if (primary == null
        || statements.stream().anyMatch(statement -> statement.mentions("pg_cancel_backend"))) {
      return false;
    }
    var clients = new ArrayList<String>();
    scenario.nodes().stream()
        .filter(node -> primary.equals(node.upstream()))
        .forEach(node -> clients.add(node.name()));
    for (ObservedStatement statement : statements) {
      if (statement.sql() instanceof Sql.CreateSubscription create) {
        clients.add(create.options().name());
      }
    }
    return listValues(STANDBY_NAMES, primary, "").stream()
        .map(values -> values.map(each -> each.getText(Setting.SYNCHRONOUS_STANDBY_NAMES)))
        .map(text -> SynchronousStandbyNames.parse(text.orElse("")))
        .allMatch(names ->
            names.getPriority(standby.name()) > 0
                && clients.stream().filter(name -> names.getPriority(name) > 0).count()
                    <= names.count());
  }

  /** Lists the values that {@code setting} may have in a session. An unknown value is empty. */
  private List<Optional<Settings>> listValues(String setting, String node, String session) {
    var values = new ArrayList<Optional<Settings>>();
    values.add(
        scenario.nodes().stream()
            .filter(spec -> spec.name().equals(node))
            .flatMap(spec -> parseAssignments(setting, spec.settings()))
            .reduce((_, later) -> later)
            .orElse(Optional.of(Settings.DEFAULTS)));
    scenario
        .streamAllSteps()
        .forEach(step -> {
          if (step.action() instanceof Action.Configure configure) {
            parseAssignments(setting, configure.settings()).forEach(values::add);
          }
        });
    for (ObservedStatement statement : statements) {
      // A base backup copies what ALTER SYSTEM has stored, so it may apply on any node.
      if (statement.sql() instanceof SettingCommand.AlterSystem(var assignment)) {
        addAssignment(setting, assignment, values);
      } else if (statement.session().equals(session)) {
        if (statement.sql() instanceof SettingCommand.Assign assign) {
          assign.assignments().forEach(each -> addAssignment(setting, each, values));
        } else if (statement.mentions("set_config") && statement.mentions(setting)) {
          values.add(Optional.empty());
        }
      }
    }
    return values;
  }

  private static void addAssignment(
      String setting,
      SettingCommand.@Nullable Assignment assignment,
      List<Optional<Settings>> values) {
    if (assignment != null && assignment.name().equalsIgnoreCase(setting)) {
      values.add(
          assignment.value() == null
              ? Optional.of(Settings.DEFAULTS)
              : Scenario.parseSetting(setting + "=" + assignment.value()));
    }
  }

  private static Stream<Optional<Settings>> parseAssignments(
      String setting, List<String> assignments) {
    return assignments.stream()
        .filter(assignment -> assignment.startsWith(setting + "="))
        .map(Scenario::parseSetting);
  }
}

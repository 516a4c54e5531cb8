package walsim.scenario.file;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Variant;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;

/**
 * Formats a scenario as YAML. {@link ScenarioFile#parse} returns an equal scenario for that text,
 * except for its name and the line numbers of its steps.
 */
public final class ScenarioWriter {
  /** Text that needs no quotes in a flow collection. */
  private static final Pattern PLAIN_WORD = Pattern.compile("-?\\w[\\w./-]*");

  /** Text that needs no quotes as the value of a block mapping. */
  private static final Pattern PLAIN_LINE = Pattern.compile("(?!.*(: | #))\\w[ -~]*(?<![ :])");

  /** Without quotes, these are read as null or as a boolean. */
  private static final Pattern KEYWORD = Pattern.compile("(?i)null|true|false");

  private final Scenario scenario;
  private final Expectation defaultExpectation;
  private final StringBuilder yaml = new StringBuilder();

  private ScenarioWriter(Scenario scenario) {
    this.scenario = scenario;
    this.defaultExpectation = findDefaultExpectation(scenario);
  }

  /**
   * Returns the text of a scenario file.
   *
   * @throws IllegalArgumentException if a node repeats a setting more often than the two {@code
   *     settings} maps of a file can express
   */
  public static String toYaml(Scenario scenario) {
    return new ScenarioWriter(scenario).formatDocument();
  }

  /** Returns "any" if most steps expect it, and otherwise "ok". */
  private static Expectation findDefaultExpectation(Scenario scenario) {
    var any = new Expectation(List.of(new Expectation.AnyOutcome()), Map.of());
    List<Expectation> expectations =
        scenario
            .streamAllSteps()
            .filter(step -> !step.action().subject().isEmpty())
            .map(Step::expectation)
            .toList();
    return 2 * Collections.frequency(expectations, any) > expectations.size()
        ? any
        : Expectation.SUCCESS;
  }

  private String formatDocument() {
    if (!scenario.description().isEmpty()) {
      appendLine("description: " + formatText(scenario.description()));
    }
    if (scenario.walsimOnlyReason() != null) {
      appendLine("walsim-only: " + formatText(scenario.walsimOnlyReason()));
    }
    if (scenario.minPostgresVersion() > 0) {
      appendLine("min-postgres-version: " + scenario.minPostgresVersion());
    }
    if (!scenario.variants().isEmpty()) {
      appendLine(
          "variants: " + formatWords(scenario.variants().stream().map(Variant::label).toList()));
    }
    if (!scenario.metrics().isEmpty()) {
      appendLine("metrics: " + formatWords(scenario.metrics()));
    }
    appendTopology();
    if (!defaultExpectation.equals(Expectation.SUCCESS)) {
      appendLine("expect: " + formatExpectation(defaultExpectation));
    }
    if (scenario.quiesces()) {
      appendLine("quiesce: true");
    }
    appendLine("steps:");
    appendSteps(scenario.steps(), "  ", "  ");
    return yaml.toString();
  }

  private void appendTopology() {
    List<String> sharedSettings = findSharedSettings();
    if (!sharedSettings.isEmpty()) {
      appendLine("settings:");
      formatSettings(sharedSettings).forEach(setting -> appendLine("  " + setting));
    }
    appendLine("nodes:");
    for (Scenario.NodeSpec node : scenario.nodes()) {
      var fields = new ArrayList<String>();
      if (node.upstream() != null) {
        fields.add("upstream: " + formatWord(node.upstream()));
      }
      List<String> nodeSettings =
          node.settings().subList(sharedSettings.size(), node.settings().size());
      if (!nodeSettings.isEmpty()) {
        fields.add("settings: " + formatMap(formatSettings(nodeSettings)));
      }
      appendLine("  " + formatWord(node.name()) + ": " + formatMap(fields));
    }
    var sessions = new ArrayList<String>();
    scenario
        .sessions()
        .forEach((name, node) -> sessions.add(formatWord(name) + ": " + formatWord(node)));
    appendLine("sessions: " + formatMap(sessions));
  }

  /** Returns the longest common prefix of the nodes' settings in which no name is repeated. */
  private List<String> findSharedSettings() {
    var shared = new ArrayList<String>();
    var names = new HashSet<String>();
    for (String setting : scenario.nodes().getFirst().settings()) {
      int index = shared.size();
      if (!names.add(getSettingName(setting))
          || !scenario.nodes().stream()
              .allMatch(node ->
                  index < node.settings().size() && node.settings().get(index).equals(setting))) {
        break;
      }
      shared.add(setting);
    }
    return shared;
  }

  private static List<String> formatSettings(List<String> settings) {
    var entries = new ArrayList<String>();
    var names = new HashSet<String>();
    for (String setting : settings) {
      String name = getSettingName(setting);
      if (!names.add(name)) {
        throw new IllegalArgumentException("setting " + name + " is repeated in " + settings);
      }
      entries.add(formatWord(name) + ": " + formatWord(setting.substring(name.length() + 1)));
    }
    return entries;
  }

  private static String getSettingName(String setting) {
    return setting.substring(0, setting.indexOf('='));
  }

  /**
   * {@code firstIndent} precedes the first step, and {@code indent} the others. Both have the same
   * length.
   */
  private void appendSteps(List<Step> steps, String firstIndent, String indent) {
    for (int index = 0; index < steps.size(); ) {
      Step step = steps.get(index);
      int repeatCount = countRepetitions(steps, index);
      appendLine((index == 0 ? firstIndent : indent) + "- " + formatAction(step.action()));
      if (step.action() instanceof Action.Race race) {
        race.tracks().forEach(track -> appendSteps(track, indent + "    - ", indent + "      "));
      }
      formatOptions(step, repeatCount).forEach(option -> appendLine(indent + "  " + option));
      index += repeatCount;
    }
  }

  /**
   * Counts the equal steps from {@code index} on. With "repeat", the reader would replace "$i" in
   * SQL.
   */
  private static int countRepetitions(List<Step> steps, int index) {
    Step step = steps.get(index);
    if (step.action() instanceof Action.Race
        || (step.action() instanceof Action.Query query && query.formatSql().contains("$i"))) {
      return 1;
    }
    return (int) steps.subList(index, steps.size()).stream().takeWhile(step::equals).count();
  }

  private List<String> formatOptions(Step step, int repeatCount) {
    var options = new ArrayList<String>();
    if (step.action() instanceof Action.SetBreakpoint breakpoint && breakpoint.skipCount() > 0) {
      options.add("skip: " + breakpoint.skipCount());
    }
    if (repeatCount > 1) {
      options.add("repeat: " + repeatCount);
    }
    if (step.savedValueName() != null) {
      options.add("save: " + formatWord(step.savedValueName()));
    }
    if (!step.expectation()
        .equals(step.action().subject().isEmpty() ? Expectation.SUCCESS : defaultExpectation)) {
      String key = step.expectation().isPolled() ? "until: " : "expect: ";
      options.add(key + formatExpectation(step.expectation()));
    }
    return options;
  }

  private String formatAction(Action action) {
    return switch (action) {
      case Action.Query query -> formatWord(query.subject()) + ": " + formatText(query.formatSql());
      case Action.Admin admin -> admin.command().label() + ": " + formatWord(admin.node());
      case Action.Follow follow -> formatPair("follow", follow.subject(), follow.upstream());
      case Action.Rewind rewind -> formatPair("rewind", rewind.subject(), rewind.source());
      case Action.SaveBackup save -> formatPair("backup", save.backup(), save.subject());
      case Action.Restore restore -> formatPair("restore", restore.subject(), restore.backup());
      case Action.Changes changes -> "changes: " + formatChanges(changes);
      case Action.Configure configure ->
          "configure: {%s: %s}"
              .formatted(
                  formatWord(configure.node()), formatMap(formatSettings(configure.settings())));
      case Action.ExpectLog log ->
          log.getLabel() + ": {" + formatWord(log.node()) + ": " + quote(log.text()) + "}";
      case Action.EndBackend end -> end.getLabel() + ": " + formatWord(end.session());
      case Action.Await await -> "await: " + formatWord(await.subject());
      case Action.Sleep sleep -> "sleep: " + formatText(sleep.durationText());
      case Action.SetBreakpoint breakpoint ->
          "hold: " + breakpoint.actor() + " at " + breakpoint.point().label();
      case Action.ClearBreakpoint release -> "release: " + formatWord(release.actor());
      case Action.Converge converge ->
          "converge: " + (converge.commitsPrepared() ? "commit" : "rollback");
      case Action.Race _ -> "race:";
    };
  }

  private String formatPair(String label, String key, String value) {
    return label + ": {" + formatWord(key) + ": " + formatWord(value) + "}";
  }

  private String formatChanges(Action.Changes changes) {
    var fields = new ArrayList<>(List.of("slot: " + formatWord(changes.slot())));
    List<String> publications = changes.publications();
    if (!publications.isEmpty()) {
      fields.add(
          "publication: "
              + (publications.size() == 1
                  ? formatWord(publications.getFirst())
                  : formatWords(publications)));
    }
    if (!changes.subject().equals(scenario.nodes().getFirst().name())) {
      fields.add("node: " + formatWord(changes.subject()));
    }
    return formatMap(fields);
  }

  private static String formatExpectation(Expectation expectation) {
    List<String> outcomes =
        expectation.oneOf().stream().map(ScenarioWriter::formatOutcome).toList();
    if (outcomes.size() == 1 && expectation.atMost().isEmpty()) {
      return outcomes.getFirst();
    }
    var fields = new ArrayList<>(List.of("one-of: " + formatList(outcomes)));
    if (!expectation.atMost().isEmpty()) {
      fields.add(
          "at-most: "
              + formatMap(
                  expectation.atMost().entrySet().stream()
                      .map(bound -> bound.getKey() + ": " + bound.getValue())
                      .toList()));
    }
    return formatMap(fields);
  }

  private static String formatOutcome(Expectation.ExpectedOutcome outcome) {
    return switch (outcome) {
      case Expectation.Succeeds _ -> "ok";
      case Expectation.Waits _ -> "waits";
      case Expectation.AnyOutcome _ -> "any";
      case Expectation.HasTag hasTag -> "{tag: " + quote(hasTag.tag()) + "}";
      case Expectation.HasRows hasRows ->
          "{rows: "
              + formatList(hasRows.rows().stream().map(ScenarioWriter::formatRow).toList())
              + "}";
      case Expectation.Fails fails -> {
        var fields = new ArrayList<String>();
        if (!fails.sqlState().isEmpty()) {
          fields.add("error: " + quote(fails.sqlState()));
        }
        if (!fails.messagePart().isEmpty()) {
          fields.add("message: " + quote(fails.messagePart()));
        }
        yield formatMap(fields);
      }
    };
  }

  private static String formatMap(List<String> entries) {
    return "{" + String.join(", ", entries) + "}";
  }

  private static String formatList(List<String> elements) {
    return "[" + String.join(", ", elements) + "]";
  }

  private static String formatRow(List<@Nullable String> row) {
    return formatList(
        row.stream().map(value -> value == null ? "null" : formatWord(value)).toList());
  }

  private static String formatWords(List<String> words) {
    return formatList(words.stream().map(ScenarioWriter::formatWord).toList());
  }

  private static String formatWord(String word) {
    return PLAIN_WORD.matcher(word).matches() && !KEYWORD.matcher(word).matches()
        ? word
        : quote(word);
  }

  private static String formatText(String text) {
    return PLAIN_LINE.matcher(text).matches() && !KEYWORD.matcher(text).matches()
        ? text
        : quote(text);
  }

  /** Returns a double-quoted scalar that contains only printable ASCII characters. */
  private static String quote(String text) {
    var quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\') {
        quoted.append('\\').append(c);
      } else if (c < ' ' || c > '~') {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  private void appendLine(String line) {
    yaml.append(line).append('\n');
  }
}

package walsim.scenario.file;

import static walsim.scenario.file.YamlNode.quoteText;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Unit;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Step;
import walsim.wal.InputException;

/** Parses the steps of one file, and expands each {@code repeat}. */
final class StepParser {
  private static final int MAX_STEPS = 100_000;
  private static final int MAX_SQL_CHARACTERS = 10_000_000;
  private static final List<String> OPTIONS = List.of("expect", "until", "save", "repeat", "skip");

  /**
   * Step keys added after the first release. A session may have one of these names, and then
   * shadows the key.
   */
  static final List<String> SHADOWABLE_KEYS =
      List.of(
          "rewind",
          "restore",
          "detach",
          "block-archive",
          "unblock-archive",
          "changes",
          "tear",
          "fill-disk",
          "converge",
          "until",
          "configure",
          "expect-log",
          "expect-no-log",
          "terminate",
          "kill");

  /** Every key that a step can have, other than a session's name. */
  static final List<String> KEYS =
      Stream.of(
              Arrays.stream(Action.NodeCommand.values()).map(Action.NodeCommand::label).toList(),
              List.of("follow", "await", "sleep", "hold", "release", "race"),
              SHADOWABLE_KEYS,
              OPTIONS)
          .flatMap(List::stream)
          .distinct()
          .toList();

  private final TopologyParser topology;

  /** The expectation of each session or node step that has no {@code expect} key. */
  private final Expectation defaultExpectation;

  private long stepCount;
  private long sqlCharacterCount;

  StepParser(TopologyParser topology, Expectation defaultExpectation) {
    this.defaultExpectation = defaultExpectation;
    this.topology = topology;
  }

  List<Step> parseSteps(YamlNode list) {
    return parseSteps(list.parseNonEmptyList("\"steps\""), false);
  }

  private List<Step> parseSteps(List<YamlNode> elements, boolean isInRace) {
    var steps = new ArrayList<Step>();
    for (YamlNode element : elements) {
      var options = new HashMap<String, YamlNode>();
      YamlNode.Entry action = extractAction(element, options);
      if (isInRace && action.name().equals("race")) {
        throw element.createError("a race cannot contain another race");
      }
      expandStep(element, action, options, steps);
      if (isInRace && steps.getLast().action() instanceof Action.Converge) {
        throw element.createError("a race cannot contain a converge step");
      }
    }
    return List.copyOf(steps);
  }

  /**
   * Returns the single action entry of {@code step}, and puts the other entries in {@code options}.
   */
  private YamlNode.Entry extractAction(YamlNode step, Map<String, YamlNode> options) {
    YamlNode.Entry action = null;
    for (YamlNode.Entry entry : step.parseEntries("a step")) {
      String name = entry.name();
      if (OPTIONS.contains(name) && !topology.sessions().containsKey(name)) {
        options.put(name, entry.value());
      } else if (!KEYS.contains(name) && !topology.sessions().containsKey(name)) {
        throw createUnknownKeyError(entry, action != null);
      } else if (action != null) {
        throw entry
            .key()
            .createError(
                "a step has one action, so " + quoteText(name) + " needs a \"-\" of its own");
      } else {
        action = entry;
      }
    }
    if (action == null) {
      throw step.createError("this step has no action; its keys belong in a step, without a \"-\"");
    }
    return action;
  }

  private InputException createUnknownKeyError(YamlNode.Entry entry, boolean hasAction) {
    if (hasAction) {
      return entry.key().createUnknownNameError("key", entry.name(), OPTIONS);
    }
    if (topology.nodes().stream().anyMatch(node -> node.name().equals(entry.name()))) {
      return entry
          .key()
          .createError(
              quoteText(entry.name()) + " is a node, and SQL needs one of the \"sessions\"");
    }
    var known = new ArrayList<>(topology.sessions().keySet());
    known.addAll(KEYS);
    return entry.key().createUnknownNameError("session or step", entry.name(), known);
  }

  private void expandStep(
      YamlNode step, YamlNode.Entry action, Map<String, YamlNode> options, List<Step> steps) {
    YamlNode repeat = options.get("repeat");
    YamlNode save = options.get("save");
    YamlNode skip = options.get("skip");
    if (skip != null && !action.name().equals("hold")) {
      throw skip.createError("only a hold can have \"skip\"");
    }
    if (repeat != null && action.name().equals("race")) {
      throw repeat.createError("a race cannot have \"repeat\", but its steps can");
    }
    long repeatCount = repeat == null ? 1 : repeat.parseInteger("\"repeat\"", 1, MAX_STEPS);
    int skipCount = skip == null ? 0 : (int) skip.parseInteger("\"skip\"", 0, Integer.MAX_VALUE);
    String savedValueName =
        save == null ? null : TopologyParser.parseDeclaredName(save, "a saved value's name");
    boolean isQuery = topology.sessions().containsKey(action.name());
    Expectation explicitExpectation = parseExplicitExpectation(options, isQuery);
    String sql = isQuery ? action.value().parseTextOrEmpty("SQL") : "";
    stepCount += repeatCount;
    sqlCharacterCount += repeatCount * sql.length();
    if (stepCount > MAX_STEPS) {
      throw step.createError(
          "a scenario may have at most " + MAX_STEPS + " steps, repeats included");
    }
    if (sqlCharacterCount > MAX_SQL_CHARACTERS) {
      throw step.createError("repeats may expand to at most " + MAX_SQL_CHARACTERS + " characters");
    }
    boolean hasCounter = repeat != null && sql.contains("$i");
    Action sharedAction =
        hasCounter
            ? null
            : isQuery
                ? parseQuery(action, sql, explicitExpectation)
                : parseOperation(action, skipCount);
    for (int i = 1; i <= repeatCount; i++) {
      Action next =
          sharedAction != null
              ? sharedAction
              : parseQuery(action, sql.replace("$i", Integer.toString(i)), explicitExpectation);
      Expectation fallback = next.subject().isEmpty() ? Expectation.SUCCESS : defaultExpectation;
      steps.add(
          new Step(
              step.getLine(),
              next,
              explicitExpectation != null ? explicitExpectation : fallback,
              savedValueName));
    }
  }

  private static @Nullable Expectation parseExplicitExpectation(
      Map<String, YamlNode> options, boolean isQuery) {
    YamlNode expect = options.get("expect");
    YamlNode until = options.get("until");
    if (until == null) {
      return expect == null ? null : ExpectationParser.parseExpectation(expect);
    }
    if (expect != null || !isQuery) {
      throw until.createError("only a session's SQL can have \"until\", in place of \"expect\"");
    }
    return ExpectationParser.parsePolledExpectation(until);
  }

  private Action parseQuery(YamlNode.Entry action, String sql, @Nullable Expectation expectation) {
    return QueryParser.parseQuery(
        action, sql, topology.dialect(), expectation != null && expectation.namesSyntaxError());
  }

  private Action parseOperation(YamlNode.Entry action, int skip) {
    YamlNode value = action.value();
    return switch (action.name()) {
      case "follow" -> parseFollow(parsePair(action, "{NODE: UPSTREAM}"));
      case "changes" -> parseChanges(value);
      case "rewind" -> {
        Action.Follow nodes = parseFollow(parsePair(action, "{NODE: SOURCE}"));
        yield new Action.Rewind(nodes.subject(), nodes.upstream());
      }
      case "backup" -> value.isMap() ? parseSaveBackup(action) : parseNodeCommand(action);
      case "restore" -> {
        YamlNode.Entry pair = parsePair(action, "{NODE: BACKUP}");
        yield new Action.Restore(topology.resolveNode(pair.key()), parseBackupName(pair.value()));
      }
      case "configure" -> {
        YamlNode.Entry pair = parsePair(action, "{NODE: {SETTING: VALUE}}");
        yield new Action.Configure(
            topology.resolveNode(pair.key()), topology.parseSettingChanges(pair.value()));
      }
      case "expect-log", "expect-no-log" -> {
        YamlNode.Entry pair = parsePair(action, "{NODE: TEXT}");
        yield new Action.ExpectLog(
            topology.resolveNode(pair.key()),
            pair.value().parseText("the text"),
            action.name().equals("expect-log"));
      }
      case "terminate", "kill" ->
          new Action.EndBackend(
              value.parseName("session", topology.sessions().keySet()),
              action.name().equals("kill"));
      case "await" -> new Action.Await(topology.resolveSessionOrNode(value));
      case "converge" ->
          new Action.Converge(
              value
                  .parseName("outcome for prepared transactions", List.of("commit", "rollback"))
                  .equals("commit"));
      case "sleep" -> parseSleep(value);
      case "hold" -> parseBreakpoint(value, skip);
      case "release" ->
          new Action.ClearBreakpoint(topology.resolveActor(value, value.parseText("the actor")));
      case "race" ->
          new Action.Race(
              value.parseNonEmptyList("a race").stream()
                  .map(track -> parseSteps(track.parseNonEmptyList("each part of a race"), true))
                  .toList());
      default -> parseNodeCommand(action);
    };
  }

  private Action parseNodeCommand(YamlNode.Entry action) {
    return new Action.Admin(
        Action.NodeCommand.ofLabel(action.name()), topology.resolveNode(action.value()));
  }

  private Action parseSaveBackup(YamlNode.Entry action) {
    YamlNode.Entry pair = parsePair(action, "NODE or {BACKUP: NODE}");
    return new Action.SaveBackup(parseBackupName(pair.key()), topology.resolveNode(pair.value()));
  }

  private static String parseBackupName(YamlNode name) {
    return TopologyParser.parseDeclaredName(name, "a backup's name");
  }

  /** Returns the only entry of the map that {@code action} has as its value. */
  private static YamlNode.Entry parsePair(YamlNode.Entry action, String expectedForm) {
    YamlNode value = action.value();
    String key = quoteText(action.name());
    List<YamlNode.Entry> pairs = value.isMap() ? value.parseEntries(key) : List.of();
    if (pairs.size() != 1) {
      throw value.createError(key + " needs the form " + expectedForm);
    }
    return pairs.getFirst();
  }

  private Action.Follow parseFollow(YamlNode.Entry pair) {
    String node = topology.resolveNode(pair.key());
    String upstream = topology.resolveNode(pair.value());
    if (node.equals(upstream)) {
      throw pair.key().createError(quoteText(node) + " cannot follow itself");
    }
    return new Action.Follow(node, upstream);
  }

  private Action parseChanges(YamlNode value) {
    Map<String, YamlNode> fields =
        value.isMap()
            ? value.parseFields("\"changes\"", List.of("slot", "publication", "node"))
            : Map.of("slot", value);
    YamlNode slot = fields.get("slot");
    if (slot == null) {
      throw value.createError("\"changes\" needs a \"slot\"");
    }
    YamlNode node = fields.get("node");
    return new Action.Changes(
        node == null ? topology.nodes().get(0).name() : topology.resolveNode(node),
        slot.parseText("the slot"),
        YamlNode.parseOptionalList(fields.get("publication")).stream()
            .map(name -> name.parseText("a publication's name"))
            .toList());
  }

  private static Action parseSleep(YamlNode value) {
    String text = value.parseText("the duration");
    long nanos = value.callWithLocation(() -> Unit.SECONDS.parse(text, 0, "sleep"));
    if (nanos > Unit.SECONDS.parse("1h", 0, "sleep")) {
      throw value.createError("a sleep may last at most 1h");
    }
    return new Action.Sleep(nanos, text);
  }

  private Action parseBreakpoint(YamlNode value, int skip) {
    String[] words = value.parseText("the actor").split("\\s+", -1);
    if (words.length != 3 || !words[1].equals("at")) {
      throw value.createError("\"hold\" needs the form ACTOR at POINT");
    }
    return new Action.SetBreakpoint(
        topology.resolveActor(value, words[0]),
        value.callWithLocation(() -> InjectionPoint.ofLabel(words[2])),
        skip);
  }
}

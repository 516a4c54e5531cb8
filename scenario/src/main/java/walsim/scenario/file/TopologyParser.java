package walsim.scenario.file;

import static walsim.scenario.file.YamlNode.quoteText;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.scenario.Scenario.NodeSpec;
import walsim.scenario.Variables;

/** Parses the nodes and sessions that a file declares, and resolves references to them. */
final class TopologyParser {
  private static final int MAX_NODES = 16;
  private static final int MAX_SESSIONS = 200;
  private static final List<String> PROCESSES =
      List.of(
          "startup",
          "wal-receiver",
          "checkpointer",
          "snapshot-logger",
          "archiver",
          "logical-sender",
          "apply-worker",
          "sync-worker");

  private record NodeDeclaration(YamlNode name, Map<String, YamlNode> fields) {}

  /** Ordered so that each node comes after its upstream. */
  private final Map<String, NodeSpec> nodes = new LinkedHashMap<>();

  private final Map<String, String> sessions = new LinkedHashMap<>();
  private final Dialect dialect;

  /** Reads the top-level keys {@code settings}, {@code nodes} and {@code sessions}. */
  TopologyParser(Map<String, YamlNode> topLevel, Dialect dialect) {
    this.dialect = dialect;
    List<String> sharedSettings = parseSettings(List.of(), topLevel.get("settings"));
    YamlNode declared = topLevel.get("nodes");
    if (declared == null) {
      nodes.put("primary", new NodeSpec("primary", null, sharedSettings));
      nodes.put("standby", new NodeSpec("standby", "primary", sharedSettings));
    } else {
      addNodesInUpstreamOrder(declared, parseDeclarations(declared), sharedSettings);
    }
    YamlNode sessionsNode = topLevel.get("sessions");
    if (sessionsNode != null) {
      sessionsNode.parseEntries("\"sessions\"").forEach(this::addSession);
    }
  }

  Dialect dialect() {
    return dialect;
  }

  List<NodeSpec> nodes() {
    return List.copyOf(nodes.values());
  }

  Map<String, String> sessions() {
    return Collections.unmodifiableMap(sessions);
  }

  String resolveNode(YamlNode name) {
    return name.parseName("node", nodes.keySet());
  }

  String resolveSessionOrNode(YamlNode name) {
    var names = new ArrayList<>(sessions.keySet());
    names.addAll(nodes.keySet());
    return name.parseName("session or node", names);
  }

  /** Returns {@code name} if it is a session or a node's process. */
  String resolveActor(YamlNode location, String name) {
    var actors = new ArrayList<>(sessions.keySet());
    for (String node : nodes.keySet()) {
      PROCESSES.forEach(process -> actors.add(node + "/" + process));
    }
    if (nodes.containsKey(name)) {
      throw location.createError(
          "an actor is a session or one process of a node, such as "
              + quoteText(name + "/startup"));
    }
    if (!actors.contains(name)) {
      throw location.createUnknownNameError("actor", name, actors);
    }
    return name;
  }

  private List<String> parseSettings(List<String> inherited, @Nullable YamlNode settingsNode) {
    var assignments = new ArrayList<>(inherited);
    if (settingsNode != null && !settingsNode.isNull()) {
      for (YamlNode.Entry entry : settingsNode.parseEntries("\"settings\"")) {
        String assignment = parseAssignment(entry);
        if (Variables.isReference(assignment)) {
          throw entry.value().createError("only a \"configure\" step can use a saved value");
        }
        assignments.add(assignment);
      }
    }
    return List.copyOf(assignments);
  }

  /** Parses the settings of a {@code configure} step. */
  List<String> parseSettingChanges(YamlNode settings) {
    return settings.parseEntries("the settings").stream().map(this::parseAssignment).toList();
  }

  private String parseAssignment(YamlNode.Entry entry) {
    String name = entry.name();
    String assignment = name + "=" + entry.value().parseTextOrEmpty("a setting's value");
    if (dialect == Dialect.POSTGRES && !name.toLowerCase(Locale.ROOT).startsWith("walsim.")) {
      if (!name.matches("[\\w.]+")) {
        throw entry.key().createError(quoteText(name) + " is not the name of a setting");
      }
    } else if (Variables.isReference(assignment)) {
      entry.key().callWithLocation(() -> Setting.ofLabel(name));
    } else {
      entry.key().callWithLocation(() -> Settings.DEFAULTS.with(List.of(assignment)));
    }
    return assignment;
  }

  private static Map<String, NodeDeclaration> parseDeclarations(YamlNode nodes) {
    var all = new ArrayList<NodeDeclaration>();
    if (nodes.isMap()) {
      for (YamlNode.Entry entry : nodes.parseEntries("\"nodes\"")) {
        YamlNode node = entry.value();
        all.add(
            new NodeDeclaration(
                entry.key(),
                node.isNull()
                    ? Map.of()
                    : node.parseFields("a node", List.of("upstream", "settings"))));
      }
    } else {
      for (YamlNode node : nodes.parseList("\"nodes\"")) {
        Map<String, YamlNode> fields =
            node.parseFields("a node", List.of("name", "upstream", "settings"));
        YamlNode name = fields.get("name");
        if (name == null) {
          throw node.createError("this node has no \"name\"");
        }
        all.add(new NodeDeclaration(name, fields));
      }
    }
    if (all.size() > MAX_NODES) {
      throw nodes.createError("a scenario may have at most " + MAX_NODES + " nodes");
    }
    var byName = new LinkedHashMap<String, NodeDeclaration>();
    for (NodeDeclaration node : all) {
      String name = parseDeclaredName(node.name, "a node's name");
      if (byName.put(name, node) != null) {
        throw node.name.createError("there are two nodes called " + quoteText(name));
      }
    }
    return byName;
  }

  private void addNodesInUpstreamOrder(
      YamlNode location, Map<String, NodeDeclaration> declared, List<String> sharedSettings) {
    var pending = new ArrayList<NodeSpec>();
    declared.forEach((name, node) -> {
      List<String> settings = parseSettings(sharedSettings, node.fields.get("settings"));
      YamlNode upstream = node.fields.get("upstream");
      if (upstream != null && !upstream.isNull()) {
        pending.add(new NodeSpec(name, upstream.parseName("node", declared.keySet()), settings));
      } else {
        nodes.put(name, new NodeSpec(name, null, settings));
      }
    });
    if (nodes.isEmpty()) {
      throw location.createError("one node must have no upstream, to be the first primary");
    }
    while (!pending.isEmpty()) {
      NodeSpec next =
          pending.stream()
              .filter(node -> nodes.containsKey(node.upstream()))
              .findFirst()
              .orElseThrow(() ->
                  location.createError(
                      "the upstreams of " + quoteText(pending.get(0).name()) + " form a cycle"));
      pending.remove(next);
      nodes.put(next.name(), next);
    }
  }

  private void addSession(YamlNode.Entry entry) {
    String name = parseDeclaredName(entry.key(), "a session's name");

    if (nodes.containsKey(name)
        || (StepParser.KEYS.contains(name) && !StepParser.SHADOWABLE_KEYS.contains(name))) {
      throw entry
          .key()
          .createError(
              "a session cannot be called "
                  + quoteText(name)
                  + ", which is "
                  + (nodes.containsKey(name) ? "a node" : "a reserved step key"));
    }
    if (sessions.size() == MAX_SESSIONS) {
      throw entry.key().createError("a scenario may have at most " + MAX_SESSIONS + " sessions");
    }
    sessions.put(name, resolveNode(entry.value()));
  }

  /**
   * Restricts the characters of a name, because it appears in prompts and in real servers' paths.
   */
  static String parseDeclaredName(YamlNode element, String description) {
    String name = element.parseText(description);
    if (!name.matches("[A-Za-z][A-Za-z0-9_-]{0,31}")) {
      throw element.createError(
          description
              + " must be a letter and up to 31 letters, digits, - or _, not "
              + quoteText(name));
    }
    return name;
  }
}

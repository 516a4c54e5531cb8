package walsim.scenario.file;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import walsim.engine.error.NameSuggester;
import walsim.server.output.TerminalEscaper;
import walsim.wal.InputException;

/**
 * A YAML value with its file and line. Each {@code description} parameter names the value in an
 * error message, as the subject of the sentence.
 */
record YamlNode(String file, Node node) {
  private static final int MAX_QUOTED_LENGTH = 60;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  /** One entry of a map. */
  record Entry(String name, YamlNode key, YamlNode value) {}

  int getLine() {
    return node.getStartMark().getLine() + 1;
  }

  /**
   * Returns the file's line number for the scalar's line at index {@code linesBefore}. Only a
   * {@code |} block preserves line breaks; other styles map to their first line.
   */
  int getLineOfText(int linesBefore) {
    return node instanceof ScalarNode scalar && scalar.getScalarStyle() == ScalarStyle.LITERAL
        ? getLine() + 1 + linesBefore
        : getLine();
  }

  boolean isMap() {
    return node instanceof MappingNode;
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  /** Whether this is an unquoted scalar that equals one of {@code words}. */
  boolean isPlainScalarIn(Set<String> words) {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && words.contains(scalar.getValue());
  }

  boolean isNull() {
    return isPlainScalarIn(NULLS);
  }

  /** Returns the scalar's text, or an empty string for null. */
  String parseTextOrEmpty(String description) {
    if (node instanceof ScalarNode scalar) {
      return isNull() ? "" : scalar.getValue();
    }
    throw createTypeError(description, "text");
  }

  String parseText(String description) {
    String text = parseTextOrEmpty(description).strip();
    if (text.isEmpty()) {
      throw createError(description + " is missing");
    }
    return text;
  }

  long parseInteger(String description, long minimum, long maximum) {
    String text = parseText(description);
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    if (number < minimum || number > maximum) {
      throw createError(
          description
              + " must be an integer from "
              + minimum
              + " to "
              + maximum
              + ", not "
              + quoteText(text));
    }
    return number;
  }

  List<YamlNode> parseList(String description) {
    if (!(node instanceof SequenceNode list)) {
      throw createTypeError(description, "a list");
    }
    var elements = new ArrayList<YamlNode>();
    for (Node child : list.getValue()) {
      elements.add(new YamlNode(file, child));
    }
    return elements;
  }

  /** Returns the elements of {@code names}: none if it is null, and itself if it is not a list. */
  static List<YamlNode> parseOptionalList(@Nullable YamlNode names) {
    if (names == null || names.isNull()) {
      return List.of();
    }
    return names.isList() ? names.parseList("names") : List.of(names);
  }

  List<YamlNode> parseNonEmptyList(String description) {
    List<YamlNode> elements = parseList(description);
    if (elements.isEmpty()) {
      throw createError(description + " is an empty list");
    }
    return elements;
  }

  /** Returns a map's entries in file order. Rejects a duplicate key. */
  List<Entry> parseEntries(String description) {
    if (!(node instanceof MappingNode map)) {
      throw createTypeError(description, "a map of \"key: value\" pairs");
    }
    var entries = new ArrayList<Entry>();
    var seen = new HashSet<String>();
    for (NodeTuple tuple : map.getValue()) {
      var key = new YamlNode(file, tuple.getKeyNode());
      String name = key.parseText("a key");
      if (!seen.add(name)) {
        throw key.createError("the key " + quoteText(name) + " appears twice");
      }
      entries.add(new Entry(name, key, new YamlNode(file, tuple.getValueNode())));
    }
    return entries;
  }

  /** Returns a map's values by key. Rejects a key that is not in {@code keys}. */
  Map<String, YamlNode> parseFields(String description, List<String> keys) {
    var fields = new LinkedHashMap<String, YamlNode>();
    for (Entry entry : parseEntries(description)) {
      fields.put(entry.key.parseName("key", keys), entry.value);
    }
    return fields;
  }

  /** Returns this scalar, which must be in {@code names}. {@code kind} is a noun such as "node". */
  String parseName(String kind, Collection<String> names) {
    String name = parseText("the " + kind);
    if (!names.contains(name)) {
      throw createUnknownNameError(kind, name, names);
    }
    return name;
  }

  InputException createUnknownNameError(String kind, String name, Collection<String> names) {
    String hint = NameSuggester.formatSuggestion(name, names);
    if (hint.isEmpty() && !names.isEmpty() && names.size() <= 10) {
      hint = ", only " + String.join(", ", names);
    }
    return createError("there is no " + kind + " " + quoteText(name) + hint);
  }

  /** Calls {@code parser}, and prefixes any {@link InputException} with this file and line. */
  <T> T callWithLocation(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (InputException e) {
      throw createError(String.valueOf(e.getMessage()));
    }
  }

  private InputException createTypeError(String description, String expectedType) {
    String actual =
        node instanceof ScalarNode scalar
            ? isNull() ? "nothing" : quoteText(scalar.getValue())
            : isMap() ? "a map" : "a list";
    return createError(description + " must be " + expectedType + ", not " + actual);
  }

  InputException createError(String cause) {
    return createError(file, getLine(), cause);
  }

  static InputException createError(String file, int line, String cause) {
    return new InputException(TerminalEscaper.escapeText(formatLocation(file, line) + cause));
  }

  static String formatLocation(String file, int line) {
    return file + ":" + line + ": ";
  }

  static String quoteText(String text) {
    return "\""
        + (text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text)
        + "\"";
  }
}

package walsim.postgres.script;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import walsim.postgres.DriverSql;
import walsim.wal.FileIo;

/**
 * The functions and variables that scripts can use.
 *
 * <p>In a resource, blank lines separate the definitions. A line that ends in {@code # if: FEATURE}
 * is kept only for a scenario with that {@link ScriptFeature}. Each {@link DriverSql} is a variable
 * with the suffix {@code _SQL}.
 */
final class ScriptLibrary {
  private static final List<String> RESOURCE_NAMES =
      List.of("main", "steps", "sessions", "nodes", "standbys", "progress", "waits", "changes");

  private static final Pattern DEFINED_NAME =
      Pattern.compile("(?m)^(?:readonly |declare (?:-A )?)?(\\w+)");
  private static final Pattern CONDITIONAL_LINE = Pattern.compile("(?m)^(.*) # if: (\\w+)\n");
  private static final Pattern COMMENT_LINE = Pattern.compile("(?m)^ *#.*");
  private static final Pattern WORD = Pattern.compile("\\w+");

  private final Map<String, String> definitions = new LinkedHashMap<>();

  /** The names that each definition refers to, among other words. */
  private final Map<String, List<String>> references = new LinkedHashMap<>();

  ScriptLibrary(Set<ScriptFeature> features) {
    for (String resourceName : RESOURCE_NAMES) {
      String source =
          CONDITIONAL_LINE
              .matcher(FileIo.readResource(ScriptLibrary.class, resourceName + ".bash"))
              .replaceAll(
                  line -> features.contains(ScriptFeature.ofLabel(line.group(2))) ? "$1\n" : "");
      for (String definition : source.strip().split("\n\n", -1)) {
        addDefinition(definition);
      }
    }
    for (DriverSql sql : DriverSql.values()) {
      defineConstant(sql + "_SQL", ShellWords.quoteWord(sql.getFormatString()));
    }
  }

  private void addDefinition(String definition) {
    String name = DEFINED_NAME.matcher(definition).results().findFirst().orElseThrow().group(1);
    Matcher words = WORD.matcher(COMMENT_LINE.matcher(definition).replaceAll(""));
    definitions.put(name, definition);
    references.put(name, words.results().map(MatchResult::group).toList());
  }

  /** {@code value} is the shell's syntax for a word or an array. */
  void defineConstant(String name, String value) {
    definitions.put(name, "readonly " + name + "=" + value);
  }

  /** Returns the definitions of {@code names} and of all that they use, in the library's order. */
  String formatDefinitions(Collection<String> names) {
    var usedNames = new HashSet<String>();
    var unvisited = new ArrayDeque<>(names);
    while (!unvisited.isEmpty()) {
      String name = unvisited.pop();
      if (usedNames.add(name)) {
        unvisited.addAll(references.getOrDefault(name, List.of()));
      }
    }
    return definitions.entrySet().stream()
        .filter(entry -> usedNames.contains(entry.getKey()))
        .map(Map.Entry::getValue)
        .collect(Collectors.joining("\n\n"));
  }
}

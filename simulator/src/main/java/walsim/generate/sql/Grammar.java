package walsim.generate.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rules of a grammar by name. Immutable.
 *
 * <p>A rule begins with {@code name:} or {@code recursive name:} at the start of a line, and
 * continues on indented lines. A line break or {@code " | "} separates its alternatives, unless the
 * line ends with a backslash. The prefix {@code 3* } gives an alternative a weight other than 1. A
 * line that begins with {@code #} is a comment. {@link GrammarExpander} defines the references.
 */
final class Grammar {
  private static final Pattern RULE_HEADER = Pattern.compile("(recursive )?([\\w.-]+):");
  private static final Pattern WEIGHT = Pattern.compile("(\\d+)\\* ");

  record Alternative(int weight, String template) {}

  /**
   * One nonterminal.
   *
   * @param isRecursive whether the rule can contain itself; its first alternative then does not
   */
  record Rule(boolean isRecursive, List<Alternative> alternatives) {}

  private final Map<String, Rule> rules = new HashMap<>();

  Grammar(String text) {
    List<Alternative> alternatives = new ArrayList<>();
    for (String line : text.replaceAll("\\\\\n +", "").split("\n", -1)) {
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      Matcher header = RULE_HEADER.matcher(line);
      boolean hasHeader = header.lookingAt();
      if (hasHeader) {
        alternatives = new ArrayList<>();
        if (rules.put(header.group(2), new Rule(header.group(1) != null, alternatives)) != null) {
          throw new IllegalArgumentException("the rule " + header.group(2) + " is defined twice");
        }
      }
      for (String alternative : line.substring(hasHeader ? header.end() : 0).split(" \\| ", -1)) {
        alternatives.add(parseAlternative(alternative.strip()));
      }
    }
  }

  private static Alternative parseAlternative(String text) {
    Matcher weight = WEIGHT.matcher(text);
    return weight.lookingAt()
        ? new Alternative(Integer.parseInt(weight.group(1)), text.substring(weight.end()))
        : new Alternative(1, text);
  }

  Rule getRule(String name) {
    Rule rule = rules.get(name);
    if (rule == null) {
      throw new IllegalArgumentException("the grammar has no rule " + name);
    }
    return rule;
  }
}

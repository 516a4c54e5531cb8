package walsim.generate.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Generates random text from a {@link Grammar}. Each instance disables some alternatives of each
 * rule and favours others (swarm testing).
 *
 * <table>
 *   <caption>The references in an alternative</caption>
 *   <tr><td>{@code <rule>}, {@code <rule?>}, {@code <rule*>}<td>The rule: once, at most once, or several times
 *   <tr><td>{@code <a|b|>}<td>One of these texts
 *   <tr><td>{@code <-3..9>}<td>An integer in this inclusive range
 *   <tr><td>{@code <T=rule>}<td>Nothing; assigns the rule's text to the variable T
 *   <tr><td>{@code <T>}, {@code <T.type>}<td>The value of T; the rule whose name begins with that value
 *   <tr><td>{@code <empty>}<td>Nothing
 * </table>
 */
final class GrammarExpander {
  /** A comparison operator does not match, because a space follows it. */
  private static final Pattern REFERENCE = Pattern.compile("<([^<>= ][^<>]*)>");

  private static final Pattern RANGE = Pattern.compile("(-?\\d+)\\.\\.(-?\\d+)");
  private static final int[] WEIGHT_FACTORS = {0, 1, 1, 1, 3};
  private static final int MAX_REPEAT_COUNT = 5;
  private static final int MAX_RECURSION_DEPTH = 4;

  private final Grammar grammar;
  private final RandomGenerator random;
  private final Map<String, String> variables = new HashMap<>();

  /** The templates of each rule that has been used, repeated according to their weights. */
  private final Map<String, List<String>> weightedTemplates = new HashMap<>();

  private int recursionDepth;

  GrammarExpander(Grammar grammar, RandomGenerator random) {
    this.grammar = grammar;
    this.random = random;
  }

  String expandRule(String name) {
    Grammar.Rule rule = grammar.getRule(name);
    List<String> templates = weightedTemplates.computeIfAbsent(name, _ -> applyWeights(rule));
    if (!rule.isRecursive()) {
      return expandTemplate(selectRandom(templates));
    }
    recursionDepth++;
    boolean endsRecursion = random.nextInt(MAX_RECURSION_DEPTH) < recursionDepth;
    String text = expandTemplate(endsRecursion ? templates.getFirst() : selectRandom(templates));
    recursionDepth--;
    return text;
  }

  /** Never disables the first alternative. */
  private List<String> applyWeights(Grammar.Rule rule) {
    var templates = new ArrayList<String>();
    for (Grammar.Alternative alternative : rule.alternatives()) {
      int factor = templates.isEmpty() ? 1 : WEIGHT_FACTORS[random.nextInt(WEIGHT_FACTORS.length)];
      templates.addAll(Collections.nCopies(factor * alternative.weight(), alternative.template()));
    }
    return templates;
  }

  private String expandTemplate(String template) {
    var text = new StringBuilder();
    int copiedEnd = 0;
    for (Matcher reference = REFERENCE.matcher(template); reference.find(); ) {
      text.append(template, copiedEnd, reference.start());
      copiedEnd = reference.end();
      String expansion = expandReference(reference.group(1));
      boolean leavesExtraSpace =
          (expansion.isEmpty() || expansion.startsWith(","))
              && (copiedEnd == template.length() || " ,;)".indexOf(template.charAt(copiedEnd)) >= 0)
              && !text.isEmpty()
              && text.charAt(text.length() - 1) == ' ';
      text.setLength(text.length() - (leavesExtraSpace ? 1 : 0));
      text.append(expansion);
    }
    return text.append(template, copiedEnd, template.length()).toString();
  }

  private String expandReference(String reference) {
    if (reference.contains("|")) {
      return selectRandom(List.of(reference.split("\\|", -1)));
    }
    Matcher range = RANGE.matcher(reference);
    if (range.matches()) {
      return String.valueOf(
          random.nextInt(Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)) + 1));
    }
    if (Character.isUpperCase(reference.charAt(0))) {
      return expandVariable(reference.substring(0, 1), reference.substring(1));
    }
    String name = reference.substring(0, reference.length() - 1);
    if (reference.endsWith("*")) {
      var parts = new ArrayList<String>();
      for (int count = 1 + random.nextInt(MAX_REPEAT_COUNT); count > 0; count--) {
        parts.add(expandRule(name));
      }
      return String.join(" ", parts);
    }
    if (reference.endsWith("?")) {
      return random.nextBoolean() ? expandRule(name) : "";
    }
    return reference.equals("empty") ? "" : expandRule(reference);
  }

  private String expandVariable(String variable, String suffix) {
    if (suffix.startsWith("=")) {
      variables.put(variable, expandRule(suffix.substring(1)));
      return "";
    }
    String value = requireNonNull(variables.get(variable), variable);
    return suffix.isEmpty() ? value : expandRule(value + suffix);
  }

  private String selectRandom(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

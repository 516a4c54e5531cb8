package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and matches the names in a query file, which are literal or quoted as in SQL. */
final class Identifiers {
  private static final String PART = "(?:\"(?:[^\"]++|\"\")++\"|[^\";.]++)";
  private static final String QUALIFIED_NAME = "(" + PART + ")(?:\\.(" + PART + "))?";
  private static final Pattern NAME_PATTERN = Pattern.compile(QUALIFIED_NAME);

  /** A semicolon separates items, unless it is inside a quoted identifier. */
  private static final Pattern ITEM_PATTERN =
      Pattern.compile("\\G[\\s\\h]*+(?<item>" + QUALIFIED_NAME + "|[^;]*+)[\\s\\h]*+(?:;|\\z)");

  private Identifiers() {}

  /** The non-empty items of a list, with their quotes and without the spaces around them. */
  static List<String> splitList(String list) {
    var items = new ArrayList<String>();
    for (Matcher matcher = ITEM_PATTERN.matcher(list); matcher.find(); ) {
      String item = matcher.group("item").strip();
      if (!CsvTable.normalizeCell(item).isEmpty()) {
        items.add(item);
      }
    }
    return items;
  }

  /**
   * The candidates that {@code text} names, under the strictest comparison that matches any: as a
   * quoted identifier, literally, after normalization, and ignoring case.
   *
   * @param getNameParts a candidate's name, after its schema if it has one
   */
  static <T> List<T> findMatches(
      Collection<T> candidates, Function<T, List<String>> getNameParts, String text) {
    List<String> quotedParts = parseQuotedName(text);
    String normalized =
        CsvTable.normalizeCell(quotedParts.isEmpty() ? text : String.join(".", quotedParts));
    List<Predicate<List<String>>> comparisons =
        List.of(
            parts -> quotedParts.equals(parts) || quotedParts.equals(List.of(parts.getLast())),
            parts -> matchesLiteral(parts, text),
            parts -> matchesNormalized(parts, normalized::equals),
            parts -> matchesNormalized(parts, normalized::equalsIgnoreCase));
    for (Predicate<List<String>> comparison : comparisons) {
      List<T> matches =
          candidates.stream()
              .filter(candidate -> comparison.test(getNameParts.apply(candidate)))
              .toList();
      if (!matches.isEmpty()) {
        return matches;
      }
    }
    return List.of();
  }

  static boolean matchesLiteral(List<String> parts, String text) {
    return parts.getLast().equals(text) || String.join(".", parts).equals(text);
  }

  private static boolean matchesNormalized(List<String> parts, Predicate<String> isEqual) {
    List<String> normalized = parts.stream().map(CsvTable::normalizeCell).toList();
    return !normalized.getLast().isEmpty()
        && (isEqual.test(normalized.getLast()) || isEqual.test(String.join(".", normalized)));
  }

  /** Empty unless {@code text} is a name in SQL's syntax with at least one quoted part. */
  private static List<String> parseQuotedName(String text) {
    Matcher matcher = NAME_PATTERN.matcher(text.strip());
    if (!text.contains("\"") || !matcher.matches()) {
      return List.of();
    }
    return matcher.group(2) == null
        ? List.of(removeQuotes(matcher.group(1)))
        : List.of(removeQuotes(matcher.group(1)), removeQuotes(matcher.group(2)));
  }

  private static String removeQuotes(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }
}

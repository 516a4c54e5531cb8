package walsim.engine.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Suggests a correction for a misspelled name, by edit distance. */
public final class NameSuggester {
  private NameSuggester() {}

  /** Returns an error message suffix that names the closest candidate; empty if none is close. */
  public static String formatSuggestion(String input, Collection<String> candidates) {
    String normalizedInput = input.toLowerCase(Locale.ROOT);
    return candidates.stream()
        .filter(candidate ->
            candidate.endsWith("." + normalizedInput)
                || candidate.startsWith(normalizedInput + "-")
                || computeEditDistance(normalizedInput, candidate)
                    <= Math.max(2, candidate.length() / 4))
        .min(Comparator.comparingInt(candidate -> computeEditDistance(normalizedInput, candidate)))
        .map(candidate -> "; did you mean \"" + candidate + "\"?")
        .orElse("");
  }

  private static int computeEditDistance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}

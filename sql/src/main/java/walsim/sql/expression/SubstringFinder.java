package walsim.sql.expression;

import java.util.ArrayList;
import java.util.List;

/**
 * Substring search in linear time (Knuth-Morris-Pratt). {@link String#indexOf(String)} is quadratic
 * in the worst case, and a statement cannot be cancelled within a function.
 */
final class SubstringFinder {
  /** Up to this length of the target, the JDK's search is at worst slower by a constant factor. */
  private static final int MAX_SHORT_LENGTH = 32;

  private final String target;

  /** For each prefix of a long target, the length of its longest proper prefix that is a suffix. */
  private final int[] borderLengths;

  SubstringFinder(String target) {
    this.target = target;
    this.borderLengths = new int[target.length() > MAX_SHORT_LENGTH ? target.length() : 0];
    for (int i = 1; i < borderLengths.length; i++) {
      borderLengths[i] = extendMatch(borderLengths[i - 1], target.charAt(i));
    }
  }

  private int extendMatch(int matchedLength, char next) {
    int length = matchedLength;
    while (length > 0 && target.charAt(length) != next) {
      length = borderLengths[length - 1];
    }
    return target.charAt(length) == next ? length + 1 : 0;
  }

  /** Returns the index of the first occurrence at or after {@code fromIndex}, or -1. */
  int findIndex(String text, int fromIndex) {
    if (borderLengths.length == 0) {
      return text.indexOf(target, fromIndex);
    }
    int matchedLength = 0;
    for (int i = fromIndex; i < text.length(); i++) {
      matchedLength = extendMatch(matchedLength, text.charAt(i));
      if (matchedLength == target.length()) {
        return i + 1 - matchedLength;
      }
    }
    return -1;
  }

  /** Returns the parts of {@code text} around the occurrences. An empty target has none. */
  List<String> splitText(String text) {
    var parts = new ArrayList<String>();
    int start = 0;
    for (int end = target.isEmpty() ? -1 : findIndex(text, 0);
        end >= 0;
        end = findIndex(text, start)) {
      parts.add(text.substring(start, end));
      start = end + target.length();
    }
    parts.add(text.substring(start));
    return parts;
  }
}

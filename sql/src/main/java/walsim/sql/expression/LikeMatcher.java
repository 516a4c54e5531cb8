package walsim.sql.expression;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** LIKE patterns, whose escape character is the backslash. */
final class LikeMatcher {
  /** A match cannot be cancelled, so its comparisons are limited, beyond a linear allowance. */
  private static final long MAX_EXTRA_STEP_COUNT = 100_000_000;

  private static final long STEPS_PER_CHARACTER = 16;

  private LikeMatcher() {}

  /** Backtracks only to the latest {@code %}, so the time is at most quadratic. */
  static boolean matchesPattern(String text, String pattern) {
    int textOffset = 0;
    int patternOffset = 0;
    int retryTextOffset = 0;
    int retryPatternOffset = -1;
    long remainingStepCount = MAX_EXTRA_STEP_COUNT + STEPS_PER_CHARACTER * text.length();
    while (textOffset < text.length()) {
      if (--remainingStepCount < 0) {
        throw new SqlException(
            SqlState.STATEMENT_TOO_COMPLEX,
            "a LIKE match needs more than " + MAX_EXTRA_STEP_COUNT + " character comparisons");
      }
      int actual = text.codePointAt(textOffset);
      int expected = patternOffset < pattern.length() ? pattern.codePointAt(patternOffset) : -1;
      patternOffset += Character.charCount(expected);
      if (expected == '%') {
        retryPatternOffset = patternOffset;
        retryTextOffset = textOffset;
        continue;
      }
      boolean isWildcard = expected == '_';
      if (expected == '\\') {
        if (patternOffset == pattern.length()) {
          throw new SqlException(
              SqlState.INVALID_ESCAPE_SEQUENCE, "LIKE pattern must not end with escape character");
        }
        expected = pattern.codePointAt(patternOffset);
        patternOffset += Character.charCount(expected);
      }
      if (isWildcard || expected == actual) {
        textOffset += Character.charCount(actual);
      } else if (retryPatternOffset < 0) {
        return false;
      } else {
        retryTextOffset = text.offsetByCodePoints(retryTextOffset, 1);
        textOffset = retryTextOffset;
        patternOffset = retryPatternOffset;
      }
    }
    while (pattern.startsWith("%", patternOffset)) {
      patternOffset++;
    }
    return patternOffset == pattern.length();
  }

  /** Rewrites a pattern whose escape character is {@code escape}, or none (like_escape). */
  static String convertEscapes(String pattern, String escape) {
    if (escape.codePointCount(0, escape.length()) > 1) {
      throw new SqlException(SqlState.INVALID_ESCAPE_SEQUENCE, "invalid escape string");
    }
    int escapeCodePoint = escape.isEmpty() ? -1 : escape.codePointAt(0);
    var converted = new StringBuilder();
    boolean afterEscape = false;
    for (int codePoint : pattern.codePoints().toArray()) {
      boolean isEscape = !afterEscape && codePoint == escapeCodePoint;
      if (isEscape || (!afterEscape && codePoint == '\\')) {
        converted.append('\\');
      }
      if (!isEscape) {
        converted.appendCodePoint(codePoint);
      }
      afterEscape = isEscape;
    }
    return converted.toString();
  }
}

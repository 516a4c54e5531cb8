package walsim.engine.type;

import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The lexical rules that the input functions share. */
final class Literals {
  private static final Pattern ANY_INTEGER =
      Pattern.compile(
          "([+-]?)(?:0[xX]((?:_?\\p{XDigit})++)|0[oO]((?:_?[0-7])++)|0[bB]((?:_?[01])++)|(\\d(?:_?\\d)*+))");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?");
  private static final Pattern DIGIT_SEPARATOR = Pattern.compile("(?<=\\d)_(?=\\d)");

  /** More digits than any number has. The time to parse them is quadratic. */
  static final int MAX_NUMBER_LENGTH = 150_000;

  /** Any number with this many digits fits in a long. */
  private static final int MAX_LONG_DIGITS = 18;

  private static final int[] RADIXES = {16, 8, 2, 10};

  private Literals() {}

  /** The white space of the C locale. */
  static boolean isSpace(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }

  static int skipSpaces(String text, int index) {
    while (index < text.length() && isSpace(text.charAt(index))) {
      index++;
    }
    return index;
  }

  static String stripSpaces(String text) {
    int start = skipSpaces(text, 0);
    int end = text.length();
    while (end > start && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Whether {@code text} is a number with an optional fraction and a lower-case exponent. */
  static boolean isDecimal(String text) {
    return DECIMAL.matcher(text).matches();
  }

  static String removeDigitSeparators(String text) {
    return DIGIT_SEPARATOR.matcher(text).replaceAll("");
  }

  /** For a literal that is not in a form that walsim reads, and that PostgreSQL may accept. */
  static SqlException createUnsupportedError(String text, String typeName, String supportedForm) {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED,
        "input \"%s\" for type %s is invalid or not supported: use %s"
            .formatted(text, typeName, supportedForm));
  }

  private static boolean isDecimalInteger(String text) {
    int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    int end = start;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end > start && end == text.length();
  }

  /** Returns the value of an integer literal, or null if {@code text} is not one. */
  static @Nullable BigInteger parseInteger(String text, TextFormat format) {
    if (text.length() > MAX_NUMBER_LENGTH) {
      return null;
    }
    if (isDecimalInteger(text)) {
      return text.length() <= MAX_LONG_DIGITS
          ? BigInteger.valueOf(Long.parseLong(text))
          : new BigInteger(text);
    }
    if (!format.hasRule(TextRule.NON_DECIMAL_INPUT)) {
      return null;
    }
    Matcher parts = ANY_INTEGER.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    int index = 0;
    while (parts.group(index + 2) == null) {
      index++;
    }
    return new BigInteger(parts.group(1) + parts.group(index + 2).replace("_", ""), RADIXES[index]);
  }
}

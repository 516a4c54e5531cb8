package walsim.server.output;

import java.util.HexFormat;

/**
 * Replaces the characters that act on a terminal with JSON's four-digit escapes: C0 and C1
 * controls, line separators, and format characters such as direction overrides.
 */
public final class TerminalEscaper {
  private TerminalEscaper() {}

  /** Escapes line ends too, so the result is one line. */
  public static String escapeText(String text) {
    return escapeFrom(text, 0);
  }

  /**
   * Leaves the document's value unchanged. The generator has escaped the C0 controls in strings, so
   * those that remain are indentation; all other matches are inside strings.
   */
  static String escapeJson(String json) {
    return escapeFrom(json, ' ');
  }

  private static String escapeFrom(String text, int firstCodePoint) {
    var escaped = new StringBuilder(text.length());
    for (int index = 0; index < text.length(); ) {
      int codePoint = text.codePointAt(index);
      if (codePoint >= firstCodePoint && requiresEscape(codePoint)) {
        for (char codeUnit : Character.toChars(codePoint)) {
          escaped.append("\\u").append(HexFormat.of().toHexDigits(codeUnit));
        }
      } else {
        escaped.appendCodePoint(codePoint);
      }
      index += Character.charCount(codePoint);
    }
    return escaped.toString();
  }

  public static boolean requiresEscape(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}

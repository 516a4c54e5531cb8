package walsim.analysis.cancellation;

import java.util.Locale;

/** Finds names in the text of a statement, which may be truncated and in any dialect. */
final class StatementWords {
  private final String text;

  StatementWords(String statement) {
    this.text = statement.toLowerCase(Locale.ROOT);
  }

  /** Whether the statement sends a table to a client, as those of pg_dump do. */
  boolean isCopy() {
    return text.startsWith("copy ");
  }

  /** Whether the statement has {@code name} as a whole identifier, quoted or not, in any case. */
  boolean containsName(String name) {
    String word = name.toLowerCase(Locale.ROOT).replace("\"", "\"\"");
    for (int at = text.indexOf(word); at >= 0 && !word.isEmpty(); at = text.indexOf(word, at + 1)) {
      if (!isIdentifierPart(at - 1) && !isIdentifierPart(at + word.length())) {
        return true;
      }
    }
    return false;
  }

  private boolean isIdentifierPart(int index) {
    if (index < 0 || index >= text.length()) {
      return false;
    }
    char character = text.charAt(index);
    return Character.isLetterOrDigit(character) || character == '_' || character == '$';
  }
}

package walsim.engine.type;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** A position in the literal of an array, a composite value, a range or a multirange. */
public final class LiteralScanner {
  private final String text;
  private final String kind;
  private int index;

  /** {@code kind} is the word in "malformed ... literal". */
  public LiteralScanner(String text, String kind) {
    this.text = text;
    this.kind = kind;
  }

  public LiteralScanner skipSpaces() {
    index = Literals.skipSpaces(text, index);
    return this;
  }

  /** Whether the next character is one of {@code characters}. */
  boolean isAt(String characters) {
    return index < text.length() && characters.indexOf(text.charAt(index)) >= 0;
  }

  /** Consumes {@code token}, in any letter case, if it is next. */
  boolean acceptToken(String token) {
    boolean matches = text.regionMatches(true, index, token, 0, token.length());
    index += matches ? token.length() : 0;
    return matches;
  }

  public void requireToken(String token) {
    if (!acceptToken(token)) {
      throw createError();
    }
  }

  public void requireEnd() {
    if (skipSpaces().index < text.length()) {
      throw createError();
    }
  }

  char readCharacter() {
    if (index == text.length()) {
      throw createError();
    }
    return text.charAt(index++);
  }

  /** Reads a field or a bound, up to an unquoted terminator. Returns null if there is no text. */
  public @Nullable String readField(String terminators) {
    if (isAt(terminators)) {
      return null;
    }
    var field = new StringBuilder();
    boolean isQuoted = false;
    while (isQuoted || !isAt(terminators)) {
      char character = readCharacter();
      if (character == '\\' || (character == '"' && isQuoted && isAt("\""))) {
        field.append(readCharacter());
      } else if (character == '"') {
        isQuoted = !isQuoted;
      } else {
        field.append(character);
      }
    }
    return field.toString();
  }

  SqlException createError() {
    return new SqlException(
        SqlState.INVALID_TEXT_REPRESENTATION, "malformed " + kind + " literal: \"" + text + "\"");
  }
}

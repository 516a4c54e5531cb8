package walsim.sql;

/**
 * A lexical token at the character offsets from {@code start} to {@code end}, exclusive.
 *
 * @param value lower case for a word, the unescaped content for a quoted token, and otherwise the
 *     source text
 */
record Token(Kind kind, String value, int start, int end) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    /** psql's {@code :'name'}. */
    VARIABLE,
    /** {@code $1}, whose value is the digits. */
    PARAMETER,
    NUMBER,
    SYMBOL,
    END
  }

  boolean matchesText(String wordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equals(wordOrSymbol);
  }

  /** Whether it is a number that has only digits. */
  boolean isInteger() {
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) < '0' || value.charAt(i) > '9') {
        return false;
      }
    }
    return kind == Kind.NUMBER;
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  boolean endsStatement() {
    return kind == Kind.END || matchesText(";");
  }
}

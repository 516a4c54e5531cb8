package walsim.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.Token.Kind;

/** Splits SQL into tokens by PostgreSQL's rules, and drops white space and comments. */
final class Tokenizer {
  static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";

  /** An operator that has none of these cannot end in a sign, so that {@code a<-1} has two. */
  private static final String NON_STANDARD_OPERATOR_CHARACTERS = "~!@#%^&|`?";

  /** It bounds the memory of a parse. */
  private static final int MAX_TOKEN_COUNT = 4_000_000;

  private static final int MAX_PARAMETER_DIGITS = 9;

  private final SqlSource source;
  private final String text;
  private int offset;

  private Tokenizer(SqlSource source) {
    this.source = source;
    this.text = source.text();
  }

  /** The last token is an {@link Kind#END}. */
  static List<Token> tokenize(SqlSource source) {
    var tokenizer = new Tokenizer(source);
    var tokens = new ArrayList<Token>();
    while (tokenizer.skipToNextToken()) {
      if (tokens.size() == MAX_TOKEN_COUNT) {
        throw new SqlException(
            SqlState.STATEMENT_TOO_COMPLEX,
            "a query string may have at most " + MAX_TOKEN_COUNT + " tokens");
      }
      tokens.add(tokenizer.readToken());
    }
    int end = tokens.isEmpty() ? 0 : tokens.getLast().end();
    tokens.add(new Token(Kind.END, "", end, end));
    return tokens;
  }

  private boolean skipToNextToken() {
    while (offset < text.length()) {
      char next = text.charAt(offset);
      if (next == ' ' || next == '\n' || next == '\t' || next == '\r' || next == '\f') {
        offset++;
      } else if (next == '-' && text.startsWith("--", offset)) {
        skipWhile(c -> c != '\n' && c != '\r');
      } else if (next == '/' && text.startsWith("/*", offset)) {
        skipBlockComment();
      } else {
        return true;
      }
    }
    return false;
  }

  private void skipBlockComment() {
    int start = offset;
    int depth = 0;
    do {
      if (offset == text.length()) {
        throw source.createSyntaxError(start, "unterminated /* comment");
      }
      int depthDelta = text.startsWith("/*", offset) ? 1 : text.startsWith("*/", offset) ? -1 : 0;
      depth += depthDelta;
      offset += depthDelta == 0 ? 1 : 2;
    } while (depth > 0);
  }

  private Token readToken() {
    int start = offset;
    char first = text.charAt(offset);
    if (first == '\'' || first == '"') {
      return readQuotedToken(first == '"' ? Kind.QUOTED_NAME : Kind.STRING, start);
    }
    if (first == ':' && text.startsWith(":'", offset)) {
      offset++;
      return readQuotedToken(Kind.VARIABLE, start);
    }
    if (Character.isSpaceChar(first)) {
      throw source.createSyntaxError(
          start,
          String.format("invalid whitespace character U+%04X; use an ASCII space", (int) first));
    }
    if ((first == 'e' || first == 'E') && text.startsWith("'", offset + 1)) {
      EscapeString string = EscapeString.read(source, start);
      offset = string.end();
      return new Token(Kind.STRING, string.value(), start, offset);
    }
    if (isLetter(first)) {
      return readWord(start);
    }
    if (isDigit(first)
        || (first == '.' && offset + 1 < text.length() && isDigit(text.charAt(offset + 1)))) {
      // Trailing letters are part of the token, so that an error quotes all of 1e6 or 5s.
      skipWhile(c -> isLetter(c) || isDigit(c) || c == '.');
      if (isExponentSignNext()) {
        offset++;
        skipWhile(c -> isLetter(c) || isDigit(c));
      }
      return new Token(Kind.NUMBER, text.substring(start, offset), start, offset);
    }
    if (first == '$') {
      return readDollarToken(start);
    }
    if (OPERATOR_CHARACTERS.indexOf(first) >= 0) {
      skipOperator();
    } else {
      offset += text.startsWith("::", offset) ? 2 : 1;
    }
    return new Token(Kind.SYMBOL, text.substring(start, offset), start, offset);
  }

  private Token readWord(int start) {
    boolean hasUpperCase = false;
    for (; offset < text.length(); offset++) {
      char next = text.charAt(offset);
      if (!isLetter(next) && !isDigit(next) && next != '$') {
        break;
      }
      hasUpperCase |= next >= 'A' && next <= 'Z';
    }
    String word = text.substring(start, offset);
    return new Token(Kind.WORD, hasUpperCase ? foldToLowerCase(word) : word, start, offset);
  }

  private boolean isExponentSignNext() {
    return offset + 1 < text.length()
        && Character.toLowerCase(text.charAt(offset - 1)) == 'e'
        && isSign(text.charAt(offset))
        && isDigit(text.charAt(offset + 1));
  }

  private void skipOperator() {
    int start = offset;
    boolean canEndInSign = false;
    do {
      canEndInSign |= NON_STANDARD_OPERATOR_CHARACTERS.indexOf(text.charAt(offset)) >= 0;
      offset++;
    } while (offset < text.length()
        && OPERATOR_CHARACTERS.indexOf(text.charAt(offset)) >= 0
        && !text.startsWith("--", offset)
        && !text.startsWith("/*", offset));
    if (offset - start > TokenStream.MAX_NAME_BYTES) {
      throw source.createSyntaxError(
          start, "an operator is longer than " + TokenStream.MAX_NAME_BYTES + " bytes");
    }
    while (!canEndInSign && offset - start > 1 && isSign(text.charAt(offset - 1))) {
      offset--;
    }
  }

  /** Reads a parameter, a dollar-quoted string, or else a symbol such as {@code $i}. */
  private Token readDollarToken(int start) {
    offset++;
    skipWhile(Tokenizer::isDigit);
    if (offset > start + 1) {
      if (offset - start - 1 > MAX_PARAMETER_DIGITS) {
        throw source.createSyntaxError(start, "parameter number too large");
      }
      return new Token(Kind.PARAMETER, text.substring(start + 1, offset), start, offset);
    }
    if (offset < text.length() && isLetter(text.charAt(offset))) {
      skipWhile(c -> isLetter(c) || isDigit(c));
    }
    if (!text.startsWith("$", offset)) {
      return new Token(Kind.SYMBOL, text.substring(start, offset), start, offset);
    }
    int valueStart = offset + 1;
    int valueEnd = text.indexOf(text.substring(start, valueStart), valueStart);
    if (valueEnd < 0) {
      throw source.createSyntaxError(start, "unterminated dollar-quoted string");
    }
    offset = valueEnd + valueStart - start;
    return createQuotedToken(Kind.STRING, text.substring(valueStart, valueEnd), start);
  }

  /** Reads a quoted token, in which a doubled quote character is an escaped one. */
  private Token readQuotedToken(Kind kind, int start) {
    char quote = text.charAt(offset);
    var value = new StringBuilder();
    while (true) {
      int closingQuoteIndex = text.indexOf(quote, offset + 1);
      if (closingQuoteIndex < 0) {
        throw source.createSyntaxError(start, "unterminated quoted text: missing closing " + quote);
      }
      value.append(text, offset + 1, closingQuoteIndex);
      offset = closingQuoteIndex + 1;
      if (offset == text.length() || text.charAt(offset) != quote) {
        break;
      }
      value.append(quote);
    }
    return createQuotedToken(kind, value.toString(), start);
  }

  private Token createQuotedToken(Kind kind, String value, int start) {
    if (value.indexOf('\0') >= 0) {
      throw source.createSyntaxError(start, "quoted text cannot contain a zero byte");
    }
    return new Token(kind, value, start, offset);
  }

  private void skipWhile(IntPredicate predicate) {
    while (offset < text.length() && predicate.test(text.charAt(offset))) {
      offset++;
    }
  }

  /** PostgreSQL folds only ASCII letters in UTF-8. */
  private static String foldToLowerCase(String word) {
    char[] letters = word.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] >= 'A' && letters[i] <= 'Z') {
        letters[i] = Character.toLowerCase(letters[i]);
      }
    }
    return new String(letters);
  }

  private static boolean isLetter(int c) {
    return (c >= 'a' && c <= 'z')
        || (c >= 'A' && c <= 'Z')
        || c == '_'
        || (c >= 0x80 && !Character.isSpaceChar(c));
  }

  private static boolean isSign(char c) {
    return c == '+' || c == '-';
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }
}

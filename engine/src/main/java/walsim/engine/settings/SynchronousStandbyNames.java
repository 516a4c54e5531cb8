package walsim.engine.settings;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import walsim.engine.error.SqlState;

/**
 * A value of synchronous_standby_names (syncrep_gram.y).
 *
 * @param count the number of standbys whose replies a commit waits for; 0 for the empty string
 * @param names application names, in which {@code *} matches any
 */
public record SynchronousStandbyNames(Method method, int count, List<String> names) {
  /** How the synchronous standbys are selected among those that match a name. */
  public enum Method {
    /** {@code FIRST n}: the connected standbys whose names are listed first. */
    PRIORITY,
    /** {@code ANY n}: those that reply first. */
    QUORUM
  }

  /** Commits wait for no standby. */
  public static final SynchronousStandbyNames NONE =
      new SynchronousStandbyNames(Method.PRIORITY, 0, List.of());

  /** Throws {@link InvalidSettingException} if the text is invalid. */
  public static SynchronousStandbyNames parse(String text) {
    return text.isEmpty() ? NONE : new Parser(text).parseValue();
  }

  /** The check hook of the setting. */
  static String validate(String text, String settingName) {
    var _ = parse(text);
    return text;
  }

  public boolean isEmpty() {
    return count == 0;
  }

  /**
   * Returns the sync_priority of a standby, or 0 if no name matches (SyncRepGetStandbyPriority).
   */
  public int getPriority(String applicationName) {
    for (int index = 0; index < names.size(); index++) {
      if (names.get(index).equals("*") || names.get(index).equalsIgnoreCase(applicationName)) {
        return method == Method.PRIORITY ? index + 1 : 1;
      }
    }
    return 0;
  }

  private static final class Parser {
    private enum TokenKind {
      NAME,
      NUMBER,
      KEYWORD,
      SYMBOL,
      END
    }

    private final String text;
    private int position;
    private TokenKind kind = TokenKind.END;
    private String token = "";

    Parser(String text) {
      this.text = text;
    }

    SynchronousStandbyNames parseValue() {
      readToken();
      Method method = Method.PRIORITY;
      boolean hasKeyword = kind == TokenKind.KEYWORD;
      if (hasKeyword) {
        method = token.equalsIgnoreCase("any") ? Method.QUORUM : Method.PRIORITY;
        readToken();
        require(kind == TokenKind.NUMBER);
      }
      boolean startsWithNumber = kind == TokenKind.NUMBER;
      String first = readName();
      boolean hasCount = startsWithNumber && skipSymbol("(");
      require(hasCount || !hasKeyword);
      var names = new ArrayList<>(List.of(hasCount ? readName() : first));
      while (skipSymbol(",")) {
        names.add(readName());
      }
      require(!hasCount || skipSymbol(")"));
      require(kind == TokenKind.END);
      return new SynchronousStandbyNames(
          method, hasCount ? parseCount(first) : 1, List.copyOf(names));
    }

    private int parseCount(String digits) {
      var count = new BigInteger(digits);
      if (count.signum() == 0) {
        throw InvalidSettingException.ofInvalidValue(
            "number of synchronous standbys (0) must be greater than zero");
      }
      if (count.bitLength() >= Integer.SIZE) {
        throw InvalidSettingException.ofInvalidValue(
            "number of synchronous standbys (" + digits + ") is out of range");
      }
      return count.intValue();
    }

    private String readName() {
      require(kind == TokenKind.NAME || kind == TokenKind.NUMBER);
      String name = token;
      readToken();
      return name;
    }

    private boolean skipSymbol(String symbol) {
      boolean matches = kind == TokenKind.SYMBOL && token.equals(symbol);
      if (matches) {
        readToken();
      }
      return matches;
    }

    private void readToken() {
      skipWhile(Character::isWhitespace);
      if (position == text.length()) {
        kind = TokenKind.END;
        return;
      }
      int start = position;
      char first = text.charAt(position++);
      if (first == '"') {
        kind = TokenKind.NAME;
        token = readQuotedName();
      } else if (isDigit(first)) {
        skipWhile(Parser::isDigit);
        kind = TokenKind.NUMBER;
        token = text.substring(start, position);
      } else if (isLetter(first)) {
        skipWhile(next -> isLetter(next) || isDigit(next) || next == '$');
        token = text.substring(start, position);
        boolean isKeyword = token.equalsIgnoreCase("any") || token.equalsIgnoreCase("first");
        kind = isKeyword ? TokenKind.KEYWORD : TokenKind.NAME;
      } else {
        kind = first == '*' ? TokenKind.NAME : TokenKind.SYMBOL;
        token = String.valueOf(first);
      }
    }

    private String readQuotedName() {
      var name = new StringBuilder();
      while (position < text.length()) {
        char next = text.charAt(position++);
        if (next == '"') {
          if (!text.startsWith("\"", position)) {
            return name.toString();
          }
          position++;
        }
        name.append(next);
      }
      throw createSyntaxError("unterminated quoted identifier at end of input");
    }

    private void skipWhile(IntPredicate predicate) {
      while (position < text.length() && predicate.test(text.charAt(position))) {
        position++;
      }
    }

    private static boolean isDigit(int character) {
      return character >= '0' && character <= '9';
    }

    private static boolean isLetter(int character) {
      return character > 0x7F || character == '_' || Character.isLetter(character);
    }

    private void require(boolean isExpectedToken) {
      if (!isExpectedToken) {
        throw createSyntaxError(
            kind == TokenKind.END
                ? "syntax error at end of input"
                : "syntax error at or near \"" + token + "\"");
      }
    }

    private InvalidSettingException createSyntaxError(String detail) {
      var error =
          new InvalidSettingException(
              SqlState.SYNTAX_ERROR,
              "invalid value for parameter \"synchronous_standby_names\": \"" + text + "\"");
      error.withDetail(detail);
      return error;
    }
  }
}

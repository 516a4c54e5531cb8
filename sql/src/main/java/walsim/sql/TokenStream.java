package walsim.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import walsim.sql.Token.Kind;

/** A read position in a token list, with parsers for identifiers, literals and lists. */
final class TokenStream {
  static final int MAX_NAME_BYTES = 63;

  /** The keywords that PostgreSQL accepts as a table name only if they are quoted. */
  private static final Set<String> RESERVED_KEYWORDS =
      Set.of(
          """
          all analyse analyze and any array as asc asymmetric authorization binary both case cast \
          check collate collation column concurrently constraint create cross current_catalog \
          current_date current_role current_schema current_time current_timestamp current_user \
          default deferrable desc distinct do else end except false fetch for foreign freeze from \
          full grant group having ilike in initially inner intersect into is isnull join lateral \
          leading left like limit localtime localtimestamp natural not notnull null offset on only \
          or order outer overlaps placing primary references returning right select session_user \
          similar some symmetric table tablesample then to trailing true union unique user using \
          variadic verbose when where window with\
          """
              .split(" ", -1));

  private final SqlSource source;
  private final List<Token> tokens;
  private int tokenIndex;
  private int nestingDepth;

  /** The number of characters before {@link #countedOffset}, which only advances. */
  private int characterCount;

  private int countedOffset;

  TokenStream(SqlSource source) {
    this.source = source;
    this.tokens = Tokenizer.tokenize(source);
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int lookahead) {
    return tokens.get(Math.min(tokenIndex + lookahead, tokens.size() - 1));
  }

  Token consume() {
    return tokens.get(tokenIndex++);
  }

  /** Returns the one-based character position of the next token. */
  int getPosition() {
    characterCount += source.text().codePointCount(countedOffset, peek().start());
    countedOffset = peek().start();
    return characterCount + 1;
  }

  /** Counts one level of the parser's recursion, up to {@link Expression#MAX_DEPTH}. */
  void enterNesting() {
    SqlErrors.checkDepth(++nestingDepth);
  }

  void leaveNesting() {
    nestingDepth--;
  }

  boolean accept(String tokenText) {
    boolean found = peek().matchesText(tokenText);
    tokenIndex += found ? 1 : 0;
    return found;
  }

  /** Consumes the next tokens if they match all of {@code tokenTexts}, and otherwise none. */
  boolean accept(String... tokenTexts) {
    for (int i = 0; i < tokenTexts.length; i++) {
      if (!peek(i).matchesText(tokenTexts[i])) {
        return false;
      }
    }
    tokenIndex += tokenTexts.length;
    return true;
  }

  /** Consumes the next token if it is one of {@code words}. */
  boolean acceptAny(String... words) {
    for (String word : words) {
      if (accept(word)) {
        return true;
      }
    }
    return false;
  }

  void expect(String... tokenTexts) {
    for (String word : tokenTexts) {
      if (!accept(word)) {
        throw createUnexpectedTokenError("\"" + word + "\"");
      }
    }
  }

  /**
   * Parses an identifier. {@code description} describes it in errors, for example "a table name".
   */
  String parseIdentifier(String description) {
    if (isReservedKeyword(peek())) {
      throw source.createTokenError(
          peek(),
          "expected " + description + ", but found the reserved word " + source.quoteToken(peek()));
    }
    return parseLabel(description);
  }

  static boolean isReservedKeyword(Token token) {
    return token.kind() == Kind.WORD && RESERVED_KEYWORDS.contains(token.value());
  }

  /** Parses a name after AS or a period, where reserved words are allowed. */
  String parseLabel(String description) {
    Token token = peek();
    if (!token.isName() || token.value().isEmpty()) {
      throw createUnexpectedTokenError(description);
    }
    if (token.value().length() > MAX_NAME_BYTES / 3
        && token.value().getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw createSyntaxError(
          "the name " + source.quoteToken(token) + " is longer than " + MAX_NAME_BYTES + " bytes");
    }
    return consume().value();
  }

  /** Parses the name of a relation, which may have the schema {@code public}. */
  String parseTableName() {
    QualifiedName name = TypeNameParser.parseQualifiedName(this, "a table name");
    if (name.schema() != null && !name.schema().equals(QualifiedName.USER_SCHEMA)) {
      throw SqlErrors.createUnsupportedError("relations outside the schema public");
    }
    return name.name();
  }

  /** Parses {@code (name, ...)}, or returns an empty list if no parenthesis is next. */
  List<String> parseOptionalColumnList() {
    if (!accept("(")) {
      return List.of();
    }
    List<String> names = parseCommaSeparatedList(() -> parseIdentifier("a column name"));
    expect(")");
    return names;
  }

  /** Throws SQLSTATE 0A000 for {@code feature} if one of {@code words} is next. */
  void rejectAny(String feature, String... words) {
    if (acceptAny(words)) {
      throw SqlErrors.createUnsupportedError(feature);
    }
  }

  /** Returns the 0A000 error for {@code command} and the next word, or else a syntax error. */
  RuntimeException createUnsupportedVariantError(String command) {
    return peek().kind() == Kind.WORD
        ? SqlErrors.createUnsupportedError(command + " " + peek().value().toUpperCase(Locale.ROOT))
        : createUnexpectedTokenError("a keyword");
  }

  /** Parses the value of a boolean option, which is true if the value is omitted. */
  boolean parseOptionalBoolean() {
    if (peek().matchesText(",") || peek().matchesText(")")) {
      return true;
    }
    String word = peek().value().toLowerCase(Locale.ROOT);
    if (!List.of("true", "on", "1", "false", "off", "0").contains(word)) {
      throw createSyntaxError("the option requires a Boolean value");
    }
    consume();
    return word.equals("true") || word.equals("on") || word.equals("1");
  }

  long parseSignedBigint() {
    return parseBigint(!accept("+") && accept("-"));
  }

  String parseStringLiteral(String description) {
    if (peek().kind() != Kind.STRING) {
      throw createUnexpectedTokenError(description + " in single quotes");
    }
    return consume().value();
  }

  /** Parses an unsigned integer literal as a bigint, and negates it if {@code negative}. */
  long parseBigint(boolean negative) {
    if (!peek().isInteger()) {
      throw createUnexpectedTokenError("an integer");
    }
    try {
      long number = Long.parseLong((negative ? "-" : "") + peek().value());
      tokenIndex++;
      return number;
    } catch (NumberFormatException _) {
      throw createSyntaxError(source.quoteToken(peek()) + " is out of range for a bigint");
    }
  }

  /** Parses a row count, and caps it at {@link Integer#MAX_VALUE}, which no table exceeds. */
  int parseRowCount() {
    return (int) Math.min(parseBigint(false), Integer.MAX_VALUE);
  }

  <T> List<T> parseCommaSeparatedList(Supplier<T> elementParser) {
    var elements = new ArrayList<T>();
    do {
      elements.add(elementParser.get());
    } while (accept(","));
    return List.copyOf(elements);
  }

  /** Returns the source text from {@code first} through the last consumed token. */
  String getTextFrom(Token first) {
    return source.text().substring(first.start(), tokens.get(tokenIndex - 1).end());
  }

  RuntimeException createUnexpectedTokenError(String description) {
    return createTokenError(peek(), description, "");
  }

  RuntimeException createTokenError(Token token, String description, String messageSuffix) {
    return source.createTokenError(
        token,
        "expected " + description + ", but found " + source.quoteToken(token) + messageSuffix);
  }

  RuntimeException createSyntaxError(String cause) {
    return source.createSyntaxError(peek().start(), cause);
  }
}

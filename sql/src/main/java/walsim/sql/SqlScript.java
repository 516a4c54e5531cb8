package walsim.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * What a client such as psql does to SQL text without parsing it: it splits the text into
 * statements, and substitutes variables. Text that cannot be tokenized causes an exception.
 */
public final class SqlScript {
  private SqlScript() {}

  /** The text of one statement, without its semicolon, and its zero-based first line. */
  public record Part(String text, int lineIndex) {}

  /**
   * One token, at the character offsets from {@code start} to {@code end}, exclusive.
   *
   * @param text the source text, in lower case for an unquoted word
   */
  public record Lexeme(String text, int start, int end, boolean isStringLiteral) {}

  /**
   * Splits {@code text} at the semicolons outside parentheses, and skips empty statements.
   *
   * @param locationPrefix returns the prefix of an error message for a zero-based line index
   */
  public static List<Part> splitStatements(String text, IntFunction<String> locationPrefix) {
    var parts = new ArrayList<Part>();
    int start = -1;
    int end = 0;
    int depth = 0;
    int lineIndex = 0;
    int countedEnd = 0;
    for (Token token : Tokenizer.tokenize(new SqlSource(text, locationPrefix))) {
      depth += token.matchesText("(") ? 1 : token.matchesText(")") ? -1 : 0;
      if (token.kind() != Token.Kind.END && (depth > 0 || !token.matchesText(";"))) {
        start = start < 0 ? token.start() : start;
        end = token.end();
      } else if (start >= 0) {
        for (; countedEnd < start; countedEnd++) {
          lineIndex += text.charAt(countedEnd) == '\n' ? 1 : 0;
        }
        parts.add(new Part(text.substring(start, end), lineIndex));
        start = -1;
      }
    }
    return parts;
  }

  /** Returns the tokens of {@code text}. */
  public static List<Lexeme> listLexemes(String text) {
    var lexemes = new ArrayList<Lexeme>();
    for (Token token : tokenize(text)) {
      if (token.kind() != Token.Kind.END) {
        lexemes.add(
            new Lexeme(
                token.kind() == Token.Kind.WORD
                    ? token.value()
                    : text.substring(token.start(), token.end()),
                token.start(),
                token.end(),
                token.kind() == Token.Kind.STRING));
      }
    }
    return lexemes;
  }

  /** Replaces each {@code :'name'} by a string literal with the value of that name. */
  public static String substituteVariables(String text, UnaryOperator<String> valueByName) {
    if (!text.contains(":'")) {
      return text;
    }
    var result = new StringBuilder();
    int copiedEnd = 0;
    for (Token token : tokenize(text)) {
      if (token.kind() == Token.Kind.VARIABLE) {
        result.append(text, copiedEnd, token.start());
        result.append(Quoting.quoteLiteral(valueByName.apply(token.value())));
        copiedEnd = token.end();
      }
    }
    return result.append(text, copiedEnd, text.length()).toString();
  }

  private static List<Token> tokenize(String text) {
    return Tokenizer.tokenize(new SqlSource(text, _ -> ""));
  }
}

package walsim.sql;

import static java.util.Objects.requireNonNull;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.InputException;

/**
 * SQL text, with the formatting of its syntax errors.
 *
 * @param locationPrefix returns the prefix of an error message for a zero-based line index. It is
 *     null for a client's text, whose errors have PostgreSQL's form
 */
record SqlSource(String text, @Nullable IntFunction<String> locationPrefix) {
  private static final int MAX_QUOTED_LENGTH = 40;

  /** Returns a {@link SqlException} for a client, and otherwise an {@link InputException}. */
  RuntimeException createSyntaxError(int offset, String cause) {
    return locationPrefix == null
        ? new SqlException(SqlState.SYNTAX_ERROR, cause).withPosition(getPosition(offset))
        : createInputError(offset, cause);
  }

  /** Returns the error for a token that the grammar does not allow. Clients get no cause. */
  RuntimeException createTokenError(Token token, String cause) {
    if (locationPrefix != null) {
      return createInputError(token.start(), cause);
    }
    return token.kind() == Token.Kind.END
        ? createSyntaxError(text.length(), "syntax error at end of input")
        : createSyntaxError(token.start(), "syntax error at or near " + quoteText(token));
  }

  InputException createInputError(int offset, String cause) {
    int lineIndex = (int) text.chars().limit(offset).filter(c -> c == '\n').count();
    return new InputException(requireNonNull(locationPrefix).apply(lineIndex) + cause);
  }

  private int getPosition(int offset) {
    return text.codePointCount(0, offset) + 1;
  }

  /** Returns the source text of {@code token}, quoted and truncated for an error message. */
  String quoteToken(Token token) {
    return token.endsStatement() ? "the end of the statement" : quoteText(token);
  }

  private String quoteText(Token token) {
    int end = Math.min(token.end(), token.start() + MAX_QUOTED_LENGTH);
    return "\"" + text.substring(token.start(), end) + (end < token.end() ? "...\"" : "\"");
  }
}

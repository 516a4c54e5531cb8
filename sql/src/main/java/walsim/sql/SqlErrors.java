package walsim.sql;

import walsim.engine.error.ErrorField;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The errors that several phases of a query raise. */
public final class SqlErrors {
  private SqlErrors() {}

  /** Returns the error for {@code feature}, which PostgreSQL has and walsim does not. */
  public static SqlException createUnsupportedError(String feature) {
    return createUnsupportedError(feature, "");
  }

  public static SqlException createUnsupportedError(String feature, String remedy) {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED, "walsim does not support " + feature, remedy, false);
  }

  /** Returns {@code error} with {@code position}, unless it has one or is not about the text. */
  public static SqlException addPosition(SqlException error, int position) {
    String code = error.state().code();
    return position != 0
            && !error.fields().containsKey(ErrorField.POSITION)
            && (code.startsWith("42") || code.startsWith("22"))
        ? error.withPosition(position)
        : error;
  }

  public static SqlException createDuplicateColumnError(String name) {
    return new SqlException(
        SqlState.DUPLICATE_COLUMN, "column \"" + name + "\" specified more than once");
  }

  /** Throws if {@code depth} exceeds {@link Expression#MAX_DEPTH}. */
  public static void checkDepth(int depth) {
    if (depth > Expression.MAX_DEPTH) {
      throw new SqlException(
          SqlState.STATEMENT_TOO_COMPLEX,
          "an expression may be nested at most " + Expression.MAX_DEPTH + " deep");
    }
  }
}

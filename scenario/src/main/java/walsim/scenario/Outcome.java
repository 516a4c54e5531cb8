package walsim.scenario;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;

/** The outcome of a step: a result for each successful statement, and the error, if any. */
public record Outcome(List<Result> results, @Nullable Failure failure) {
  private static final int MAX_ROWS_IN_MESSAGE = 12;

  public static final Outcome DONE = new Outcome(List.of(), null);

  /**
   * A statement's command tag or a node command's notice, and rows if there are {@code columns}.
   * Values are in PostgreSQL's text format, with null for NULL and for the value of type void.
   */
  public record Result(String tag, List<String> columns, List<List<@Nullable String>> rows) {
    /** The OID of the type void. */
    public static final int VOID_TYPE = 2278;

    public static Result of(String tag) {
      return new Result(tag, List.of(), List.of());
    }
  }

  /**
   * An error that ended a step.
   *
   * @param state the SQLSTATE; empty for the failure of a node command
   * @param fatal whether the error terminated the session or the node
   */
  public record Failure(String state, String message, String detail, boolean fatal) {
    public static Failure of(SqlException error) {
      return new Failure(
          error.state().code(),
          String.valueOf(error.getMessage()),
          error.detail(),
          error.isFatal());
    }

    /** The failure of a node that rejected a command or exited. */
    public static Failure ofNode(String message) {
      return new Failure("", message, "", true);
    }

    @Override
    public String toString() {
      return (fatal ? "FATAL:  " : "ERROR:  ") + (state.isEmpty() ? "" : state + ": ") + message;
    }
  }

  /** The outcome of a step that failed before its first result. */
  public static Outcome ofFailure(Failure failure) {
    return new Outcome(List.of(), failure);
  }

  public static Outcome ofFailure(SqlException error) {
    return ofFailure(Failure.of(error));
  }

  public static Outcome ofNodeFailure(String message) {
    return ofFailure(Failure.ofNode(message));
  }

  /** The rows of the last statement that has columns. */
  public Optional<List<List<@Nullable String>>> findLastRows() {
    for (int i = results.size() - 1; i >= 0; i--) {
      if (!results.get(i).columns.isEmpty()) {
        return Optional.of(results.get(i).rows);
      }
    }
    return Optional.empty();
  }

  /** Returns the command tag of the last statement, or an empty string. */
  public String getLastTag() {
    return results.isEmpty() ? "" : results.getLast().tag;
  }

  @Override
  public String toString() {
    return failure != null
        ? failure.toString()
        : findLastRows().map(Outcome::describeRows).orElse("success");
  }

  /** Formats at most {@link #MAX_ROWS_IN_MESSAGE} of {@code rows} for a violation message. */
  static String describeRows(List<List<@Nullable String>> rows) {
    return rows.size() <= MAX_ROWS_IN_MESSAGE
        ? "rows " + rows
        : rows.size() + " rows that begin " + rows.subList(0, MAX_ROWS_IN_MESSAGE);
  }
}

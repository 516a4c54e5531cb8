package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Variables;
import walsim.sql.Sql;
import walsim.sql.Statement;

/**
 * A statement that a session has sent, or may have sent. It is in doubt if it has neither a result
 * nor an error: its step has not finished, or its session lost the connection.
 *
 * @param error an error that left the session connected
 * @param isDisconnected whether the session has lost its connection by the end of this statement
 */
record ObservedStatement(
    int line,
    String node,
    TimeRange time,
    Statement statement,
    Outcome.@Nullable Result result,
    Outcome.@Nullable Failure error,
    boolean isDisconnected) {
  private static final Set<String> REFUSAL_STATES = Set.of("08001", "57P03");

  /** Returns the statements of {@code steps}, in the order of the steps. */
  static List<ObservedStatement> listAll(Scenario scenario, List<ObservedStep> steps) {
    var statements = new ArrayList<ObservedStatement>();
    var countsBySession = new HashMap<String, Integer>();
    for (ObservedStep step : steps) {
      if (step.action() instanceof Action.Query query) {
        String node = scenario.sessions().getOrDefault(query.subject(), "");
        List<Outcome.Result> results =
            step.outcome() == null ? List.of() : step.outcome().results();
        Outcome.Failure failure = step.outcome() == null ? null : step.outcome().failure();
        boolean isFatal = failure != null && failure.fatal();
        boolean isRefused = failure != null && REFUSAL_STATES.contains(failure.state());
        Outcome.Failure error = isFatal && !isRefused ? null : failure;
        int count = error == null ? query.statements().size() : results.size() + 1;
        for (int offset = 0; offset < count; offset++) {
          boolean hasResult = offset < results.size();
          statements.add(
              new ObservedStatement(
                  step.step().line(),
                  node,
                  step.getStatementTime(
                      offset, countsBySession.merge(query.subject(), 1, Integer::sum)),
                  query.statements().get(offset),
                  hasResult ? results.get(offset) : null,
                  hasResult ? null : error,
                  isFatal && offset == count - 1));
        }
      }
    }
    return statements;
  }

  Sql sql() {
    return statement.sql();
  }

  String session() {
    return time.session();
  }

  boolean hasSucceeded() {
    return result != null;
  }

  boolean mayHaveSucceeded() {
    return error == null;
  }

  boolean hasFailedWith(SqlState state) {
    return error != null && error.state().equals(state.code());
  }

  /** Whether its text has {@code word}, which is in lower case, in any position and case. */
  boolean mentions(String word) {
    return statement.text().toLowerCase(Locale.ROOT).contains(word);
  }

  /** Whether it refers to a saved value, which its parse tree lacks. */
  boolean hasVariables() {
    return !Variables.bindSql(statement.text(), Map.of()).equals(statement.text());
  }

  /** Returns the number at the end of the command tag, or -1 if the statement is in doubt. */
  long getRowCount() {
    return result == null
        ? -1
        : Long.parseLong(result.tag().substring(result.tag().lastIndexOf(' ') + 1));
  }

  String describe() {
    return "line " + line + " (" + session() + ": " + statement.text() + ")";
  }
}

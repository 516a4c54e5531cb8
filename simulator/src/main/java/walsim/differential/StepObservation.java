package walsim.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.sql.SelectStatement;
import walsim.sql.Sql;

/**
 * What clients observed from the start of one step to the start of the next.
 *
 * @param events the waits and outcomes in that time, also those of earlier, blocked steps
 */
public record StepObservation(Step step, List<Transcript.Entry> events) {
  /** Functions whose result is a snapshot identifier or an LSN. */
  private static final Set<String> SERVER_SPECIFIC_COLUMNS =
      Set.of(
          "pg_export_snapshot",
          "pg_switch_wal",
          "pg_create_restore_point",
          "pg_create_logical_replication_slot",
          "pg_create_physical_replication_slot",
          "pg_replication_slot_advance");

  /** Returns the observations before the first step whose outcome depends on the schedule. */
  static List<StepObservation> listFrom(Transcript transcript) {
    var observations = new ArrayList<StepObservation>();
    for (Transcript.Entry entry : transcript.entries()) {
      if (!(entry instanceof Transcript.Began began)) {
        observations.getLast().events.add(entry);
      } else if (endsComparison(began.step())) {
        break;
      } else {
        observations.add(new StepObservation(began.step(), new ArrayList<>()));
      }
    }
    return observations;
  }

  static boolean endsComparison(Step step) {
    return step.action() instanceof Action.Race || step.action() instanceof Action.Converge;
  }

  /** Returns the outcome of {@link #step}, or null unless it ended before the next step. */
  @SuppressWarnings("ReferenceEquality") // Distinct steps can be equal.
  @Nullable Outcome findOutcome() {
    return !events.isEmpty()
            && events.getFirst() instanceof Transcript.Ended ended
            && ended.step() == step
        ? ended.outcome()
        : null;
  }

  /** Returns the earlier, blocked queries that ended here with or without an error of class 08. */
  List<Step> listEndedQueries(boolean hasConnectionError) {
    var queries = new ArrayList<Step>();
    for (Transcript.Entry event : events) {
      if (event instanceof Transcript.Ended(Step ended, Outcome outcome)
          && ended.action() instanceof Action.Query
          && !ended.equals(step)
          && hasConnectionError
              == (outcome.failure() != null && outcome.failure().state().startsWith("08"))) {
        queries.add(ended);
      }
    }
    return queries;
  }

  private static boolean hasLostConnection(Outcome outcome) {
    Outcome.Failure failure = outcome.failure();
    return failure != null && failure.state().equals(SqlState.CONNECTION_FAILURE.code());
  }

  /** Returns a line for each result, error and wait, without what correct runs may differ in. */
  @SuppressWarnings("ReferenceEquality") // Distinct steps can be equal.
  public List<String> formatLines() {
    var lines = new ArrayList<String>();
    if (!hasOneOutcome(step)) {
      return lines;
    }
    for (Transcript.Entry event : events) {
      if (!(event instanceof Transcript.Ended ended)) {
        lines.add("waits");
      } else if (hasOneOutcome(ended.step())) {
        String prefix =
            ended.step() == step ? "" : "then " + ended.step().action().subject() + ": ";
        formatOutcome(ended.step(), ended.outcome()).forEach(line -> lines.add(prefix + line));
      }
    }
    return lines;
  }

  /** A step with {@code one-of} may end at once, or at a later step. */
  private static boolean hasOneOutcome(Step step) {
    return step.expectation().oneOf().size() == 1 || step.expectation().allowsAnything();
  }

  /** Omits the results of a node command, which are notices that only walsim produces. */
  private static List<String> formatOutcome(Step step, Outcome outcome) {
    var lines = new ArrayList<String>();
    Outcome.Failure failure = outcome.failure();
    // How far a step gets while its node shuts down is a race.
    if (hasResults(step) && !hasLostConnection(outcome)) {
      for (int index = 0; index < outcome.results().size(); index++) {
        lines.add(formatResult(step, index, outcome.results().get(index)));
      }
    }
    if (failure != null) {
      // The code for a lost publisher depends on the request that noticed it, and on the version.
      String state =
          !failure.fatal() && failure.state().startsWith("08") ? "of class 08" : failure.state();
      lines.add(((failure.fatal() ? "FATAL " : "ERROR ") + state).strip());
    } else if (lines.isEmpty()) {
      lines.add("succeeds");
    }
    return lines;
  }

  static boolean hasResults(Step step) {
    return step.action() instanceof Action.Query || step.action() instanceof Action.Changes;
  }

  private static String formatResult(Step step, int index, Outcome.Result result) {
    if (result.columns().isEmpty()) {
      return result.tag();
    }
    Stream<String> rows = result.rows().stream().map(row -> formatRow(row).toString());
    Object values =
        hasServerSpecificRows(step, result)
            ? "a value"
            : (hasUnspecifiedOrder(step, index) ? rows.sorted() : rows).toList();
    return (result.tag() + " " + result.columns() + " " + values).strip();
  }

  /**
   * Whether the plan and the positions of rows in the heap decide the order of the rows of
   * statement {@code index}. A query of a function or of VALUES has an order even without ORDER BY.
   */
  static boolean hasUnspecifiedOrder(Step step, int index) {
    if (!(step.action() instanceof Action.Query query)) {
      return false;
    }
    return switch (query.statements().get(index).sql()) {
      case Sql.Select select -> hasUnspecifiedOrder(select.query());
      case Sql.CopyTo copy -> hasUnspecifiedOrder(copy.select().query());
      case Sql.Update _, Sql.Delete _ -> true;
      default -> false;
    };
  }

  private static boolean hasUnspecifiedOrder(SelectStatement query) {
    return query.orderBy().isEmpty()
        && (query.findTable() != null || query.distinct() || !query.groupBy().isEmpty());
  }

  /** Distinguishes NULL from the text "null", and a comma in a value from one between values. */
  private static List<String> formatRow(List<@Nullable String> row) {
    return row.stream()
        .map(value ->
            value == null
                ? "null"
                : value.equals("null") || value.isEmpty() || value.contains(",")
                    ? "'" + value.replace("'", "''") + "'"
                    : value)
        .toList();
  }

  /** A saved value, such as an LSN or an xid, differs between servers. */
  static boolean hasServerSpecificRows(Step step, Outcome.Result result) {
    return step.savedValueName() != null || SERVER_SPECIFIC_COLUMNS.containsAll(result.columns());
  }
}

package walsim.scenario;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;

/**
 * The expected result of a step.
 *
 * @param oneOf the acceptable outcomes
 * @param atMost the maximum increase of each named metric during the step
 * @param isPolled whether the step is executed again until its outcome is acceptable
 */
public record Expectation(List<ExpectedOutcome> oneOf, Map<String, Long> atMost, boolean isPolled) {
  public static final Expectation SUCCESS = new Expectation(List.of(new Succeeds()), Map.of());

  public Expectation(List<ExpectedOutcome> oneOf, Map<String, Long> atMost) {
    this(oneOf, atMost, false);
  }

  /** One acceptable outcome. */
  public sealed interface ExpectedOutcome {
    boolean matches(Outcome outcome);
  }

  public record Succeeds() implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      return outcome.failure() == null;
    }

    @Override
    public String toString() {
      return "success";
    }
  }

  /** The step blocks, and the scenario continues with the next step. */
  public record Waits() implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      return false;
    }

    @Override
    public String toString() {
      return "a wait";
    }
  }

  /** Accepts any result, error or wait, so that only a check can fail. Needs no await. */
  public record AnyOutcome() implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      return true;
    }

    @Override
    public String toString() {
      return "anything";
    }
  }

  /** The step succeeds, and its last statement has this command tag. */
  public record HasTag(String tag) implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      return outcome.failure() == null && outcome.getLastTag().equals(tag);
    }

    @Override
    public String toString() {
      return "the tag " + tag;
    }
  }

  /**
   * Values have the text format of {@link Outcome.Result}. An empty string also matches NULL, which
   * the first saved schedules wrote that way.
   */
  public record HasRows(List<List<@Nullable String>> rows) implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      return outcome.failure() == null && outcome.findLastRows().filter(this::matches).isPresent();
    }

    private boolean matches(List<List<@Nullable String>> actual) {
      boolean equal = actual.size() == rows.size();
      for (int row = 0; equal && row < rows.size(); row++) {
        equal = actual.get(row).size() == rows.get(row).size();
        for (int column = 0; equal && column < rows.get(row).size(); column++) {
          String expected = rows.get(row).get(column);
          String value = actual.get(row).get(column);
          equal = value == null ? expected == null || expected.isEmpty() : value.equals(expected);
        }
      }
      return equal;
    }

    @Override
    public String toString() {
      return Outcome.describeRows(rows);
    }
  }

  /**
   * The step fails.
   *
   * @param sqlState the SQLSTATE, or empty for any
   * @param messagePart a substring of the message or the detail, or empty for any
   */
  public record Fails(String sqlState, String messagePart) implements ExpectedOutcome {
    @Override
    public boolean matches(Outcome outcome) {
      Outcome.Failure failure = outcome.failure();
      return failure != null
          && (sqlState.isEmpty() || sqlState.equals(failure.state()))
          && (failure.message().contains(messagePart) || failure.detail().contains(messagePart));
    }

    @Override
    public String toString() {
      return "error"
          + (sqlState.isEmpty() ? "" : " " + sqlState)
          + (messagePart.isEmpty() ? "" : " with \"" + messagePart + "\"");
    }
  }

  /** Whether an acceptable outcome is SQLSTATE 42601, so that the step's SQL need not parse. */
  public boolean namesSyntaxError() {
    return oneOf.stream()
        .anyMatch(expected ->
            expected instanceof Fails fails
                && fails.sqlState().equals(SqlState.SYNTAX_ERROR.code()));
  }

  public boolean allowsWaiting() {
    return oneOf.contains(new Waits()) || allowsAnything();
  }

  public boolean allowsAnything() {
    return oneOf.contains(new AnyOutcome());
  }

  boolean accepts(Outcome outcome) {
    for (ExpectedOutcome expected : oneOf) {
      if (expected.matches(outcome)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return oneOf.stream().map(ExpectedOutcome::toString).collect(Collectors.joining(" or "));
  }
}

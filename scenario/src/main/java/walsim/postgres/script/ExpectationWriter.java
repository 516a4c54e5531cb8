package walsim.postgres.script;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Expectation.ExpectedOutcome;
import walsim.scenario.Scenario;
import walsim.scenario.Step;

/** Writes the commands that start or await a step, check its outcome and save its value. */
final class ExpectationWriter {
  private static final ExpectedOutcome ANY = new Expectation.AnyOutcome();

  /** The script has psql mark NULL, and separate rows and values, with these characters. */
  private static final Pattern SEPARATOR = Pattern.compile("[\035\036\037]");

  /** Matches a call of a system function, whose result may have the type void. */
  private static final Pattern SYSTEM_FUNCTION_CALL = Pattern.compile("(?i)\\bpg_\\w+\\s*\\(");

  /**
   * One acceptable outcome.
   *
   * @param predicate the function that tests for it
   * @param assertion the function that fails the scenario for any other outcome
   */
  private record OutcomeTest(String predicate, String assertion, List<String> arguments) {}

  private final Scenario scenario;
  private final PsqlInput psqlInput;
  private final ScriptLines lines;

  ExpectationWriter(Scenario scenario, PsqlInput psqlInput, ScriptLines lines) {
    this.scenario = scenario;
    this.psqlInput = psqlInput;
    this.lines = lines;
  }

  /** {@code command} is the function and the arguments that execute the action of {@code step}. */
  void writeStep(List<String> command, Step step) {
    Expectation expectation = step.expectation();
    if (expectation.oneOf().contains(ANY)) {
      lines.addCall("run_step_with_any_outcome", command);
    } else if (expectation.equals(Expectation.SUCCESS)) {
      lines.addCall("run_step", command);
    } else {
      lines.addCall("start_step", command);
      writeCheck(step);
    }
    writeSave(step);
  }

  void writeAwait(String subject, Step step) {
    String call = lines.formatCall("await_step", List.of(subject));
    Runnable body =
        () -> {
          writeCheck(step);
          writeSave(step);
        };
    boolean mayHaveFinished =
        streamStepsThatMayWait(subject)
            .anyMatch(each -> !each.expectation().oneOf().equals(List.of(new Expectation.Waits())));
    if (mayHaveFinished) {
      lines.addBlock("if " + call + "; then", body, "fi");
    } else {
      lines.addLine(call);
      body.run();
    }
  }

  private Stream<Step> streamStepsThatMayWait(String subject) {
    return scenario
        .streamAllSteps()
        .filter(
            step -> step.action().subject().equals(subject) && step.expectation().allowsWaiting());
  }

  private void writeCheck(Step step) {
    Expectation expectation = step.expectation();
    if (expectation.oneOf().contains(ANY)) {
      lines.addCall("expect_any_outcome");
      return;
    }
    // The other tests wait until the step has finished, so that for a wait comes first.
    List<OutcomeTest> tests =
        expectation.oneOf().stream()
            .sorted((a, b) ->
                Boolean.compare(b instanceof Expectation.Waits, a instanceof Expectation.Waits))
            .map(outcome -> createTest(outcome, step))
            .toList();
    if (tests.size() == 1 && !expectation.isPolled()) {
      lines.addCall(tests.getFirst().assertion, tests.getFirst().arguments);
      return;
    }
    String condition =
        tests.stream()
            .map(test -> lines.formatCall(test.predicate, test.arguments))
            .collect(Collectors.joining(" || "));
    if (expectation.isPolled()) {
      lines.addLine(
          "until %s; do %s; done".formatted(condition, lines.referToFunction("retry_step")));
    } else {
      lines.addLine(condition + " ||");
      lines.addLine("  " + lines.formatCall("fail_step", List.of("expected " + expectation)));
    }
  }

  private OutcomeTest createTest(ExpectedOutcome outcome, Step step) {
    OutcomeTest test =
        switch (outcome) {
          case Expectation.Succeeds _ ->
              new OutcomeTest("has_succeeded", "expect_success", List.of());
          case Expectation.Waits _ -> new OutcomeTest("is_waiting", "expect_wait", List.of());
          case Expectation.HasTag(String tag) ->
              new OutcomeTest("has_tag", "expect_tag", List.of(tag));
          case Expectation.Fails(String state, String message) ->
              new OutcomeTest(
                  "has_error",
                  "expect_error",
                  message.isEmpty() ? List.of(state) : List.of(state, message));
          case Expectation.HasRows expected -> {
            String nullText = mayReturnVoid(step) ? "" : "\\N";
            yield new OutcomeTest(
                "has_rows",
                "expect_rows",
                expected.rows().stream().map(row -> formatRow(row, nullText)).toList());
          }
          case Expectation.AnyOutcome _ -> throw new IllegalArgumentException("any has no test");
        };
    test.arguments.forEach(ExpectationWriter::requireNoZeroByte);
    return test;
  }

  /** A scenario expects a void value as NULL, and psql prints it as an empty string. */
  private boolean mayReturnVoid(Step step) {
    return (step.action() instanceof Action.Await await
            ? streamStepsThatMayWait(await.subject())
            : Stream.of(step))
        .anyMatch(each ->
            each.action() instanceof Action.Query query
                && SYSTEM_FUNCTION_CALL.matcher(query.statements().getLast().text()).find());
  }

  /** Returns {@code row} as the script's format_rows prints it. */
  private static String formatRow(List<@Nullable String> row, String nullText) {
    return row.stream()
        .map(value -> value == null ? nullText : escapeValue(value))
        .collect(Collectors.joining("|"));
  }

  private static String escapeValue(String value) {
    if (SEPARATOR.matcher(value).find()) {
      throw new UnsupportedStepException(
          "a script cannot compare values that contain the characters U+001D to U+001F");
    }
    return value.replace("\\", "\\\\").replace("\n", "\\n").replace("|", "\\174");
  }

  private void writeSave(Step step) {
    String name = step.savedValueName();
    if (name != null) {
      lines.addCall("save_first_value", psqlInput.getVariableName(name));
    }
  }

  static void requireNoZeroByte(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new UnsupportedStepException("the shell cannot pass a zero byte");
    }
  }
}

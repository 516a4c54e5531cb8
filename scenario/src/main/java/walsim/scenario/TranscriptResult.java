package walsim.scenario;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import walsim.check.CheckedResult;
import walsim.check.Violations.Violation;

/**
 * The JSON form of a {@link Transcript}.
 *
 * @param steps the steps that began, in that order
 * @param skipped why real servers did not run the scenario; null if it ran
 */
public record TranscriptResult(
    String name,
    boolean ok,
    List<Violation> violations,
    List<StepResult> steps,
    @JsonInclude(NON_NULL) @Nullable String skipped)
    implements CheckedResult {
  /**
   * One step and its outcome.
   *
   * @param waited what the step last waited for; null if it was never reported as blocked
   * @param results null if the step did not finish
   */
  public record StepResult(
      int line,
      String step,
      @JsonInclude(NON_NULL) @Nullable String waited,
      @JsonInclude(NON_NULL) @Nullable List<StatementResult> results,
      @JsonInclude(NON_NULL) Outcome.@Nullable Failure error) {
    private StepResult withWaitReason(String waitReason) {
      return new StepResult(line, step, waitReason, results, error);
    }

    private StepResult withOutcome(Outcome outcome) {
      return new StepResult(
          line,
          step,
          waited,
          outcome.results().stream().map(StatementResult::of).toList(),
          outcome.failure());
    }
  }

  /** Has either {@code tag}, or {@code columns} and {@code rows}. */
  public record StatementResult(
      @JsonInclude(NON_NULL) @Nullable String tag,
      @JsonInclude(NON_NULL) @Nullable List<String> columns,
      @JsonInclude(NON_NULL) @Nullable List<List<@Nullable String>> rows) {
    private static StatementResult of(Outcome.Result result) {
      return result.columns().isEmpty()
          ? new StatementResult(result.tag(), null, null)
          : new StatementResult(null, result.columns(), result.rows());
    }
  }

  public static TranscriptResult of(Transcript transcript) {
    return new TranscriptResult(
        transcript.scenario().name(),
        transcript.ok(),
        transcript.violations(),
        collectSteps(transcript.entries()),
        null);
  }

  public static TranscriptResult ofSkipped(Scenario scenario, String reason) {
    return new TranscriptResult(scenario.name(), true, List.of(), List.of(), reason);
  }

  public boolean isSkipped() {
    return skipped != null;
  }

  private static List<StepResult> collectSteps(List<Transcript.Entry> entries) {
    var results = new ArrayList<StepResult>();
    // By identity, because the iterations of a repeated step can be equal.
    var indexes = new IdentityHashMap<Step, Integer>();
    for (Transcript.Entry entry : entries) {
      switch (entry) {
        case Transcript.Began(Step step) -> {
          indexes.put(step, results.size());
          results.add(new StepResult(step.line(), step.action().toString(), null, null, null));
        }
        case Transcript.Blocked(Step step, String waitReason, _) ->
            updateStep(
                results,
                requireNonNull(indexes.get(step)),
                result -> result.withWaitReason(waitReason));
        case Transcript.Ended(Step step, Outcome outcome) ->
            updateStep(
                results, requireNonNull(indexes.get(step)), result -> result.withOutcome(outcome));
      }
    }
    return List.copyOf(results);
  }

  private static void updateStep(
      List<StepResult> results, int index, UnaryOperator<StepResult> update) {
    results.set(index, update.apply(results.get(index)));
  }
}

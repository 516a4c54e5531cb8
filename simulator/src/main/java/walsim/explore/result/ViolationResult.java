package walsim.explore.result;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.explore.Counterexample;

/**
 * A violation, with the data that reproduces it.
 *
 * @param story the lines of the trace
 * @param reproduction null if the schedule could not be saved
 * @param generated null unless the scenario was generated
 */
public record ViolationResult(
    String check,
    String message,
    String scenario,
    int preemptions,
    List<String> story,
    @JsonUnwrapped @Nullable Reproduction reproduction,
    @JsonUnwrapped @Nullable GeneratedSource generated) {
  /**
   * A saved schedule.
   *
   * @param schedule the path of the schedule file
   * @param command the shell command that replays it
   */
  public record Reproduction(String schedule, String command) {}

  /** The seed of a generated scenario, and the YAML text of the minimized scenario. */
  public record GeneratedSource(long seed, String source) {}

  /** {@code scenario} is a built-in scenario's name, or the path of a scenario file. */
  public static ViolationResult of(
      Counterexample counterexample,
      String scenario,
      @Nullable Reproduction reproduction,
      @Nullable GeneratedSource generated) {
    return new ViolationResult(
        counterexample.violation().check(),
        counterexample.violation().message(),
        scenario,
        counterexample.schedule().countPreemptions(),
        counterexample.traceLines(),
        reproduction,
        generated);
  }
}

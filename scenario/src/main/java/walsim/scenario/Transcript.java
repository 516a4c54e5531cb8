package walsim.scenario;

import java.util.List;
import walsim.check.Violations;

/** The events of one run in order, and its violations. */
public record Transcript(
    Scenario scenario, List<Entry> entries, List<Violations.Violation> violations) {
  /** One event of a step. */
  public sealed interface Entry {}

  public record Began(Step step) implements Entry {}

  /**
   * The wait reason completes the phrase "waits ...", as in "for a lock".
   *
   * @param isSkipped whether the step never runs, because its session is blocked in an earlier step
   */
  public record Blocked(Step step, String waitReason, boolean isSkipped) implements Entry {
    public Blocked(Step step, String waitReason) {
      this(step, waitReason, false);
    }
  }

  /** {@code step} is the step that began, even if a later {@code await} collected its outcome. */
  public record Ended(Step step, Outcome outcome) implements Entry {}

  public boolean ok() {
    return violations.isEmpty();
  }
}

package walsim.postgres;

import walsim.scenario.Outcome;
import walsim.wal.InputException;

/**
 * An error that a node returned. The runner compares it with the step's expectation; it is not a
 * failure of the harness.
 */
public final class StepFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Outcome.Failure failure;

  public StepFailure(Outcome.Failure failure) {
    super(failure.toString());
    this.failure = failure;
  }

  /** The failure of a node that rejected a command or exited. */
  public static StepFailure ofNode(String message) {
    return new StepFailure(Outcome.Failure.ofNode(message));
  }

  /** Runs a tool such as a base backup, and fails the step if that rejects its input. */
  public static void runNodeTool(Runnable tool) {
    try {
      tool.run();
    } catch (InputException e) {
      throw ofNode(String.valueOf(e.getMessage()));
    }
  }

  Outcome.Failure failure() {
    return failure;
  }
}

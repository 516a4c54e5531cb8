package walsim.support;

/** How a process ended, and what it printed. */
public record CommandResult(int exitCode, String out, String err) {
  /** Fails the test unless the exit code is 0. */
  public CommandResult assertSuccess() {
    if (exitCode != 0) {
      throw new AssertionError("exit code " + exitCode + "\n" + err + out);
    }
    return this;
  }
}

package walsim.engine.runtime.live;

/** Waits for child processes, regardless of interrupts. */
public final class Processes {
  private Processes() {}

  /** Returns the exit code. */
  public static int awaitExit(Process process) {
    // onExit() of a process that has ended would wait for whichever process has its pid by now.
    if (process.isAlive()) {
      process.onExit().join();
    }
    return process.exitValue();
  }
}

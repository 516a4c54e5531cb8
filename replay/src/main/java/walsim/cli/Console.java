package walsim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.Function;
import walsim.check.CheckedResult;
import walsim.failover.ChildNode;
import walsim.server.output.Json;
import walsim.server.output.TerminalEscaper;

/** A command's standard output and standard error, and the signals that request its termination. */
final class Console {
  private static final String CLEAR_LINE = "\r\033[K";

  // A line that wrapped on a narrow terminal could not be replaced.
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";

  private final StandardOutput standardOutput;
  private final PrintStream out;
  private final PrintStream err;
  private final boolean ownsProcess;
  private volatile boolean signalled;
  private boolean progressLineVisible;

  Console(OutputStream out, OutputStream err, boolean ownsProcess) {
    this.standardOutput = new StandardOutput(out);
    this.out = new PrintStream(standardOutput, false, UTF_8);
    this.err = new PrintStream(err, false, UTF_8);
    this.ownsProcess = ownsProcess;
  }

  /** Standard output for long listings: it throws as soon as a write fails. */
  StandardOutput getOutputStream() {
    return standardOutput;
  }

  /** Prints a result record as JSON or through {@code formatter}, and returns the exit code. */
  <T> int printResult(Arguments arguments, T result, Function<T, String> formatter) {
    print(arguments.has("json") ? Json.format(result) + "\n" : formatter.apply(result));
    return result instanceof CheckedResult checked && !checked.violations().isEmpty()
        ? Main.CHECK_FAILED
        : Main.OK;
  }

  void print(String text) {
    clearProgressLine();
    out.print(text);
    out.flush();
  }

  void log(String message) {
    clearProgressLine();
    err.println("walsim: " + TerminalEscaper.escapeText(message));
  }

  void logInternalError(Throwable fault) {
    log("internal error");
    fault.printStackTrace(err);
  }

  /** The launcher sets this property, because Java cannot test standard error for a terminal. */
  boolean isTerminal() {
    return Boolean.getBoolean("walsim.terminal");
  }

  /** On a terminal, the next line replaces this one. */
  void printProgress(String line) {
    progressLineVisible = isTerminal();
    err.print(progressLineVisible ? CLEAR_LINE + WRAP_OFF + line + WRAP_ON : line + "\n");
    err.flush();
  }

  private void clearProgressLine() {
    if (progressLineVisible) {
      err.print(CLEAR_LINE);
    }
    progressLineVisible = false;
  }

  /** Makes SIGTERM, SIGHUP and SIGINT set {@link #wasSignalled} instead of terminating the JVM. */
  void trapSignals() {
    if (ownsProcess) {
      Signals.installHandler("TERM", () -> signalled = true);
      Signals.installHandler("HUP", () -> signalled = true);
      // SIGINT from a terminal also reaches the child nodes of a failover, which only their parent
      // may stop.
      boolean child = System.getProperty(ChildNode.PARENT_PROPERTY) != null;
      Signals.installHandler("INT", child ? () -> {} : () -> signalled = true);
    }
  }

  boolean wasSignalled() {
    return signalled;
  }
}

package walsim.cli;

import java.util.concurrent.TimeUnit;

/** A progress bar on standard error, drawn only on a terminal and at most ten times a second. */
final class ProgressBar {
  private static final int WIDTH = 24;
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Console console;
  private long nextUpdateNanos;

  ProgressBar(Console console) {
    this(console, INTERVAL_NANOS);
  }

  ProgressBar(Console console, long firstDelayNanos) {
    this.console = console;
    this.nextUpdateNanos = System.nanoTime() + firstDelayNanos;
  }

  boolean isDue() {
    return console.isTerminal() && System.nanoTime() - nextUpdateNanos >= 0;
  }

  /** {@code fraction} is the completed fraction of the work, from 0 to 1. */
  void showProgress(double fraction, String caption) {
    nextUpdateNanos = System.nanoTime() + INTERVAL_NANOS;
    int filledWidth = (int) Math.min(WIDTH, fraction * WIDTH);
    console.printProgress(
        "[" + "#".repeat(filledWidth) + ".".repeat(WIDTH - filledWidth) + "] " + caption);
  }
}

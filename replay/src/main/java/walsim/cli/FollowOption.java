package walsim.cli;

import java.util.concurrent.TimeUnit;
import org.apache.commons.cli.Option;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.segment.FollowedWal;

/** {@code --follow}: the command waits for more WAL, until a signal or its target. */
final class FollowOption implements FollowedWal.Listener {
  private static final String NAME = "follow";
  private static final long PROGRESS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Console console;
  private final boolean showsProgress;
  private long shownLsn = Lsn.NONE;
  private long nextProgressNanos = System.nanoTime();

  private FollowOption(Console console, boolean showsProgress) {
    this.console = console;
    this.showsProgress = showsProgress;
  }

  static Option createOption() {
    return Command.createFlag(
        "f", NAME, "Wait for more WAL at its end, until the target or Ctrl-C.");
  }

  /**
   * Opens the command's WAL, to be followed if the option is given.
   *
   * @param showsProgress whether to log each position at which the command waits; false for a
   *     command whose own output shows that
   */
  static ReadableWal openWal(Arguments arguments, Console console, boolean showsProgress) {
    if (!arguments.has(NAME)) {
      return arguments.openWal();
    }
    console.trapSignals();
    return new FollowedWal(
        arguments::openWal,
        new FollowOption(console, showsProgress),
        FollowedWal.DEFAULT_ERROR_TIMEOUT);
  }

  @Override
  public boolean isStopRequested() {
    return console.wasSignalled();
  }

  @Override
  public void onWait(InputException cause) {
    console.log("waiting, since " + cause.getMessage());
  }

  @Override
  public void onCaughtUp(long endLsn) {
    if (showsProgress && endLsn != shownLsn && System.nanoTime() - nextProgressNanos >= 0) {
      console.printProgress("Read up to " + Lsn.format(endLsn) + "; waiting for more WAL");
      shownLsn = endLsn;
      nextProgressNanos = System.nanoTime() + PROGRESS_INTERVAL_NANOS;
    }
  }
}

package walsim.engine.runtime;

/** The polling interval of one thread. It grows with the idle time, from 50 µs to 5 ms. */
public final class Backoff {
  private static final long MIN_INTERVAL_NANOS = 50_000;
  private static final long MAX_INTERVAL_NANOS = 5_000_000;

  private final NodeRuntime runtime;
  private long idleNanos;

  public Backoff(NodeRuntime runtime) {
    this.runtime = runtime;
  }

  /** Resets the interval if {@code foundWork}, and otherwise sleeps for the next interval. */
  public void sleepIfIdle(boolean foundWork) {
    if (foundWork) {
      idleNanos = 0;
    } else {
      runtime.sleep(nextIntervalNanos());
    }
  }

  /** Counts one more empty poll, and returns the interval to wait after it, in nanoseconds. */
  public long nextIntervalNanos() {
    long nanos = Math.min(MAX_INTERVAL_NANOS, MIN_INTERVAL_NANOS + idleNanos / 4);
    idleNanos += nanos;
    return nanos;
  }
}

package walsim.standby;

import java.util.concurrent.TimeUnit;
import walsim.engine.Engine;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.Setting;

/**
 * The deadline until which replay waits for conflicting queries: the last WAL receipt time plus the
 * maximum standby delay (GetStandbyLimitTime). All conflicts share the deadline, so a lagging
 * standby cancels immediately. All times are in nanoseconds.
 */
public final class StandbyDelayTimer {
  static final long INITIAL_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
  private final NodeRuntime runtime;
  private final Configuration configuration;
  private Setting delaySetting = Setting.MAX_STANDBY_ARCHIVE_DELAY;
  private long receiptNanos;

  StandbyDelayTimer(Engine engine) {
    this.runtime = engine.runtime();
    this.configuration = engine.configuration();
    this.receiptNanos = runtime.nanoTime();
  }

  /**
   * Returns the time at which queries are cancelled, given the WAL receipt time. A negative delay
   * means no limit.
   */
  public static long computeDeadline(long receiptNanos, long delayNanos) {
    return delayNanos < 0 ? NodeRuntime.NO_DEADLINE : receiptNanos + delayNanos;
  }

  /**
   * Doubles the backoff of a snapshot wait, which checks the deadline only between sleeps. Lock and
   * buffer pin waits use a timer.
   */
  static long computeNextBackoff(long backoffNanos) {
    return Math.min(MAX_BACKOFF_NANOS, backoffNanos * 2);
  }

  /**
   * Returns the time by which a snapshot wait exceeds its deadline, if it began with the full delay
   * remaining.
   */
  public static long computeOvershoot(long delayNanos) {
    long waited = 0;
    for (long backoffNanos = INITIAL_BACKOFF_NANOS;
        waited < delayNanos;
        backoffNanos = computeNextBackoff(backoffNanos)) {
      waited += backoffNanos;
    }
    return waited - delayNanos;
  }

  /** Returns the maximum time by which a snapshot wait exceeds its deadline, for any start time. */
  public static long computeMaxOvershoot(long delayNanos) {
    return Math.min(MAX_BACKOFF_NANOS, delayNanos + INITIAL_BACKOFF_NANOS);
  }

  /** Restarts the streaming delay, when replay has caught up with the receiver's latest chunk. */
  void restartStreamingDelay() {
    delaySetting = Setting.MAX_STANDBY_STREAMING_DELAY;
    receiptNanos = runtime.nanoTime();
  }

  /** Restarts the archive delay, when replay begins a stored segment. */
  void restartArchiveDelay() {
    delaySetting = Setting.MAX_STANDBY_ARCHIVE_DELAY;
    receiptNanos = runtime.nanoTime();
  }

  /** A reload of the delay moves the deadline, even during a wait. */
  long deadlineNanos() {
    return computeDeadline(receiptNanos, configuration.getSettings().get(delaySetting));
  }
}

package walsim.analysis.forecast;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import walsim.engine.settings.Unit;
import walsim.standby.StandbyDelayTimer;
import walsim.wal.InputException;

/**
 * A value of max_standby_streaming_delay.
 *
 * @param label the value as the user wrote it, with a unit
 * @param nanos negative for no limit
 */
public record StandbyDelay(String label, long nanos) {
  private static final int MAX_DELAYS = 50;

  /**
   * Parses a comma-separated list. As in PostgreSQL, a number without a unit is in milliseconds.
   */
  public static List<StandbyDelay> parseList(String text) {
    var delays = new LinkedHashMap<String, StandbyDelay>();
    for (String item : text.split(",", -1)) {
      long nanos = Unit.MILLISECONDS.parse(item, -1, "--delay");
      String normalized = item.replaceAll("[\\s']", "").toLowerCase(Locale.ROOT);
      String label =
          nanos < 0
              ? "-1"
              : Character.isLetter(normalized.charAt(normalized.length() - 1))
                  ? normalized
                  : normalized + "ms";
      delays.put(label, new StandbyDelay(label, nanos));
    }
    if (delays.size() > MAX_DELAYS) {
      throw new InputException("--delay takes at most " + MAX_DELAYS + " values");
    }
    return List.copyOf(delays.values());
  }

  /** Returns the maximum wait at {@code event} in nanoseconds, if none of the delay is consumed. */
  long getMaxWait(ConflictEvent event) {
    var now = new Interval(0, 0);
    return getCancellationTime(event, now, now, false).upperBound();
  }

  /** The longest total wait for {@code batch}: each of its records may renew the delay. */
  long getMaxPinWait(ConflictEvent.CleanupLockBatch batch) {
    return isUnlimited()
        ? Interval.MAX_TIME
        : (long) Math.min(Interval.MAX_TIME, (double) nanos * batch.recordCount());
  }

  /**
   * The latest time at which replay still waits for a buffer pin in {@code batch}.
   *
   * @param reached when replay reaches the batch
   * @param nextChunkTime the latest time at which a record of the batch can renew the delay
   */
  long getLatestPinTimeout(
      ConflictEvent.CleanupLockBatch batch, Interval reached, long nextChunkTime) {
    if (isUnlimited()) {
      return Interval.MAX_TIME;
    }
    long maxWait = Math.min(getMaxPinWait(batch), Interval.MAX_TIME - reached.upperBound());
    return Math.clamp(nextChunkTime + nanos, reached.upperBound(), reached.upperBound() + maxWait);
  }

  /** Returns the remaining delay before any wait; zero if the delay is unlimited. */
  Interval getFullDelay() {
    return new Interval(Math.max(0, nanos), Math.max(0, nanos));
  }

  public boolean isUnlimited() {
    return nanos < 0;
  }

  /**
   * Returns the time at which a query that conflicts with {@code event} is cancelled.
   *
   * @param reached when replay reaches {@code event}
   * @param receipt the WAL receipt time from which the delay is measured (XLogReceiptTime)
   * @param isSoleBlocker whether replay waits only for this query, with the full delay
   */
  Interval getCancellationTime(
      ConflictEvent event, Interval reached, Interval receipt, boolean isSoleBlocker) {
    if (event instanceof ConflictEvent.DatabaseDrop) {
      return reached;
    }
    if (isUnlimited()) {
      return new Interval(Interval.MAX_TIME, Interval.MAX_TIME);
    }
    long overshoot =
        !(event instanceof ConflictEvent.SnapshotCleanup)
            ? 0
            : isSoleBlocker
                ? StandbyDelayTimer.computeOvershoot(nanos)
                : StandbyDelayTimer.computeMaxOvershoot(nanos);
    return reached.max(
        new Interval(
            StandbyDelayTimer.computeDeadline(receipt.lowerBound(), nanos),
            Math.min(
                Interval.MAX_TIME,
                StandbyDelayTimer.computeDeadline(receipt.upperBound(), nanos) + overshoot)));
  }
}

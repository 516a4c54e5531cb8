package walsim.analysis.forecast;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/**
 * The lower and upper bounds of a time or a duration, in nanoseconds. Times are relative to
 * PostgreSQL's epoch, 2000-01-01.
 */
public record Interval(long lowerBound, long upperBound) {
  /** Sentinels for an unbounded time. They leave enough range to add any delay without overflow. */
  public static final long MIN_TIME = -2_000_000_000_000_000_000L;

  public static final long MAX_TIME = 5_000_000_000_000_000_000L;

  static final Interval UNBOUNDED_PAST = new Interval(MIN_TIME, MIN_TIME);
  private static final Instant EPOCH = XlogRecords.toInstant(0);

  /** {@code instant} must be between the years 1970 and 2150. */
  public static long toNanos(Instant instant) {
    return Duration.between(EPOCH, instant).toNanos();
  }

  public static Instant toInstant(long nanos) {
    return EPOCH.plusNanos(nanos).truncatedTo(ChronoUnit.MILLIS);
  }

  Interval plus(long nanos) {
    return new Interval(
        Math.min(MAX_TIME, lowerBound + nanos), Math.min(MAX_TIME, upperBound + nanos));
  }

  /** Returns the bounds of the greater of the two values. */
  Interval max(Interval other) {
    return new Interval(
        Math.max(lowerBound, other.lowerBound), Math.max(upperBound, other.upperBound));
  }

  Interval min(Interval other) {
    return new Interval(
        Math.min(lowerBound, other.lowerBound), Math.min(upperBound, other.upperBound));
  }

  /** Returns the bounds of the duration from {@code earlier} to this time, clamped at 0. */
  Interval getDurationSince(Interval earlier) {
    return new Interval(
        Math.max(0, lowerBound - earlier.upperBound),
        upperBound >= MAX_TIME || earlier.lowerBound <= MIN_TIME
            ? MAX_TIME
            : Math.max(0, upperBound - earlier.lowerBound));
  }

  boolean certainlyPrecedes(Interval other) {
    return upperBound < other.lowerBound;
  }

  boolean mayPrecede(Interval other) {
    return lowerBound < other.upperBound;
  }

  /** Interprets this interval as a duration. */
  public ForecastResult.DurationBounds toDurationBounds() {
    return new ForecastResult.DurationBounds(
        lowerBound >= MAX_TIME ? null : lowerBound / 1_000_000,
        upperBound >= MAX_TIME ? null : (upperBound + 999_999) / 1_000_000);
  }

  /** Interprets this interval as a time. */
  public ForecastResult.TimeBounds toTimeBounds(ZoneId zone) {
    return new ForecastResult.TimeBounds(
        lowerBound <= MIN_TIME ? null : toTimeValue(lowerBound, zone),
        upperBound >= MAX_TIME ? null : toTimeValue(upperBound + 999_999, zone));
  }

  /** Rounds {@code nanos} down to a millisecond. */
  private static TimeValue toTimeValue(long nanos, ZoneId zone) {
    return new TimeValue(Math.floorDiv(nanos, 1_000_000) * 1000, zone);
  }
}

package walsim.report;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/**
 * The horizontal axis of a timeline.
 *
 * @param unit the smallest distance between ticks
 * @param label formats a position
 */
public record Axis(String name, long from, long to, long unit, LongFunction<String> label) {
  private static final int MAX_TICKS = 8;
  private static final long NANOS_PER_MICRO = 1000;
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** The year 2158. Keeps positions and margins within a long if a damaged clock logged a time. */
  private static final long MAX_TIMESTAMP = 5_000_000_000_000_000L;

  /** Tick distances in multiples of {@code unit}. They are also round durations in milliseconds. */
  private static final long[] TICK_DISTANCES = {
    1,
    2,
    5,
    10,
    20,
    50,
    100,
    200,
    500,
    1000,
    2000,
    5000,
    10_000,
    30_000,
    60_000,
    120_000,
    300_000,
    600_000,
    1_800_000,
    3_600_000,
    10_800_000,
    21_600_000
  };

  record Tick(double left, String text) {}

  /** Creates an axis of nanoseconds since the start of a run. */
  public static Axis ofElapsedTime(long to) {
    return new Axis("Time since the start", 0, to, NANOS_PER_MILLI, Axis::formatSeconds);
  }

  /**
   * Creates an axis of times in {@code zone}. Positions are nanoseconds since some midnight UTC.
   */
  public static Axis ofWallClock(long from, long to, LongFunction<Instant> instant, ZoneId zone) {
    long millis = (to - from) / NANOS_PER_MILLI;
    var format =
        DateTimeFormatter.ofPattern(
                millis < 5000 ? "HH:mm:ss.SSS" : millis < 86_400_000 ? "HH:mm:ss" : "MM-dd HH:mm")
            .withZone(zone);
    String day = instant.apply(from).atZone(zone).toLocalDate().toString();
    return new Axis(
        (zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId()) + ", from " + day,
        from,
        to,
        NANOS_PER_MILLI,
        position -> format.format(instant.apply(position)));
  }

  /** Creates an axis whose positions are those of {@link #toPosition}. */
  public static Axis ofTimestamps(long from, long to, ZoneId zone) {
    return ofWallClock(
        from, to, position -> XlogRecords.toInstant(position / NANOS_PER_MICRO), zone);
  }

  /** Returns {@code time} in nanoseconds since 2000-01-01 UTC. */
  public static long toPosition(TimeValue time) {
    return Math.clamp(time.timestamp(), 0, MAX_TIMESTAMP) * NANOS_PER_MICRO;
  }

  public static String formatSeconds(long nanos) {
    return BigDecimal.valueOf(nanos / NANOS_PER_MILLI, 3).stripTrailingZeros().toPlainString()
        + " s";
  }

  /** Returns the position {@code position} as a percentage of the axis, clamped to 0 to 100. */
  double toPercent(long position) {
    return 100.0 * (Math.max(from, Math.min(to, position)) - from) / Math.max(1, to - from);
  }

  List<Tick> computeTicks() {
    long units = (to - from) / unit;
    long step = 1;
    for (int i = 1; units / step > MAX_TICKS; i++) {
      step = i < TICK_DISTANCES.length ? TICK_DISTANCES[i] : step * 2;
    }
    step *= unit;
    var ticks = new ArrayList<Tick>();
    for (long position = -Math.floorDiv(-from, step) * step; position <= to; position += step) {
      ticks.add(new Tick(toPercent(position), label.apply(position)));
    }
    return ticks;
  }
}

package walsim.engine.type;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * Casts and arithmetic on the stored values of date (days since 2000-01-01) and of timestamp and
 * timestamptz (microseconds since then). The extreme value at each end is an infinity. A result out
 * of range causes 22008.
 */
public final class DateTimes {
  static final long MICROS_PER_SECOND = 1_000_000;
  static final long MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
  static final long MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;
  static final long MICROS_PER_DAY = 24 * MICROS_PER_HOUR;
  static final long SECONDS_PER_DAY = MICROS_PER_DAY / MICROS_PER_SECOND;

  /** 2000-01-01 in days since 1970-01-01. */
  static final int EPOCH_DAY = 10_957;

  /** 4714-11-24 BC, and the days after the last date and the last timestamp. */
  private static final int MIN_DATE = -2_451_545;

  private static final int END_DATE = 2_145_031_949;
  private static final int END_TIMESTAMP_DATE = 106_751_983;

  private DateTimes() {}

  static boolean isValidDate(long date) {
    return date >= MIN_DATE && date < END_DATE;
  }

  static boolean isValidTimestamp(long timestamp) {
    return timestamp >= MIN_DATE * MICROS_PER_DAY
        && timestamp < END_TIMESTAMP_DATE * MICROS_PER_DAY;
  }

  public static boolean isInfiniteDate(int date) {
    return date == Integer.MIN_VALUE || date == Integer.MAX_VALUE;
  }

  public static boolean isInfiniteTimestamp(long timestamp) {
    return timestamp == Long.MIN_VALUE || timestamp == Long.MAX_VALUE;
  }

  /** Converts a finite date. Year 0 is 1 BC. */
  public static LocalDate toLocalDate(long date) {
    return LocalDate.ofEpochDay(date + EPOCH_DAY);
  }

  /** Casts a date to timestamp. */
  public static long convertDateToTimestamp(int date) {
    if (isInfiniteDate(date)) {
      return date < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    if (date < MIN_DATE || date >= END_TIMESTAMP_DATE) {
      throw createOverflowError("date out of range for timestamp");
    }
    return date * MICROS_PER_DAY;
  }

  /** Casts a timestamp to date. */
  public static int convertTimestampToDate(long timestamp) {
    return isInfiniteTimestamp(timestamp)
        ? Math.clamp(timestamp, Integer.MIN_VALUE, Integer.MAX_VALUE)
        : (int) Math.floorDiv(timestamp, MICROS_PER_DAY);
  }

  /** Casts a timestamptz to timestamp. */
  public static long convertToLocal(long instant, ZoneId zone) {
    return isInfiniteTimestamp(instant)
        ? instant
        : requireValidTimestamp(instant + getOffsetAtInstant(instant, zone) * MICROS_PER_SECOND);
  }

  /** Casts a timestamp to timestamptz. */
  public static long convertToInstant(long local, ZoneId zone) {
    return isInfiniteTimestamp(local)
        ? local
        : requireValidTimestamp(local - getOffsetAtLocalTime(local, zone) * MICROS_PER_SECOND);
  }

  /** The seconds east of UTC at a timestamptz. */
  static int getOffsetAtInstant(long instant, ZoneId zone) {
    ZoneOffset offset =
        zone instanceof ZoneOffset fixed
            ? fixed
            : zone.getRules().getOffset(Instant.ofEpochSecond(toEpochSecond(instant)));
    return offset.getTotalSeconds();
  }

  /**
   * The seconds east of UTC at a local time. A skipped time takes the offset before the transition,
   * and a repeated time the offset after it (DetermineTimeZoneOffset).
   */
  static int getOffsetAtLocalTime(long local, ZoneId zone) {
    var time = LocalDateTime.ofEpochSecond(toEpochSecond(local), 0, ZoneOffset.UTC);
    ZoneOffsetTransition transition = zone.getRules().getTransition(time);
    return transition == null
        ? zone.getRules().getOffset(time).getTotalSeconds()
        : Math.min(
            transition.getOffsetBefore().getTotalSeconds(),
            transition.getOffsetAfter().getTotalSeconds());
  }

  private static long toEpochSecond(long timestamp) {
    return Math.floorDiv(timestamp, MICROS_PER_SECOND) + EPOCH_DAY * SECONDS_PER_DAY;
  }

  /** The operator date + integer. */
  public static int addDays(int date, long dayCount) {
    if (!isInfiniteDate(date) && !isValidDate(date + dayCount)) {
      throw createOverflowError("date out of range");
    }
    return isInfiniteDate(date) ? date : (int) (date + dayCount);
  }

  /**
   * The operator timestamptz + interval, which adds months and days in local time. For a timestamp,
   * {@code zone} is UTC.
   */
  public static long addInterval(long timestamp, IntervalValue interval, ZoneId zone) {
    if (!interval.isFinite()) {
      if (isInfiniteTimestamp(timestamp) && timestamp != interval.micros()) {
        throw createTimestampOverflowError();
      }
      return interval.micros();
    }
    if (isInfiniteTimestamp(timestamp)) {
      return timestamp;
    }
    try {
      long result = addToLocalDate(timestamp, interval.months(), 0, zone);
      result = addToLocalDate(result, 0, interval.days(), zone);
      return requireValidTimestamp(Math.addExact(result, interval.micros()));
    } catch (ArithmeticException _) {
      throw createTimestampOverflowError();
    }
  }

  private static long addToLocalDate(long instant, int months, int days, ZoneId zone) {
    if (months == 0 && days == 0) {
      return instant;
    }
    long local = convertToLocal(instant, zone);
    long date =
        toLocalDate(convertTimestampToDate(local)).plusMonths(months).toEpochDay()
            - EPOCH_DAY
            + days;
    return convertToInstant(
        Math.addExact(
            Math.multiplyExact(date, MICROS_PER_DAY), Math.floorMod(local, MICROS_PER_DAY)),
        zone);
  }

  /** The operator timestamp - timestamp. It refuses infinities, as PostgreSQL before 17 does. */
  public static IntervalValue subtractTimestamps(long left, long right) {
    if (isInfiniteTimestamp(left) || isInfiniteTimestamp(right)) {
      throw createOverflowError("cannot subtract infinite timestamps");
    }
    try {
      long micros = Math.subtractExact(left, right);
      return new IntervalValue(0, (int) (micros / MICROS_PER_DAY), micros % MICROS_PER_DAY);
    } catch (ArithmeticException _) {
      throw IntervalValue.createOverflowError();
    }
  }

  private static long requireValidTimestamp(long timestamp) {
    if (!isValidTimestamp(timestamp)) {
      throw createTimestampOverflowError();
    }
    return timestamp;
  }

  private static SqlException createTimestampOverflowError() {
    return createOverflowError("timestamp out of range");
  }

  static SqlException createOverflowError(String message) {
    return new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, message);
  }
}

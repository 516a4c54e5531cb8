package walsim.sql.expression;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import walsim.engine.type.DateTimes;
import walsim.engine.type.IntervalValue;
import walsim.engine.type.NumericValue;

/** date_trunc and EXTRACT on a timestamptz. For a timestamp or a date, the zone is UTC. */
final class DatetimeFields {
  private static final long MICROS_PER_SECOND = TimeUnit.SECONDS.toMicros(1);
  private static final long MICROS_PER_MINUTE = TimeUnit.MINUTES.toMicros(1);
  private static final long MICROS_PER_HOUR = TimeUnit.HOURS.toMicros(1);
  private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);
  private static final int SECOND_SCALE = 6;
  private static final long EPOCH_DAY = DateTimes.toLocalDate(0).toEpochDay();

  private DatetimeFields() {}

  /** Units shorter than a day keep the UTC offset; the others take the one at their midnight. */
  static long truncateTimestamp(String unit, long timestamp, ZoneId zone) {
    boolean isInfinite = DateTimes.isInfiniteTimestamp(timestamp);
    long local = isInfinite ? 0 : DateTimes.convertToLocal(timestamp, zone);
    LocalDate date = DateTimes.toLocalDate(DateTimes.convertTimestampToDate(local));
    long truncated =
        switch (unit.toLowerCase(Locale.ROOT)) {
          case "second" -> timestamp - Math.floorMod(local, MICROS_PER_SECOND);
          case "minute" -> timestamp - Math.floorMod(local, MICROS_PER_MINUTE);
          case "hour" -> timestamp - Math.floorMod(local, MICROS_PER_HOUR);
          case "day" -> getMidnight(date, zone);
          case "week" -> getMidnight(date.with(DayOfWeek.MONDAY), zone);
          case "month" -> getMidnight(date.withDayOfMonth(1), zone);
          case "quarter" -> getMidnight(date.with(IsoFields.DAY_OF_QUARTER, 1), zone);
          case "year" -> getMidnight(date.withDayOfYear(1), zone);
          default -> throw createUnsupportedError("the unit \"" + unit + "\" in date_trunc");
        };
    return isInfinite ? timestamp : truncated;
  }

  private static long getMidnight(LocalDate date, ZoneId zone) {
    return DateTimes.convertToInstant((date.toEpochDay() - EPOCH_DAY) * MICROS_PER_DAY, zone);
  }

  /** {@code hasTime} is false for a date, whose epoch has no fraction. */
  static NumericValue extractField(String field, long timestamp, ZoneId zone, boolean hasTime) {
    // Close to the maximum, PostgreSQL computes the epoch with less precision.
    if (timestamp == Long.MIN_VALUE || timestamp >= Long.MAX_VALUE - EPOCH_DAY * MICROS_PER_DAY) {
      throw createUnsupportedError("EXTRACT from an infinite value or one near the year 294276");
    }
    long local = DateTimes.convertToLocal(timestamp, zone);
    long time = Math.floorMod(local, MICROS_PER_DAY);
    LocalDate date = DateTimes.toLocalDate(DateTimes.convertTimestampToDate(local));
    long epochMicros = timestamp + EPOCH_DAY * MICROS_PER_DAY;
    return switch (field.toLowerCase(Locale.ROOT)) {
      case "year" -> NumericValue.of(date.getYear() > 0 ? date.getYear() : date.getYear() - 1);
      case "quarter" -> NumericValue.of(date.get(IsoFields.QUARTER_OF_YEAR));
      case "month" -> NumericValue.of(date.getMonthValue());
      case "week" -> NumericValue.of(date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
      case "day" -> NumericValue.of(date.getDayOfMonth());
      case "doy" -> NumericValue.of(date.getDayOfYear());
      case "isodow" -> NumericValue.of(date.getDayOfWeek().getValue());
      case "dow" -> NumericValue.of(date.getDayOfWeek().getValue() % DayOfWeek.SUNDAY.getValue());
      case "epoch" ->
          hasTime ? toSeconds(epochMicros) : NumericValue.of(epochMicros / MICROS_PER_SECOND);
      case String name when hasTime -> extractTimeField(name, time);
      default -> throw createUnsupportedError("the field \"" + field + "\" of a date");
    };
  }

  /** Returns the seconds of an interval, whose days have 24 hours. */
  static NumericValue extractEpoch(String field, IntervalValue interval) {
    if (!field.equalsIgnoreCase("epoch") || interval.months() != 0 || !interval.isFinite()) {
      throw createUnsupportedError(
          "EXTRACT from an interval, except the epoch of one without months");
    }
    long daySeconds = interval.days() * (MICROS_PER_DAY / MICROS_PER_SECOND);
    return toSeconds(interval.micros()).add(NumericValue.of(daySeconds));
  }

  private static NumericValue extractTimeField(String field, long time) {
    return switch (field) {
      case "hour" -> NumericValue.of(time / MICROS_PER_HOUR);
      case "minute" -> NumericValue.of(time % MICROS_PER_HOUR / MICROS_PER_MINUTE);
      case "second" -> toSeconds(time % MICROS_PER_MINUTE);
      default -> throw createUnsupportedError("the field \"" + field + "\" in EXTRACT");
    };
  }

  private static NumericValue toSeconds(long micros) {
    return NumericValue.of(BigDecimal.valueOf(micros, SECOND_SCALE));
  }
}

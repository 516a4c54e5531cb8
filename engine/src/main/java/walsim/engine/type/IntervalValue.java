package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_DAY;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;
import static walsim.engine.type.DateTimes.SECONDS_PER_DAY;

import java.util.function.DoubleUnaryOperator;
import walsim.engine.error.SqlException;
import walsim.wal.ByteWriter;

/** An interval, whose three fields are independent. A result out of range causes 22008. */
public record IntervalValue(int months, int days, long micros)
    implements Comparable<IntervalValue> {
  public static final IntervalValue ZERO = new IntervalValue(0, 0, 0);
  static final IntervalValue POSITIVE_INFINITY =
      new IntervalValue(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
  static final IntervalValue NEGATIVE_INFINITY =
      new IntervalValue(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);

  static final int MONTHS_PER_YEAR = 12;
  static final int DAYS_PER_MONTH = 30;

  public static IntervalValue of(Datum interval) {
    return new IntervalValue(interval.getInt32(12), interval.getInt32(8), interval.getInt64(0));
  }

  public Datum toDatum() {
    return Datum.of(
        new ByteWriter(16).writeInt64(micros).writeInt32(days).writeInt32(months).toArray());
  }

  /** False for the two extreme values, which are the infinities since PostgreSQL 17. */
  public boolean isFinite() {
    int extreme = Math.clamp(micros, Integer.MIN_VALUE, Integer.MAX_VALUE);
    return !DateTimes.isInfiniteTimestamp(micros) || months != extreme || days != extreme;
  }

  public IntervalValue negate() {
    return isFinite() ? ZERO.subtract(this) : getInfinity(micros < 0);
  }

  public IntervalValue add(IntervalValue other) {
    return combine(other, 1);
  }

  public IntervalValue subtract(IntervalValue other) {
    return combine(other, -1);
  }

  private IntervalValue combine(IntervalValue other, int sign) {
    if (!other.isFinite()) {
      IntervalValue infinity = sign < 0 ? other.negate() : other;
      if (!isFinite() && !equals(infinity)) {
        throw createOverflowError();
      }
      return infinity;
    }
    try {
      return isFinite()
          ? createFinite(
              months + (long) sign * other.months,
              days + (long) sign * other.days,
              sign < 0
                  ? Math.subtractExact(micros, other.micros)
                  : Math.addExact(micros, other.micros))
          : this;
    } catch (ArithmeticException _) {
      throw createOverflowError();
    }
  }

  public IntervalValue multiply(double factor) {
    return scaleFields(field -> field * factor);
  }

  /** Divides, as for an average. */
  public IntervalValue divide(double divisor) {
    if (divisor == 0) {
      throw NumericValue.createDivisionByZeroError();
    }
    return scaleFields(field -> field / divisor);
  }

  /** Moves each fraction to the next smaller field, with PostgreSQL's rounding (interval_mul). */
  private IntervalValue scaleFields(DoubleUnaryOperator scale) {
    if (!isFinite()) {
      double product = scale.applyAsDouble(micros * Double.POSITIVE_INFINITY);
      if (Double.isNaN(product)) {
        throw createOverflowError();
      }
      return getInfinity(product > 0);
    }
    double scaledMonths = scale.applyAsDouble(months);
    double scaledDays = scale.applyAsDouble(days);
    double monthRemainder = roundToMicros(scaledMonths % 1 * DAYS_PER_MONTH);
    double seconds =
        roundToMicros((scaledDays % 1 + monthRemainder - (int) monthRemainder) * SECONDS_PER_DAY);
    int wholeDays = (int) (seconds / SECONDS_PER_DAY);
    double scaledMicros =
        Math.rint(
            scale.applyAsDouble((double) micros)
                + (seconds - (double) (wholeDays * SECONDS_PER_DAY)) * MICROS_PER_SECOND);
    if (!(scaledMicros >= -0x1p63 && scaledMicros < 0x1p63 && Math.abs(scaledDays) <= 0x1p31)) {
      throw createOverflowError();
    }
    return createFinite(
        (long) scaledMonths,
        (long) scaledDays + wholeDays + (int) monthRemainder,
        (long) scaledMicros);
  }

  private static double roundToMicros(double value) {
    return Math.rint(value * MICROS_PER_SECOND) / MICROS_PER_SECOND;
  }

  private static IntervalValue getInfinity(boolean isPositive) {
    return isPositive ? POSITIVE_INFINITY : NEGATIVE_INFINITY;
  }

  static IntervalValue createFinite(long months, long days, long micros) {
    var interval = new IntervalValue((int) months, (int) days, micros);
    if (interval.months != months || interval.days != days || !interval.isFinite()) {
      throw createOverflowError();
    }
    return interval;
  }

  static SqlException createOverflowError() {
    return DateTimes.createOverflowError("interval out of range");
  }

  /** Compares with months of 30 days and days of 24 hours, so unequal records may compare as 0. */
  @Override
  public int compareTo(IntervalValue other) {
    int order = Long.compare(getTotalDays(), other.getTotalDays());
    return order != 0
        ? order
        : Long.compare(
            Math.floorMod(micros, MICROS_PER_DAY), Math.floorMod(other.micros, MICROS_PER_DAY));
  }

  private long getTotalDays() {
    return (long) months * DAYS_PER_MONTH + days + Math.floorDiv(micros, MICROS_PER_DAY);
  }
}

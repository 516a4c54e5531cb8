package walsim.engine.type;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** A numeric for arithmetic. Each result has the scale that PostgreSQL gives it. */
public final class NumericValue {
  public static final NumericValue ZERO = of(0);

  private static final int MAX_INTEGER_DIGITS = 131_072;
  private static final int MIN_QUOTIENT_DIGITS = 16;
  private static final int MAX_QUOTIENT_SCALE = 1000;
  private static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;

  private final BigDecimal decimal;

  /** NaN or an infinity, or else the sign. Results that are not finite follow IEEE 754 on these. */
  private final double rank;

  private NumericValue(BigDecimal decimal, double rank) {
    this.decimal = decimal;
    this.rank = rank;
  }

  public static NumericValue of(Datum numeric) {
    var stored = new StoredNumeric(numeric);
    return stored.isFinite() ? of(stored.toDecimal()) : ofSpecial(stored.getSpecialValue());
  }

  public static NumericValue of(long value) {
    return of(BigDecimal.valueOf(value));
  }

  /** Throws 22003 if {@code value} has more digits than a numeric can store. */
  public static NumericValue of(BigDecimal value) {
    if (value.scale() > StoredNumeric.MAX_SCALE
        || (value.signum() != 0 && (long) value.precision() - value.scale() > MAX_INTEGER_DIGITS)) {
      throw createOverflowError();
    }
    return new NumericValue(value.setScale(Math.max(0, value.scale())), value.signum());
  }

  /** The cast from double precision, which keeps 15 digits. */
  public static NumericValue ofDouble(double value) {
    return ofDigits(value, DOUBLE_DIGITS);
  }

  /** The cast from real, which keeps 6 digits. */
  public static NumericValue ofFloat(float value) {
    return ofDigits(value, FLOAT_DIGITS);
  }

  private static NumericValue ofDigits(double value, int digitCount) {
    return Double.isFinite(value)
        ? of(
            new BigDecimal(value, new MathContext(digitCount, RoundingMode.HALF_EVEN))
                .stripTrailingZeros())
        : ofSpecial(value);
  }

  private static NumericValue ofSpecial(double value) {
    return value == 0 ? ZERO : new NumericValue(BigDecimal.ZERO, value);
  }

  static SqlException createOverflowError() {
    return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format");
  }

  public static SqlException createDivisionByZeroError() {
    return new SqlException(SqlState.DIVISION_BY_ZERO, "division by zero");
  }

  public boolean isFinite() {
    return Double.isFinite(rank);
  }

  public boolean isNaN() {
    return Double.isNaN(rank);
  }

  /** The value, which must be {@link #isFinite finite}. Its scale is the display scale. */
  public BigDecimal toBigDecimal() {
    assert isFinite();
    return decimal;
  }

  public Datum toDatum() {
    if (isFinite()) {
      return StoredNumeric.encodeDecimal(decimal);
    }
    int infinity = rank > 0 ? StoredNumeric.POSITIVE_INFINITY : StoredNumeric.NEGATIVE_INFINITY;
    return Datum.ofLong(isNaN() ? StoredNumeric.NAN : infinity, Short.BYTES);
  }

  public NumericValue negate() {
    return isFinite() ? of(decimal.negate()) : ofSpecial(-rank);
  }

  public NumericValue abs() {
    return rank < 0 ? negate() : this;
  }

  public NumericValue add(NumericValue other) {
    return isFinite() && other.isFinite()
        ? of(decimal.add(other.decimal))
        : ofSpecial(rank + other.rank);
  }

  public NumericValue subtract(NumericValue other) {
    return add(other.negate());
  }

  public NumericValue multiply(NumericValue other) {
    if (!isFinite() || !other.isFinite()) {
      return ofSpecial(rank * other.rank);
    }
    BigDecimal product = decimal.multiply(other.decimal);
    return of(
        product.setScale(Math.min(product.scale(), StoredNumeric.MAX_SCALE), RoundingMode.HALF_UP));
  }

  /** Divides to at least 16 significant digits (select_div_scale). It also gives an average. */
  public NumericValue divide(NumericValue divisor) {
    requireNonZero(divisor);
    if (!isFinite() || !divisor.isFinite()) {
      return ofSpecial(rank / divisor.rank);
    }
    int weight =
        getWeight() - divisor.getWeight() - (getFirstDigit() <= divisor.getFirstDigit() ? 1 : 0);
    int scale =
        Math.max(
            MIN_QUOTIENT_DIGITS - weight * StoredNumeric.GROUP_SIZE,
            Math.max(decimal.scale(), divisor.decimal.scale()));
    return of(
        decimal.divide(divisor.decimal, Math.min(scale, MAX_QUOTIENT_SCALE), RoundingMode.HALF_UP));
  }

  public NumericValue remainder(NumericValue divisor) {
    requireNonZero(divisor);
    if (!isFinite() || divisor.isNaN()) {
      return ofSpecial(Double.NaN);
    }
    if (!divisor.isFinite()) {
      return this;
    }
    BigDecimal quotient = decimal.divide(divisor.decimal, 0, RoundingMode.DOWN);
    return of(decimal.subtract(quotient.multiply(divisor.decimal)));
  }

  /** Rounds half away from zero. A negative {@code scale} rounds to tens, hundreds and so on. */
  public NumericValue round(int scale) {
    int limitedScale = Math.clamp(scale, -MAX_INTEGER_DIGITS - 1, StoredNumeric.MAX_SCALE);
    return isFinite() ? of(decimal.setScale(limitedScale, RoundingMode.HALF_UP)) : this;
  }

  private void requireNonZero(NumericValue divisor) {
    if (divisor.rank == 0 && !isNaN()) {
      throw createDivisionByZeroError();
    }
  }

  /** The exponent of the first digit in base 10000. */
  private int getWeight() {
    return rank == 0
        ? 0
        : Math.floorDiv(decimal.precision() - decimal.scale() - 1, StoredNumeric.GROUP_SIZE);
  }

  private int getFirstDigit() {
    return decimal.abs().scaleByPowerOfTen(-getWeight() * StoredNumeric.GROUP_SIZE).intValue();
  }
}

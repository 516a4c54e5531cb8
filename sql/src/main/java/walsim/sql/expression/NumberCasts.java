package walsim.sql.expression;

import java.math.BigDecimal;
import java.math.BigInteger;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;
import walsim.engine.type.TextFormat;
import walsim.engine.type.TypeCategory;

/** The casts among the integer types, numeric and the float types. */
final class NumberCasts {
  private NumberCasts() {}

  static Datum convertNumber(Datum value, DataType source, DataType target) {
    if (source.equals(target)) {
      return value;
    }
    if (source.category() == TypeCategory.INTEGER) {
      return convertInteger(value.toLong(), target);
    }
    return source.category() == TypeCategory.FLOAT
        ? convertFloat(value.toDouble(), source, target)
        : convertNumeric(value, target);
  }

  private static Datum convertInteger(long value, DataType target) {
    if (target.category() == TypeCategory.FLOAT) {
      return target.equals(DataTypes.FLOAT4)
          ? Datum.ofFloat((float) value)
          : Datum.ofDouble((double) value);
    }
    return target.equals(DataTypes.NUMERIC)
        ? NumericValue.of(value).toDatum()
        : createInteger(value, target);
  }

  private static Datum convertFloat(double value, DataType source, DataType target) {
    if (target.equals(DataTypes.NUMERIC)) {
      return (source.equals(DataTypes.FLOAT4)
              ? NumericValue.ofFloat((float) value)
              : NumericValue.ofDouble(value))
          .toDatum();
    }
    if (target.category() == TypeCategory.FLOAT) {
      if (target.equals(DataTypes.FLOAT4) && Double.isFinite(value)) {
        requireFloatRange((float) value, value == 0);
      }
      return createFloat(value, target);
    }
    double rounded = Math.rint(value);
    if (!(rounded >= -0x1p63 && rounded < 0x1p63)) {
      throw createRangeError(target);
    }
    return createInteger((long) rounded, target);
  }

  private static Datum convertNumeric(Datum value, DataType target) {
    if (target.category() == TypeCategory.FLOAT) {
      return target.parseText(
          DataTypes.NUMERIC.formatText(value, TextFormat.DEFAULT), TextFormat.DEFAULT);
    }
    NumericValue number = NumericValue.of(value);
    if (!number.isFinite()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot convert " + (number.isNaN() ? "NaN" : "infinity") + " to " + target);
    }
    BigInteger rounded = number.round(0).toBigDecimal().toBigInteger();
    if (rounded.bitLength() >= Long.SIZE) {
      throw createRangeError(target);
    }
    return createInteger(rounded.longValue(), target);
  }

  /** The cast to numeric(precision, scale). */
  static Datum applyPrecision(Datum value, int precision, int scale) {
    NumericValue rounded = NumericValue.of(value).round(scale);
    BigDecimal bound = BigDecimal.ONE.scaleByPowerOfTen(precision - scale);
    if (rounded.isFinite()
        ? rounded.toBigDecimal().abs().compareTo(bound) >= 0
        : !rounded.isNaN()) {
      throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow")
          .withDetail(
              "A field with precision %d, scale %d must round to an absolute value less than %s."
                  .formatted(
                      precision, scale, precision == scale ? "1" : "10^" + (precision - scale)));
    }
    return rounded.toDatum();
  }

  static Datum createInteger(long value, DataType type) {
    Datum datum = Datum.ofLong(value, type.layout().length());
    if (datum.toLong() != value) {
      throw createRangeError(type);
    }
    return datum;
  }

  static Datum createFloat(double value, DataType type) {
    return type.equals(DataTypes.FLOAT4) ? Datum.ofFloat((float) value) : Datum.ofDouble(value);
  }

  /** Checks a result of finite operands. */
  static double requireFloatRange(double result, boolean canBeZero) {
    if (Double.isInfinite(result) || (result == 0 && !canBeZero)) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
          "value out of range: " + (result == 0 ? "underflow" : "overflow"));
    }
    return result;
  }

  static SqlException createRangeError(DataType type) {
    return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, type + " out of range");
  }
}

package walsim.sql.expression;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.IntervalValue;
import walsim.engine.type.NumericValue;
import walsim.engine.type.TypeCategory;
import walsim.wal.ByteTextBuilder;

/** The implementations of the aggregate functions. */
final class Accumulators {
  private Accumulators() {}

  static final class Count implements Accumulator {
    private long count;

    @Override
    public void addValue(Datum value, @Nullable Datum[] row) {
      count++;
    }

    @Override
    public Datum getResult() {
      return Datum.ofLong(count, Long.BYTES);
    }
  }

  /** string_agg. */
  static final class Concatenation implements Accumulator {
    private @Nullable ByteTextBuilder text;

    /** Returns one value that has the delimiter's length, the delimiter and the string. */
    static @Nullable Datum packArguments(@Nullable Datum[] arguments) {
      Datum string = arguments[0];
      if (string == null) {
        return null;
      }
      byte[] delimiter = arguments[1] == null ? new byte[0] : arguments[1].toArray();
      return Datum.of(
          ByteBuffer.allocate(Integer.BYTES + delimiter.length + string.length())
              .putInt(Integer.reverseBytes(delimiter.length))
              .put(delimiter)
              .put(string.toArray())
              .array());
    }

    @Override
    public void addValue(Datum value, @Nullable Datum[] row) {
      Datum part = value.sliceFrom(Integer.BYTES + (text == null ? value.getInt32(0) : 0));
      if (text == null) {
        text = new ByteTextBuilder();
      }
      StringFunctions.checkResultLength((long) text.length() + part.length());
      text.appendBytes(part.bytes(), part.offset(), part.length());
    }

    @Override
    public @Nullable Datum getResult() {
      return text == null ? null : new Datum(text.array(), 0, text.length());
    }
  }

  /** sum and avg. Floats are added in the order of the rows, as in a serial plan. */
  static final class Sum implements Accumulator {
    private final DataType input;
    private final DataType result;
    private final boolean isAverage;
    private long count;

    /** Integers are added here, and moved to {@link #numericSum} before an overflow. */
    private long integerSum;

    private NumericValue numericSum = NumericValue.ZERO;
    private IntervalValue intervalSum = IntervalValue.ZERO;
    private double floatSum;
    private double squaredDeviationSum;

    Sum(DataType input, DataType result, boolean isAverage) {
      this.input = input;
      this.result = result;
      this.isAverage = isAverage;
      // The sum starts with its first value, and the average with 0. They differ for -0.
      this.floatSum = isAverage ? 0.0 : -0.0;
    }

    @Override
    public void addValue(Datum value, @Nullable Datum[] row) {
      count++;
      if (input.category() == TypeCategory.INTEGER) {
        addInteger(value.toLong());
      } else if (input.category() == TypeCategory.FLOAT) {
        addFloat(value.toDouble());
      } else if (input.equals(DataTypes.INTERVAL)) {
        intervalSum = intervalSum.add(IntervalValue.of(value));
      } else {
        numericSum = numericSum.add(NumericValue.of(value));
      }
    }

    /** avg also overflows if the variance does, which shares its state (float8_accum). */
    private void addFloat(double value) {
      floatSum = Arithmetic.ADD.computeFloat(floatSum, value, result);
      if (isAverage && count > 1 && Double.isFinite(floatSum)) {
        double deviation = value * count - floatSum;
        squaredDeviationSum += deviation * deviation / ((double) count * (count - 1));
        if (Double.isInfinite(squaredDeviationSum)) {
          throw new SqlException(
              SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: overflow");
        }
      }
    }

    private void addInteger(long value) {
      long sum = integerSum + value;
      if (((integerSum ^ sum) & (value ^ sum)) < 0) {
        numericSum = numericSum.add(NumericValue.of(integerSum));
        sum = value;
      }
      integerSum = sum;
    }

    @Override
    public @Nullable Datum getResult() {
      if (count == 0) {
        return null;
      }
      if (result.category() == TypeCategory.FLOAT) {
        return NumberCasts.createFloat(isAverage ? floatSum / count : floatSum, result);
      }
      if (result.equals(DataTypes.INTERVAL)) {
        return (isAverage ? intervalSum.divide((double) count) : intervalSum).toDatum();
      }
      NumericValue sum = numericSum.add(NumericValue.of(integerSum));
      return isAverage
          ? sum.divide(NumericValue.of(count)).toDatum()
          : NumberCasts.convertNumber(sum.toDatum(), DataTypes.NUMERIC, result);
    }
  }

  /** min and max, which for booleans are bool_and and bool_or. */
  static final class Extreme implements Accumulator {
    private final BoundExpression orderKey;
    private final boolean isMax;

    /** Of equal values such as 1.0 and 1.00, PostgreSQL keeps the last, except for character(n). */
    private final boolean keepsFirst;

    private @Nullable Datum bestKey;
    private @Nullable Datum best;

    Extreme(BoundExpression orderKey, boolean isMax) {
      this.orderKey = orderKey;
      this.isMax = isMax;
      this.keepsFirst = orderKey.type().getBaseType().equals(DataTypes.BPCHAR);
    }

    @Override
    public void addValue(Datum value, @Nullable Datum[] row) {
      Datum key = orderKey instanceof BoundExpression.Variable ? orderKey.evaluate(row) : value;
      int order = bestKey == null || key == null ? 0 : orderKey.type().compare(key, bestKey);
      if (best == null || (order == 0 ? !keepsFirst : (order > 0) == isMax)) {
        best = value.copy();
        bestKey = value.equals(key) ? best : key;
      }
    }

    @Override
    public @Nullable Datum getResult() {
      return best;
    }
  }
}

package walsim.sql.expression;

import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;

/** The binary operators of numbers, with PostgreSQL's errors for overflow and division by zero. */
enum Arithmetic {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER;

  Datum computeInteger(long left, long right, DataType type) {
    if (right == 0 && (this == DIVIDE || this == REMAINDER)) {
      throw NumericValue.createDivisionByZeroError();
    }
    try {
      return NumberCasts.createInteger(
          switch (this) {
            case ADD -> Math.addExact(left, right);
            case SUBTRACT -> Math.subtractExact(left, right);
            case MULTIPLY -> Math.multiplyExact(left, right);
            case DIVIDE -> Math.divideExact(left, right);
            case REMAINDER -> left % right;
          },
          type);
    } catch (ArithmeticException _) {
      throw NumberCasts.createRangeError(type);
    }
  }

  NumericValue computeNumeric(NumericValue left, NumericValue right) {
    return switch (this) {
      case ADD -> left.add(right);
      case SUBTRACT -> left.subtract(right);
      case MULTIPLY -> left.multiply(right);
      case DIVIDE -> left.divide(right);
      case REMAINDER -> left.remainder(right);
    };
  }

  /** Rounding a double result to real gives the same value as computing in single precision. */
  double computeFloat(double left, double right, DataType type) {
    if (this == DIVIDE && right == 0 && !Double.isNaN(left)) {
      throw NumericValue.createDivisionByZeroError();
    }
    double exact =
        switch (this) {
          case ADD -> left + right;
          case SUBTRACT -> left - right;
          case MULTIPLY -> left * right;
          case DIVIDE -> left / right;
          case REMAINDER -> throw new IllegalStateException("floats have no remainder operator");
        };
    double result = type.equals(DataTypes.FLOAT4) ? (float) exact : exact;
    boolean hasFiniteOperands = Double.isFinite(left) && Double.isFinite(right);
    boolean canBeZero = this == ADD || this == SUBTRACT || left == 0 || right == 0;
    return hasFiniteOperands ? NumberCasts.requireFloatRange(result, canBeZero) : result;
  }
}

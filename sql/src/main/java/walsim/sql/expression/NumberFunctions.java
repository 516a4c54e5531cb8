package walsim.sql.expression;

import static java.util.Objects.requireNonNull;
import static walsim.engine.type.DataTypes.FLOAT4;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.INT2;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.engine.type.DataTypes.NUMERIC;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;
import walsim.sql.SqlErrors;

/** The functions and operators of numbers. */
final class NumberFunctions {
  private static final List<DataType> INTEGERS = List.of(INT2, INT4, INT8);

  private static final DataType MACADDR = requireNonNull(DataTypes.findBuiltIn("macaddr"));

  /** Beyond this scale, the result of round depends on PostgreSQL's version. */
  private static final int MAX_ROUNDING_SCALE = 2000;

  private NumberFunctions() {}

  static List<Overload> listOverloads(String name) {
    return switch (name) {
      case "+" -> join(listBinary(Arithmetic.ADD), listSigns(_ -> false, x -> x, x -> x));
      case "-" ->
          join(
              listBinary(Arithmetic.SUBTRACT), listSigns(_ -> true, x -> -x, NumericValue::negate));
      case "*" -> listBinary(Arithmetic.MULTIPLY);
      case "/" -> listBinary(Arithmetic.DIVIDE);
      case "%", "mod" -> listBinary(Arithmetic.REMAINDER);
      case "^", "power", "pow" ->
          List.of(
              Overload.of(FLOAT8, FLOAT8, FLOAT8, NumberFunctions::raiseToPower),
              Overload.ofUnsupported("powers of numeric values", NUMERIC, NUMERIC, NUMERIC));
      case "sqrt" ->
          List.of(
              createFloatFunction(FLOAT8, NumberFunctions::computeSquareRoot),
              Overload.ofUnsupported("the square root of a numeric value", NUMERIC, NUMERIC));
      case "&" -> listBitwise((left, right) -> left & right);
      case "|" -> listBitwise((left, right) -> left | right);
      case "#" -> listBitwise((left, right) -> left ^ right);
      case "abs" -> listSigns(x -> x < 0, Math::abs, NumericValue::abs);
      case "ceil", "ceiling" -> listRoundings(Math::ceil, RoundingMode.CEILING);
      case "floor" -> listRoundings(Math::floor, RoundingMode.FLOOR);
      case "round" ->
          join(listRoundings(Math::rint, RoundingMode.HALF_UP), listScaled(RoundingMode.HALF_UP));
      case "trunc" ->
          join(
              listRoundings(x -> x < 0 ? Math.ceil(x) : Math.floor(x), RoundingMode.DOWN),
              join(
                  listScaled(RoundingMode.DOWN),
                  List.of(Overload.ofUnsupported("trunc of a macaddr", MACADDR, MACADDR))));
      default -> List.of();
    };
  }

  private static List<Overload> join(List<Overload> first, List<Overload> second) {
    var overloads = new ArrayList<>(first);
    overloads.addAll(second);
    return overloads;
  }

  private interface IntegerOperator {
    Datum compute(long left, long right, DataType type);
  }

  /** Returns a modifiable list with one overload of {@code operator} for each integer type. */
  private static List<Overload> listIntegerOverloads(IntegerOperator operator) {
    var overloads = new ArrayList<Overload>();
    for (DataType type : INTEGERS) {
      overloads.add(
          Overload.of(
              type,
              type,
              type,
              (values, _) -> operator.compute(values[0].toLong(), values[1].toLong(), type)));
    }
    return overloads;
  }

  private static List<Overload> listBinary(Arithmetic operator) {
    List<Overload> overloads = listIntegerOverloads(operator::computeInteger);
    overloads.add(
        Overload.of(
            NUMERIC,
            NUMERIC,
            NUMERIC,
            (values, _) ->
                operator
                    .computeNumeric(NumericValue.of(values[0]), NumericValue.of(values[1]))
                    .toDatum()));
    if (operator != Arithmetic.REMAINDER) {
      for (DataType left : List.of(FLOAT4, FLOAT8)) {
        overloads.add(createFloatOperator(operator, left, FLOAT4));
        overloads.add(createFloatOperator(operator, left, FLOAT8));
      }
    }
    return overloads;
  }

  private static List<Overload> listBitwise(LongBinaryOperator operator) {
    return listIntegerOverloads(
        (left, right, type) -> NumberCasts.createInteger(operator.applyAsLong(left, right), type));
  }

  private static Datum raiseToPower(Datum[] values, CallContext context) {
    double base = values[0].toDouble();
    double exponent = values[1].toDouble();
    if (!Double.isFinite(base) || !Double.isFinite(exponent)) {
      throw SqlErrors.createUnsupportedError("powers with NaN or infinity");
    }
    if ((base == 0 && exponent < 0) || (base < 0 && exponent != Math.rint(exponent))) {
      throw new SqlException(
          SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION,
          base == 0
              ? "zero raised to a negative power is undefined"
              : "a negative number raised to a non-integer power yields a complex result");
    }
    double result = NumberCasts.requireFloatRange(Math.pow(base, exponent), base == 0);
    // Math.pow can be wrong in the last digit, where C libraries round correctly.
    if (base != 0 && exponent == (short) exponent) {
      result = new BigDecimal(base).pow((int) exponent, MathContext.DECIMAL128).doubleValue();
    }
    return Datum.ofDouble(result);
  }

  private static double computeSquareRoot(double value) {
    if (value < 0) {
      throw new SqlException(
          SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION,
          "cannot take square root of a negative number");
    }
    return Math.sqrt(value);
  }

  private static Overload createFloatOperator(Arithmetic operator, DataType left, DataType right) {
    DataType type = left.equals(right) ? left : FLOAT8;
    return Overload.of(
        left,
        right,
        type,
        (values, _) ->
            NumberCasts.createFloat(
                operator.computeFloat(values[0].toDouble(), values[1].toDouble(), type), type));
  }

  /** Lists the overloads of a function that changes only the sign. */
  private static List<Overload> listSigns(
      LongPredicate isNegated, DoubleUnaryOperator ofFloat, UnaryOperator<NumericValue> ofNumeric) {
    var overloads = new ArrayList<Overload>();
    for (DataType type : INTEGERS) {
      overloads.add(
          Overload.of(
              type,
              type,
              (values, _) ->
                  isNegated.test(values[0].toLong())
                      ? Arithmetic.SUBTRACT.computeInteger(0, values[0].toLong(), type)
                      : values[0]));
    }
    overloads.add(createFloatFunction(FLOAT4, ofFloat));
    overloads.add(createFloatFunction(FLOAT8, ofFloat));
    overloads.add(
        Overload.of(
            NUMERIC,
            NUMERIC,
            (values, _) -> ofNumeric.apply(NumericValue.of(values[0])).toDatum()));
    return overloads;
  }

  private static Overload createFloatFunction(DataType type, DoubleUnaryOperator function) {
    return Overload.of(
        type,
        type,
        (values, _) -> NumberCasts.createFloat(function.applyAsDouble(values[0].toDouble()), type));
  }

  private static List<Overload> listRoundings(DoubleUnaryOperator ofFloat, RoundingMode mode) {
    return List.of(
        createFloatFunction(FLOAT8, ofFloat),
        Overload.of(NUMERIC, NUMERIC, (values, _) -> roundNumeric(values[0], 0, mode)));
  }

  private static List<Overload> listScaled(RoundingMode mode) {
    return List.of(
        Overload.of(
            NUMERIC,
            INT4,
            NUMERIC,
            (values, _) -> roundNumeric(values[0], values[1].toLong(), mode)));
  }

  private static Datum roundNumeric(Datum value, long scale, RoundingMode mode) {
    if (Math.abs(scale) > MAX_ROUNDING_SCALE) {
      throw SqlErrors.createUnsupportedError(
          "rounding to more than " + MAX_ROUNDING_SCALE + " digits");
    }
    NumericValue number = NumericValue.of(value);
    return number.isFinite()
        ? NumericValue.of(number.toBigDecimal().setScale((int) scale, mode)).toDatum()
        : value;
  }
}

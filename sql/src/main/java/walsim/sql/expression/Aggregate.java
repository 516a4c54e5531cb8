package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.engine.type.DataTypes.NUMERIC;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.SqlErrors;

/**
 * A call of an aggregate function.
 *
 * @param type that of the result
 * @param filter selects the rows that count
 * @param orderKey what min and max compare: the argument, or a value that has its order
 */
public record Aggregate(
    Function function,
    DataType type,
    BoundExpression argument,
    boolean isDistinct,
    BoundExpression filter,
    BoundExpression orderKey) {
  /** The types in the category OTHER that have min and max in every version. */
  private static final List<String> OTHER_EXTREME_TYPES =
      List.of("time", "timetz", "oid", "tid", "inet", "pg_lsn");

  public enum Function {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    BOOL_AND,
    BOOL_OR,
    /** Its argument is the result of {@link Accumulators.Concatenation#packArguments}. */
    STRING_AGG;

    static @Nullable Function findByName(String name) {
      return switch (name) {
        case "count" -> COUNT;
        case "sum" -> SUM;
        case "avg" -> AVG;
        case "min" -> MIN;
        case "max" -> MAX;
        case "bool_and", "every" -> BOOL_AND;
        case "bool_or" -> BOOL_OR;
        case "string_agg" -> STRING_AGG;
        default -> null;
      };
    }
  }

  /** Creates the aggregate that the statement calls {@code name}. */
  static Aggregate of(
      Function function,
      String name,
      BoundExpression argument,
      boolean isDistinct,
      BoundExpression filter) {
    DataType input = argument.type().getBaseType();
    DataType result = findResultType(function, input);
    if (result == null) {
      String signature = "function " + name + "(" + argument.type() + ")";
      throw TypeResolver.isScalar(input)
          ? new SqlException(SqlState.UNDEFINED_FUNCTION, signature + " does not exist")
          : SqlErrors.createUnsupportedError("the " + signature);
    }
    if (isDistinct) {
      ValueOrder.requireEquality(input, argument.collation());
    }
    // Duplicates cannot change a minimum or a maximum.
    boolean isAffected = function != Function.MIN && function != Function.MAX;
    return new Aggregate(function, result, argument, isDistinct && isAffected, filter, argument);
  }

  private static @Nullable DataType findResultType(Function function, DataType input) {
    return switch (function) {
      case COUNT -> INT8;
      case STRING_AGG -> DataTypes.TEXT;
      case BOOL_AND, BOOL_OR -> input.equals(BOOL) ? BOOL : null;
      case SUM, AVG ->
          switch (input.category()) {
            case INTEGER -> function == Function.SUM && !input.equals(INT8) ? INT8 : NUMERIC;
            case FLOAT -> function == Function.SUM ? input : FLOAT8;
            case NUMERIC, INTERVAL -> input;
            case BOOLEAN, STRING, DATETIME, ENUM, ARRAY, COMPOSITE, OTHER -> null;
          };
      case MIN, MAX ->
          switch (input.category()) {
            case INTEGER, FLOAT, NUMERIC, DATETIME, INTERVAL, ENUM, ARRAY -> input;
            case STRING -> input.equals(DataTypes.BPCHAR) ? input : DataTypes.TEXT;
            case OTHER ->
                OTHER_EXTREME_TYPES.stream()
                        .anyMatch(name -> input.equals(DataTypes.findBuiltIn(name)))
                    ? input
                    : null;
            case BOOLEAN, COMPOSITE -> null;
          };
    };
  }

  /** Whether it is min or max. */
  public boolean isExtreme() {
    return function == Function.MIN || function == Function.MAX;
  }

  public @Nullable Collation getResultCollation() {
    return isExtreme() || function == Function.STRING_AGG ? argument.collation() : null;
  }

  public Aggregate foldConstants(EvaluationContext context) {
    BoundExpression folded = argument.foldConstants(context);
    return new Aggregate(function, type, folded, isDistinct, filter.foldConstants(context), folded);
  }

  /** Returns it with another order key, and throws if min or max cannot order by that. */
  public Aggregate withOrderKey(BoundExpression key) {
    if (isExtreme()) {
      ValueOrder.requireOrder(key.type(), key.collation());
    }
    return new Aggregate(function, type, argument, isDistinct, filter, key);
  }

  public Accumulator createAccumulator() {
    return switch (function) {
      case COUNT -> new Accumulators.Count();
      case STRING_AGG -> new Accumulators.Concatenation();
      case SUM, AVG ->
          new Accumulators.Sum(argument.type().getBaseType(), type, function == Function.AVG);
      case MIN, BOOL_AND -> new Accumulators.Extreme(orderKey, false);
      case MAX, BOOL_OR -> new Accumulators.Extreme(orderKey, true);
    };
  }
}

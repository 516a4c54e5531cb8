package walsim.sql.expression;

import static walsim.engine.type.DataTypes.TEXT;
import static walsim.sql.expression.TypeResolver.UNKNOWN;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeCategory;
import walsim.sql.Expression;
import walsim.sql.SqlErrors;
import walsim.sql.expression.BoundExpression.Call;

/** Binds calls of functions and operators to one of their overloads. */
final class FunctionBinder {
  /** The overloads of each name that has any and has been looked up. */
  private static final Map<String, List<Overload>> OVERLOADS = new ConcurrentHashMap<>();

  private final TypeCatalog catalog;
  private final Casts casts;
  private final Comparisons comparisons;

  FunctionBinder(TypeCatalog catalog, Casts casts, Comparisons comparisons) {
    this.catalog = catalog;
    this.casts = casts;
    this.comparisons = comparisons;
  }

  BoundExpression bindOperator(String operator, List<BoundExpression> operands) {
    ComparisonOperator comparison = ComparisonOperator.findBySymbol(operator);
    if (comparison != null) {
      return comparisons.bindComparison(comparison, operands.getFirst(), operands.getLast());
    }
    return bindOverload(operator, operator.equals("||") ? castToText(operands) : operands, true);
  }

  BoundExpression bindFunction(String name, List<BoundExpression> arguments) {
    if (name.equals("coalesce") && !arguments.isEmpty()) {
      DataType type = TypeResolver.requireCommonType("COALESCE", arguments);
      List<BoundExpression> operands = casts.coerceAll(arguments, type);
      return new BoundExpression.Coalesce(type, casts.deriveCollation(type, operands), operands);
    }
    if (name.equals("nullif") && arguments.size() == 2) {
      return SharedOperand.bindBody(
          arguments.getFirst(), left -> comparisons.bindNullIf(left, arguments.getLast()));
    }
    if ((name.equals("greatest") || name.equals("least")) && !arguments.isEmpty()) {
      return comparisons.bindExtreme(name.equals("greatest"), arguments);
    }
    if (name.equals("date_part") && arguments.size() == 2) {
      // It converts a date to a timestamp, and so accepts more fields than EXTRACT.
      BoundExpression source = arguments.getLast();
      boolean isDate = source.type().getBaseType().equals(DataTypes.DATE);
      var operands =
          List.of(
              arguments.getFirst(), isDate ? casts.coerce(source, DataTypes.TIMESTAMP) : source);
      return casts.coerce(bindOverload("extract", operands, false), DataTypes.FLOAT8);
    }
    if (name.equals("concat") && !arguments.isEmpty()) {
      return bindConcat(arguments);
    }
    if (name.equals("pg_typeof") && arguments.size() == 1) {
      // A live node has no names for regtype values, so the result is text.
      Datum typeName = TEXT.parseText(arguments.getFirst().type().name(), catalog.getTextFormat());
      return new Call(
          name, TEXT, casts.deriveCollation(TEXT, List.of()), arguments, false, _ -> typeName);
    }
    return bindOverload(name, arguments, false);
  }

  /** Returns the error for DISTINCT, FILTER or * in a call that is of no aggregate of walsim. */
  static SqlException createAggregateSyntaxError(Expression.FunctionCall call) {
    if (listOverloads(call.name()).isEmpty()) {
      return SqlErrors.createUnsupportedError("the aggregate " + call.name());
    }
    return call.distinct() || call.filter() != null
        ? new SqlException(
            SqlState.WRONG_OBJECT_TYPE,
            "%s specified, but %s is not an aggregate function"
                .formatted(call.distinct() ? "DISTINCT" : "FILTER", call.name()))
        : createUndefinedFunctionError(call.name() + "()");
  }

  private static SqlException createUndefinedFunctionError(String signature) {
    return new SqlException(
        SqlState.UNDEFINED_FUNCTION, "function " + signature + " does not exist");
  }

  BoundExpression bindStringAggArgument(List<BoundExpression> arguments) {
    List<DataType> types = TypeResolver.listBaseTypes(arguments);
    if (!types.stream().allMatch(type -> TypeResolver.hasImplicitCast(type, TEXT))) {
      String signature = "string_agg(" + TypeResolver.formatTypes(types, ", ") + ")";
      throw types.contains(DataTypes.BYTEA)
          ? SqlErrors.createUnsupportedError("the function " + signature)
          : createUndefinedFunctionError(signature);
    }
    List<BoundExpression> operands = casts.coerceAll(arguments, TEXT);
    return new Call(
        "string_agg",
        DataTypes.BYTEA,
        casts.deriveCollation(TEXT, operands),
        operands,
        false,
        Accumulators.Concatenation::packArguments);
  }

  /** Joins the output of each argument that is not NULL. */
  private BoundExpression bindConcat(List<BoundExpression> arguments) {
    var operands = new ArrayList<BoundExpression>();
    for (BoundExpression argument : arguments) {
      DataType type = argument.type();
      boolean needsCast = type.equals(UNKNOWN) || type.equals(TypeResolver.REGCLASS);
      operands.add(needsCast ? casts.coerce(argument, TEXT) : argument);
    }
    var context = new CallContext(catalog.getTextFormat(), Collation.C);
    return new Call(
        "concat",
        TEXT,
        casts.deriveCollation(TEXT, operands),
        operands,
        false,
        values -> {
          var text = new StringBuilder();
          for (int i = 0; i < values.length; i++) {
            if (values[i] != null) {
              text.append(context.formatValue(operands.get(i).type(), values[i]));
              StringFunctions.checkResultLength(text.length());
            }
          }
          return TEXT.parseText(text.toString(), context.format());
        });
  }

  /** Casts the operand of {@code ||} that is not a string, unless its type has such an operator. */
  private List<BoundExpression> castToText(List<BoundExpression> operands) {
    List<DataType> types = TypeResolver.listBaseTypes(operands);
    boolean hasString = types.stream().anyMatch(TypeResolver::isString);
    var converted = new ArrayList<BoundExpression>();
    for (BoundExpression operand : operands) {
      DataType type = operand.type().getBaseType();
      boolean isConverted =
          hasString
              ? type.category() != TypeCategory.ARRAY && !type.equals(DataTypes.CHAR)
              : types.contains(UNKNOWN) && lacksConcatenation(type);
      converted.add(isConverted ? casts.coerce(operand, TEXT) : operand);
    }
    return converted;
  }

  private static boolean lacksConcatenation(DataType type) {
    return switch (type.category()) {
      case BOOLEAN, INTEGER, FLOAT, NUMERIC, DATETIME, INTERVAL, ENUM -> true;
      case STRING, ARRAY, COMPOSITE -> false;
      case OTHER ->
          type.equals(DataTypes.UUID) || type.equals(DataTypes.TIME) || type.equals(DataTypes.OID);
    };
  }

  private BoundExpression bindOverload(
      String name, List<BoundExpression> arguments, boolean isOperator) {
    Overload overload = selectOverload(name, TypeResolver.listBaseTypes(arguments), isOperator);
    var operands = new ArrayList<BoundExpression>();
    for (int i = 0; i < arguments.size(); i++) {
      operands.add(casts.coerce(arguments.get(i), overload.parameters().get(i)));
    }
    Collation collation = Casts.mergeCollations(operands);
    if (collation != null && StringFunctions.usesCollation(name)) {
      ValueOrder.requireDeterministic(collation);
    }
    var context =
        new CallContext(catalog.getTextFormat(), collation == null ? Collation.C : collation);
    return new Call(
        name,
        overload.result(),
        casts.deriveCollation(overload.result(), operands),
        operands,
        true,
        values -> overload.body().apply(values, context));
  }

  private static List<Overload> listOverloads(String name) {
    List<Overload> cached = OVERLOADS.get(name);
    if (cached != null) {
      return cached;
    }
    var overloads = new ArrayList<>(NumberFunctions.listOverloads(name));
    overloads.addAll(StringFunctions.listOverloads(name));
    overloads.addAll(DatetimeFunctions.listOverloads(name));
    overloads.addAll(JsonbFunctions.listOverloads(name));
    overloads.addAll(LsnFunctions.listOverloads(name));
    if (!overloads.isEmpty()) {
      OVERLOADS.put(name, overloads);
    }
    return overloads;
  }

  private static Overload selectOverload(String name, List<DataType> types, boolean isOperator) {
    List<Overload> selected = TypeResolver.selectOverloads(listOverloads(name), types, isOperator);
    if (selected.size() == 1) {
      return selected.getFirst();
    }
    String signature = name + "(" + TypeResolver.formatTypes(types, ", ") + ")";
    if (!selected.isEmpty()) {
      throw new SqlException(
          SqlState.AMBIGUOUS_FUNCTION,
          (isOperator ? "operator " : "function ") + signature + " is not unique",
          "add a cast",
          false);
    }
    if (isOperator) {
      throw TypeResolver.createMissingOperatorError(name, types);
    }
    // Of a known function's overloads for these types, walsim lacks only those with a pattern.
    throw !listOverloads(name).isEmpty()
            && !name.equals("substring")
            && types.stream().allMatch(TypeResolver::isScalar)
        ? createUndefinedFunctionError(signature)
        : SqlErrors.createUnsupportedError("the function " + signature);
  }
}

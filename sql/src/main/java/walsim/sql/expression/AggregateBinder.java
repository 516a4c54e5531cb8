package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BOOL;
import static walsim.sql.expression.TypeResolver.UNKNOWN;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.Expression;
import walsim.sql.expression.BoundExpression.Constant;

/** Binds the arguments and the filter of an aggregate call. */
record AggregateBinder(ExpressionBinder binder, Casts casts, FunctionBinder functions) {
  Aggregate bindAggregate(Aggregate.Function function, Expression.FunctionCall call, Scope scope) {
    if (function == Aggregate.Function.COUNT && call.arguments().isEmpty()) {
      throw new SqlException(
          SqlState.WRONG_OBJECT_TYPE,
          "count(*) must be used to call a parameterless aggregate function");
    }
    boolean isStringAgg = function == Aggregate.Function.STRING_AGG;
    if (call.arguments().size() != (isStringAgg ? 2 : 1)) {
      throw new SqlException(
          SqlState.UNDEFINED_FUNCTION,
          "function "
              + call.name()
              + (isStringAgg ? " takes two arguments" : " takes one argument"));
    }
    if (isStringAgg) {
      BoundExpression packed =
          functions.bindStringAggArgument(binder.bindAll(call.arguments(), scope));
      if (call.distinct()) {
        // Its result has the order of the sort that removes the duplicates.
        ValueOrder.requireOrder(DataTypes.TEXT, packed.collation());
      }
      return Aggregate.of(
          function, call.name(), packed, call.distinct(), bindFilter(call.filter(), scope));
    }
    boolean countsRows =
        function == Aggregate.Function.COUNT
            && !call.distinct()
            && call.arguments().getFirst() instanceof Expression.AllColumns all
            && all.qualifier().isEmpty();
    BoundExpression argument =
        countsRows
            ? Constant.ofBoolean(true)
            : binder.bindExpression(call.arguments().getFirst(), scope);
    if (argument.type().equals(UNKNOWN)) {
      if (function == Aggregate.Function.SUM || function == Aggregate.Function.AVG) {
        throw new SqlException(
            SqlState.AMBIGUOUS_FUNCTION, "function " + call.name() + "(unknown) is not unique");
      }
      boolean isBoolean =
          function == Aggregate.Function.BOOL_AND || function == Aggregate.Function.BOOL_OR;
      argument = casts.coerce(argument, isBoolean ? BOOL : DataTypes.TEXT);
    }
    if (function == Aggregate.Function.MIN || function == Aggregate.Function.MAX) {
      DataType type = argument.type().getBaseType();
      if (type.equals(DataTypes.NAME) || type.equals(DataTypes.CHAR)) {
        argument = casts.coerce(argument, DataTypes.TEXT);
      }
    }
    return Aggregate.of(
        function, call.name(), argument, call.distinct(), bindFilter(call.filter(), scope));
  }

  private BoundExpression bindFilter(@Nullable Expression filter, Scope scope) {
    return filter == null
        ? Constant.ofBoolean(true)
        : binder.bindCondition(filter, scope, "FILTER");
  }
}

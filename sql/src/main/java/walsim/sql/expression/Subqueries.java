package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BOOL;

import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Constant;
import walsim.sql.expression.BoundExpression.Variable;

/** Binds uncorrelated subqueries. Each runs once, when its statement's constants are folded. */
final class Subqueries {
  private static final int MAX_ROW_COUNT = 1_000_000;

  private final Casts casts;
  private final Comparisons comparisons;

  Subqueries(Casts casts, Comparisons comparisons) {
    this.casts = casts;
    this.comparisons = comparisons;
  }

  static BoundExpression bindExists(BoundSubquery query) {
    return new ContextDependentExpression(
        query,
        BOOL,
        null,
        List.of(),
        (context, _) -> Constant.ofBoolean(!query.readValues(context, 1).isEmpty()));
  }

  /** Surplus rows are an error only if the value is needed. */
  static BoundExpression bindScalar(BoundSubquery query) {
    BoundExpression column = requireOneColumn(query);
    return new ContextDependentExpression(
        query,
        column.type(),
        column.collation(),
        List.of(),
        (context, _) -> {
          List<@Nullable Datum> values = query.readValues(context, 2);
          if (values.size() < 2) {
            return new Constant(
                column.type(), column.collation(), values.isEmpty() ? null : values.getFirst());
          }
          return new Call(
              "subquery",
              column.type(),
              column.collation(),
              List.of(),
              false,
              _ -> {
                throw new SqlException(
                    SqlState.CARDINALITY_VIOLATION,
                    "more than one row returned by a subquery used as an expression");
              });
        });
  }

  private static BoundExpression requireOneColumn(BoundSubquery query) {
    if (query.listTargets().size() != 1) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "subquery must return only one column");
    }
    return query.listTargets().getFirst();
  }

  /** Binds {@code left operator ALL (query)} if {@code all}, and otherwise ANY. */
  BoundExpression bindComparison(
      ComparisonOperator operator, BoundExpression left, BoundSubquery query, boolean all) {
    BoundExpression column = requireOneColumn(query);
    BoundExpression typedLeft =
        left.type().equals(TypeResolver.UNKNOWN) ? casts.coerce(left, column.type()) : left;
    Call test =
        comparisons.bindComparison(
            operator,
            new Variable(typedLeft.type(), typedLeft.collation(), 0),
            new Variable(column.type(), column.collation(), 1));
    boolean isMembership =
        operator == (all ? ComparisonOperator.NOT_EQUAL : ComparisonOperator.EQUAL);
    return new ContextDependentExpression(
        query,
        BOOL,
        null,
        List.of(typedLeft),
        (context, operands) -> {
          List<@Nullable Datum> values = query.readValues(context, MAX_ROW_COUNT + 1);
          if (values.size() > MAX_ROW_COUNT) {
            throw new SqlException(
                SqlState.PROGRAM_LIMIT_EXCEEDED,
                "a subquery of IN, ANY or ALL may return at most " + MAX_ROW_COUNT + " rows");
          }
          return Call.ofPredicate(
              "subquery",
              operands,
              false,
              isMembership && !values.isEmpty()
                  ? createSetLookup(test, values, all)
                  : arguments -> Comparisons.compareWithEach(test, arguments[0], values, all));
        });
  }

  private static Call.Body createSetLookup(Call test, List<@Nullable Datum> values, boolean all) {
    BoundExpression element = test.operands().getLast();
    var elements = new TreeSet<>(ValueOrder.requireEquality(element.type(), element.collation()));
    for (Datum value : values) {
      if (value != null) {
        elements.add(element.evaluate(new Datum[] {null, value}));
      }
    }
    Datum missResult = values.contains(null) ? null : Datum.ofBoolean(all);
    return arguments -> {
      Datum key = test.operands().getFirst().evaluate(arguments);
      return key == null ? null : elements.contains(key) ? Datum.ofBoolean(!all) : missResult;
    };
  }
}

package walsim.sql.query;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.IndexDefinition.Bound;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Constant;
import walsim.sql.expression.BoundExpression.Junction;
import walsim.sql.expression.BoundExpression.Relabel;
import walsim.sql.expression.BoundExpression.Variable;
import walsim.sql.expression.ComparisonOperator;

/**
 * Comparisons of columns with constants that every row selected by a WHERE clause satisfies. A scan
 * still evaluates the whole clause, so it is enough to know one bound of each kind.
 */
final class ColumnConstraints {
  private final Map<Integer, List<@Nullable Datum>> values = new HashMap<>();
  private final Map<Integer, Bound> lowerBounds = new HashMap<>();
  private final Map<Integer, Bound> upperBounds = new HashMap<>();

  ColumnConstraints(BoundExpression condition) {
    addCondition(condition);
  }

  /** Returns the values that the column may have, with null for NULL; none if they are unknown. */
  List<@Nullable Datum> listValues(int column) {
    return values.getOrDefault(column, List.of());
  }

  @Nullable Bound findLowerBound(int column) {
    return lowerBounds.get(column);
  }

  @Nullable Bound findUpperBound(int column) {
    return upperBounds.get(column);
  }

  /** Returns the index of the variable whose unchanged value {@code expression} has, or -1. */
  static int findColumn(BoundExpression expression) {
    if (expression instanceof Relabel relabel) {
      return findColumn(relabel.operand());
    }
    return expression instanceof Variable variable ? variable.index() : -1;
  }

  private void addCondition(BoundExpression condition) {
    if (condition instanceof Junction junction) {
      if (junction.isConjunction()) {
        junction.operands().forEach(this::addCondition);
      } else {
        addAlternatives(junction.operands());
      }
    } else if (condition instanceof Call call) {
      ComparisonOperator operator = ComparisonOperator.findBySymbol(call.name());
      if (operator != null) {
        addComparison(call.operands().getFirst(), operator, call.operands().getLast());
        addComparison(
            call.operands().getLast(), operator.getCommutator(), call.operands().getFirst());
      } else if (call.name().equals(Call.IS_NULL)) {
        addValue(findColumn(call.operands().getFirst()), null);
      }
    }
  }

  /** Finds the column, if any, for which each alternative has a list of values, as in IN. */
  private void addAlternatives(List<BoundExpression> alternatives) {
    Map<Integer, List<@Nullable Datum>> union = null;
    for (BoundExpression alternative : alternatives) {
      Map<Integer, List<@Nullable Datum>> next = new ColumnConstraints(alternative).values;
      if (union == null) {
        union = next;
      } else {
        union.keySet().retainAll(next.keySet());
        union.forEach((column, list) -> list.addAll(next.getOrDefault(column, List.of())));
      }
    }
    if (union != null) {
      union.forEach(values::putIfAbsent);
    }
  }

  private void addComparison(
      BoundExpression left, ComparisonOperator operator, BoundExpression right) {
    int column = findColumn(left);
    if (column < 0 || !(right instanceof Constant(_, _, Datum value)) || value == null) {
      return;
    }
    switch (operator) {
      case EQUAL -> addValue(column, value);
      case LESS -> upperBounds.put(column, new Bound(value, false));
      case LESS_OR_EQUAL -> upperBounds.put(column, new Bound(value, true));
      case GREATER -> lowerBounds.put(column, new Bound(value, false));
      case GREATER_OR_EQUAL -> lowerBounds.put(column, new Bound(value, true));
      case NOT_EQUAL -> {}
    }
  }

  private void addValue(int column, @Nullable Datum value) {
    if (column >= 0) {
      var list = new ArrayList<@Nullable Datum>();
      list.add(value);
      values.put(column, list);
    }
  }
}

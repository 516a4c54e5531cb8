package walsim.sql.query;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.Statement;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundExpression.Variable;
import walsim.sql.expression.BoundFunction;
import walsim.sql.expression.ExpressionBinder;

/** Resolves the clauses of a SELECT, and checks them as PostgreSQL does (transformSelectStmt). */
final class SelectBinder {
  /** The order of a query that has no ORDER BY. */
  enum Order {
    NONE,
    /** By the primary key, if that is the column {@link Statement#ID_COLUMN}. */
    ID_KEY,
    RESULT_COLUMNS
  }

  private final SelectStatement statement;
  private final ExpressionBinder binder;
  private final FromBinder fromBinder;

  /** Null without FROM. */
  private final @Nullable TableSource source;

  private final TableScope scope;
  private List<ColumnDefinition> columns = List.of();
  private List<BoundExpression> targets = List.of();

  SelectBinder(StatementBinder parent, SelectStatement statement, @Nullable TableScope outer) {
    this.statement = statement;
    this.binder = parent.expressions();
    this.fromBinder = new FromBinder(parent, outer);
    SelectStatement.FromClause from = statement.from();
    if (from == null) {
      source = null;
      scope = TableScope.of(parent, outer, TableScope.NO_TABLE, null);
    } else {
      source = fromBinder.bindFrom(from);
      scope = TableScope.of(parent, outer, source.shape(), from.alias());
    }
  }

  /** {@code literalTypes} has the types of untyped literals in the first result columns. */
  BoundSelect bindClauses(List<DataType> literalTypes, Order implicitOrder) {
    var setFunctions = new ArrayList<BoundFunction>();
    TargetList list =
        TargetList.bindTargets(
            statement.targets(),
            source == null ? scope.collectSetFunctions(setFunctions) : scope,
            literalTypes);
    columns = list.columns();
    targets = list.expressions();
    TargetList.checkItemCount(Math.max(statement.orderBy().size(), statement.groupBy().size()));
    BoundExpression where =
        bindCondition(statement.where(), scope.forbidAggregates("WHERE"), "WHERE");
    BoundExpression having = bindCondition(statement.having(), scope, "HAVING");
    List<SortKey> sortKeys = bindSortKeys(implicitOrder);
    var groupKeys = new ArrayList<BoundExpression>();
    for (Expression item : statement.groupBy()) {
      groupKeys.add(bindGroupItem(item));
    }
    boolean isGrouped =
        !groupKeys.isEmpty() || statement.having() != null || !scope.aggregates().isEmpty();
    if (isGrouped) {
      if (!setFunctions.isEmpty()) {
        throw createUnsupportedError("grouping with a set-returning function", "call it in FROM");
      }
      targets.forEach(target -> checkGrouped(target, groupKeys));
      sortKeys.forEach(key -> checkGrouped(key.expression(), groupKeys));
      checkGrouped(having, groupKeys);
    }
    return new BoundSelect(
        source != null ? source : fromBinder.bindSetFunctions(setFunctions),
        columns,
        targets,
        where,
        isGrouped,
        groupKeys,
        scope.aggregates(),
        having,
        statement.distinct(),
        sortKeys,
        bindRowCount(statement.offset(), "OFFSET"),
        bindRowCount(statement.limit(), "LIMIT"));
  }

  private List<SortKey> bindSortKeys(Order implicitOrder) {
    var keys = new ArrayList<SortKey>();
    for (SelectStatement.OrderItem item : statement.orderBy()) {
      keys.add(new SortKey(bindOrderItem(item.expression()), item.descending(), item.nullsFirst()));
    }
    if (implicitOrder == Order.RESULT_COLUMNS) {
      targets.forEach(target -> keys.add(new SortKey(target, false, false)));
    } else if (implicitOrder == Order.ID_KEY && scope.table().hasIdKey()) {
      keys.add(new SortKey(scope.getVariable(scope.table().primaryKey().getFirst()), false, false));
    }
    return keys;
  }

  private BoundExpression bindCondition(
      @Nullable Expression condition, TableScope clauseScope, String clause) {
    return condition == null
        ? BoundExpression.Constant.TRUE
        : binder.bindCondition(condition, clauseScope, clause);
  }

  /** In ORDER BY, a name means a result column rather than a table column. */
  private BoundExpression bindOrderItem(Expression item) {
    BoundExpression target = findTarget(item, "ORDER BY");
    BoundExpression key = target != null ? target : binder.bindValue(item, scope);
    if (statement.distinct() && !targets.contains(key)) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
    return key;
  }

  /** In GROUP BY, a name means a table column rather than a result column. */
  private BoundExpression bindGroupItem(Expression item) {
    boolean isTableColumn =
        item instanceof Expression.ColumnReference column && scope.findColumn(column.name()) >= 0;
    BoundExpression target = isTableColumn ? null : findTarget(item, "GROUP BY");
    BoundExpression key = target != null ? target : binder.bindValue(item, scope);
    if (key.collectVariables().length() > scope.table().columns().size()) {
      throw new SqlException(
          SqlState.GROUPING_ERROR, "aggregate functions are not allowed in GROUP BY");
    }
    return key;
  }

  /** Returns the result column that {@code item} names by position or name, or null. */
  private @Nullable BoundExpression findTarget(Expression item, String clause) {
    if (item instanceof Expression.NumberLiteral(String text) && text.matches("-?\\d{1,9}")) {
      int position = Integer.parseInt(text);
      if (position < 1 || position > targets.size()) {
        throw new SqlException(
            SqlState.INVALID_COLUMN_REFERENCE,
            clause + " position " + position + " is not in select list");
      }
      return targets.get(position - 1);
    }
    if (item instanceof Expression.NumberLiteral
        || item instanceof Expression.UntypedLiteral
        || item instanceof Expression.BooleanLiteral) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "non-integer constant in " + clause);
    }
    return item instanceof Expression.ColumnReference column && column.qualifier().isEmpty()
        ? findNamedTarget(column.name(), clause)
        : null;
  }

  private @Nullable BoundExpression findNamedTarget(String name, String clause) {
    BoundExpression found = null;
    for (int i = 0; i < targets.size(); i++) {
      if (columns.get(i).name().equals(name)) {
        if (found != null && !found.equals(targets.get(i))) {
          throw new SqlException(
              SqlState.AMBIGUOUS_COLUMN, clause + " \"" + name + "\" is ambiguous");
        }
        found = targets.get(i);
      }
    }
    return found;
  }

  /** Checks that {@code expression} has one value for all rows of a group. */
  private void checkGrouped(BoundExpression expression, List<BoundExpression> groupKeys) {
    if (groupKeys.contains(expression)) {
      return;
    }
    if (expression instanceof Variable variable
        && variable.index() < scope.table().columns().size()
        && !includesPrimaryKey(groupKeys)) {
      throw new SqlException(
          SqlState.GROUPING_ERROR,
          "column \""
              + scope.getTableName()
              + "."
              + scope.table().columns().get(variable.index()).name()
              + "\" must appear in the GROUP BY clause or be used in an aggregate function");
    }
    expression.operands().forEach(operand -> checkGrouped(operand, groupKeys));
  }

  private boolean includesPrimaryKey(List<BoundExpression> groupKeys) {
    var missing = new ArrayList<>(scope.table().primaryKey());
    for (BoundExpression key : groupKeys) {
      if (key instanceof Variable variable) {
        missing.remove(Integer.valueOf(variable.index()));
      }
    }
    return missing.isEmpty() && !scope.table().primaryKey().isEmpty();
  }

  private @Nullable BoundExpression bindRowCount(@Nullable Expression expression, String clause) {
    if (expression == null) {
      return null;
    }
    BoundExpression count =
        binder.bindArgument(expression, scope.forbidAggregates(clause), clause, DataTypes.INT8);
    if (!count.collectVariables().isEmpty()) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "argument of " + clause + " must not contain variables");
    }
    return count;
  }
}

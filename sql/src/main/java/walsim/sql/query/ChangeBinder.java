package walsim.sql.query;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.SelectStatement.ValuesList;
import walsim.sql.Sql;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundFunction;
import walsim.sql.expression.ExpressionBinder;

/** Binds INSERT, UPDATE and DELETE (transformInsertStmt, transformUpdateStmt). */
final class ChangeBinder {
  private final StatementBinder statement;
  private final ExpressionBinder binder;
  private final Sql.RowChange change;
  private final TableScope scope;

  /** One element for each column that is not a system column. Those come first. */
  private final List<@Nullable String> defaultTexts;

  private final @Nullable BoundExpression[] defaults;

  ChangeBinder(
      StatementBinder statement,
      Sql.RowChange change,
      QueryTable target,
      List<@Nullable String> defaultTexts) {
    this.statement = statement;
    this.binder = statement.expressions();
    this.change = change;
    this.scope = TableScope.of(statement, null, target, change.alias());
    this.defaultTexts = defaultTexts;
    this.defaults = new BoundExpression[defaultTexts.size()];
  }

  BoundChange bindChange() {
    return switch (change) {
      case Sql.Insert insert -> bindInsert(insert);
      case Sql.Update update -> {
        BoundExpression where = bindWhere(update.where());
        TargetList returning = bindReturning();
        yield new BoundChange.Modify(where, bindAssignments(update.assignments()), returning);
      }
      case Sql.Delete delete ->
          new BoundChange.Modify(bindWhere(delete.where()), null, bindReturning());
    };
  }

  private BoundExpression bindWhere(@Nullable Expression where) {
    return where == null
        ? BoundExpression.Constant.TRUE
        : binder.bindCondition(where, scope.forbidAggregates("WHERE"), "WHERE");
  }

  private TargetList bindReturning() {
    return TargetList.bindTargets(
        change.returning(), scope.forbidAggregates("RETURNING"), List.of());
  }

  private List<BoundExpression> bindAssignments(List<Sql.Assignment> assignments) {
    var values = new BoundExpression[defaults.length];
    for (Sql.Assignment assignment : assignments) {
      if (assignment.columns().size() != assignment.values().size()) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR, "number of columns does not match number of values");
      }
      for (int i = 0; i < assignment.columns().size(); i++) {
        bindAssignment(assignment.columns().get(i), assignment.values().get(i), values);
      }
    }
    for (int index = 0; index < values.length; index++) {
      if (values[index] == null) {
        values[index] = scope.getVariable(index);
      }
    }
    return List.of(values);
  }

  /** Stores the bound {@code value} in the element of {@code values} for {@code column}. */
  private void bindAssignment(String column, Expression value, BoundExpression[] values) {
    if (scope.findColumn(column) >= values.length) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "cannot assign to system column \"" + column + "\"");
    }
    int index = scope.table().requireColumn(column);
    if (values[index] != null) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "multiple assignments to same column \"" + column + "\"");
    }
    values[index] = bindValue(value, scope.forbidAggregates("UPDATE"), index);
  }

  private BoundExpression bindValue(Expression value, TableScope valueScope, int column) {
    return value instanceof Expression.Default
        ? getDefault(column)
        : binder.bindAssignment(value, valueScope, getColumn(column));
  }

  private ColumnDefinition getColumn(int index) {
    return scope.table().columns().get(index).toDefinition();
  }

  private BoundExpression getDefault(int column) {
    BoundExpression value = defaults[column];
    if (value == null) {
      value = statement.bindDefault(defaultTexts.get(column), getColumn(column));
      defaults[column] = value;
    }
    return value;
  }

  private BoundChange bindInsert(Sql.Insert insert) {
    List<Integer> columns = scope.table().resolveTargetColumns(insert.columns());
    SelectStatement source = insert.source();
    if (source.from() != null
        && source.from().item() instanceof ValuesList(List<List<Expression>> rows)
        && source.orderBy().isEmpty()
        && source.limit() == null
        && source.offset() == null) {
      FromBinder.checkRowLengths(rows);
      checkValueCount(rows.getFirst().size(), columns, insert);
      return bindValuesInsert(rows, columns);
    }
    List<DataType> types = columns.stream().map(column -> getColumn(column).type()).toList();
    BoundSelect select =
        new SelectBinder(statement, source, null).bindClauses(types, SelectBinder.Order.NONE);
    checkValueCount(select.targets().size(), columns, insert);
    var values = new BoundExpression[defaults.length];
    for (int i = 0; i < select.targets().size(); i++) {
      BoundExpression target = select.targets().get(i);
      var value = new BoundExpression.Variable(target.type(), target.collation(), i);
      values[columns.get(i)] = binder.coerceForAssignment(value, getColumn(columns.get(i)));
    }
    return new BoundChange.Insert(List.of(addDefaults(values)), select, bindReturning());
  }

  /** A single row may call set-returning functions, which then become the source. */
  private BoundChange bindValuesInsert(List<List<Expression>> rows, List<Integer> columns) {
    var setFunctions = new ArrayList<BoundFunction>();
    TableScope valueScope =
        TableScope.of(statement, null, TableScope.NO_TABLE, null).forbidAggregates("VALUES");
    if (rows.size() == 1) {
      valueScope = valueScope.collectSetFunctions(setFunctions);
    }
    var boundRows = new ArrayList<List<BoundExpression>>(rows.size());
    for (List<Expression> row : rows) {
      var values = new BoundExpression[defaults.length];
      for (int i = 0; i < row.size(); i++) {
        values[columns.get(i)] = bindValue(row.get(i), valueScope, columns.get(i));
      }
      boundRows.add(addDefaults(values));
    }
    BoundSelect source =
        setFunctions.isEmpty()
            ? null
            : BoundSelect.ofAllColumns(
                new FromBinder(statement, null).bindSetFunctions(setFunctions));
    return new BoundChange.Insert(boundRows, source, bindReturning());
  }

  private List<BoundExpression> addDefaults(BoundExpression[] values) {
    for (int column = 0; column < values.length; column++) {
      if (values[column] == null) {
        values[column] = getDefault(column);
      }
    }
    return List.of(values);
  }

  private static void checkValueCount(int count, List<Integer> columns, Sql.Insert insert) {
    if (count > columns.size()) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "INSERT has more expressions than target columns");
    }
    if (count < insert.columns().size()) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "INSERT has more target columns than expressions");
    }
  }
}

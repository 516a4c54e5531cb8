package walsim.sql.query;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundExpression.Variable;
import walsim.sql.expression.TypeModifiers;

/** The bound items of a select list or of RETURNING, with their result columns. */
public record TargetList(List<ColumnDefinition> columns, List<BoundExpression> expressions) {
  /** MaxTupleAttributeNumber. It also bounds the items of GROUP BY and ORDER BY. */
  private static final int MAX_TARGET_COUNT = 1664;

  /** {@code literalTypes} has the types of untyped literals in the first columns. */
  static TargetList bindTargets(
      List<SelectStatement.Target> targets, TableScope scope, List<DataType> literalTypes) {
    var list = new TargetList(new ArrayList<>(), new ArrayList<>());
    for (SelectStatement.Target target : targets) {
      if (target.expression() instanceof Expression.AllColumns(List<String> qualifier)) {
        list.addAllColumns(qualifier, scope);
      } else {
        int index = list.columns.size();
        list.addTarget(
            target, scope, index < literalTypes.size() ? literalTypes.get(index) : DataTypes.TEXT);
      }
      checkItemCount(list.columns.size());
    }
    return list;
  }

  static void checkItemCount(int count) {
    if (count > MAX_TARGET_COUNT) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "target lists can have at most " + MAX_TARGET_COUNT + " entries");
    }
  }

  private void addAllColumns(List<String> qualifier, TableScope scope) {
    scope.checkQualifier(qualifier);
    if (scope.setFunctions() != null) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "SELECT * with no tables specified is not valid");
    }
    for (int index = 0; index < scope.table().columns().size(); index++) {
      QueryTable.Column column = scope.table().columns().get(index);
      if (!column.isSystem()) {
        columns.add(column.toDefinition());
        expressions.add(scope.getVariable(index));
      }
    }
  }

  private void addTarget(SelectStatement.Target target, TableScope scope, DataType literalType) {
    Expression expression = target.expression();
    StatementBinder statement = scope.statement();
    BoundExpression value = statement.expressions().bindValue(expression, scope, literalType);
    int typeModifier = TypeModifiers.NONE;
    if (expression instanceof Expression.ColumnReference && value instanceof Variable variable) {
      typeModifier = scope.table().columns().get(variable.index()).typeModifier();
    } else if (expression instanceof Expression.Cast cast) {
      typeModifier = TypeModifiers.encodeModifier(value.type(), cast.type().modifiers());
    }
    String alias = target.alias();
    String name = alias != null ? alias : ColumnNames.deriveName(expression, statement);
    columns.add(new ColumnDefinition(name, value.type(), typeModifier));
    expressions.add(value);
  }
}

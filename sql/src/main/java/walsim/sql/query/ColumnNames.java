package walsim.sql.query;

import org.jspecify.annotations.Nullable;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.wal.PostgresVersion;

/** The name of a result column that has no alias (FigureColname). */
final class ColumnNames {
  private ColumnNames() {}

  static String deriveName(Expression expression, StatementBinder statement) {
    String name = findSourceName(expression, statement);
    if (name != null) {
      return name;
    }
    return switch (expression) {
      case Expression.Cast cast -> cast.type().name().name();
      case Expression.Collate collate -> deriveName(collate.operand(), statement);
      case Expression.Case _ -> "case";
      case Expression.BooleanLiteral _
          when statement.catalog().getTextFormat().version() == PostgresVersion.V14 ->
          "bool";
      default -> "?column?";
    };
  }

  /** Returns the name of the column or function from which the value comes, or null. */
  private static @Nullable String findSourceName(Expression expression, StatementBinder statement) {
    return switch (expression) {
      case Expression.ColumnReference column -> column.name();
      case Expression.FunctionCall call -> call.name();
      case Expression.Exists _ -> "exists";
      case Expression.ScalarSubquery(SelectStatement query) ->
          statement.getSubqueryColumnName(query);
      case Expression.Cast cast -> findSourceName(cast.operand(), statement);
      case Expression.Collate collate -> findSourceName(collate.operand(), statement);
      case Expression.Case caseExpression ->
          findSourceName(caseExpression.defaultResult(), statement);
      default -> null;
    };
  }
}

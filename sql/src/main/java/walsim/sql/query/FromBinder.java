package walsim.sql.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.SelectStatement.FromClause;
import walsim.sql.SelectStatement.TableReference;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundFunction;
import walsim.sql.expression.Collation;
import walsim.sql.expression.ExpressionBinder;

/** Binds the item of a FROM clause. */
final class FromBinder {
  private final StatementBinder statement;
  private final ExpressionBinder binder;

  /** The scope of the item's own expressions, which has no columns. */
  private final TableScope scope;

  FromBinder(StatementBinder statement, @Nullable TableScope outer) {
    this.statement = statement;
    this.binder = statement.expressions();
    this.scope = TableScope.of(statement, outer, TableScope.NO_TABLE, null);
  }

  TableSource bindFrom(FromClause from) {
    TableSource source =
        switch (from.item()) {
          case TableReference table -> bindTable(table);
          case SelectStatement.FunctionReference(var call) -> bindFunction(call, from.alias());
          case SelectStatement.DerivedTable(var query) -> bindDerivedTable(query);
          case SelectStatement.ValuesList(var rows) -> bindValues(rows);
        };
    return from.columnAliases().isEmpty() ? source : renameColumns(source, from);
  }

  private TableSource bindTable(TableReference table) {
    return new TableSource(
        statement.openTable(table).withParts(List.of()),
        context -> context.openTable(table.name(), table.only()).parts());
  }

  /** The column of a function without OUT parameters has the name of the alias. */
  private TableSource bindFunction(Expression.FunctionCall call, @Nullable String alias) {
    TableScope argumentScope = scope.forbidAggregates("functions in FROM");
    String columnName = alias == null ? call.name() : alias;
    BoundFunction function = binder.bindContextCall(call, argumentScope);
    if (function == null) {
      BoundExpression value = binder.bindValue(call, argumentScope);
      return createValuesSource(call.name(), List.of(columnName), List.of(List.of(value)));
    }
    var columns = new ArrayList<QueryTable.Column>();
    for (ColumnDefinition column : function.function().columns()) {
      boolean isRenamed = column.name().equals(call.name());
      columns.add(
          statement.createColumn(
              isRenamed ? new ColumnDefinition(columnName, column.type()) : column));
    }
    return TableSource.ofRows(
        call.name(), columns, context -> RowSources.ofIterator(function.openRows(context)));
  }

  private TableSource bindDerivedTable(SelectStatement query) {
    BoundSelect select = statement.bindSubquery(query, scope);
    var columns = new ArrayList<QueryTable.Column>();
    for (ColumnDefinition column : select.columns()) {
      Collation collation = select.targets().get(columns.size()).collation();
      columns.add(
          new QueryTable.Column(
              column.name(), column.type(), column.typeModifier(), collation, false));
    }
    return TableSource.ofRows(
        "",
        columns,
        context -> PlannedQuery.plan(select, context).openRows(context.getWorkMemory()));
  }

  static void checkRowLengths(List<List<Expression>> rows) {
    for (List<Expression> row : rows) {
      if (row.size() != rows.getFirst().size()) {
        throw new SqlException(SqlState.SYNTAX_ERROR, "VALUES lists must all be the same length");
      }
    }
  }

  private TableSource bindValues(List<List<Expression>> rows) {
    checkRowLengths(rows);
    var names = new ArrayList<String>();
    var columns = new ArrayList<List<BoundExpression>>();
    for (int i = 0; i < rows.getFirst().size(); i++) {
      var elements = new ArrayList<Expression>(rows.size());
      for (List<Expression> row : rows) {
        elements.add(row.get(i));
      }
      names.add("column" + (i + 1));
      columns.add(binder.bindValuesColumn(elements, scope.forbidAggregates("VALUES")));
    }
    return createValuesSource("*VALUES*", names, columns);
  }

  /** {@code values} has one list for each column. */
  private static TableSource createValuesSource(
      String name, List<String> columnNames, List<List<BoundExpression>> values) {
    var columns = new ArrayList<QueryTable.Column>();
    for (List<BoundExpression> column : values) {
      BoundExpression first = column.getFirst();
      columns.add(
          new QueryTable.Column(
              columnNames.get(columns.size()), first.type(), first.collation(), false));
    }
    return TableSource.ofRows(
        name,
        columns,
        context -> {
          var rows = new Datum[values.getFirst().size()][values.size()];
          for (int row = 0; row < rows.length; row++) {
            for (int column = 0; column < values.size(); column++) {
              rows[row][column] = values.get(column).get(row).evaluateConstant(context);
            }
          }
          return RowSources.ofRows(Arrays.asList(rows));
        });
  }

  /**
   * Returns the source of a query without FROM: one row without columns, or else one column for
   * each set-returning call. A set that ends before the others is padded with NULL.
   */
  TableSource bindSetFunctions(List<BoundFunction> calls) {
    var columns = new ArrayList<QueryTable.Column>();
    for (BoundFunction call : calls) {
      columns.add(statement.createColumn(call.function().columns().getFirst()));
    }
    return TableSource.ofRows("", columns, context -> zipRows(calls, context));
  }

  private static RowSource zipRows(List<BoundFunction> calls, QueryContext context) {
    if (calls.isEmpty()) {
      return RowSources.ofRows(List.<Datum[]>of(new Datum[0]));
    }
    List<Iterator<Datum[]>> sets = calls.stream().map(call -> call.openRows(context)).toList();
    return () -> {
      var row = new Datum[sets.size()];
      boolean hasValue = false;
      for (int i = 0; i < row.length; i++) {
        if (sets.get(i).hasNext()) {
          row[i] = sets.get(i).next()[0];
          hasValue = true;
        }
      }
      return hasValue ? row : null;
    };
  }

  private static TableSource renameColumns(TableSource source, FromClause from) {
    QueryTable shape = source.shape();
    List<String> aliases = from.columnAliases();
    long availableCount = shape.columns().stream().filter(column -> !column.isSystem()).count();
    if (aliases.size() > availableCount) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "table \"%s\" has %d columns available but %d columns specified"
              .formatted(from.alias(), availableCount, aliases.size()));
    }
    var columns = new ArrayList<>(shape.columns());
    for (int i = 0; i < aliases.size(); i++) {
      QueryTable.Column column = columns.get(i);
      columns.set(
          i,
          new QueryTable.Column(
              aliases.get(i), column.type(), column.typeModifier(), column.collation(), false));
    }
    return new TableSource(
        new QueryTable("", shape.name(), columns, shape.primaryKey(), List.of()), source.opener());
  }
}

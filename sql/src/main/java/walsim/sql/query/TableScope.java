package walsim.sql.query;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.ColumnDefinition;
import walsim.sql.SelectStatement;
import walsim.sql.expression.Aggregate;
import walsim.sql.expression.BoundExpression.Variable;
import walsim.sql.expression.BoundFunction;
import walsim.sql.expression.BoundSubquery;
import walsim.sql.expression.Scope;

/**
 * The names of one table, for one clause.
 *
 * @param outer the scope of the enclosing query, if this is a subquery
 * @param aggregates receives the statement's aggregates, each once
 * @param setFunctions receives the set-returning calls, each once; null if the clause allows none.
 *     Only a query without a table has them, and they are its columns
 * @param aggregateError the message if the clause allows no aggregates, and otherwise null
 */
record TableScope(
    StatementBinder statement,
    @Nullable TableScope outer,
    QueryTable table,
    @Nullable String alias,
    List<Aggregate> aggregates,
    @Nullable List<BoundFunction> setFunctions,
    @Nullable String aggregateError)
    implements Scope {
  static final QueryTable NO_TABLE = new QueryTable("", "", List.of(), List.of(), List.of());

  static TableScope of(
      StatementBinder statement,
      @Nullable TableScope outer,
      QueryTable table,
      @Nullable String alias) {
    return new TableScope(statement, outer, table, alias, new ArrayList<>(), null, null);
  }

  TableScope forbidAggregates(String clause) {
    return withAggregateError("aggregate functions are not allowed in " + clause);
  }

  private TableScope withAggregateError(String message) {
    return new TableScope(statement, outer, table, alias, aggregates, null, message);
  }

  TableScope collectSetFunctions(List<BoundFunction> calls) {
    return new TableScope(statement, outer, table, alias, aggregates, calls, aggregateError);
  }

  String getTableName() {
    return alias == null ? table.name() : alias;
  }

  /** Returns the index of the column with this name, or -1. */
  int findColumn(String name) {
    for (int index = 0; index < table.columns().size(); index++) {
      if (table.columns().get(index).name().equals(name)) {
        return index;
      }
    }
    return -1;
  }

  private boolean matchesQualifier(List<String> qualifier) {
    return qualifier.isEmpty()
        || qualifier.equals(List.of(getTableName()))
        || (alias == null && qualifier.equals(List.of(table.schema(), table.name())));
  }

  void checkQualifier(List<String> qualifier) {
    if (!matchesQualifier(qualifier)) {
      throw new SqlException(
          SqlState.UNDEFINED_TABLE,
          (qualifier.getLast().equals(table.name()) ? "invalid reference to" : "missing")
              + " FROM-clause entry for table \""
              + String.join(".", qualifier)
              + "\"");
    }
  }

  private boolean hasColumn(List<String> qualifier, String name) {
    return (matchesQualifier(qualifier) && findColumn(name) >= 0)
        || (outer != null && outer.hasColumn(qualifier, name));
  }

  Variable getVariable(int index) {
    QueryTable.Column column = table.columns().get(index);
    return new Variable(column.type(), column.collation(), index);
  }

  @Override
  public Variable resolveColumn(List<String> qualifier, String name) {
    int index = matchesQualifier(qualifier) ? findColumn(name) : -1;
    if (index >= 0) {
      // Only a computed table can repeat a name.
      for (int i = index + 1; table.schema().isEmpty() && i < table.columns().size(); i++) {
        if (table.columns().get(i).name().equals(name)) {
          throw new SqlException(
              SqlState.AMBIGUOUS_COLUMN, "column reference \"" + name + "\" is ambiguous");
        }
      }
      return getVariable(index);
    }
    if (hasColumn(qualifier, name)) {
      throw createUnsupportedError("correlated subqueries");
    }
    checkQualifier(qualifier);
    if (qualifier.isEmpty() && name.equals(getTableName())) {
      throw createUnsupportedError("a reference to a whole row");
    }
    throw new SqlException(
        SqlState.UNDEFINED_COLUMN,
        "column "
            + (qualifier.isEmpty() ? "\"" + name + "\"" : qualifier.getLast() + "." + name)
            + " does not exist");
  }

  @Override
  public Variable addAggregate(Aggregate aggregate) {
    if (aggregateError != null) {
      throw new SqlException(SqlState.GROUPING_ERROR, aggregateError);
    }
    if (!aggregates.contains(aggregate)) {
      aggregates.add(aggregate);
    }
    int index = table.columns().size() + 1 + aggregates.indexOf(aggregate);
    return new Variable(aggregate.type(), aggregate.getResultCollation(), index);
  }

  @Override
  public Scope getArgumentScope() {
    return withAggregateError("aggregate function calls cannot be nested");
  }

  @Override
  public Variable addSetFunction(BoundFunction call) {
    List<ColumnDefinition> columns = call.function().columns();
    if (setFunctions == null
        || columns.size() > 1
        || call.arguments().stream().anyMatch(value -> !value.collectVariables().isEmpty())) {
      throw createUnsupportedError(
          "the set-returning function " + call.name() + " here", "call it in FROM");
    }
    if (!setFunctions.contains(call)) {
      setFunctions.add(call);
    }
    QueryTable.Column column = statement.createColumn(columns.getFirst());
    return new Variable(column.type(), column.collation(), setFunctions.indexOf(call));
  }

  @Override
  public BoundSubquery bindSubquery(SelectStatement query) {
    return statement.bindSubquery(query, this);
  }
}

package walsim.sql.query;

import static java.util.Objects.requireNonNull;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.SelectStatement.TableReference;
import walsim.sql.Sql;
import walsim.sql.SqlErrors;
import walsim.sql.SqlParser;
import walsim.sql.expression.Aggregate;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundFunction;
import walsim.sql.expression.BoundSubquery;
import walsim.sql.expression.ExpressionBinder;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.expression.Scope;

/** Binds one statement, including its subqueries, in one catalog. */
public final class StatementBinder {
  private final QueryCatalog catalog;
  private final ExpressionBinder expressions;
  private final IdentityHashMap<SelectStatement, BoundSelect> subqueries = new IdentityHashMap<>(2);

  public StatementBinder(QueryCatalog catalog, ParameterTypes parameters) {
    this.catalog = catalog;
    this.expressions = new ExpressionBinder(catalog, parameters);
  }

  QueryCatalog catalog() {
    return catalog;
  }

  public ExpressionBinder expressions() {
    return expressions;
  }

  public BoundSelect bindSelect(SelectStatement query) {
    return new SelectBinder(this, query, null).bindClauses(List.of(), SelectBinder.Order.NONE);
  }

  /** Binds {@code select} with its implicit order, if it has one. */
  public BoundSelect bindSelect(Sql.Select select) {
    SelectBinder.Order order =
        select.sortsByResultColumns()
            ? SelectBinder.Order.RESULT_COLUMNS
            : select.hasImplicitOrder() ? SelectBinder.Order.ID_KEY : SelectBinder.Order.NONE;
    return new SelectBinder(this, select.query(), null).bindClauses(List.of(), order);
  }

  BoundSelect bindSubquery(SelectStatement query, TableScope outer) {
    if (!catalog.allowsSubqueries()) {
      throw createUnsupportedError("subqueries");
    }
    BoundSelect select =
        new SelectBinder(this, query, outer).bindClauses(List.of(), SelectBinder.Order.NONE);
    subqueries.put(query, select);
    return select;
  }

  /** Returns the name of the first column of {@code query}, which has been bound. */
  String getSubqueryColumnName(SelectStatement query) {
    return requireNonNull(subqueries.get(query)).columns().getFirst().name();
  }

  /** Binds a change of {@code target}, whose columns have the defaults {@code defaultTexts}. */
  public BoundChange bindChange(
      Sql.RowChange change, QueryTable target, List<@Nullable String> defaultTexts) {
    return new ChangeBinder(this, change, target, defaultTexts).bindChange();
  }

  /** Binds an expression that reads no table, for storage in {@code column}. */
  public BoundExpression bindAssignment(Expression value, ColumnDefinition column, String clause) {
    TableScope scope = TableScope.of(this, null, TableScope.NO_TABLE, null);
    return expressions.bindAssignment(value, scope.forbidAggregates(clause), column);
  }

  /** Binds the default of {@code column}, which is NULL if {@code text} is null. */
  public BoundExpression bindDefault(@Nullable String text, ColumnDefinition column) {
    if (text == null) {
      return new BoundExpression.Constant(column.type(), null, null);
    }
    Scope scope = new DefaultScope();
    try {
      return new ExpressionBinder(catalog, ParameterTypes.createEmpty())
          .bindAssignment(SqlParser.parseExpression(text), scope, column);
    } catch (SqlException error) {
      // The position refers to the default's own text.
      throw new SqlException(
          error.state(), requireNonNull(error.getMessage()), error.detail(), false);
    }
  }

  QueryTable openTable(TableReference table) {
    try {
      return catalog.openTable(table.name(), table.only());
    } catch (SqlException error) {
      throw SqlErrors.addPosition(error, table.position());
    }
  }

  QueryTable.Column createColumn(ColumnDefinition column) {
    return QueryTable.Column.of(column, catalog.getDefaultCollation());
  }

  /** The scope of a column's default, which allows only constants and scalar functions. */
  private static final class DefaultScope implements Scope {
    @Override
    public BoundExpression.Variable resolveColumn(List<String> qualifier, String name) {
      throw createError("cannot use column reference in DEFAULT expression");
    }

    @Override
    public BoundExpression.Variable addAggregate(Aggregate aggregate) {
      throw new SqlException(
          SqlState.GROUPING_ERROR, "aggregate functions are not allowed in DEFAULT expressions");
    }

    @Override
    public Scope getArgumentScope() {
      return this;
    }

    @Override
    public BoundExpression.Variable addSetFunction(BoundFunction call) {
      throw createError("set-returning functions are not allowed in DEFAULT expressions");
    }

    @Override
    public BoundSubquery bindSubquery(SelectStatement query) {
      throw createError("cannot use subquery in DEFAULT expression");
    }

    private static SqlException createError(String message) {
      return new SqlException(SqlState.FEATURE_NOT_SUPPORTED, message);
    }
  }
}

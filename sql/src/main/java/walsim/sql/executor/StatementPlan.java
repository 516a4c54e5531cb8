package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.sql.ColumnDefinition;
import walsim.sql.PlanSlot;
import walsim.sql.Sql;
import walsim.sql.executor.StatementCatalog.OpenTable;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.query.BoundChange;
import walsim.sql.query.BoundSelect;
import walsim.sql.query.StatementBinder;

/**
 * A bound statement, with what it depends on. Exactly one of {@code select} and {@code change} is
 * set. It stays valid while its tables keep their columns and primary keys, in any session.
 *
 * @param declaredTypes the parameter types from which {@code parameterTypes} were inferred
 */
record StatementPlan(
    @Nullable BoundSelect select,
    @Nullable BoundChange change,
    List<OpenTable> tables,
    ZoneId timeZone,
    List<? extends @Nullable DataType> declaredTypes,
    List<DataType> parameterTypes)
    implements PlanSlot.Plan {
  /**
   * Locks the tables of {@code sql}, and returns its cached plan or a new one. Both take the same
   * runtime steps, so that a schedule does not depend on the cache.
   *
   * @param infersTypes whether the statement may have parameters beyond {@code types}
   */
  static StatementPlan getOrBind(
      Sql.Plannable sql,
      List<? extends @Nullable DataType> types,
      boolean infersTypes,
      StatementExecution execution) {
    if (sql.planSlot().getPlan() instanceof StatementPlan cached
        && types.equals(infersTypes ? cached.declaredTypes : cached.parameterTypes)
        && cached.reopenTables(execution)) {
      return cached;
    }
    StatementCatalog catalog = execution.catalog();
    var parameters = new ParameterTypes(types, infersTypes);
    var binder = new StatementBinder(catalog, parameters);
    BoundSelect select = sql instanceof Sql.Select query ? binder.bindSelect(query) : null;
    BoundChange change = null;
    if (sql instanceof Sql.RowChange rowChange) {
      OpenTable target =
          catalog.openTarget(rowChange.table(), WriteExecutor.getCommandName(rowChange));
      var defaultTexts = new ArrayList<@Nullable String>();
      target.table().columns().forEach(column -> defaultTexts.add(column.defaultExpression()));
      change = binder.bindChange(rowChange, target.shape(), defaultTexts);
    }
    var plan =
        new StatementPlan(
            select,
            change,
            catalog.listOpenTables(),
            execution.getTextFormat().timeZone(),
            types,
            parameters.toList());
    if (!catalog.isExternal()) {
      sql.planSlot().setPlan(plan);
    }
    return plan;
  }

  private boolean reopenTables(StatementExecution execution) {
    if (!timeZone.equals(execution.getTextFormat().timeZone())) {
      return false;
    }
    for (OpenTable table : tables) {
      if (!execution.catalog().reopenTable(table)) {
        return false;
      }
    }
    return true;
  }

  /** Returns the result columns, or null if the statement returns no rows. */
  @Nullable List<ColumnDefinition> getColumns() {
    if (select != null) {
      return select.columns();
    }
    List<ColumnDefinition> returned = requireNonNull(change).returning().columns();
    return returned.isEmpty() ? null : returned;
  }
}

package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;
import walsim.engine.error.SqlException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.QualifiedName;
import walsim.sql.Sql;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.Collation;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.query.BoundChange;
import walsim.sql.query.BoundSelect;
import walsim.sql.query.ComputedPart;
import walsim.sql.query.PlannedQuery;
import walsim.sql.query.QueryCatalog;
import walsim.sql.query.QueryContext;
import walsim.sql.query.QueryTable;
import walsim.sql.query.RowSource;
import walsim.sql.query.RowSources;
import walsim.sql.query.StatementBinder;
import walsim.sql.query.WorkMemory;

/**
 * Evaluates one statement's SQL on a list of rows. There is no session, so a statement that needs
 * one, reads another table or fails for a row throws {@link UnmodelledSqlException}.
 */
final class ModelEvaluator implements QueryCatalog, QueryContext {
  private static final int MAX_ROW_COUNT = 100_000;

  /** A longer value may be stored out of line, and a slot omits it from an update. */
  private static final int MAX_VALUE_BYTES = 500;

  private final ModelTable table;
  private final ObservedStatement statement;
  private final StatementBinder binder = new StatementBinder(this, ParameterTypes.createEmpty());
  private Collection<RowValues> rows = List.of();

  ModelEvaluator(ModelTable table, ObservedStatement statement) {
    this.table = table;
    this.statement = statement;
    if (statement.hasVariables()) {
      throw new UnmodelledSqlException(table);
    }
  }

  BoundSelect bindSelect(Sql.Select select) {
    return evaluate(() -> binder.bindSelect(select));
  }

  List<Datum[]> runQuery(BoundSelect select, Collection<RowValues> tableRows) {
    rows = tableRows;
    return evaluate(() -> {
      var result = new ArrayList<Datum[]>();
      try (RowSource source = PlannedQuery.plan(select, this).openRows(getWorkMemory())) {
        for (Datum[] row = source.nextRow(); row != null; row = source.nextRow()) {
          result.add(row);
          require(result.size() <= MAX_ROW_COUNT);
        }
      }
      return result;
    });
  }

  /** Returns the rows of the statement, an INSERT that reads no table. */
  List<RowValues> listInsertedRows() {
    var insert = (BoundChange.Insert) bindChange();
    BoundSelect source = insert.source();
    List<Datum[]> inputs =
        source == null ? List.<Datum[]>of(new Datum[0]) : runQuery(source, List.of());
    var inserted = new ArrayList<RowValues>();
    for (List<BoundExpression> row : insert.rows()) {
      List<BoundExpression> folded = evaluate(() -> BoundExpression.foldAll(row, this));
      inputs.forEach(input -> inserted.add(computeRow(folded, input)));
    }
    return inserted;
  }

  /** Returns the statement, an UPDATE or a DELETE, ready for evaluation. */
  BoundChange.Modify bindModification() {
    var modify = (BoundChange.Modify) bindChange();
    List<BoundExpression> newValues = modify.newValues();
    return evaluate(() ->
        new BoundChange.Modify(
            modify.where().foldConstants(this),
            newValues == null ? null : BoundExpression.foldAll(newValues, this),
            modify.returning()));
  }

  boolean isTrueFor(BoundExpression condition, RowValues row) {
    return evaluate(() -> condition.isTrueFor(row.values()));
  }

  RowValues computeRow(List<BoundExpression> expressions, @Nullable Datum[] input) {
    Datum[] values = evaluate(() -> BoundExpression.evaluateAll(expressions, input));
    for (Datum value : values) {
      require(value == null || value.length() <= MAX_VALUE_BYTES);
    }
    return new RowValues(values);
  }

  private BoundChange bindChange() {
    var change = (Sql.RowChange) statement.sql();
    return evaluate(() -> binder.bindChange(change, describeTable(), table.listDefaults()));
  }

  private <T> T evaluate(Supplier<T> evaluation) {
    try {
      return evaluation.get();
    } catch (SqlException _) {
      throw new UnmodelledSqlException(table);
    }
  }

  private void require(boolean condition) {
    if (!condition) {
      throw new UnmodelledSqlException(table);
    }
  }

  private QueryTable describeTable() {
    var part =
        new ComputedPart(
            () -> RowSources.ofRows(rows.stream().map(row -> row.values().clone()).toList()));
    return new QueryTable(
        QualifiedName.USER_SCHEMA,
        table.name,
        table.getColumns().stream().map(each -> QueryTable.Column.of(each, Collation.C)).toList(),
        table.getKeyColumns(),
        List.of(part));
  }

  @Override
  public QueryTable openTable(QualifiedName name, boolean only) {
    require(name.name().equals(table.name) && !(statement.sql() instanceof Sql.RowChange));
    return describeTable();
  }

  @Override
  public TextFormat getTextFormat() {
    return TextFormat.DEFAULT;
  }

  /** The text of other types can depend on settings. */
  @Override
  public @Nullable DataType findType(QualifiedName name) {
    DataType type = DataTypes.findBuiltIn(name.name());
    return type != null && ModelTable.TYPES.contains(type) ? type : null;
  }

  @Override
  public @Nullable Collation findCollation(QualifiedName name) {
    return null;
  }

  @Override
  public Collation getDefaultCollation() {
    return Collation.C;
  }

  @Override
  public @Nullable Datum getParameter(int index) {
    throw new UnmodelledSqlException(table);
  }

  @Override
  public WorkMemory getWorkMemory() {
    return WorkMemory.DEFAULT;
  }
}

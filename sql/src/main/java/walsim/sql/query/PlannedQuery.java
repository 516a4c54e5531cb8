package walsim.sql.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.QualifiedName;
import walsim.sql.SelectStatement;
import walsim.sql.expression.Aggregate;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.expression.ValueSizes;

/**
 * A planned SELECT. Its steps are scan and WHERE, grouping and HAVING, the select list, DISTINCT,
 * sort and LIMIT. Every error is a {@link walsim.engine.error.SqlException}. Not thread-safe.
 */
public final class PlannedQuery {
  /** One heap that the query reads, and how. */
  public record Scan(TablePart part, AccessPath path) {}

  private final BoundSelect select;
  private final ScanPlan scanPlan;
  private final List<Aggregate> aggregates = new ArrayList<>();
  private final RowOrder groupOrder;
  private final RowOrder distinctOrder;
  private final RowOrder sortOrder;

  /** The select list, and then the sort keys. */
  private final List<BoundExpression> projection;

  /**
   * The volatile targets that are evaluated after the sort, in the result's order and only up to
   * its limit (make_sort_input_target). A row of the sort then ends with its input row.
   */
  private final BitSet postponedTargets = new BitSet();

  private final long offset;

  /** {@link Long#MAX_VALUE} for none. */
  private final long limit;

  private PlannedQuery(BoundSelect select, QueryContext context) {
    this.select = select;
    this.offset =
        evaluateRowCount(
            select.offset(),
            context,
            "OFFSET",
            SqlState.INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE,
            0);
    this.limit =
        evaluateRowCount(
            select.limit(),
            context,
            "LIMIT",
            SqlState.INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
            Long.MAX_VALUE);
    this.scanPlan = new ScanPlan(select, select.source().open(context));
    for (Aggregate aggregate : select.aggregates()) {
      aggregates.add(aggregate.withOrderKey(scanPlan.getOrderKey(aggregate.argument())));
    }
    groupOrder = RowOrder.ofGroups(select.getRankIndex() + 1, select.groupKeys());
    distinctOrder = RowOrder.ofGroups(0, select.isDistinct() ? select.targets() : List.of());
    projection = new ArrayList<>(select.targets());
    var sortKeys = new ArrayList<SortKey>();
    if (!scanPlan.providesOrder()) {
      for (SortKey key : select.sortKeys()) {
        projection.add(scanPlan.getOrderKey(key.expression()));
        sortKeys.add(new SortKey(projection.getLast(), key.isDescending(), key.sortsNullsFirst()));
      }
    }
    sortOrder = RowOrder.ofSortKeys(select.targets().size(), sortKeys);
    for (int i = 0;
        !sortKeys.isEmpty() && !select.isDistinct() && i < select.targets().size();
        i++) {
      BoundExpression target = projection.get(i);
      postponedTargets.set(
          i, target.isVolatile() && projection.lastIndexOf(target) < select.targets().size());
    }
  }

  /** Resolves {@code statement} in {@code catalog}, and chooses its scans. It reads no rows. */
  public static PlannedQuery plan(SelectStatement statement, QueryCatalog catalog) {
    var binder = new StatementBinder(catalog, ParameterTypes.createEmpty());
    return plan(binder.bindSelect(statement), new CatalogContext(catalog));
  }

  /** Chooses the scans of {@code select} for one execution. It runs only the subqueries. */
  public static PlannedQuery plan(BoundSelect select, QueryContext context) {
    return new PlannedQuery(select.foldConstants(context), context);
  }

  /** The execution of a query without parameters and subqueries. */
  private record CatalogContext(QueryCatalog catalog) implements QueryContext {
    @Override
    public @Nullable Datum getParameter(int index) {
      throw new IllegalStateException("the query has no parameter at index " + index);
    }

    @Override
    public TextFormat getTextFormat() {
      return catalog.getTextFormat();
    }

    @Override
    public QueryTable openTable(QualifiedName name, boolean only) {
      return catalog.openTable(name, only);
    }

    @Override
    public WorkMemory getWorkMemory() {
      return WorkMemory.DEFAULT;
    }
  }

  private static long evaluateRowCount(
      @Nullable BoundExpression count,
      QueryContext context,
      String clause,
      SqlState negativeState,
      long defaultCount) {
    Datum value = count == null ? null : count.evaluateConstant(context);
    if (value != null && value.toLong() < 0) {
      throw new SqlException(negativeState, clause + " must not be negative");
    }
    return value == null ? defaultCount : value.toLong();
  }

  private long getMaxRowCount() {
    return offset + Math.min(limit, Long.MAX_VALUE - offset);
  }

  public List<ColumnDefinition> listColumns() {
    return List.copyOf(select.columns());
  }

  public List<Scan> listScans() {
    return scanPlan.listScans();
  }

  /** Returns the result, which is computed as it is read. The caller closes it. */
  public RowSource openRows(WorkMemory memory) {
    RowSource input = select.isGrouped() ? openGroups(memory) : openScan();
    RowSource rows = RowSources.mapRows(input, this::projectRow);
    if (select.isDistinct() && !select.targets().isEmpty()) {
      rows = new GroupAggregator(rows, distinctOrder, List.of(), projection.size(), memory);
    }
    if (!sortOrder.keyOrders().isEmpty()) {
      rows = sortRows(rows, memory);
    }
    return RowSources.limitRows(rows, offset, limit);
  }

  /** Each row has space for the rank and the group keys. */
  private RowSource openScan() {
    return scanPlan.openRows(groupOrder.firstIndex() + select.groupKeys().size(), getMaxRowCount());
  }

  private RowSource openGroups(WorkMemory memory) {
    RowSource keyedRows =
        RowSources.mapRows(
            openScan(),
            row -> {
              for (int key = 0; key < select.groupKeys().size(); key++) {
                row[groupOrder.firstIndex() + key] = select.groupKeys().get(key).evaluate(row);
              }
              return row;
            });
    var groups =
        new GroupAggregator(keyedRows, groupOrder, aggregates, groupOrder.firstIndex(), memory);
    return RowSources.mapRows(groups, row -> select.having().isTrueFor(row) ? row : null);
  }

  private Datum[] projectRow(Datum[] row) {
    int width = projection.size();
    var result = new Datum[postponedTargets.isEmpty() ? width : width + row.length];
    System.arraycopy(row, 0, result, width, result.length - width);
    long byteCount = 0;
    for (int i = 0; i < width; i++) {
      if (postponedTargets.get(i)) {
        continue;
      }
      BoundExpression expression = projection.get(i);
      int first = i < select.targets().size() ? i : projection.indexOf(expression);
      result[i] = first < i ? result[first] : expression.evaluate(row);
      byteCount = ValueSizes.addSize(byteCount, result[i]);
    }
    return result;
  }

  private RowSource sortRows(RowSource rows, WorkMemory memory) {
    Supplier<RowSource> sort = () -> new Sorter(sortOrder, getMaxRowCount(), memory).addRows(rows);
    return RowSources.mapRows(
        RowSources.closeWith(RowSources.concatenate(List.of(sort)), List.of(rows)),
        this::finishSortedRow);
  }

  private Datum[] finishSortedRow(Datum[] row) {
    Datum[] result = Arrays.copyOf(row, select.targets().size());
    long byteCount = 0;
    for (int i = postponedTargets.nextSetBit(0); i >= 0; i = postponedTargets.nextSetBit(i + 1)) {
      result[i] =
          projection.get(i).evaluate(Arrays.copyOfRange(row, projection.size(), row.length));
      byteCount = ValueSizes.addSize(byteCount, result[i]);
    }
    return result;
  }
}

package walsim.sql.query;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.expression.Aggregate;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundExpression.Variable;
import walsim.sql.expression.ValueOrder;
import walsim.sql.query.PathPlanner.Choice;

/**
 * Chooses how a SELECT reads its table.
 *
 * <p>walsim has no collation tables, but an index has its column in the collation's order. So a
 * scan of that index can number the column's distinct values, and later steps order by this rank.
 */
final class ScanPlan {
  private final BoundSelect select;
  private final QueryTable table;
  private final ColumnConstraints constraints;
  private final List<PlannedQuery.Scan> scans = new ArrayList<>();
  private boolean providesOrder;

  /** The column that has a rank, or -1. */
  private int rankedColumn = -1;

  /** Whether each scan is for the aggregate at its index, which needs only its first value. */
  private boolean readsExtremes;

  ScanPlan(BoundSelect select, QueryTable table) {
    this.table = table;
    this.select = select;
    this.constraints = new ColumnConstraints(select.where());
    List<? extends TablePart> parts = table.parts();
    if (parts.size() != 1 || !tryIndexOrder(parts.getFirst())) {
      for (TablePart part : parts) {
        scans.add(new PlannedQuery.Scan(part, createPlanner(part).choosePhysicalPath().path()));
      }
    }
  }

  private PathPlanner createPlanner(TablePart part) {
    return new PathPlanner(table, part, constraints);
  }

  private boolean tryIndexOrder(TablePart part) {
    PathPlanner planner = createPlanner(part);
    BoundExpression collated = findCollatedKey();
    if (select.sortKeys().isEmpty() && select.aggregates().isEmpty()) {
      return false;
    }
    int minScore = collated == null ? planner.choosePhysicalPath().score() : 0;
    if (!select.sortKeys().isEmpty() && !select.isGrouped() && !select.isDistinct()) {
      Choice choice = planner.findOrderedPath(select.sortKeys(), true);
      if (choice != null && choice.score() >= minScore) {
        providesOrder = true;
        return scans.add(new PlannedQuery.Scan(part, choice.path()));
      }
    }
    if (collated != null) {
      Choice choice = planner.findOrderedPath(List.of(new SortKey(collated, false, false)), false);
      if (choice == null) {
        return false;
      }
      rankedColumn = PathPlanner.findOrderedColumn(table, collated);
      return scans.add(new PlannedQuery.Scan(part, choice.path()));
    }
    return select.groupKeys().isEmpty() && tryExtremeScans(part, planner, minScore);
  }

  /** Returns the first key of ORDER BY, min or max whose order only an index knows, or null. */
  private @Nullable BoundExpression findCollatedKey() {
    for (Aggregate aggregate : select.aggregates()) {
      if (aggregate.isExtreme() && ValueOrder.needsIndex(aggregate.argument())) {
        return aggregate.argument();
      }
    }
    for (SortKey key : select.sortKeys()) {
      if (ValueOrder.needsIndex(key.expression())) {
        return key.expression();
      }
    }
    return null;
  }

  /** If all aggregates are min or max of indexed columns, each needs one end of an index. */
  private boolean tryExtremeScans(TablePart part, PathPlanner planner, int minScore) {
    for (Aggregate aggregate : select.aggregates()) {
      var key =
          new SortKey(aggregate.argument(), aggregate.function() == Aggregate.Function.MAX, false);
      Choice choice = aggregate.isExtreme() ? planner.findOrderedPath(List.of(key), false) : null;
      if (choice == null || choice.score() < minScore) {
        scans.clear();
        return false;
      }
      scans.add(new PlannedQuery.Scan(part, choice.path()));
    }
    readsExtremes = !scans.isEmpty();
    return readsExtremes;
  }

  List<PlannedQuery.Scan> listScans() {
    return List.copyOf(scans);
  }

  /** Whether the rows come in the order of ORDER BY. */
  boolean providesOrder() {
    return providesOrder;
  }

  /** Returns what to compare in order to sort by {@code key}: itself, or its rank. */
  BoundExpression getOrderKey(BoundExpression key) {
    return rankedColumn >= 0 && rankedColumn == PathPlanner.findOrderedColumn(table, key)
        ? new Variable(DataTypes.INT8, null, select.getRankIndex())
        : key;
  }

  /**
   * Returns the selected rows, which have {@code rowWidth} elements. It reads nothing yet.
   *
   * @param maxRowCount the number of result rows that OFFSET and LIMIT need
   */
  RowSource openRows(int rowWidth, long maxRowCount) {
    ScanRequest request = createRequest(rowWidth, maxRowCount);
    var inputs = new ArrayList<Supplier<RowSource>>();
    for (PlannedQuery.Scan scan : scans) {
      Supplier<RowSource> input = () -> scan.part().openScan(scan.path(), request);
      Aggregate extreme = readsExtremes ? select.aggregates().get(inputs.size()) : null;
      inputs.add(extreme == null ? input : () -> takeFirstValue(input.get(), extreme));
    }
    RowSource rows;
    if (!scans.isEmpty() && scans.getFirst().part().opensEagerly()) {
      var opened = new ArrayList<RowSource>(inputs.size());
      inputs.forEach(input -> opened.add(input.get()));
      rows = RowSources.append(opened);
    } else {
      rows = RowSources.concatenate(inputs);
    }
    return rankedColumn < 0 ? rows : RowSources.mapRows(rows, new Ranker());
  }

  private static RowSource takeFirstValue(RowSource rows, Aggregate aggregate) {
    RowSource candidates =
        RowSources.mapRows(
            rows,
            row ->
                aggregate.filter().isTrueFor(row) && aggregate.argument().evaluate(row) != null
                    ? row
                    : null);
    return RowSources.limitRows(candidates, 0, 1);
  }

  private ScanRequest createRequest(int rowWidth, long maxRowCount) {
    var expressions = new ArrayList<>(select.targets());
    expressions.addAll(select.groupKeys());
    expressions.add(select.having());
    select.sortKeys().forEach(key -> expressions.add(key.expression()));
    for (Aggregate aggregate : select.aggregates()) {
      expressions.addAll(List.of(aggregate.argument(), aggregate.filter()));
    }
    var others = new BitSet();
    expressions.forEach(expression -> expression.addVariables(others));
    BitSet filtered = select.where().collectVariables();
    others.andNot(filtered);
    boolean isPipelined =
        !select.isGrouped()
            && !select.isDistinct()
            && (providesOrder || select.sortKeys().isEmpty());
    return new ScanRequest(
        rowWidth,
        select.where(),
        listColumns(filtered),
        listColumns(others),
        readsExtremes ? 1 : isPipelined ? maxRowCount : Long.MAX_VALUE,
        isPipelined);
  }

  private List<Integer> listColumns(BitSet variables) {
    var columns = new ArrayList<Integer>();
    for (int column = variables.nextSetBit(0);
        column >= 0 && column < select.getRankIndex();
        column = variables.nextSetBit(column + 1)) {
      columns.add(column);
    }
    return columns;
  }

  /** Numbers the distinct values of the ranked column, which come in ascending order. */
  private final class Ranker implements Function<Datum[], Datum @Nullable []> {
    private final QueryTable.Column column = table.columns().get(rankedColumn);
    private final Comparator<Datum> equality =
        ValueOrder.requireEquality(column.type(), column.collation());
    private @Nullable Datum previous;
    private long rank;

    @Override
    public Datum[] apply(Datum[] row) {
      Datum value = row[rankedColumn];
      if (value != null) {
        rank += previous != null && equality.compare(previous, value) == 0 ? 0 : 1;
        previous = value;
        row[select.getRankIndex()] = Datum.ofLong(rank, Long.BYTES);
      }
      return row;
    }
  }
}

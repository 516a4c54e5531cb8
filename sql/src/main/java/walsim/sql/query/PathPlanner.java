package walsim.sql.query;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.Bound;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.IndexRange;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.Collation;
import walsim.sql.query.AccessPath.OrderedScan;

/** Chooses an index of one heap by rules: the more key columns WHERE bounds, the better. */
final class PathPlanner {
  /**
   * A path and how much of WHERE it uses.
   *
   * @param score 2 for each key column with one value, and 1 for a last one with bounds or a list
   */
  record Choice(AccessPath path, int score) {}

  private record Ranges(List<IndexRange> ranges, int score) {}

  private final QueryTable table;
  private final TablePart part;
  private final ColumnConstraints constraints;

  PathPlanner(QueryTable table, TablePart part, ColumnConstraints constraints) {
    this.table = table;
    this.part = part;
    this.constraints = constraints;
  }

  /** Returns the best path that yields rows in physical order. */
  Choice choosePhysicalPath() {
    var best = new Choice(new AccessPath.SequentialScan(), 0);
    for (IndexDefinition index : part.listIndexes()) {
      Ranges ranges = createRanges(index, true);
      if (ranges.score() > best.score()) {
        best = new Choice(new AccessPath.BitmapScan(index, ranges.ranges()), ranges.score());
      }
    }
    return best;
  }

  /**
   * Returns the best path that yields rows in the order of {@code keys}, or null.
   *
   * @param ordersNulls false if the position of NULL does not matter
   */
  @Nullable Choice findOrderedPath(List<SortKey> keys, boolean ordersNulls) {
    Choice best = null;
    for (IndexDefinition index : part.listIndexes()) {
      for (Direction direction : Direction.values()) {
        if (hasOrder(index, direction == Direction.BACKWARD, keys, ordersNulls)) {
          Ranges ranges = createRanges(index, false);
          if (best == null || ranges.score() > best.score()) {
            var path = new OrderedScan(index, ranges.ranges().getFirst(), direction);
            best = new Choice(path, ranges.score());
          }
        }
      }
    }
    return best;
  }

  private boolean hasOrder(
      IndexDefinition index, boolean isBackward, List<SortKey> keys, boolean ordersNulls) {
    int matchedCount = 0;
    for (KeyColumn indexKey : index.keys()) {
      if (matchedCount == keys.size() || !indexKey.hasColumnOrder()) {
        break;
      }
      int column = findTableColumn(indexKey);
      SortKey key = keys.get(matchedCount);
      if (column >= 0
          && column == findOrderedColumn(table, key.expression())
          && key.isDescending() == (indexKey.isDescending() != isBackward)
          && (!ordersNulls
              || key.sortsNullsFirst() == (indexKey.sortsNullsFirst() != isBackward))) {
        matchedCount++;
      } else if (constraints.listValues(column).size() != 1 || !isDeterministic(column)) {
        break;
      }
    }
    return matchedCount == keys.size();
  }

  private boolean isDeterministic(int column) {
    Collation collation = table.columns().get(column).collation();
    return collation == null || collation.isDeterministic();
  }

  /** Returns the column in whose own order {@code expression} sorts, or -1. */
  static int findOrderedColumn(QueryTable table, BoundExpression expression) {
    int column = ColumnConstraints.findColumn(expression);
    if (column < 0 || column >= table.columns().size()) {
      return -1;
    }
    Collation own = table.columns().get(column).collation();
    Collation used = expression.collation();
    return own == null
            || used == null
            || own.oid() == used.oid()
            || (own.isByteOrder() && used.isByteOrder())
        ? column
        : -1;
  }

  private int findTableColumn(KeyColumn key) {
    return key.tableColumn() == KeyColumn.EXPRESSION ? -1 : part.findTableColumn(key.tableColumn());
  }

  /** Bounds the leading key columns. There is one range unless {@code allowsList}. */
  private Ranges createRanges(IndexDefinition index, boolean allowsList) {
    var prefix = new ArrayList<@Nullable Datum>();
    for (KeyColumn key : index.keys()) {
      int column = key.isComparable() && key.hasColumnOrder() ? findTableColumn(key) : -1;
      List<@Nullable Datum> values = constraints.listValues(column);
      if (values.size() == 1) {
        prefix.add(values.getFirst());
        continue;
      }
      int score = 2 * prefix.size() + 1;
      if (allowsList && !values.isEmpty()) {
        var ranges = new ArrayList<IndexRange>();
        var distinctValues =
            new TreeSet<@Nullable Datum>(
                (left, right) -> index.compareValues(prefix.size(), left, right));
        distinctValues.addAll(values);
        for (Datum value : distinctValues) {
          var equalValues = new ArrayList<>(prefix);
          equalValues.add(value);
          ranges.add(index.createRange(equalValues, null, null));
        }
        return new Ranges(ranges, score);
      }
      Bound lower = constraints.findLowerBound(column);
      Bound upper = constraints.findUpperBound(column);
      if (lower != null || upper != null) {
        return new Ranges(List.of(index.createRange(prefix, lower, upper)), score);
      }
      break;
    }
    IndexRange range = prefix.isEmpty() ? IndexRange.ALL : index.createRange(prefix, null, null);
    return new Ranges(List.of(range), 2 * prefix.size());
  }
}

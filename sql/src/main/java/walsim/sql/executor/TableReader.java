package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.Cursor;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression;
import walsim.sql.query.AccessPath;
import walsim.sql.query.AccessPath.BitmapScan;
import walsim.sql.query.AccessPath.OrderedScan;
import walsim.sql.query.SystemColumn;

/**
 * Reads the visible rows of a live table on one {@link AccessPath}. The ranges of a bitmap path are
 * read as index scans, in the order of the index.
 */
final class TableReader {
  /** The number of rows that a scan reads ahead at most. */
  static final int MAX_BATCH_SIZE = 1024;

  private static final List<SystemColumn> SYSTEM_COLUMNS = List.of(SystemColumn.values());

  private final Table table;
  private final Cursor cursor;
  private final @Nullable IndexDefinition index;
  private final Direction direction;
  private final Iterator<IndexRange> remainingRanges;

  TableReader(StatementExecution execution, Table table, AccessPath path) {
    this.table = table;
    List<IndexRange> ranges = List.of();
    if (path instanceof OrderedScan scan) {
      index = scan.index();
      ranges = List.of(scan.range());
    } else if (path instanceof BitmapScan scan) {
      index = scan.index();
      ranges = scan.ranges();
    } else {
      index = null;
    }
    direction = path instanceof OrderedScan scan ? scan.direction() : Direction.FORWARD;
    remainingRanges = ranges.iterator();
    Transaction transaction = execution.transaction();
    cursor =
        index == null
            ? transaction.openSequentialScan(table, execution.getSnapshot())
            : transaction.openIndexScan(
                table,
                requireNonNull(table.findIndex(index.name())),
                remainingRanges.next(),
                direction,
                execution.getSnapshot());
    execution.registerCursor(cursor);
  }

  /** Returns the next {@code count} rows, or fewer at the end. */
  List<TableRow> readRows(int count) {
    List<TableRow> rows = cursor.fetchRows(count);
    while (rows.size() < count && remainingRanges.hasNext()) {
      cursor.rescan(remainingRanges.next());
      rows.addAll(cursor.fetchRows(count - rows.size()));
    }
    return rows;
  }

  /** Releases the scan's pin before the end of the statement. */
  void close() {
    cursor.close();
  }

  /** Returns the values of {@code row}, and then the system columns that are in {@code used}. */
  static @Nullable Datum[] addSystemColumns(Table table, TableRow row, BitSet used) {
    int columnCount = table.columns().size();
    if (used.length() <= columnCount) {
      return row.values();
    }
    Datum[] values = Arrays.copyOf(row.values(), used.length());
    for (int i = used.nextSetBit(columnCount); i >= 0; i = used.nextSetBit(i + 1)) {
      SystemColumn column = SYSTEM_COLUMNS.get(i - columnCount);
      values[i] = column.readValue(table.oid(), row.tid(), row.xmin(), row.xmax());
    }
    return values;
  }

  /** Describes the scan to a listener. {@code filter} is its whole WHERE clause. */
  TableScanInfo describeScan(BoundExpression filter) {
    boolean isRepeatable =
        !filter.isVolatile() && filter.collectVariables().length() <= table.columns().size();
    Predicate<Datum[]> predicate = isRepeatable ? filter::isTrueFor : null;
    IndexDefinition scanned = index;
    if (scanned == null) {
      return new TableScanInfo(table, cursor.snapshot(), predicate, null, "a sequential scan");
    }
    Comparator<Datum[]> order = (left, right) -> compareKeys(scanned, left, right);
    return direction == Direction.FORWARD
        ? new TableScanInfo(
            table, cursor.snapshot(), predicate, order, "a forward scan of index " + scanned.name())
        : new TableScanInfo(
            table,
            cursor.snapshot(),
            predicate,
            order.reversed(),
            "a backward scan of index " + scanned.name());
  }

  private static int compareKeys(IndexDefinition index, Datum[] left, Datum[] right) {
    for (int key = 0; key < index.keys().size(); key++) {
      int column = index.keys().get(key).tableColumn();
      int order = index.compareValues(key, left[column], right[column]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}

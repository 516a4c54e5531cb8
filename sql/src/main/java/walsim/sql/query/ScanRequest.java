package walsim.sql.query;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression;

/**
 * The columns that a query reads, and its WHERE clause.
 *
 * @param rowWidth the length of each row, which may exceed the table's column count
 * @param filterColumns the columns that {@code filter} reads
 * @param otherColumns the columns that are read, and so detoasted, only for rows that pass it
 * @param maxRowCount the number of passing rows after which the query reads no more
 * @param isPipelined whether each passing row is read only when the client fetches a result row
 */
public record ScanRequest(
    int rowWidth,
    BoundExpression filter,
    List<Integer> filterColumns,
    List<Integer> otherColumns,
    long maxRowCount,
    boolean isPipelined) {
  /** Returns a new row that starts with {@code values}, or null if the filter rejects it. */
  public @Nullable Datum @Nullable [] selectRow(@Nullable Datum[] values) {
    return filter.isTrueFor(values) ? Arrays.copyOf(values, rowWidth) : null;
  }

  /** Returns the row whose columns {@code reader} supplies, or null if the filter rejects it. */
  public @Nullable Datum @Nullable [] readRow(IntFunction<@Nullable Datum> reader) {
    var row = new Datum[rowWidth];
    for (int column : filterColumns) {
      row[column] = reader.apply(column);
    }
    if (!filter.isTrueFor(row)) {
      return null;
    }
    for (int column : otherColumns) {
      row[column] = reader.apply(column);
    }
    return row;
  }

  public boolean readsColumn(int column) {
    return filterColumns.contains(column) || otherColumns.contains(column);
  }
}

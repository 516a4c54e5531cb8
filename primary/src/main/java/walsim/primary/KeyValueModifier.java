package walsim.primary;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import walsim.engine.Cursor;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;

/**
 * Changes ranges of keys of a {@linkplain Table#isKeyValue key-value table} that has no NULLs, as
 * the built-in workload does. Each call is a command of its own.
 */
public final class KeyValueModifier {
  private static final int ID = 0;
  private static final int VALUE = 1;

  private final Transaction transaction;
  private final TableModifier modifier;

  KeyValueModifier(Transaction transaction, TableModifier modifier) {
    this.transaction = transaction;
    this.modifier = modifier;
  }

  Table table() {
    return modifier.table();
  }

  public Table insert(KeyRange ids, LongUnaryOperator valueOfId) {
    for (long id = ids.low(); id <= ids.high(); id++) {
      modifier.insert(createValues(id, valueOfId.applyAsLong(id)));
      if (id == Long.MAX_VALUE) {
        break;
      }
    }
    transaction.incrementCommandId();
    return table();
  }

  /** Returns the new versions. {@code operation} receives a row's id and its current value. */
  public List<Row> update(KeyRange ids, LongBinaryOperator operation) {
    RowUpdater updater =
        current -> {
          long id = getColumn(current, ID);
          return createValues(id, operation.applyAsLong(id, getColumn(current, VALUE)));
        };
    return modifyRows(ids, row -> modifier.update(row, updater));
  }

  /** Returns the deleted versions. */
  public List<Row> delete(KeyRange ids) {
    return modifyRows(ids, row -> modifier.delete(row, _ -> true));
  }

  /** Reads all rows before it changes any, so that it holds no pin while it waits. */
  private List<Row> modifyRows(KeyRange ids, Function<TableRow, @Nullable TableRow> operation) {
    List<TableRow> rows;
    try (Cursor cursor = transaction.openScan(table(), ids, Direction.FORWARD)) {
      rows = cursor.fetchRows(Integer.MAX_VALUE);
    }
    var changed = new ArrayList<Row>(rows.size());
    for (TableRow row : rows) {
      TableRow result = operation.apply(row);
      if (result != null) {
        changed.add(new Row(getColumn(result, ID), getColumn(result, VALUE), result.tid()));
      }
    }
    transaction.incrementCommandId();
    return changed;
  }

  private static @Nullable Datum[] createValues(long id, long value) {
    return new Datum[] {Datum.ofLong(id, Long.BYTES), Datum.ofLong(value, Long.BYTES)};
  }

  private static long getColumn(TableRow row, int column) {
    return requireNonNull(row.values()[column]).toLong();
  }
}

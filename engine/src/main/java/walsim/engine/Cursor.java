package walsim.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.HeapTuple;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.Row;
import walsim.engine.scan.TableRow;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.TupleScan;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.xact.Snapshot;

/**
 * An open scan and its snapshot. It is closed when the transaction level that owns it ends. Fetch
 * from it, and close it, only within a statement.
 */
public final class Cursor implements AutoCloseable {
  private final TupleScan scan;
  private final Snapshot snapshot;
  private final Table table;
  private final Consumer<Cursor> onClose;

  /** The nesting depth of the owning transaction level. Releasing a savepoint decreases it. */
  int depth;

  private boolean closed;

  Cursor(TupleScan scan, Snapshot snapshot, Table table, int depth, Consumer<Cursor> onClose) {
    this.scan = scan;
    this.snapshot = snapshot;
    this.table = table;
    this.depth = depth;
    this.onClose = onClose;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public Table table() {
    return table;
  }

  public boolean isOpen() {
    return !closed;
  }

  TupleScan scan() {
    return scan;
  }

  /** Returns the next {@code limit} rows of a key-value table, or fewer at the end. */
  public List<Row> fetch(int limit) {
    var rows = new ArrayList<Row>();
    fetchTuples(
        limit, (tuple, tid) -> rows.add(new Row(tuple.getColumn(0), tuple.getColumn(1), tid)));
    return rows;
  }

  /** Returns copies of the next {@code limit} rows, or fewer at the end. */
  public List<TableRow> fetchRows(int limit) {
    var decoder = new TupleDecoder(table.descriptor(), ToastReader.NONE);
    var rows = new ArrayList<TableRow>();
    fetchTuples(
        limit, (tuple, tid) -> rows.add(TableRow.decode(decoder, tuple.copyBytes(tid), tid)));
    return rows;
  }

  /** Does {@link TupleScan#fetch}. {@code visitor} must not wait, or access another page. */
  public int fetchTuples(int limit, ObjLongConsumer<HeapTuple> visitor) {
    if (closed) {
      throw new SqlException(SqlState.INVALID_CURSOR_NAME, "cursor does not exist");
    }
    return scan.fetch(limit, visitor);
  }

  /** Continues an index scan with another range, under the same snapshot and command id. */
  public void rescan(IndexRange range) {
    ((TableScan) scan).rescan(range);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      scan.close();
      onClose.accept(this);
    }
  }
}

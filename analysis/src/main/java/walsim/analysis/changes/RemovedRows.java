package walsim.analysis.changes;

import java.util.function.Consumer;
import java.util.function.Predicate;
import walsim.engine.buffer.BufferPool;
import walsim.engine.page.HeapTuple;
import walsim.engine.scan.HeapScan;
import walsim.engine.tuple.TupleDecoder;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/** The rows that a table had when it was truncated or dropped. Each method scans the table. */
public final class RemovedRows {
  private final TableRemoval removal;
  private final BufferPool pool;
  private final Predicate<HeapTuple> visibility;

  RemovedRows(TableRemoval removal, BufferPool pool, Predicate<HeapTuple> visibility) {
    this.removal = removal;
    this.pool = pool;
    this.visibility = visibility;
  }

  public long countRows() {
    RelFileLocator file = removal.file();
    if (file == null) {
      return removal.rowCount();
    }
    long[] count = {0};
    HeapScan.forEach(pool, file, (tuple, _) -> visibility.test(tuple), (_, _) -> count[0]++);
    return count[0];
  }

  /**
   * Visits the rows, from the end of the table to its start.
   *
   * @throws InputException if the database was dropped, or if the transaction rewrote the table
   *     before it dropped it
   */
  public void forEachRow(Consumer<TupleDecoder> visitor) {
    RelFileLocator file = removal.file();
    if (file == null || !removal.isDecodable()) {
      if (countRows() > 0) {
        throw new InputException(
            "the removed rows of table "
                + removal.table().qualifiedName()
                + " cannot be listed here; read them with walsim query --before-xid");
      }
      return;
    }
    HeapScan.forEach(
        pool,
        file,
        (tuple, _) -> visibility.test(tuple),
        (tuple, tid) ->
            visitor.accept(
                removal
                    .table()
                    .decodeOldRow(tuple.bytes(), tuple.position(), tuple.getLength(tid))));
  }
}

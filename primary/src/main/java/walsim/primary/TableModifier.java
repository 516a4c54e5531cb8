package walsim.primary;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.TableRow;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleEncoder;
import walsim.engine.type.Datum;
import walsim.primary.heap.ChangeResult;
import walsim.primary.heap.HeapWriter;
import walsim.primary.heap.OldIdentity;
import walsim.primary.log.WalWriter;
import walsim.wal.Xids;

/**
 * INSERT, UPDATE and DELETE on one table, within one statement. It maintains the indexes and
 * enforces the constraints. A row has a value of its type for each column, or null for NULL.
 */
public final class TableModifier {
  private final Engine engine;
  private final WalWriter wal;
  private final Transaction transaction;
  private final Table table;
  private final HeapWriter heap;
  private final TupleEncoder encoder;

  /** Empty until a version needs index entries, which a HOT update or a delete does not. */
  private final List<IndexWriter> indexWriters = new ArrayList<>();

  TableModifier(Engine engine, WalWriter wal, Transaction transaction, Table table) {
    this.engine = engine;
    this.wal = wal;
    this.transaction = transaction;
    this.table = table;
    this.heap = new HeapWriter(engine, wal, transaction, table.heapLocator(), table.fillFactor());
    this.encoder = new TupleEncoder(table.descriptor());
  }

  public Table table() {
    return table;
  }

  /** Inserts a row, and returns its TID. */
  public long insert(@Nullable Datum[] values) {
    transaction.backend().checkInterrupts();
    long tid = heap.insert(encodeRow(values));
    for (IndexWriter index : getIndexWriters()) {
      index.insert(values, tid);
    }
    return tid;
  }

  /** Inserts rows with one heap record for each page, as COPY does. */
  public void insertAll(List<@Nullable Datum[]> rows) {
    var tuples = new ArrayList<byte[]>(rows.size());
    for (@Nullable Datum[] values : rows) {
      tuples.add(encodeRow(values));
    }
    long[] tids = heap.insertAll(tuples);
    List<IndexWriter> indexes = getIndexWriters();
    for (int row = 0; row < tids.length; row++) {
      for (IndexWriter index : indexes) {
        index.insert(rows.get(row), tids[row]);
      }
    }
  }

  /**
   * Updates a row that this statement has scanned, after waiting for a transaction that is changing
   * it. At read committed, {@code updater} is then called again for the newest version
   * (EvalPlanQual).
   *
   * @return the new version, or null if the row is deleted or {@code updater} skipped it
   */
  public @Nullable TableRow update(TableRow scanned, RowUpdater updater) {
    TableRow current = scanned;
    while (true) {
      @Nullable Datum[] values = updater.computeValues(current);
      if (values == null) {
        return null;
      }
      ChangeResult result =
          heap.update(
              current.tid(),
              encodeRow(values),
              classifyChange(current.values(), values),
              extractIdentity(current.values(), values));
      if (result instanceof ChangeResult.Changed changed) {
        if (!changed.heapOnly()) {
          for (IndexWriter index : getIndexWriters()) {
            index.insertForUpdate(current.values(), values, changed.tid());
          }
        }
        return new TableRow(values, changed.tid(), transaction.getOrAssignXid(), Xids.NONE);
      }
      if (!(result instanceof ChangeResult.Superseded newer)) {
        return null;
      }
      current = decodeRow(newer);
    }
  }

  /**
   * Deletes a row that this statement has scanned, after waiting for a transaction that is changing
   * it. At read committed, {@code recheck} then decides for the newest version.
   *
   * @return the deleted version, or null if the row was deleted before or {@code recheck} failed
   */
  public @Nullable TableRow delete(TableRow scanned, Predicate<TableRow> recheck) {
    TableRow current = scanned;
    while (true) {
      ChangeResult result = heap.delete(current.tid(), extractIdentity(current.values(), null));
      if (!(result instanceof ChangeResult.Superseded newer)) {
        return result instanceof ChangeResult.Changed ? current : null;
      }
      current = decodeRow(newer);
      if (!recheck.test(current)) {
        return null;
      }
    }
  }

  private TableRow decodeRow(ChangeResult.Superseded version) {
    var decoder = new TupleDecoder(table.descriptor(), ToastReader.NONE);
    return TableRow.decode(decoder, version.tuple(), version.tid());
  }

  private List<IndexWriter> getIndexWriters() {
    for (int i = indexWriters.size(); i < table.indexes().size(); i++) {
      indexWriters.add(new IndexWriter(engine, wal, transaction, table, table.indexes().get(i)));
    }
    return indexWriters;
  }

  private HeapWriter.IndexedChange classifyChange(@Nullable Datum[] old, @Nullable Datum[] next) {
    HeapWriter.IndexedChange change = HeapWriter.IndexedChange.NONE;
    for (Index index : table.indexes()) {
      if (IndexWriter.hasChangedKey(index, old, next)) {
        if (index.isUnique()) {
          return HeapWriter.IndexedChange.UNIQUE_KEY;
        }
        change = HeapWriter.IndexedChange.NON_UNIQUE_KEY;
      }
    }
    return change;
  }

  /** {@code next} is null for a delete. An update logs the old key only if it changes. */
  private OldIdentity extractIdentity(@Nullable Datum[] old, @Nullable Datum @Nullable [] next) {
    if (table.replicaIdentity() == ReplicaIdentity.FULL) {
      return new OldIdentity(encoder.encodeForWal(old), true);
    }
    Index primaryKey = table.findPrimaryKey();
    if (table.replicaIdentity() == ReplicaIdentity.NOTHING
        || primaryKey == null
        || (next != null && !IndexWriter.hasChangedKey(primaryKey, old, next))) {
      return OldIdentity.NONE;
    }
    @Nullable Datum[] key = new Datum[old.length];
    for (KeyColumn column : primaryKey.keys()) {
      key[column.tableColumn()] = old[column.tableColumn()];
    }
    return new OldIdentity(encoder.encodeForWal(key), false);
  }

  private byte[] encodeRow(@Nullable Datum[] values) {
    for (int number = 0; number < values.length; number++) {
      if (values[number] == null && table.columns().get(number).isNotNull()) {
        throw ConstraintErrors.createNotNullViolation(
            table, table.columns().get(number), values, transaction);
      }
    }
    return encoder.encodeForWal(values);
  }
}

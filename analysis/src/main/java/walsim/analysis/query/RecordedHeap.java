package walsim.analysis.query;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.IndexDefinitions;
import walsim.cluster.catalog.Column;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Tid;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.Datum;
import walsim.sql.SqlErrors;
import walsim.sql.query.AccessPath;
import walsim.sql.query.QueryTable;
import walsim.sql.query.RowSource;
import walsim.sql.query.ScanRequest;
import walsim.sql.query.SystemColumn;
import walsim.sql.query.TablePart;
import walsim.wal.InputException;
import walsim.wal.MalformedWalException;

/** One heap of a queried table. A partition or child may have the columns in another order. */
final class RecordedHeap implements TablePart {
  private static final SystemColumn[] SYSTEM_COLUMNS = SystemColumn.values();

  private final Engine engine;
  private final DatabaseCatalog catalog;
  private final Visibility snapshot;
  private final @Nullable Transaction transaction;
  private final Relation relation;

  /** For each user column of the queried table, its index in this heap's tuples. */
  private final int[] heapColumns;

  /** {@code columns} are those of the queried table, and end with every {@link SystemColumn}. */
  RecordedHeap(
      Engine engine,
      DatabaseCatalog catalog,
      Visibility snapshot,
      @Nullable Transaction transaction,
      Relation relation,
      List<QueryTable.Column> columns) {
    this.engine = engine;
    this.catalog = catalog;
    this.snapshot = snapshot;
    this.transaction = transaction;
    this.relation = relation;
    TupleDescriptor descriptor = catalog.getDescriptor(relation);
    heapColumns = new int[columns.size() - SYSTEM_COLUMNS.length];
    for (int column = 0; column < heapColumns.length; column++) {
      heapColumns[column] = descriptor.findColumn(columns.get(column).name());
      if (heapColumns[column] < 0) {
        throw createCorruptionError("it has no column " + columns.get(column).name());
      }
    }
  }

  String getName() {
    return relation.schema() + "." + relation.name();
  }

  @Override
  public List<IndexDefinition> listIndexes() {
    var definitions = new ArrayList<IndexDefinition>();
    for (Index index : catalog.listIndexes(relation)) {
      if (IndexDefinitions.isScannable(index) && !index.isPartial()) {
        definitions.add(IndexDefinitions.create(catalog, relation, index));
      }
    }
    return definitions;
  }

  @Override
  public int findTableColumn(int heapColumn) {
    for (int column = 0; column < heapColumns.length; column++) {
      if (heapColumns[column] == heapColumn) {
        return column;
      }
    }
    return -1;
  }

  @Override
  public boolean opensEagerly() {
    return false;
  }

  @Override
  public RowSource openScan(AccessPath path, ScanRequest request) {
    for (Column column : catalog.listColumns(relation)) {
      if (column.generated() == 'v' && request.readsColumn(findTableColumn(column.number() - 1))) {
        throw SqlErrors.createUnsupportedError(
            "the virtual generated column \"" + column.name() + "\"",
            "select the other columns, or its expression");
      }
    }
    return new Scan(
        new TupleCursor(engine, relation.requireLocator(), snapshot, transaction, path), request);
  }

  private InputException createCorruptionError(String cause) {
    return new InputException(
        "table " + getName() + " is corrupted: " + cause + "; use another base");
  }

  private final class Scan implements RowSource {
    private final TupleDecoder decoder =
        new TupleDecoder(catalog.getDescriptor(relation), catalog.createToastReader());
    private final TupleCursor cursor;
    private final ScanRequest request;

    Scan(TupleCursor cursor, ScanRequest request) {
      this.cursor = cursor;
      this.request = request;
    }

    @Override
    public @Nullable Datum @Nullable [] nextRow() {
      try {
        for (var next = cursor.nextTuple(); next != null; next = cursor.nextTuple()) {
          Datum[] row = readRow(next.tuple(), next.tid());
          if (row != null) {
            return row;
          }
        }
        return null;
      } catch (MalformedWalException e) {
        throw createCorruptionError(String.valueOf(e.getMessage()));
      }
    }

    private @Nullable Datum @Nullable [] readRow(HeapTuple tuple, long tid) {
      try {
        decoder.setHeapTuple(tuple.bytes(), 0, tuple.bytes().length);
        return request.readRow(column ->
            column < heapColumns.length
                ? decoder.getValue(heapColumns[column])
                : SYSTEM_COLUMNS[column - heapColumns.length].readValue(
                    relation.oid(), tid, tuple.xmin(), tuple.xmax()));
      } catch (CorruptDataException e) {
        throw createCorruptionError("in the row at " + Tid.format(tid) + ", " + e.getMessage());
      }
    }

    @Override
    public void close() {
      cursor.close();
    }
  }
}

package walsim.sql.executor;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;
import walsim.sql.executor.StatementListener.ScanListener;
import walsim.sql.query.AccessPath;
import walsim.sql.query.RowSource;
import walsim.sql.query.ScanRequest;
import walsim.sql.query.TablePart;

/** The heap of a live table, under the snapshot of one execution. */
record LiveTablePart(StatementExecution execution, StatementCatalog.OpenTable open)
    implements TablePart {
  @Override
  public List<IndexDefinition> listIndexes() {
    Table table = open.table();
    var definitions = new ArrayList<IndexDefinition>(table.indexes().size());
    for (Index index : table.indexes()) {
      if (execution.transaction().canUseIndex(index, execution.getSnapshot())) {
        definitions.add(table.getDefinition(index));
      }
    }
    return definitions;
  }

  @Override
  public int findTableColumn(int heapColumn) {
    return heapColumn;
  }

  @Override
  public RowSource openScan(AccessPath path, ScanRequest request) {
    var reader = new TableReader(execution, open.table(), applyIdKeyPreference(path));
    ScanListener listener =
        execution.state().isObserved()
            ? execution
                .listener()
                .afterScanStart(execution.transaction(), reader.describeScan(request.filter()))
            : null;
    return new FilteredRows(this, reader, request, listener);
  }

  private AccessPath applyIdKeyPreference(AccessPath path) {
    if (execution.prefersIdKey
        && path instanceof AccessPath.SequentialScan
        && open.shape().hasIdKey()) {
      Index key = open.table().getPrimaryKey();
      if (execution.transaction().canUseIndex(key, execution.getSnapshot())) {
        return new AccessPath.OrderedScan(
            open.table().getDefinition(key), IndexRange.ALL, Direction.FORWARD);
      }
    }
    return path;
  }

  /**
   * Reads in batches, and never beyond the rows that the client has asked for. So a cursor keeps
   * its pin on the page of the last row that it returned, as in PostgreSQL.
   */
  private static final class FilteredRows implements RowSource {
    private final StatementExecution execution;
    private final Table table;
    private final TableReader reader;
    private final ScanRequest request;
    private final @Nullable ScanListener listener;
    private final BitSet usedColumns = new BitSet();
    private final List<Datum[]> batch = new ArrayList<>();
    private int nextIndex;
    private long selectedCount;
    private boolean isExhausted;

    FilteredRows(
        LiveTablePart part,
        TableReader reader,
        ScanRequest request,
        @Nullable ScanListener listener) {
      this.execution = part.execution;
      this.table = part.open.table();
      this.reader = reader;
      this.request = request;
      this.listener = listener;
      request.filterColumns().forEach(usedColumns::set);
      request.otherColumns().forEach(usedColumns::set);
    }

    @Override
    public @Nullable Datum @Nullable [] nextRow() {
      while (nextIndex == batch.size()) {
        if (isExhausted) {
          return null;
        }
        readBatch();
      }
      return batch.get(nextIndex++);
    }

    private void readBatch() {
      long demand =
          Math.min(
              request.maxRowCount() - selectedCount,
              request.isPipelined() ? execution.rowDemand : Long.MAX_VALUE);
      int count = Math.clamp(demand, 1, TableReader.MAX_BATCH_SIZE);
      List<TableRow> rows = reader.readRows(count);
      isExhausted = rows.size() < count;
      batch.clear();
      nextIndex = 0;
      var observedRows = new ArrayList<Datum[]>();
      for (TableRow row : rows) {
        Datum[] selected = request.selectRow(TableReader.addSystemColumns(table, row, usedColumns));
        if (selected != null) {
          batch.add(selected);
          if (listener != null) {
            observedRows.add(row.values());
          }
        }
      }
      selectedCount += batch.size();
      if (listener != null) {
        listener.onRowsFetched(observedRows, isExhausted);
      }
    }
  }
}

package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.tuple.TupleDecoder;

/** Counts the changes of a transaction by table name and operation. */
final class TableCounter implements ChangeVisitor {
  private final Map<String, Counts> countsByTable = new LinkedHashMap<>();

  private static final class Counts {
    long inserts;
    long updates;
    long deletes;
    boolean truncated;
    boolean dropped;
    long removedRows;
  }

  @Override
  public void visitRow(
      ChangedTable table,
      ChangeOperation operation,
      @Nullable TupleDecoder oldRow,
      @Nullable TupleDecoder newRow) {
    countOperation(table, operation);
  }

  @Override
  public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows) {
    countOperation(table, operation).removedRows += rows.countRows();
  }

  private Counts countOperation(ChangedTable table, ChangeOperation operation) {
    Counts counts = countsByTable.computeIfAbsent(table.qualifiedName(), _ -> new Counts());
    switch (operation) {
      case INSERT -> counts.inserts++;
      case UPDATE -> counts.updates++;
      case DELETE -> counts.deletes++;
      case TRUNCATE -> counts.truncated = true;
      case DROP -> counts.dropped = true;
    }
    return counts;
  }

  /** Lists the tables in the order of their first changes. */
  List<TableSummary> listSummaries() {
    var summaries = new ArrayList<TableSummary>();
    countsByTable.forEach((table, counts) ->
        summaries.add(
            new TableSummary(
                table,
                counts.inserts,
                counts.updates,
                counts.deletes,
                counts.truncated,
                counts.dropped,
                counts.removedRows)));
    return summaries;
  }
}

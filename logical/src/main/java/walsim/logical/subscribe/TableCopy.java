package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Table;
import walsim.logical.protocol.LogicalMessage;
import walsim.primary.WriteStatements;

/** Inserts the response to a {@link LogicalMessage.CopyTable} into a local table (copy_table). */
final class TableCopy {
  private static final int BATCH_ROWS = 1000;

  private final ColumnEvaluator evaluator;
  private final WriteStatements statements;
  private final Table table;
  private final List<LogicalMessage.RowChange> pendingRows = new ArrayList<>();

  /** Null until the relation message, which precedes the rows. */
  private @Nullable RelationMapping mapping;

  /** The session's open transaction holds RowExclusiveLock on {@code table}. */
  TableCopy(ColumnEvaluator evaluator, WriteStatements statements, Table table) {
    this.evaluator = evaluator;
    this.statements = statements;
    this.table = table;
  }

  void receive(LogicalMessage message) {
    if (message instanceof LogicalMessage.Relation remote) {
      mapping = new RelationMapping(remote, table);
      return;
    }
    pendingRows.add((LogicalMessage.RowChange) message);
    if (pendingRows.size() == BATCH_ROWS) {
      insertPendingRows();
    }
  }

  void insertPendingRows() {
    statements
        .session()
        .execute(transaction ->
            new RowApplier(evaluator, statements, transaction, requireNonNull(mapping))
                .copyRows(pendingRows));
    pendingRows.clear();
  }
}

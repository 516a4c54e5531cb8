package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Cursor;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleData;
import walsim.logical.publish.ReplicaIdentityCheck;
import walsim.primary.TableModifier;
import walsim.primary.WriteStatements;

/**
 * Applies remote row changes to one local table, within one statement (apply_handle_insert,
 * apply_handle_update, apply_handle_delete). The caller holds RowExclusiveLock on the table.
 */
final class RowApplier {
  private static final int SCAN_BATCH_ROWS = 100;

  private final ColumnEvaluator evaluator;
  private final WriteStatements statements;
  private final Transaction transaction;
  private final RelationMapping mapping;
  private final Table table;
  private final TableModifier modifier;
  private final @Nullable Index primaryKey;

  /** The defaults of the columns that are not replicated, by index. Bound at their first use. */
  private final Map<Integer, Supplier<@Nullable Datum>> defaults = new HashMap<>();

  RowApplier(
      ColumnEvaluator evaluator,
      WriteStatements statements,
      Transaction transaction,
      RelationMapping mapping) {
    this.evaluator = evaluator;
    this.statements = statements;
    this.transaction = transaction;
    this.mapping = mapping;
    this.table = mapping.table();
    this.modifier = statements.createModifier(transaction, table);
    this.primaryKey = table.findPrimaryKey();
  }

  /** Inserts the rows of an initial copy in bulk. */
  void copyRows(List<LogicalMessage.RowChange> inserts) {
    var rows = new ArrayList<@Nullable Datum[]>(inserts.size());
    for (LogicalMessage.RowChange insert : inserts) {
      rows.add(buildInsertedRow(insert));
    }
    modifier.insertAll(rows);
  }

  /** As in PostgreSQL, an update or a delete of a row that is missing does nothing. */
  void applyChange(LogicalMessage.RowChange change) {
    switch (change.operation()) {
      case INSERT -> modifier.insert(buildInsertedRow(change));
      case UPDATE -> applyUpdate(change);
      case DELETE -> applyDelete(change);
    }
  }

  private @Nullable Datum[] buildInsertedRow(LogicalMessage.RowChange insert) {
    @Nullable Datum[] values = parseRow(requireNonNull(insert.newRow()));
    for (int column = 0; column < values.length; column++) {
      if (mapping.getRemoteColumn(column) == RelationMapping.NOT_REPLICATED) {
        values[column] = defaults.computeIfAbsent(column, this::bindDefault).get();
      }
    }
    return values;
  }

  private Supplier<@Nullable Datum> bindDefault(int column) {
    return evaluator.bindDefault(statements, transaction, table.columns().get(column));
  }

  private void applyUpdate(LogicalMessage.RowChange update) {
    mapping.requireUpdatable();
    @Nullable Datum[] newValues = parseRow(requireNonNull(update.newRow()));
    @Nullable Datum[] key = update.oldRow() == null ? newValues : parseRow(update.oldRow());
    // If a local transaction has changed the row concurrently, another row may match.
    for (TableRow row = findRow(key); row != null; row = findRow(key)) {
      ReplicaIdentityCheck.requireForUpdate(transaction, table);
      if (modifier.update(
              row, current -> matchesKey(current, key) ? mergeRows(current, newValues) : null)
          != null) {
        return;
      }
    }
  }

  private void applyDelete(LogicalMessage.RowChange delete) {
    mapping.requireUpdatable();
    @Nullable Datum[] key = parseRow(requireNonNull(delete.oldRow()));
    for (TableRow row = findRow(key); row != null; row = findRow(key)) {
      ReplicaIdentityCheck.requireForDelete(transaction, table);
      if (modifier.delete(row, current -> matchesKey(current, key)) != null) {
        return;
      }
    }
  }

  /** Returns {@code newValues} with the columns that are not replicated from {@code current}. */
  private @Nullable Datum[] mergeRows(TableRow current, @Nullable Datum[] newValues) {
    @Nullable Datum[] merged = newValues.clone();
    for (int column = 0; column < merged.length; column++) {
      if (mapping.getRemoteColumn(column) == RelationMapping.NOT_REPLICATED) {
        merged[column] = current.values()[column];
      }
    }
    return merged;
  }

  /** Converts a remote row to the local columns. Those that are not replicated are NULL. */
  private @Nullable Datum[] parseRow(TupleData row) {
    List<@Nullable String> texts = row.toValues();
    if (texts.size() != mapping.remote().columns().size()) {
      throw new SqlException(
          SqlState.PROTOCOL_VIOLATION,
          "logical replication row of \"%s\" has %s columns, but its relation message has %s"
              .formatted(table.name(), texts.size(), mapping.remote().columns().size()));
    }
    List<Column> columns = table.columns();
    @Nullable Datum[] values = new Datum[columns.size()];
    for (int column = 0; column < values.length; column++) {
      int remoteColumn = mapping.getRemoteColumn(column);
      String text = remoteColumn == RelationMapping.NOT_REPLICATED ? null : texts.get(remoteColumn);
      values[column] = text == null ? null : evaluator.parseValue(columns.get(column), text);
    }
    return values;
  }

  /** Finds a row by the primary key, or else by all columns (FindReplTupleInLocalRel). */
  private @Nullable TableRow findRow(@Nullable Datum[] key) {
    transaction.incrementCommandId();
    try (Cursor cursor = openScan(key)) {
      List<TableRow> rows;
      do {
        rows = cursor.fetchRows(SCAN_BATCH_ROWS);
        for (TableRow row : rows) {
          if (matchesKey(row, key)) {
            return row;
          }
        }
      } while (rows.size() == SCAN_BATCH_ROWS);
    }
    return null;
  }

  private Cursor openScan(@Nullable Datum[] key) {
    if (primaryKey == null) {
      return transaction.openSequentialScan(table);
    }
    IndexDefinition index = table.getDefinition(primaryKey);
    IndexRange range = index.createRange(Arrays.asList(index.extractKey(key)), null, null);
    return transaction.openIndexScan(table, primaryKey, range, Direction.FORWARD);
  }

  /**
   * Without a primary key, all local columns are compared (tuples_equal). So a row matches only if
   * its columns that are not replicated are NULL.
   */
  private boolean matchesKey(TableRow row, @Nullable Datum[] key) {
    int keyColumnCount = primaryKey == null ? key.length : primaryKey.keys().size();
    for (int index = 0; index < keyColumnCount; index++) {
      int column = primaryKey == null ? index : primaryKey.keys().get(index).tableColumn();
      if (table.columns().get(column).type().compareNullsLast(row.values()[column], key[column])
          != 0) {
        return false;
      }
    }
    return true;
  }
}

package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;
import walsim.logical.publish.ReplicaIdentityCheck;
import walsim.primary.TableModifier;
import walsim.primary.WriteStatements;
import walsim.sql.Sql;
import walsim.sql.expression.BoundExpression;
import walsim.sql.query.BoundChange;
import walsim.sql.query.BoundSelect;
import walsim.sql.query.PlannedQuery;
import walsim.sql.query.QueryTable;
import walsim.sql.query.RowSource;
import walsim.sql.query.Sorter;
import walsim.wal.Xids;

/** One execution of INSERT, UPDATE or DELETE, or the insertions of COPY or CREATE TABLE AS. */
final class RowChangeExecutor {
  /** A listener gets all rows of a statement at once. */
  private static final int MAX_OBSERVED_ROW_COUNT = 1_000_000;

  private final StatementExecution execution;
  private final Table table;
  private final TableModifier modifier;
  private final List<Datum[]> oldRows = new ArrayList<>();
  private final List<Datum[]> newRows = new ArrayList<>();
  private List<BoundExpression> returning = List.of();

  /** The columns that WHERE, SET and RETURNING read. */
  private final BitSet usedColumns = new BitSet();

  private @Nullable Sorter returnedRows;
  private long rowCount;

  /** The version that the running update replaces. */
  private @Nullable TableRow replacedRow;

  RowChangeExecutor(StatementExecution execution, WriteStatements writer, Table table) {
    this.execution = execution;
    this.table = table;
    this.modifier = writer.createModifier(execution.transaction(), table);
  }

  /** Runs {@code sql} to completion, and returns the rows of RETURNING. */
  static CommandOutput executeChange(
      Sql.RowChange sql, StatementPlan plan, StatementExecution execution) {
    String command = WriteExecutor.getCommandName(sql);
    BoundChange change = requireNonNull(plan.change());
    if (execution.state().isReadOnly()) {
      // The planner's errors precede the executor's read-only check.
      BoundExpression.foldAll(change.listExpressions(), execution);
    }
    WriteStatements writer = execution.state().requireWriter(command);
    StatementCatalog.OpenTable target = execution.catalog().openTarget(sql.table(), command);
    var executor = new RowChangeExecutor(execution, writer, target.table());
    executor.returning = executor.foldAll(change.returning().expressions());
    Sorter buffer =
        executor.returning.isEmpty() ? null : Sorter.createBuffer(execution.getWorkMemory());
    executor.returnedRows = buffer;
    try {
      if (change instanceof BoundChange.Insert insert) {
        executor.insertRows(insert);
        command += " 0";
      } else {
        executor.modifyRows((BoundChange.Modify) change, target);
      }
      executor.reportChanges();
    } catch (SqlException error) {
      if (buffer != null) {
        buffer.close();
      }
      throw error;
    }
    execution.closeCursors();
    return new CommandOutput(command + " " + executor.rowCount, plan.getColumns(), buffer);
  }

  private List<BoundExpression> foldAll(List<BoundExpression> expressions) {
    List<BoundExpression> folded = BoundExpression.foldAll(expressions, execution);
    folded.forEach(expression -> expression.addVariables(usedColumns));
    return folded;
  }

  private void insertRows(BoundChange.Insert insert) {
    var rows = new ArrayList<List<BoundExpression>>(insert.rows().size());
    for (List<BoundExpression> row : insert.rows()) {
      rows.add(BoundExpression.foldAll(row, execution));
    }
    BoundSelect source = insert.source();
    if (source == null) {
      for (List<BoundExpression> row : rows) {
        insertRow(BoundExpression.evaluateAll(row, StatementExecution.NO_PARAMETERS));
      }
      return;
    }
    try (RowSource input =
        PlannedQuery.plan(source, execution).openRows(execution.getWorkMemory())) {
      for (Datum[] row = input.nextRow(); row != null; row = input.nextRow()) {
        insertRow(BoundExpression.evaluateAll(rows.getFirst(), row));
      }
    }
  }

  void insertRow(Datum[] values) {
    execution.checkInterrupts();
    long tid = modifier.insert(values);
    recordChange(null, values);
    if (returnedRows != null) {
      returnRow(new TableRow(values, tid, execution.transaction().getOrAssignXid(), Xids.NONE));
    }
  }

  /** Inserts a batch with as few WAL records as possible. */
  void insertBatch(List<Datum[]> rows) {
    modifier.insertAll(rows);
    rows.forEach(row -> recordChange(null, row));
  }

  private void modifyRows(BoundChange.Modify modify, StatementCatalog.OpenTable target) {
    BoundExpression where = foldAll(List.of(modify.where())).getFirst();
    List<BoundExpression> newValues =
        modify.newValues() == null ? null : foldAll(modify.newValues());
    if (newValues == null) {
      ReplicaIdentityCheck.requireForDelete(execution.transaction(), table);
    } else {
      ReplicaIdentityCheck.requireForUpdate(execution.transaction(), table);
    }
    QueryTable scanned = target.shape().withParts(List.of(new LiveTablePart(execution, target)));
    var reader = new TableReader(execution, table, BoundChange.Modify.choosePath(scanned, where));
    Predicate<TableRow> matcher = row -> where.isTrueFor(widenRow(row));
    for (boolean isExhausted = false; !isExhausted; ) {
      List<TableRow> rows = reader.readRows(TableReader.MAX_BATCH_SIZE);
      isExhausted = rows.size() < TableReader.MAX_BATCH_SIZE;
      if (isExhausted) {
        // A pin that is held while the statement waits for a row would prevent pruning.
        reader.close();
      }
      for (TableRow row : rows) {
        if (!matcher.test(row)) {
          continue;
        }
        if (newValues == null) {
          deleteRow(row, matcher);
        } else {
          updateRow(row, matcher, newValues);
        }
      }
    }
  }

  private void deleteRow(TableRow scanned, Predicate<TableRow> matcher) {
    TableRow deleted = modifier.delete(scanned, matcher);
    if (deleted != null) {
      recordChange(deleted.values(), null);
      returnRow(deleted);
    }
  }

  /** A version that a concurrent commit has created must match again (EvalPlanQual). */
  private void updateRow(
      TableRow scanned, Predicate<TableRow> matcher, List<BoundExpression> newValues) {
    TableRow updated =
        modifier.update(
            scanned,
            current -> {
              replacedRow = current;
              return current.tid() == scanned.tid() || matcher.test(current)
                  ? BoundExpression.evaluateAll(newValues, widenRow(current))
                  : null;
            });
    if (updated != null) {
      recordChange(requireNonNull(replacedRow).values(), updated.values());
      returnRow(updated);
    }
  }

  private Datum[] widenRow(TableRow row) {
    return TableReader.addSystemColumns(table, row, usedColumns);
  }

  private void returnRow(TableRow row) {
    if (returnedRows != null) {
      returnedRows.addRow(BoundExpression.evaluateAll(returning, widenRow(row)));
    }
  }

  private void recordChange(Datum @Nullable [] oldRow, Datum @Nullable [] newRow) {
    rowCount++;
    if (!execution.state().isObserved()) {
      return;
    }
    if (rowCount > MAX_OBSERVED_ROW_COUNT) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a statement of a scenario may change at most " + MAX_OBSERVED_ROW_COUNT + " rows");
    }
    if (oldRow != null) {
      oldRows.add(oldRow);
    }
    if (newRow != null) {
      newRows.add(newRow);
    }
  }

  /** Passes the changes to the listener, and returns the number of changed rows. */
  long reportChanges() {
    execution.listener().afterRowChanges(execution.transaction(), table, oldRows, newRows);
    return rowCount;
  }
}

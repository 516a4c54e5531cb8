package walsim.analysis.divergence;

import static walsim.analysis.divergence.KeyMarks.mixHash;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeOperation;
import walsim.analysis.changes.ChangeVisitor;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.RemovedRows;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;

/**
 * The rows that both primaries changed after the fork. A row is identified by a 64-bit hash of its
 * table and its key, or of all its values if the table has no key, so each lost row costs 8 bytes.
 *
 * <p>It takes the lost changes, then the new primary's, and then answers {@link #testAndMark}.
 */
final class ConflictSet {
  private final KeyMarks rows = new KeyMarks();
  private final ConstraintConflicts constraints = new ConstraintConflicts();
  private final Set<Long> removedTables = new HashSet<>();

  /**
   * Returns a visitor of the old primary's changes. It reads every value, and so throws for one
   * that is unreadable.
   */
  ChangeVisitor createLostVisitor(DecodedTransaction transaction) {
    return new ChangeVisitor() {
      @Override
      public void visitRow(
          ChangedTable table,
          ChangeOperation operation,
          @Nullable TupleDecoder oldRow,
          @Nullable TupleDecoder newRow) {
        addLostRow(table, oldRow);
        addLostRow(table, newRow);
        constraints.addDatabase(transaction.openCatalog(table.database()));
        constraints.addLostChange(table, oldRow, newRow);
      }

      @Override
      public void visitRemoval(
          ChangedTable table, ChangeOperation operation, RemovedRows removed) {}
    };
  }

  /** Returns a visitor of the new primary's changes. */
  ChangeVisitor createSuccessorVisitor() {
    return new ChangeVisitor() {
      @Override
      public void visitRow(
          ChangedTable table,
          ChangeOperation operation,
          @Nullable TupleDecoder oldRow,
          @Nullable TupleDecoder newRow) {
        markRow(table, oldRow);
        // Without a key, an equal row is another row.
        markRow(table, hasKey(table) ? newRow : null);
        constraints.addSuccessorChange(table, oldRow, newRow);
      }

      @Override
      public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows removed) {
        removedTables.add(getTableId(table));
      }
    };
  }

  /**
   * Returns why a lost change conflicts, or null. If it does, it marks the resulting row too, since
   * later changes of that row depend on this one.
   */
  @Nullable String testAndMark(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    String reason;
    if (removedTables.contains(getTableId(table))) {
      reason = "the new primary has truncated or dropped this table";
    } else if (isMarked(table, oldRow) || (hasKey(table) && isMarked(table, newRow))) {
      reason = "the new primary has changed this row too, or an earlier change of it is skipped";
    } else {
      reason = constraints.findConflict(table, oldRow, newRow);
    }
    if (reason != null) {
      markRow(table, oldRow);
      markRow(table, newRow);
      constraints.addSkippedChange(table, oldRow, newRow);
    }
    return reason;
  }

  private void addLostRow(ChangedTable table, @Nullable TupleDecoder row) {
    if (row != null) {
      for (ChangedTable.StoredColumn column : table.columns()) {
        row.getValue(column.index());
      }
      rows.addKey(hashKey(table, row));
    }
  }

  private void markRow(ChangedTable table, @Nullable TupleDecoder row) {
    if (row != null) {
      rows.setMark(hashKey(table, row), true);
    }
  }

  private boolean isMarked(ChangedTable table, @Nullable TupleDecoder row) {
    return row != null && rows.isMarked(hashKey(table, row));
  }

  private static boolean hasKey(ChangedTable table) {
    for (ChangedTable.StoredColumn column : table.columns()) {
      if (column.isKey()) {
        return true;
      }
    }
    return false;
  }

  private static long getTableId(ChangedTable table) {
    return (long) table.database().oid() << Integer.SIZE
        | Integer.toUnsignedLong(table.relation().oid());
  }

  /** A null in a unique key identifies no row, so such a row is hashed by all its values. */
  private static long hashKey(ChangedTable table, TupleDecoder row) {
    boolean usesKey = hasKey(table);
    for (ChangedTable.StoredColumn column : table.columns()) {
      usesKey &= !(column.isKey() && row.isNull(column.index()));
    }
    long hash = mixHash(0, getTableId(table));
    for (ChangedTable.StoredColumn column : table.columns()) {
      if (column.isKey() || !usesKey) {
        Datum value = row.getValue(column.index());
        hash = mixHash(hash, value == null ? -1 : value.length());
        for (int i = 0; value != null && i < value.length(); i++) {
          hash = mixHash(hash, value.getUint8(i));
        }
      }
    }
    return hash;
  }
}

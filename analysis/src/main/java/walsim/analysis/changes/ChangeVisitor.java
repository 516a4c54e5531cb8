package walsim.analysis.changes;

import org.jspecify.annotations.Nullable;
import walsim.engine.tuple.TupleDecoder;

/** Receives the changes of a transaction, in the order in which it made them. */
public interface ChangeVisitor {
  /**
   * Receives an insert, an update or a delete. The rows are valid only during the call.
   *
   * @param oldRow null for an insert
   * @param newRow null for a delete
   */
  void visitRow(
      ChangedTable table,
      ChangeOperation operation,
      @Nullable TupleDecoder oldRow,
      @Nullable TupleDecoder newRow);

  /** Receives a truncate or a drop. {@code rows} is valid only during the call. */
  void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows);
}

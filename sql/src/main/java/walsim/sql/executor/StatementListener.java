package walsim.sql.executor;

import java.util.List;
import walsim.engine.Durability;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.type.Datum;
import walsim.logical.decode.SlotOptions;
import walsim.logical.publish.PublicationCommands;
import walsim.sql.Sql;
import walsim.sql.Statement;

/**
 * Observes the statements of one session. All methods run on the session's thread, and do nothing
 * by default. A {@code SqlException} from a method fails the statement.
 *
 * <p>A method that is documented as "session lock held" runs inside an engine call, and must not
 * execute work in the session. The other methods may. Changes are reported before their transaction
 * ends, also outside a transaction block.
 */
public interface StatementListener {
  StatementListener NONE = new StatementListener() {};

  /** Observes the rows of one SELECT or cursor. */
  @FunctionalInterface
  interface ScanListener {
    /**
     * Receives the next rows that passed the filter, before sorting, aggregation and projection.
     * Session lock held.
     */
    void onRowsFetched(List<Datum[]> rows, boolean isExhausted);
  }

  /** Precedes each statement that starts outside a transaction block. */
  default void beforeTransaction() {}

  /** A query has acquired AccessShareLock on {@code table}. Session lock held. */
  default void afterTableOpen(Transaction transaction, Table table) {}

  /** A query's scan has its snapshot, and has returned no row yet. Session lock held. */
  default ScanListener afterScanStart(Transaction transaction, TableScanInfo scan) {
    return (_, _) -> {};
  }

  /** Precedes the lock request for each table of a LOCK TABLE. */
  default void beforeLockTable() {}

  default void afterLockTable(Table table, LockMode mode) {}

  /** Precedes a {@link Sql.TransactionalWrite} that is not rejected as read-only. */
  default void beforeWrite(Statement statement) {}

  /** A {@link Sql.TransactionalWrite} has failed inside a transaction block. */
  default void afterWriteFailure() {}

  /**
   * Follows an INSERT, an UPDATE, a DELETE or a batch of COPY, even if it changed no row. For an
   * UPDATE the lists are parallel. Session lock held, as for the next five methods.
   */
  default void afterRowChanges(
      Transaction transaction, Table table, List<Datum[]> oldRows, List<Datum[]> newRows) {}

  default void afterCreateTable(Transaction transaction, Table table) {}

  default void afterDropTable(Transaction transaction, Table table) {}

  /** {@code table} has the relation files from before the truncation. */
  default void afterTruncate(Transaction transaction, Table table) {}

  /** Follows an ALTER TABLE that holds AccessExclusiveLock, with the new definition. */
  default void afterAlterTable(Transaction transaction, Table table) {}

  /** Follows CREATE INDEX or DROP INDEX, which holds {@code mode} on {@code table}. */
  default void afterIndexCommand(Transaction transaction, Table table, LockMode mode) {}

  default void afterPublicationCommand(
      Sql.PublicationCommand command, PublicationCommands.MembershipChange tableChanges) {}

  default void beforeSubscriptionCommand(Sql.SubscriptionCommand command) {}

  /** Precedes the creation of a logical slot. Session lock held, as for the next four methods. */
  default void beforeCreateSlot(String name) {}

  default void afterCreateSlot(String name, SlotOptions options, long consistentLsn) {}

  /** Precedes a function call that consumes or skips the changes of a logical slot. */
  default void beforeSlotAdvance(String name) {}

  /** Precedes the creation or the advance of a physical slot. */
  default void beforePhysicalSlotMove(String name, long restartLsn) {}

  default void afterDropSlot(String name) {}

  /** Precedes a CHECKPOINT on a primary. Session lock held. */
  default void beforeCheckpoint() {}

  /** Session lock held. */
  default void afterCheckpoint() {}

  /** Precedes COMMIT, ROLLBACK, PREPARE TRANSACTION, and the commit of an implicit block. */
  default void beforeTransactionEnd(TransactionEndState outcome) {}

  /** Follows {@link #beforeTransactionEnd}, unless ending the transaction failed. */
  default void afterTransactionEnd(TransactionEndState outcome, Durability durability) {}

  /**
   * COMMIT PREPARED or ROLLBACK PREPARED has resolved its GID to {@code xid}, which no other
   * session can finish now. Session lock held.
   */
  default void beforeFinishPrepared(int xid, TransactionEndState outcome) {}

  /** Follows {@link #beforeFinishPrepared}, unless the statement failed. */
  default void afterFinishPrepared(TransactionEndState outcome, Durability durability) {}
}

package walsim.analysis.changes;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;

/**
 * The record that committed or prepared a transaction.
 *
 * @param xid the top-level xid
 * @param isCommitted false if the transaction is only prepared
 * @param gid the identifier of PREPARE TRANSACTION, or null
 * @param lsn the start of the record
 * @param timestamp the record's time, in microseconds since 2000-01-01 UTC
 */
public record TransactionOutcome(
    int xid, boolean isCommitted, @Nullable String gid, long lsn, long timestamp) {
  public static TransactionOutcome ofPrepare(PrepareRecord prepare, long lsn) {
    return new TransactionOutcome(prepare.xid(), false, prepare.gid(), lsn, prepare.time());
  }

  String describe() {
    return "transaction "
        + Xids.format(xid)
        + (isCommitted ? " (committed at " : " (prepared at ")
        + Lsn.format(lsn)
        + ")";
  }

  /** Returns the error for a row that this transaction changed, and that cannot be decoded. */
  public InputException createRowError(@Nullable ChangedTable table, SqlException cause) {
    return new InputException(
        "a row of "
            + (table == null ? "a table" : table.qualifiedName())
            + " that "
            + describe()
            + " changed cannot be read: "
            + cause.getMessage()
            + "; use another base backup",
        cause);
  }
}

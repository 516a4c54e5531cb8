package walsim.check;

import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.wal.Xids;

/**
 * Checks that an AccessExclusiveLock in the {@link History} is held from its replay until its
 * transaction ends, also during promotion.
 */
public final class LockCheck {
  public static final String NAME = "lock-never-free";

  private LockCheck() {}

  /** Must be called while {@code reader} holds a lock on {@code table}. */
  public static void checkLock(
      History history, NodeView node, Transaction reader, Table table, Violations violations) {
    for (History.Change change : history.changes()) {
      if (change.kind() == History.Operation.LOCK
          && change.table().oid() == table.oid()
          && change.lsn() <= node.replayedLsn()
          && !reader.ownsXid(change.xid())
          && node.isInProgress(change)) {
        // A repeated request for a held lock writes no WAL record, so the standby lacks the later
        // locks too.
        if (change.fromLsn() < node.locksFromLsn()) {
          return;
        }
        boolean prepared = node.engine().preparedTransactions().contains(change.writer().xid());
        violations.add(
            NAME,
            reader.backend().lockOwner()
                + " acquired a lock on table \""
                + table.name()
                + "\", on which "
                + (prepared ? "prepared " : "")
                + "transaction "
                + Xids.format(change.writer().xid())
                + " holds an AccessExclusiveLock");
      }
    }
  }
}

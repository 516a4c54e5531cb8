package walsim.logical.publish;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Transaction;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.logical.decode.SnapshotBuilder;
import walsim.primary.Primary;

/**
 * The extent of the WAL that a node can decode: what it has replayed during recovery, and what it
 * has flushed afterwards. Thread-safe.
 */
final class DecodableWal {
  private final LongSupplier replayedLsn;
  private final ConditionVariable remoteActivityEvent;

  // Neither field is a runtime value, so that they add no scheduling point to a node that does not
  // decode during recovery.
  private volatile @Nullable Primary primary;
  private volatile boolean isReadInRecovery;

  DecodableWal(LongSupplier replayedLsn, ConditionVariable remoteActivityEvent) {
    this.replayedLsn = replayedLsn;
    this.remoteActivityEvent = remoteActivityEvent;
  }

  boolean isInRecovery() {
    return primary == null;
  }

  /** Each advance signals the remote activity event. */
  long getEndLsn() {
    Primary current = primary;
    if (current != null) {
      return current.wal().flushedLsn();
    }
    isReadInRecovery = true;
    return replayedLsn.getAsLong();
  }

  void signalReplayProgress() {
    if (isReadInRecovery) {
      remoteActivityEvent.signal();
    }
  }

  void endRecovery(Primary started) {
    primary = started;
    signalReplayProgress();
  }

  /** Returns the access to the WAL for a slot that {@code transaction} creates. */
  SnapshotBuilder.WalAccess createAccess(Transaction transaction) {
    Primary current = primary;
    return current == null
        ? new StandbyAccess(transaction)
        : new PrimaryAccess(current, transaction);
  }

  private record PrimaryAccess(Primary primary, Transaction transaction)
      implements SnapshotBuilder.WalAccess {
    @Override
    public long getStartLsn() {
      return primary.wal().insertedLsn();
    }

    @Override
    public void requestRunningXacts() {
      primary.checkpointer().logStandbySnapshot();
      primary.wal().flushAll();
    }

    @Override
    public void awaitRecordAt(long lsn) {
      // The flush in requestRunningXacts covers every record that is read.
    }

    @Override
    public void awaitTransactionEnd(int xid) {
      transaction.awaitTransactionEnd(xid);
    }
  }

  /**
   * A standby can neither log a record nor wait for a transaction's lock, so it waits for its
   * primary's next running-xacts record. A promotion can end that wait.
   */
  private final class StandbyAccess implements SnapshotBuilder.WalAccess {
    private final Transaction transaction;

    StandbyAccess(Transaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public long getStartLsn() {
      return getEndLsn();
    }

    @Override
    public void requestRunningXacts() {
      if (!isInRecovery()) {
        createAccess(transaction).requestRunningXacts();
      }
    }

    @Override
    public void awaitRecordAt(long lsn) {
      transaction
          .backend()
          .awaitInterruptibly(
              WaitEvent.WAL_FOR_SLOT,
              remoteActivityEvent,
              () -> getEndLsn() > lsn || !isInRecovery(),
              NodeRuntime.NO_DEADLINE);
      if (getEndLsn() <= lsn) {
        requestRunningXacts();
      }
    }

    @Override
    public void awaitTransactionEnd(int xid) {
      if (!isInRecovery()) {
        transaction.awaitTransactionEnd(xid);
      }
    }
  }
}

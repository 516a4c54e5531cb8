package walsim.wal.range;

import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.Rmgr;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/**
 * The point at which reading stops (recoveryStopsBefore). A target is immutable, and is located
 * batch by batch, so that it needs no separate pass over the WAL. Most readers only call {@link
 * #limit} and then {@link #requireReached}.
 */
public sealed interface RecoveryTarget {
  @SuppressWarnings("ClassInitializationDeadlock") // No other code creates an EndOfWal.
  RecoveryTarget END_OF_WAL = new EndOfWal();

  /** Reads all of the WAL. */
  record EndOfWal() implements RecoveryTarget {
    @Override
    public long findStopLsn(ReadableWal wal, WalBatch batch) {
      return Lsn.MAX;
    }

    @Override
    public String describe() {
      return "the end of WAL";
    }

    @Override
    public void requireReached(ReadableWal wal, WalEnd end) {}
  }

  /** Stops before the first record that starts at or after {@code lsn}. */
  record AtLsn(long lsn) implements RecoveryTarget {
    @Override
    public long findStopLsn(ReadableWal wal, WalBatch batch) {
      return lsn;
    }

    @Override
    public String describe() {
      return Lsn.format(lsn);
    }
  }

  /**
   * Stops before the first commit or abort that is later than {@code time}: recovery_target_time
   * with recovery_target_inclusive = on, the default.
   */
  record AtTime(TimeValue time) implements RecoveryTarget {
    @Override
    public long findStopLsn(ReadableWal wal, WalBatch batch) {
      return TransactionEndSearch.findFirst(
          wal, batch, record -> TransactionEndRecord.readTimestamp(record) > time.timestamp());
    }

    @Override
    public String describe() {
      return time.toString();
    }

    @Override
    public String suggestRemedy(ReadableWal wal, WalEnd end) {
      return "only a later commit or abort shows that a time was reached, and "
          + TransactionEndSearch.describeLast(wal, end, time)
          + "; add the missing WAL, give an earlier time, or give no target to read all of it";
    }
  }

  /**
   * Stops before the commit or abort of the top-level transaction {@code xid}: recovery_target_xid
   * with recovery_target_inclusive = off.
   */
  record BeforeXid(int xid) implements RecoveryTarget {
    @Override
    public long findStopLsn(ReadableWal wal, WalBatch batch) {
      return TransactionEndSearch.findFirst(
          wal, batch, record -> TransactionEndRecord.of(record).xid() == xid);
    }

    @Override
    public String describe() {
      return "xid " + Xids.format(xid);
    }

    @Override
    public String suggestRemedy(ReadableWal wal, WalEnd end) {
      return "the WAL that was read has no commit or abort of that xid; add the missing WAL,"
          + " or give the top-level xid if it is a subtransaction";
    }
  }

  /** Stops before the first restore point that is called {@code name}. */
  record AtRestorePoint(String name) implements RecoveryTarget {
    @Override
    public long findStopLsn(ReadableWal wal, WalBatch batch) {
      return TransactionEndSearch.findFirstOf(
          Rmgr.XLOG,
          wal,
          batch,
          record ->
              record.type() == RecordType.RESTORE_POINT
                  && XlogRecords.RestorePoint.of(record).name().equals(name));
    }

    @Override
    public String describe() {
      return "\"" + name + "\"";
    }
  }

  /**
   * Returns an LSN such that the records that start before it precede the target, or {@link
   * Lsn#MAX} if {@code batch} does not locate the target. The caller passes the batches in order,
   * and stops at the first one that reaches the result.
   */
  long findStopLsn(ReadableWal wal, WalBatch batch);

  /** The target for a message, such as {@code 0/16B3748} or {@code xid 735}. */
  String describe();

  /**
   * Throws {@link InputException} if the WAL ended before the target, as PostgreSQL does, or if the
   * file in which reading stopped is corrupted.
   */
  default void requireReached(ReadableWal wal, WalEnd end) {
    if (end.reason() != WalEnd.Reason.TARGET) {
      throw new InputException(
          "recovery ended before the target "
              + describe()
              + " was reached: "
              + wal.name()
              + " ends "
              + end.describe()
              + "; "
              + suggestRemedy(wal, end));
    }
    wal.requireIntactFileAt(end.lsn() - 1);
    wal.requireIntactFileAt(this instanceof AtLsn target ? target.lsn() : end.lsn());
  }

  /**
   * Throws {@link InputException} for a time before the checkpoint at which a base starts.
   * PostgreSQL would stop at the first commit, and so present the later state of the base.
   */
  default void requireNotBefore(Checkpoint checkpoint, String baseName) {
    if (this instanceof AtTime target && target.time().timestamp() < checkpoint.getTimestamp()) {
      throw new InputException(
          "the target "
              + describe()
              + " is before "
              + baseName
              + ", which starts at "
              + new TimeValue(checkpoint.getTimestamp(), target.time().zone()).formatToSecond()
              + "; use an older base, or a later target");
    }
  }

  /** Says what a user can do if {@code wal} ends at {@code end}, before this target. */
  default String suggestRemedy(ReadableWal wal, WalEnd end) {
    return "add the missing WAL, or give an earlier --until";
  }

  /**
   * Returns a view of {@code wal} whose reads end at this target, with {@link
   * WalEnd.Reason#TARGET}. The caller passes the {@link WalEnd} of its read to {@link
   * #requireReached}.
   */
  default ReadableWal limit(ReadableWal wal) {
    return this instanceof EndOfWal ? wal : new TargetLimitedWal(wal, this);
  }
}

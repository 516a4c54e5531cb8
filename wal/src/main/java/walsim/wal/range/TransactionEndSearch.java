package walsim.wal.range;

import java.util.OptionalLong;
import java.util.function.Predicate;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.Rmgr;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/** Searches WAL for commit and abort records, the only ones at which a time or an xid stops. */
public final class TransactionEndSearch {
  private TransactionEndSearch() {}

  /** Returns the LSN of the first one that meets {@code condition}, or {@link Lsn#MAX}. */
  public static long findFirst(ReadableWal wal, WalBatch batch, Predicate<WalRecord> condition) {
    return findFirstOf(
        Rmgr.TRANSACTION,
        wal,
        batch,
        record -> TransactionEndRecord.isCommitOrAbort(record) && condition.test(record));
  }

  /** Like {@link #findFirst}, for all records of {@code rmgr}. */
  static long findFirstOf(
      Rmgr rmgr, ReadableWal wal, WalBatch batch, Predicate<WalRecord> condition) {
    var cursor = new RecordCursor(wal);
    cursor.open(batch);
    for (WalRecord record = cursor.nextOf(rmgr); record != null; record = cursor.nextOf(rmgr)) {
      try {
        if (condition.test(record)) {
          return record.lsn();
        }
      } catch (RuntimeException e) {
        throw cursor.translateFailure("read", e);
      }
    }
    return Lsn.MAX;
  }

  /** Returns the timestamp of the first one from {@code fromLsn} on, before {@code gapLsn}. */
  static OptionalLong findFirstTimestamp(ReadableWal wal, long fromLsn, long gapLsn) {
    OptionalLong[] first = {OptionalLong.empty()};
    try {
      wal.scan(
          fromLsn,
          record -> {
            if (TransactionEndRecord.isCommitOrAbort(record)) {
              first[0] = OptionalLong.of(TransactionEndRecord.readTimestamp(record));
            }
            return first[0].isEmpty();
          });
    } catch (InputException e) {
      // A read that reaches the gap fails.
      if (gapLsn == Lsn.MAX) {
        throw e;
      }
    }
    return first[0];
  }

  /** Returns the timestamp of the last one, reading ever longer suffixes of the WAL. */
  private static OptionalLong findLastTimestamp(ReadableWal wal, long endLsn) {
    long startLsn = wal.readStartLsn();
    OptionalLong[] last = {OptionalLong.empty()};
    long fromLsn = endLsn;
    for (long length = 1 << 20; last[0].isEmpty() && fromLsn > startLsn; length *= 8) {
      fromLsn = Math.max(startLsn, endLsn - length);
      if (wal.findGapLsn(fromLsn) < endLsn) {
        break;
      }
      wal.scan(
          fromLsn,
          record -> {
            if (TransactionEndRecord.isCommitOrAbort(record)) {
              last[0] = OptionalLong.of(TransactionEndRecord.readTimestamp(record));
            }
            return true;
          });
    }
    return last[0];
  }

  /** Such as {@code the last commit or abort is at 2027-01-07 21:04:36.138200 UTC}. */
  static String describeLast(ReadableWal wal, WalEnd end, TimeValue searchedTime) {
    OptionalLong last = findLastTimestamp(wal, end.lsn());
    return last.isEmpty()
        ? "there is no commit or abort at the end of the WAL"
        : "the last commit or abort is at " + new TimeValue(last.getAsLong(), searchedTime.zone());
  }
}

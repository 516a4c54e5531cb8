package walsim.wal.range;

import java.util.OptionalLong;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalEnd;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/** The point from which a command reads or reports WAL. */
public sealed interface WalStart {
  /** Starts at the first record at or after {@code lsn}; {@link Lsn#NONE} selects the oldest. */
  record AtLsn(long lsn) implements WalStart {
    @Override
    public long findLsn(ReadableWal wal) {
      return lsn;
    }

    @Override
    public boolean isAfter(RecoveryTarget target) {
      return target instanceof RecoveryTarget.AtLsn end && lsn > end.lsn();
    }
  }

  /**
   * Starts after the commit or abort that precedes the first one at or after {@code time}. Other
   * records have no time, so this includes those that may be from {@code time} or later. It skips
   * those before the redo LSN of an earlier checkpoint, so a time after the start of a backup is
   * never before its WAL.
   */
  record AtTime(TimeValue time) implements WalStart {
    @Override
    public long findLsn(ReadableWal wal) {
      long scanLsn = skipOlderRanges(wal);
      long[] startLsn = {scanLsn};
      WalEnd end =
          wal.scan(
              scanLsn,
              record -> {
                if (TransactionEndRecord.isCommitOrAbort(record)) {
                  if (TransactionEndRecord.readTimestamp(record) >= time.timestamp()) {
                    return false;
                  }
                  startLsn[0] = record.endLsn();
                } else if (record.type() == RecordType.CHECKPOINT_ONLINE
                    || record.type() == RecordType.CHECKPOINT_SHUTDOWN) {
                  Checkpoint checkpoint = Checkpoint.of(record);
                  if (checkpoint.getTimestamp() <= time.timestamp()) {
                    startLsn[0] = Math.max(startLsn[0], checkpoint.redoLsn());
                  }
                }
                return true;
              });
      if (end.reason() != WalEnd.Reason.TARGET) {
        throw new InputException(
            wal.name()
                + " has no commit or abort at or after "
                + time
                + ": "
                + TransactionEndSearch.describeLast(wal, end, time));
      }
      return startLsn[0];
    }

    /**
     * An archive's retention leaves gaps after older backups. Returns the start of the last range
     * without gaps whose first commit or abort is before the time; {@link Lsn#NONE} for the first.
     */
    private long skipOlderRanges(ReadableWal wal) {
      long rangeLsn = Lsn.NONE;
      for (long gapLsn = wal.findGapLsn(wal.readStartLsn()); gapLsn != Lsn.MAX; ) {
        long nextLsn = gapLsn;
        while (wal.findGapLsn(nextLsn) == nextLsn) {
          nextLsn += wal.layout().segmentSize();
        }
        gapLsn = wal.findGapLsn(nextLsn);
        OptionalLong first = TransactionEndSearch.findFirstTimestamp(wal, nextLsn, gapLsn);
        if (first.isPresent() && first.getAsLong() < time.timestamp()) {
          rangeLsn = nextLsn;
        }
      }
      return rangeLsn;
    }

    @Override
    public boolean isAfter(RecoveryTarget target) {
      return target instanceof RecoveryTarget.AtTime end
          && time.timestamp() > end.time().timestamp();
    }
  }

  /** Returns the LSN to read from; {@link Lsn#NONE} for the oldest record. */
  long findLsn(ReadableWal wal);

  /** Whether {@code target} is of the same kind and earlier. */
  boolean isAfter(RecoveryTarget target);
}

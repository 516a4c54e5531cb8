package walsim.analysis;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/**
 * Tracks the time of the last record that has one: a commit, abort, prepare, restore point, end of
 * recovery or checkpoint. That time is a lower bound for the records that follow.
 */
public final class WalTimeTracker {
  public static final long NO_TIMESTAMP = Long.MIN_VALUE;

  private final ZoneId zone;
  private long firstTimestamp = NO_TIMESTAMP;
  private long lastTimestamp = NO_TIMESTAMP;

  public WalTimeTracker(ZoneId zone) {
    this.zone = zone;
  }

  /** Returns whether {@code record} set the time. */
  public boolean observeRecord(WalRecord record) {
    if (record.getBlockIdLimit() > 0) {
      return false;
    }
    long timestamp =
        record.type() == RecordType.COMMIT
            ? TransactionEndRecord.readTimestamp(record)
            : readRareTimestamp(record);
    if (timestamp == NO_TIMESTAMP) {
      return false;
    }
    if (firstTimestamp == NO_TIMESTAMP) {
      firstTimestamp = timestamp;
    }
    lastTimestamp = timestamp;
    return true;
  }

  private long readRareTimestamp(WalRecord record) {
    return switch (record.type()) {
      case ABORT, COMMIT_PREPARED, ABORT_PREPARED -> TransactionEndRecord.readTimestamp(record);
      case PREPARE -> PrepareRecord.of(record).time();
      case RESTORE_POINT, END_OF_RECOVERY -> record.main().readInt64();
      case CHECKPOINT_SHUTDOWN, CHECKPOINT_ONLINE -> {
        // This is the second in which the checkpoint began, which may precede earlier commits.
        long timestamp = Checkpoint.of(record).getTimestamp();
        yield timestamp > lastTimestamp ? timestamp : NO_TIMESTAMP;
      }
      default -> NO_TIMESTAMP;
    };
  }

  /** In microseconds since 2000; {@link #NO_TIMESTAMP} if no record has had a time. */
  public long getLastTimestamp() {
    return lastTimestamp;
  }

  public @Nullable TimeValue getFirstTime() {
    return toTime(firstTimestamp);
  }

  public @Nullable TimeValue getLastTime() {
    return toTime(lastTimestamp);
  }

  /** Returns null for {@link #NO_TIMESTAMP}. */
  public @Nullable TimeValue toTime(long timestamp) {
    return timestamp == NO_TIMESTAMP ? null : new TimeValue(timestamp, zone);
  }
}

package walsim.analysis.verify;

import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import walsim.analysis.replay.ReplayObserver;
import walsim.wal.RelFileLocator;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Records the times of transaction ends during a replay, and the files that it creates and removes.
 */
final class RestoreObserver implements ReplayObserver {
  private static final long NO_TIME = Long.MIN_VALUE;

  private final WalLayout layout;
  private final LongConsumer onBytesRead;
  private final Set<Integer> createdDatabases = new HashSet<>();
  private final Set<Integer> droppedDatabases = new HashSet<>();
  private final Set<RelFileLocator> truncatedRelations = new HashSet<>();

  /** The latest commit time before each segment in which a transaction ends, by its start LSN. */
  private final NavigableMap<Long, Long> commitTimesBeforeSegments = new TreeMap<>();

  private long nextSegmentLsn;
  private long lastCommitTime = NO_TIME;
  private long lastEndTime = NO_TIME;
  private long firstEndTime = NO_TIME;
  private long consistentTime = NO_TIME;

  RestoreObserver(WalLayout layout, LongConsumer onBytesRead) {
    this.layout = layout;
    this.onBytesRead = onBytesRead;
  }

  @Override
  public void onBatchStart(WalBatch batch) {
    onBytesRead.accept(batch.endLsn() - batch.startLsn());
  }

  @Override
  public void onRecordEnd(WalRecord record) {
    if (record.getBlockIdLimit() == 0) {
      observeNonPageRecord(record);
    }
  }

  private void observeNonPageRecord(WalRecord record) {
    switch (record.type()) {
      case COMMIT, COMMIT_PREPARED -> {
        if (record.endLsn() > nextSegmentLsn) {
          long segment = layout.getSegmentNumber(record.endLsn() - 1);
          commitTimesBeforeSegments.put(layout.getSegmentStartLsn(segment), lastCommitTime);
          nextSegmentLsn = layout.getSegmentStartLsn(segment + 1);
        }
        lastCommitTime = Math.max(lastCommitTime, TransactionEndRecord.readTimestamp(record));
        observeEndTime(lastCommitTime);
      }
      case ABORT, ABORT_PREPARED -> observeEndTime(TransactionEndRecord.readTimestamp(record));
      case DATABASE_COPY, DATABASE_CREATE_WAL_LOG ->
          createdDatabases.add(record.main().readInt32());
      case DATABASE_DROP -> droppedDatabases.add(XlogRecords.DatabaseDrop.of(record).database());
      case STORAGE_TRUNCATE ->
          truncatedRelations.add(XlogRecords.StorageTruncate.of(record).locator());
      default -> {}
    }
  }

  private void observeEndTime(long time) {
    lastEndTime = Math.max(lastEndTime, time);
    if (firstEndTime == NO_TIME) {
      firstEndTime = time;
    }
  }

  @Override
  public void onConsistencyReached(long lsn) {
    consistentTime = lastEndTime;
  }

  /**
   * Returns the earliest recovery_target_time that is known to work. A lower one would stop
   * recovery before it is consistent, or leave commits from after the target in the cluster.
   */
  long getEarliestTargetTime(Checkpoint start, long untilLsn) {
    if (consistentTime != NO_TIME) {
      return consistentTime;
    }
    // A checkpoint's time is rounded down to a second. Without a later commit, nothing shows that
    // the WAL reaches the next second.
    boolean hasCommit = getCommitTimeBeforeSegment(untilLsn) != NO_TIME;
    long checkpointTime =
        XlogRecords.toTimestamp(Instant.ofEpochSecond(start.epochSecond() + (hasCommit ? 1 : 0)));
    return hasCommit ? Math.min(checkpointTime, firstEndTime) : checkpointTime;
  }

  /**
   * Returns the latest commit time before the first segment that starts at or after {@code lsn}, or
   * the latest of all; {@link Long#MIN_VALUE} if there is none.
   */
  long getCommitTimeBeforeSegment(long lsn) {
    Map.Entry<Long, Long> entry = commitTimesBeforeSegments.ceilingEntry(lsn);
    return entry == null ? lastCommitTime : entry.getValue();
  }

  boolean isCreatedDatabase(int oid) {
    return createdDatabases.contains(oid);
  }

  /** DROP DATABASE removes the files before it commits, so the catalog may still have its row. */
  boolean isDroppedDatabase(int oid) {
    return droppedDatabases.contains(oid);
  }

  boolean isTruncated(RelFileLocator locator) {
    return truncatedRelations.contains(locator);
  }
}

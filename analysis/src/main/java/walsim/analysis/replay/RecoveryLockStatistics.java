package walsim.analysis.replay;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.engine.lock.LockTag;
import walsim.server.output.LsnValue;
import walsim.standby.RecoveryLocks;
import walsim.wal.Lsn;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/**
 * Tracks the longest recovery lock and the peak number of recovery locks. Only commit and abort
 * records have a timestamp, so a lock's duration has a lower and an upper bound.
 */
final class RecoveryLockStatistics implements RecoveryLocks.Listener {
  private static final long UNKNOWN = Long.MIN_VALUE;

  /** One acquisition of a relation lock. Timestamps and durations are in microseconds. */
  private static final class LockInterval {
    final LockTag tag;
    final int xid;
    final long fromLsn;
    final long timestampBefore;
    final @Nullable TimeValue fromTime;
    @Nullable TimeValue toTime;
    @Nullable String relationName;
    long timestampAfter = UNKNOWN;
    long toLsn = Lsn.NONE;
    long minDurationMicros;
    long maxDurationMicros = UNKNOWN;

    LockInterval(
        LockTag tag, int xid, long fromLsn, long timeBefore, @Nullable TimeValue fromTime) {
      this.fromTime = fromTime;
      this.tag = tag;
      this.xid = xid;
      this.fromLsn = fromLsn;
      this.timestampBefore = timeBefore;
    }
  }

  private final WalTimeTracker times;
  private final RecordedCluster cluster;
  private final Map<LockTag, LockInterval> heldLocks = new LinkedHashMap<>();
  private final List<LockInterval> locksAwaitingTimestamp = new ArrayList<>();
  private @Nullable LockInterval longestLock;

  /** The lock whose name was looked up last. */
  private @Nullable LockInterval namedLock;

  private @Nullable TimeValue peakTime;
  private int peakCount;
  private long peakLsn;
  private int peakXid;

  private long currentLsn;
  private long lastTimestamp = UNKNOWN;

  /** Whether the current record is a commit or an abort, and so has a timestamp. */
  private boolean recordHasTimestamp;

  /**
   * Whether the current record logs existing locks again, so that their acquisition time is
   * unknown.
   */
  private boolean isRelogging;

  /** {@code times} is advanced by the caller, before {@link #observeRecord}. */
  RecoveryLockStatistics(WalTimeTracker times, RecordedCluster cluster) {
    this.times = times;
    this.cluster = cluster;
  }

  /** Must be called before the redo of each record that can acquire or release a lock. */
  void observeRecord(WalRecord record) {
    currentLsn = record.lsn();
    isRelogging = record.xid() == Xids.NONE;
    recordHasTimestamp = TransactionEndRecord.isCommitOrAbort(record);
    if (recordHasTimestamp) {
      lastTimestamp = times.getLastTimestamp();
      for (int i = locksAwaitingTimestamp.size() - 1; i >= 0; i--) {
        locksAwaitingTimestamp.remove(i).timestampAfter = lastTimestamp;
      }
      if (!heldLocks.isEmpty() && record.hasInfoFlag()) {
        measureEndingLocks(record);
      }
    }
  }

  /** Runs before the redo of a commit or abort, after which a dropped relation has no name. */
  private void measureEndingLocks(WalRecord record) {
    TransactionEndRecord end = TransactionEndRecord.of(record);
    if (end.heldExclusiveLocks()) {
      int[] subxids = end.subxids().clone();
      Arrays.sort(subxids);
      for (LockInterval lock : heldLocks.values()) {
        if (lock.xid == end.xid() || Arrays.binarySearch(subxids, lock.xid) >= 0) {
          measureRelease(lock);
        }
      }
      lookUpLongestLockName();
    }
  }

  /** Only the longest lock gets a name, so that most DDL causes no catalog lookup. */
  @SuppressWarnings("ReferenceEquality")
  private void lookUpLongestLockName() {
    LockInterval lock = longestLock;
    if (lock != null && lock != namedLock) {
      namedLock = lock;
      lock.relationName =
          new CurrentNames(cluster).findRelationName(lock.tag.field1(), lock.tag.field2());
    }
  }

  @Override
  public void onLockAcquired(LockTag tag, int xid) {
    var lock =
        new LockInterval(
            tag, xid, currentLsn, isRelogging ? UNKNOWN : lastTimestamp, times.getLastTime());
    heldLocks.put(tag, lock);
    locksAwaitingTimestamp.add(lock);
    if (heldLocks.size() > peakCount) {
      peakCount = heldLocks.size();
      peakLsn = currentLsn;
      peakXid = xid;
      peakTime = lock.fromTime;
    }
  }

  @Override
  public void onLockReleased(LockTag tag) {
    measureRelease(requireNonNull(heldLocks.remove(tag)));
  }

  private void measureRelease(LockInterval lock) {
    lock.toTime = times.getLastTime();
    lock.toLsn = currentLsn;
    lock.maxDurationMicros =
        recordHasTimestamp && lock.timestampBefore != UNKNOWN
            ? Math.max(0, lastTimestamp - lock.timestampBefore)
            : UNKNOWN;
    updateLongestLock(lock);
  }

  /** Ranks locks by their lower bound first: on an idle primary, every upper bound can be hours. */
  private void updateLongestLock(LockInterval lock) {
    lock.minDurationMicros =
        lock.timestampAfter == UNKNOWN ? 0 : Math.max(0, lastTimestamp - lock.timestampAfter);
    if (longestLock == null
        || lock.minDurationMicros > longestLock.minDurationMicros
        || (lock.minDurationMicros == longestLock.minDurationMicros
            && lock.maxDurationMicros > longestLock.maxDurationMicros)) {
      longestLock = lock;
    }
  }

  /** Includes the locks that are still held. Returns null if replay took no lock. */
  ReplayResult.@Nullable LongestLock findLongestLock() {
    for (LockInterval lock : heldLocks.values()) {
      updateLongestLock(lock);
    }
    lookUpLongestLockName();
    return longestLock == null
        ? null
        : new ReplayResult.LongestLock(
            Integer.toUnsignedLong(longestLock.xid),
            Integer.toUnsignedLong(longestLock.tag.field1()),
            Integer.toUnsignedLong(longestLock.tag.field2()),
            longestLock.relationName,
            new LsnValue(longestLock.fromLsn),
            longestLock.fromTime,
            LsnValue.ofNullable(longestLock.toLsn),
            longestLock.toTime,
            longestLock.minDurationMicros / 1000,
            longestLock.maxDurationMicros == UNKNOWN
                ? null
                : (longestLock.maxDurationMicros + 999) / 1000);
  }

  /** Returns null if replay took no lock. */
  ReplayResult.@Nullable PeakLocks getPeakLocks() {
    return peakCount == 0
        ? null
        : new ReplayResult.PeakLocks(
            peakCount, new LsnValue(peakLsn), peakTime, Integer.toUnsignedLong(peakXid));
  }
}

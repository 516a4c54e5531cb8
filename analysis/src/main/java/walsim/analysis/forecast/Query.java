package walsim.analysis.forecast;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A statement or transaction on the standby, which keeps one snapshot and its locks until it ends.
 *
 * @param durationNanos in nanoseconds
 * @param startTime a time as in {@link Interval}, or null for any start time
 * @param periodNanos the period in nanoseconds, or 0 if the query runs once
 * @param locks for each relation OID, whether the query locks it; null if its tables are not listed
 */
public record Query(
    String name,
    int database,
    long durationNanos,
    @Nullable Long startTime,
    long periodNanos,
    @Nullable Map<Integer, TriState> locks) {
  /**
   * The maximum difference, in nanoseconds, between {@code start} and the time at which the query
   * takes its snapshot and locks.
   */
  static final long START_TOLERANCE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /**
   * The first lock of {@code batch} on a file in which the query may pin a page, or null. The WAL
   * never shows which pages a query pins, or for how long.
   */
  ConflictEvent.@Nullable CleanupLock findPinConflict(
      ConflictEvent.CleanupLockBatch batch, RelationNames names) {
    for (ConflictEvent.CleanupLock lock : batch.locks()) {
      if ((lock.database() == database || lock.database() == 0) && mayReadFile(lock, names)) {
        return lock;
      }
    }
    return null;
  }

  /** A file of unknown relation may be an earlier or a later file of any table or index. */
  private boolean mayReadFile(ConflictEvent.CleanupLock lock, RelationNames names) {
    if (locks == null) {
      return true;
    }
    Integer relation = names.findRelationOid(lock.database(), lock.file());
    return relation == null ? !locks.isEmpty() : locks.containsKey(relation);
  }

  /**
   * Whether the query holds a snapshot, lock or session that conflicts with {@code event}, provided
   * that it started early enough.
   */
  TriState mayConflictWith(ConflictEvent event) {
    if (event instanceof ConflictEvent.SnapshotCleanup cleanup) {
      return TriState.of(cleanup.conflict().appliesToDatabase(database), false);
    }
    if (event instanceof ConflictEvent.LockRelease
        || (event.database() != database && event.database() != 0)) {
      return TriState.NO;
    }
    if (event instanceof ConflictEvent.ExclusiveLock lock) {
      return locks == null ? TriState.MAYBE : locks.getOrDefault(lock.relation(), TriState.NO);
    }
    return TriState.YES;
  }
}

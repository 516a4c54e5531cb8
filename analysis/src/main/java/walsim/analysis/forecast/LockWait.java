package walsim.analysis.forecast;

import org.jspecify.annotations.Nullable;

/** The time for which a query waits at its start, because replay holds {@code lock}. */
record LockWait(ConflictEvent.ExclusiveLock lock, Interval duration) {
  /** Returns the wait with the higher upper bound; null if both are null. */
  static @Nullable LockWait selectLonger(@Nullable LockWait first, @Nullable LockWait second) {
    return first == null
            || (second != null && second.duration.upperBound() > first.duration.upperBound())
        ? second
        : first;
  }
}

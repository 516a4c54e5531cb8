package walsim.analysis.forecast;

import org.jspecify.annotations.Nullable;

/** The simulation state of one execution of a query under one delay. */
final class QueryExecution {
  /**
   * The event that cancels the execution, or may.
   *
   * @param remainingDelay the remaining delay when replay reaches {@code event}
   * @param followsPinWait whether a buffer pin may have delayed replay before {@code event}
   */
  record CancellationCause(
      ConflictEvent.Blocking event,
      Interval remainingDelay,
      Interval cancelledAt,
      boolean followsPinWait) {}

  /** Orders causes by verdict. Of equal verdicts, a conflict that the WAL shows outranks a pin. */
  static int rankCause(TriState verdict, @Nullable CancellationCause cause) {
    return switch (verdict) {
      case NO -> 0;
      case MAYBE -> cause != null && cause.event instanceof ConflictEvent.CleanupLock ? 1 : 2;
      case YES -> 3;
    };
  }

  final Query query;
  final long scheduledStart;

  /**
   * When the query has its snapshot and locks. Queueing behind a recovery lock delays this time.
   */
  Interval startTime;

  /** When the query would end if it were not cancelled. */
  Interval endTime;

  /** The number of recovery locks behind which the query may currently be queued. */
  int queuedLockCount;

  private @Nullable LockWait lockWait;

  TriState cancelled = TriState.NO;
  @Nullable CancellationCause cancellationCause;

  /**
   * The earliest receipt time and the earliest cancellation time of all events that may conflict.
   */
  long firstReceipt = Interval.MAX_TIME;

  long firstCancellation = Interval.MAX_TIME;

  /** Whether replay may wait for the query while the query waits for a recovery lock. */
  boolean mayDeadlock;

  /** Whether the query has certainly ended or been cancelled during a wait of replay. */
  boolean hasEnded;

  QueryExecution(Query query, long start) {
    this.query = query;
    this.scheduledStart = start;
    this.startTime = getScheduledStartBounds();
    this.endTime = startTime.plus(query.durationNanos());
  }

  Interval getStartBounds() {
    return queuedLockCount > 0
        ? new Interval(startTime.lowerBound(), Interval.MAX_TIME)
        : startTime;
  }

  Interval getEndBounds() {
    return queuedLockCount > 0 ? new Interval(endTime.lowerBound(), Interval.MAX_TIME) : endTime;
  }

  /**
   * Whether the query waits for {@code lock}, which replay requests at {@code requestTime} and
   * releases at {@code releaseTime}.
   */
  TriState isQueuedBehind(
      ConflictEvent.ExclusiveLock lock, Interval requestTime, Interval releaseTime) {
    Interval started = getScheduledStartBounds();
    return query
        .mayConflictWith(lock)
        .and(
            TriState.of(
                requestTime.certainlyPrecedes(started) && started.certainlyPrecedes(releaseTime),
                requestTime.mayPrecede(startTime) && started.mayPrecede(releaseTime)));
  }

  /** {@code waits} says whether the query waits for {@code lock} until {@code releaseTime}. */
  void recordLockWait(ConflictEvent.ExclusiveLock lock, Interval releaseTime, TriState waits) {
    if (waits != TriState.NO) {
      // A cancellation ends the wait early.
      var end =
          new Interval(
              Math.min(releaseTime.lowerBound(), firstCancellation), releaseTime.upperBound());
      Interval duration = end.getDurationSince(getScheduledStartBounds());
      lockWait =
          LockWait.selectLonger(
              lockWait,
              new LockWait(
                  lock, waits == TriState.YES ? duration : new Interval(0, duration.upperBound())));
    }
  }

  @Nullable LockWait getLockWait() {
    return lockWait;
  }

  private Interval getScheduledStartBounds() {
    return new Interval(
        scheduledStart - Query.START_TOLERANCE_NANOS, scheduledStart + Query.START_TOLERANCE_NANOS);
  }

  void waitUntil(Interval releaseTime, TriState waits) {
    if (waits != TriState.NO) {
      startTime = startTime.max(new Interval(Interval.MIN_TIME, releaseTime.upperBound()));
      endTime =
          endTime.max(
              new Interval(
                      waits == TriState.YES ? releaseTime.lowerBound() : Interval.MIN_TIME,
                      releaseTime.upperBound())
                  .plus(query.durationNanos()));
    }
  }

  /**
   * Records that replay may wait for the query, with a delay that is measured from {@code receipt}.
   */
  void recordWait(Interval receipt, Interval cancelledAt) {
    firstReceipt = Math.min(firstReceipt, receipt.lowerBound());
    firstCancellation = Math.min(firstCancellation, cancelledAt.lowerBound());
  }

  void updateVerdict(TriState verdict, CancellationCause cause) {
    if (rankCause(verdict, cause) > rankCause(cancelled, cancellationCause)) {
      cancelled = verdict;
      cancellationCause = cause;
    }
  }
}

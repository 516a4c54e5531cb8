package walsim.analysis.forecast;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Computes which start times of a query lead to a cancellation, assuming that no other query delays
 * replay.
 */
final class CancelledStartTimes {
  private final Query query;
  private final StandbyDelay delay;
  private final RelationNames names;
  private final Interval timeRange;
  private final Interval startRange;
  private final IntervalSet certainStarts = new IntervalSet();
  private final IntervalSet possibleStarts = new IntervalSet();

  /**
   * The latest interval in which a starting query may queue behind a recovery lock, and so end
   * later.
   */
  private long queuedFrom = Interval.MAX_TIME;

  private long queuedUntil = Interval.MIN_TIME;

  /** The earliest request time of each held lock behind which the query may queue. */
  private final Map<ConflictEvent.ExclusiveLock, Long> heldLocks = new LinkedHashMap<>();

  private @Nullable LockWait lockWait;
  private TriState anyCancelled = TriState.NO;
  private QueryExecution.@Nullable CancellationCause worstCause;
  private long maxLag;
  private boolean mayDeadlock;

  /** The latest times at which replay may be waiting for the query's pins, and for any conflict. */
  private long pinWaitEnd = Interval.MIN_TIME;

  private long waitEnd = Interval.MIN_TIME;

  CancelledStartTimes(
      Query query,
      StandbyDelay delay,
      Interval timeRange,
      List<ReceivedConflictEvent> receivedEvents,
      RelationNames names) {
    this.names = names;
    this.query = query;
    this.delay = delay;
    this.timeRange = timeRange;
    // A start near the end of the WAL may be cancelled by a later record. Such starts are excluded,
    // unless they are at least half of all starts.
    long tail = delay.isUnlimited() ? 0 : Math.max(0, query.durationNanos() - delay.nanos());
    boolean excludesTail = tail < (timeRange.upperBound() - timeRange.lowerBound()) / 2;
    this.startRange =
        new Interval(timeRange.lowerBound(), timeRange.upperBound() - (excludesTail ? tail : 0));
    receivedEvents.forEach(this::simulateEvent);
    List.copyOf(heldLocks.keySet()).forEach(lock -> releaseLock(lock, Interval.MAX_TIME));
    if (!excludesTail) {
      possibleStarts.add(
          Math.max(startRange.lowerBound(), startRange.upperBound() - tail),
          startRange.upperBound());
    }
  }

  private void simulateEvent(ReceivedConflictEvent received) {
    if (received.event() instanceof ConflictEvent.LockRelease release) {
      if (query.mayConflictWith(release.lock()) != TriState.NO) {
        queuedUntil = received.arrivalTime().upperBound();
        releaseLock(release.lock(), queuedUntil);
      }
      return;
    }
    if (received.event() instanceof ConflictEvent.CleanupLockBatch batch) {
      simulateCleanupLocks(received, batch);
      return;
    }
    var event = (ConflictEvent.Blocking) received.event();
    TriState conflicts = query.mayConflictWith(event);
    if (conflicts == TriState.NO) {
      return;
    }
    Interval cancellationTime =
        delay.getCancellationTime(
            received.event(), received.arrivalTime(), received.arrivalTime(), true);
    long maxWait = delay.getMaxWait(received.event());
    // The query has ended after any wait except a pin wait. Such a wait delays only a database
    // drop.
    long stallEnd = received.event() instanceof ConflictEvent.DatabaseDrop ? waitEnd : pinWaitEnd;
    if (stallEnd > received.arrivalTime().lowerBound()) {
      Interval reached = received.arrivalTime().max(new Interval(Interval.MIN_TIME, stallEnd));
      Interval receipt = reached.min(new Interval(Interval.MAX_TIME, received.nextChunkTime()));
      cancellationTime = delay.getCancellationTime(received.event(), reached, receipt, false);
      maxWait = cancellationTime.getDurationSince(received.arrivalTime()).upperBound();
    }
    mayDeadlock |=
        !heldLocks.isEmpty()
            && received.event() instanceof ConflictEvent.SnapshotCleanup
            && queuedFrom < received.conflictTime().upperBound();
    long earliestCancelledStart = cancellationTime.lowerBound() - query.durationNanos();
    if (cancellationTime.lowerBound() < Interval.MAX_TIME) {
      QueryExecution.CancellationCause cause =
          new QueryExecution.CancellationCause(
              event, delay.getFullDelay(), cancellationTime, false);
      addPossibleStarts(received, cause);
      if (conflicts == TriState.YES) {
        addCancelledStarts(
            certainStarts,
            cancellationTime.upperBound() - query.durationNanos(),
            received.conflictTime().lowerBound(),
            TriState.YES,
            cause);
      }
    }
    long wait =
        query.durationNanos()
            - received.arrivalTime().getDurationSince(received.conflictTime()).lowerBound();
    maxLag = Math.max(maxLag, Math.min(wait, maxWait));
    waitEnd =
        Math.max(
            waitEnd,
            Math.min(
                cancellationTime.upperBound(), received.arrivalTime().plus(wait).upperBound()));
    if (received.event() instanceof ConflictEvent.ExclusiveLock lock) {
      boolean extendsQueueInterval = !heldLocks.isEmpty() || earliestCancelledStart < queuedUntil;
      heldLocks.put(lock, received.arrivalTime().lowerBound());
      queuedFrom =
          extendsQueueInterval
              ? Math.min(queuedFrom, received.arrivalTime().lowerBound())
              : received.arrivalTime().lowerBound();
    }
  }

  private void releaseLock(ConflictEvent.ExclusiveLock lock, long releaseTime) {
    long requestTime = requireNonNull(heldLocks.remove(lock));
    Interval duration =
        new Interval(requestTime, releaseTime)
            .getDurationSince(new Interval(requestTime, requestTime));
    lockWait = LockWait.selectLonger(lockWait, new LockWait(lock, duration));
  }

  /** Returns the longest wait of any start time, or null. */
  @Nullable LockWait getLockWait() {
    return lockWait;
  }

  /**
   * The first pin wait has the full delay, so it cannot cancel a query that is shorter than the
   * delay.
   */
  private void simulateCleanupLocks(
      ReceivedConflictEvent received, ConflictEvent.CleanupLockBatch batch) {
    ConflictEvent.CleanupLock lock = query.findPinConflict(batch, names);
    if (lock == null) {
      return;
    }
    Interval reached = received.arrivalTime().max(new Interval(Interval.MIN_TIME, pinWaitEnd));
    var timeout =
        new Interval(
            delay
                .getCancellationTime(lock, received.arrivalTime(), received.arrivalTime(), true)
                .lowerBound(),
            delay.getLatestPinTimeout(batch, reached, received.nextChunkTime()));
    if (!delay.isUnlimited() && query.durationNanos() > delay.nanos()) {
      addPossibleStarts(
          received,
          new QueryExecution.CancellationCause(lock, delay.getFullDelay(), timeout, false));
    }
    if (delay.nanos() != 0) {
      long maxWait =
          Math.min(
              timeout.getDurationSince(received.arrivalTime()).upperBound(),
              pinWaitEnd > received.arrivalTime().lowerBound()
                  ? Interval.MAX_TIME
                  : delay.getMaxPinWait(batch));
      maxLag = Math.max(maxLag, Math.min(query.durationNanos(), maxWait));
      pinWaitEnd =
          Math.min(
              timeout.upperBound(),
              received.arrivalTime().plus(query.durationNanos()).upperBound());
      waitEnd = Math.max(waitEnd, pinWaitEnd);
    }
  }

  private void addPossibleStarts(
      ReceivedConflictEvent received, QueryExecution.CancellationCause cause) {
    long earliestStart = cause.cancelledAt().lowerBound() - query.durationNanos();
    addCancelledStarts(
        possibleStarts, earliestStart, received.conflictTime().upperBound(), TriState.MAYBE, cause);
    if (!heldLocks.isEmpty() || earliestStart < queuedUntil) {
      addCancelledStarts(
          possibleStarts,
          queuedFrom,
          Math.min(
              received.conflictTime().upperBound(),
              heldLocks.isEmpty() ? queuedUntil : Interval.MAX_TIME),
          TriState.MAYBE,
          cause);
    }
  }

  private void addCancelledStarts(
      IntervalSet intervals,
      long from,
      long to,
      TriState verdict,
      QueryExecution.CancellationCause cause) {
    intervals.add(Math.max(from, startRange.lowerBound()), Math.min(to, startRange.upperBound()));
    if (from < to
        && QueryExecution.rankCause(verdict, cause)
            > QueryExecution.rankCause(anyCancelled, worstCause)) {
      anyCancelled = verdict;
      worstCause = cause;
    }
  }

  /** Returns YES or NO only if that holds for every start time. */
  TriState getVerdict() {
    return TriState.of(
        computeFraction(certainStarts) >= 1,
        worstCause != null
            || possibleStarts.getTotalLength() > 0
            || timeRange.lowerBound() >= timeRange.upperBound());
  }

  /** Whether some start time leads to a cancellation. */
  TriState isAnyCancelled() {
    return anyCancelled;
  }

  QueryExecution.@Nullable CancellationCause getWorstCause() {
    return worstCause;
  }

  /** As {@link QueryExecution#mayDeadlock}, for any start. */
  boolean mayDeadlock() {
    return mayDeadlock;
  }

  long getMaxLag() {
    return maxLag;
  }

  /**
   * Returns the start times that are certainly cancelled if {@code isCertain}, and otherwise those
   * that may be.
   */
  List<Interval> listCancelledStarts(boolean isCertain) {
    return (isCertain ? certainStarts : possibleStarts).toList();
  }

  QueryForecast.CancelledFraction getCancelledFraction() {
    return new QueryForecast.CancelledFraction(
        Math.floor(computeFraction(certainStarts) * 100) / 100,
        Math.ceil(computeFraction(possibleStarts) * 100) / 100);
  }

  private double computeFraction(IntervalSet intervals) {
    return (double) intervals.getTotalLength()
        / Math.max(1, startRange.upperBound() - startRange.lowerBound());
  }
}

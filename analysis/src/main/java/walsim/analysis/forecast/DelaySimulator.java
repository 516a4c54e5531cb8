package walsim.analysis.forecast;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Simulates the conflict events against query executions with known start times, under one delay.
 * As on a standby, all queries share the delay: a query that stalls replay reduces the remaining
 * delay for later queries, and makes their snapshots older.
 */
final class DelaySimulator {
  private final StandbyDelay delay;
  private final List<QueryExecution> executions;
  private final RelationNames names;
  private final List<QueryExecution> activeExecutions = new ArrayList<>();

  /** The recovery locks that are held, and the time at which replay requested each. */
  private final Map<ConflictEvent.ExclusiveLock, Interval> heldLocks = new LinkedHashMap<>();

  /** The end time of the replay stall that applies from each LSN on. */
  private final NavigableMap<Long, Interval> stallEndsByLsn =
      new TreeMap<>(Map.of(Long.MIN_VALUE, Interval.UNBOUNDED_PAST));

  private final List<ReplayStall> replayStalls = new ArrayList<>();

  /** When replay may be waiting for a query. Outside these intervals it has caught up. */
  private final IntervalSet possibleWaits = new IntervalSet();

  /** The latest time at which replay may be waiting for a buffer pin. */
  private long pinWaitEnd = Interval.MIN_TIME;

  private Interval stallEnd = Interval.UNBOUNDED_PAST;
  private Interval receiptTime = Interval.UNBOUNDED_PAST;

  /** The replay lag that the current event causes. */
  private Interval currentEventLag = Interval.UNBOUNDED_PAST;

  /**
   * The only execution that may have stalled replay since replay last caught up, or null. One
   * execution cannot stall replay twice.
   */
  private @Nullable QueryExecution soleBlocker;

  private boolean hasBlocker;
  private int startedCount;

  /** {@code executions} must be sorted by start time. */
  DelaySimulator(StandbyDelay delay, List<QueryExecution> executions, RelationNames names) {
    this.names = names;
    this.delay = delay;
    this.executions = executions;
  }

  /** Sets the verdict of each execution, and returns the stalls that the executions cause. */
  List<ReplayStall> simulateEvents(List<ReceivedConflictEvent> receivedEvents, long walEndTime) {
    ReceivedConflictEvent lastBatch = null;
    for (int i = 0;
        i < receivedEvents.size()
            && (startedCount < executions.size() || !activeExecutions.isEmpty());
        i++) {
      ReceivedConflictEvent received = receivedEvents.get(i);
      simulateEvent(received, received.event().lsn());
      if (received.event() instanceof ConflictEvent.CleanupLockBatch) {
        lastBatch = received;
      } else if (lastBatch != null
          && received.event().lsn() <= lastBatch.conflictLsn().upperBound()) {
        // Some records of the batch follow this event, and can conflict with queries that start
        // later.
        simulateEvent(lastBatch, received.event().lsn());
      }
    }
    startExecutions(Interval.MAX_TIME);
    var releaseTime = new Interval(walEndTime, Interval.MAX_TIME);
    heldLocks.forEach((lock, requestTime) ->
        activeExecutions.forEach(execution ->
            execution.recordLockWait(
                lock, releaseTime, execution.isQueuedBehind(lock, requestTime, releaseTime))));
    return replayStalls;
  }

  /** A wait at {@code received} delays the replay of the records after {@code lsn}. */
  private void simulateEvent(ReceivedConflictEvent received, long lsn) {
    Interval reached = received.arrivalTime().max(stallEnd);
    startExecutions(reached.upperBound());
    if (received.event() instanceof ConflictEvent.LockRelease release) {
      releaseLock(release.lock(), reached);
      return;
    }
    activeExecutions.removeIf(
        execution -> execution.hasEnded || execution.getEndBounds().certainlyPrecedes(reached));
    updateReceiptTime(received, reached);
    if (!activeExecutions.isEmpty()) {
      Interval until =
          received.event() instanceof ConflictEvent.CleanupLockBatch batch
              ? resolvePinConflicts(received, batch, reached)
              : resolveConflict(received, reached);
      if (!until.equals(stallEnd)) {
        stallEnd = until;
        stallEndsByLsn.put(lsn, until);
      }
    }
    if (received.event() instanceof ConflictEvent.ExclusiveLock lock) {
      heldLocks.put(lock, reached);
      activeExecutions.forEach(execution -> updateQueuedLockCount(execution, lock, reached, 1));
    }
  }

  private void startExecutions(long until) {
    while (startedCount < executions.size()
        && executions.get(startedCount).startTime.lowerBound() < until) {
      QueryExecution execution = executions.get(startedCount++);
      heldLocks.forEach(
          (lock, requestTime) -> updateQueuedLockCount(execution, lock, requestTime, 1));
      activeExecutions.add(execution);
    }
  }

  private static void updateQueuedLockCount(
      QueryExecution execution,
      ConflictEvent.ExclusiveLock lock,
      Interval requestTime,
      int change) {
    if (execution.query.mayConflictWith(lock) != TriState.NO
        && requestTime.lowerBound() < execution.scheduledStart + Query.START_TOLERANCE_NANOS) {
      execution.queuedLockCount += change;
    }
  }

  private void releaseLock(ConflictEvent.ExclusiveLock lock, Interval reached) {
    Interval requestTime = requireNonNull(heldLocks.remove(lock));
    for (QueryExecution execution : activeExecutions) {
      updateQueuedLockCount(execution, lock, requestTime, -1);
      TriState waits = execution.isQueuedBehind(lock, requestTime, reached);
      execution.recordLockWait(lock, reached, waits);
      execution.waitUntil(reached, waits);
    }
  }

  /**
   * Updates the receipt time. PostgreSQL advances XLogReceiptTime only while replay is within the
   * latest received chunk, and the WAL does not record chunk boundaries.
   */
  private void updateReceiptTime(ReceivedConflictEvent received, Interval reached) {
    if (stallEnd.upperBound() <= received.arrivalTime().lowerBound()) {
      receiptTime = received.arrivalTime();
      hasBlocker = false;
      soleBlocker = null;
    } else if (received.nextChunkTime() >= stallEnd.lowerBound()) {
      receiptTime =
          new Interval(
              receiptTime.lowerBound(), Math.min(reached.upperBound(), received.nextChunkTime()));
    }
  }

  /**
   * Evaluates the executions that may pin a page of {@code batch}
   * (ResolveRecoveryConflictWithBufferPin), and returns the end time of the stall. A pin is never
   * certain, so only upper bounds change. New pins are granted during the wait, so an execution
   * that starts before its end can prolong it.
   */
  private Interval resolvePinConflicts(
      ReceivedConflictEvent received, ConflictEvent.CleanupLockBatch batch, Interval reached) {
    long latestTimeout = delay.getLatestPinTimeout(batch, reached, received.nextChunkTime());
    long maxLag = hasBlocker ? Interval.MAX_TIME : delay.getMaxPinWait(batch);
    long waitEnd = Interval.MIN_TIME;
    long lag = 0;
    for (int index = 0; index < activeExecutions.size(); index++) {
      // An execution has no pin while it is queued behind a lock, so its bounds without that wait
      // apply.
      QueryExecution execution = activeExecutions.get(index);
      ConflictEvent.CleanupLock lock =
          execution.startTime.lowerBound() < Math.max(reached.upperBound(), waitEnd)
                  && reached.mayPrecede(execution.endTime)
              ? execution.query.findPinConflict(batch, names)
              : null;
      if (lock == null) {
        continue;
      }
      long waitStart =
          Math.max(received.arrivalTime().lowerBound(), execution.startTime.lowerBound());
      long executionWaitEnd = Math.min(execution.endTime.upperBound(), latestTimeout);
      Interval executionReceipt = narrowReceipt(waitStart);
      var cancelled =
          new Interval(
              delay.getCancellationTime(lock, reached, executionReceipt, false).lowerBound(),
              latestTimeout);
      if (cancelled.mayPrecede(execution.endTime)) {
        Interval delayLeft =
            hasBlocker ? getRemainingDelay(executionReceipt, reached) : delay.getFullDelay();
        execution.updateVerdict(
            TriState.MAYBE,
            new QueryExecution.CancellationCause(lock, delayLeft, cancelled, false));
      }
      execution.recordWait(executionReceipt, cancelled);
      lag = Math.max(lag, getMaxLag(received, waitStart, executionWaitEnd));
      possibleWaits.add(waitStart, executionWaitEnd);
      waitEnd = Math.max(waitEnd, executionWaitEnd);
      startExecutions(waitEnd);
    }
    // With no delay, replay cancels without waiting.
    if (waitEnd == Interval.MIN_TIME || delay.nanos() == 0) {
      return stallEnd;
    }
    // A query can release its pin and stall replay again, so it does not count as the sole blocker.
    hasBlocker = true;
    soleBlocker = null;
    pinWaitEnd = Math.max(pinWaitEnd, waitEnd);
    replayStalls.add(new ReplayStall(waitEnd, new Interval(0, Math.min(lag, maxLag))));
    // Later records of the batch may have renewed the delay.
    receiptTime =
        receiptTime.max(
            new Interval(Interval.MIN_TIME, Math.min(waitEnd, received.nextChunkTime())));
    return stallEnd.max(new Interval(Interval.MIN_TIME, waitEnd));
  }

  /**
   * The receipt time for a wait that begins at {@code waitStart} or later. It is not before the
   * start of the uninterrupted sequence of waits that this one continues.
   */
  private Interval narrowReceipt(long waitStart) {
    long sequenceStart = possibleWaits.findStart(waitStart);
    return receiptTime.max(new Interval(sequenceStart, sequenceStart));
  }

  private long getMaxLag(ReceivedConflictEvent received, long waitStart, long waitEnd) {
    long earliestArrival =
        Math.max(received.arrivalTime().lowerBound(), possibleWaits.findStart(waitStart));
    return new Interval(waitEnd, waitEnd)
        .getDurationSince(new Interval(earliestArrival, earliestArrival))
        .upperBound();
  }

  /**
   * Evaluates the executions that conflict with {@code received}, and returns the end time of the
   * stall.
   */
  private Interval resolveConflict(ReceivedConflictEvent received, Interval reached) {
    Interval conflictTime =
        received
            .conflictTime()
            .max(
                new Interval(
                    getStallEndBefore(received.conflictLsn().lowerBound()).lowerBound(),
                    getStallEndBefore(received.conflictLsn().upperBound()).upperBound()));
    var blockers = new LinkedHashMap<QueryExecution, TriState>();
    for (QueryExecution execution : activeExecutions) {

      TriState conflicts =
          execution
              .query
              .mayConflictWith(received.event())
              .and(
                  TriState.of(
                      execution.getStartBounds().certainlyPrecedes(conflictTime),
                      execution.getStartBounds().mayPrecede(conflictTime)));
      if (conflicts != TriState.NO) {
        blockers.put(execution, conflicts);
      }
    }
    Interval until = stallEnd;
    currentEventLag = Interval.UNBOUNDED_PAST;
    for (Map.Entry<QueryExecution, TriState> blocker : blockers.entrySet()) {
      until =
          until.max(
              waitForExecution(
                  received, reached, blocker.getKey(), blocker.getValue(), blockers.size() == 1));
    }
    for (QueryExecution execution : blockers.keySet()) {
      soleBlocker = !hasBlocker || execution.equals(soleBlocker) ? execution : null;
      hasBlocker = true;
    }
    if (!blockers.isEmpty()) {
      replayStalls.add(new ReplayStall(until.upperBound(), currentEventLag));
    }
    return until;
  }

  private Interval getStallEndBefore(long lsn) {
    return requireNonNull(stallEndsByLsn.lowerEntry(lsn)).getValue();
  }

  /** Evaluates one conflicting execution, and returns the time until which it stalls replay. */
  private Interval waitForExecution(
      ReceivedConflictEvent received,
      Interval delayedArrival,
      QueryExecution execution,
      TriState conflicts,
      boolean isSoleBlocker) {
    boolean hasFullDelay = !hasBlocker || execution.equals(soleBlocker);
    Interval reached = hasFullDelay ? received.arrivalTime() : delayedArrival;
    long waitStart =
        Math.max(received.arrivalTime().lowerBound(), execution.startTime.lowerBound());
    Interval executionReceipt =
        hasFullDelay ? reached.max(new Interval(waitStart, waitStart)) : narrowReceipt(waitStart);
    Interval cancelled =
        delay.getCancellationTime(
            received.event(), reached, executionReceipt, hasFullDelay && isSoleBlocker);
    Interval ends = execution.getEndBounds();
    if (cancelled.lowerBound() < Interval.MAX_TIME) {
      TriState exceedsDelay =
          TriState.of(cancelled.certainlyPrecedes(ends), cancelled.mayPrecede(ends));
      execution.updateVerdict(
          conflicts.and(exceedsDelay),
          new QueryExecution.CancellationCause(
              (ConflictEvent.Blocking) received.event(),
              hasFullDelay ? delay.getFullDelay() : getRemainingDelay(executionReceipt, reached),
              cancelled,
              pinWaitEnd > received.conflictTime().lowerBound()));
    }
    execution.recordWait(executionReceipt, cancelled);
    execution.mayDeadlock |= execution.queuedLockCount > 0;
    execution.hasEnded = conflicts == TriState.YES;
    var until =
        new Interval(
            execution.hasEnded
                ? Math.min(ends.lowerBound(), execution.firstCancellation)
                : Interval.MIN_TIME,
            Math.min(ends.upperBound(), cancelled.upperBound()));
    var lag =
        new Interval(
            until.getDurationSince(received.arrivalTime()).lowerBound(),
            getMaxLag(received, waitStart, until.upperBound()));
    possibleWaits.add(waitStart, until.upperBound());
    if (hasFullDelay) {
      long maxWait =
          Math.min(
              ends.getDurationSince(execution.startTime).upperBound(),
              delay.getMaxWait(received.event()));
      boolean waitsFullDelay =
          execution.cancelled == TriState.YES
              && !(received.event() instanceof ConflictEvent.DatabaseDrop);
      lag =
          lag.max(new Interval(waitsFullDelay ? delay.nanos() : 0, 0))
              .min(new Interval(maxWait, maxWait));
    }
    currentEventLag = currentEventLag.max(lag);
    return until;
  }

  private Interval getRemainingDelay(Interval executionReceipt, Interval reached) {
    return executionReceipt.plus(delay.nanos()).getDurationSince(reached).min(delay.getFullDelay());
  }
}

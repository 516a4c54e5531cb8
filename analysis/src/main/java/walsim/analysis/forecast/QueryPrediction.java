package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The simulated outcome of one query under one delay.
 *
 * @param verdict whether the query is cancelled; for a periodic query, in its worst execution
 * @param anyCancelled whether some execution or start time is cancelled
 * @param cancellationCause null if no record in the WAL cancels the query
 * @param sufficientDelayNanos a delay in nanoseconds under which the query survives, unless other
 *     queries then consume more of it
 * @param mayDeadlock as {@link QueryExecution#mayDeadlock}; no delay is sufficient for such an
 *     execution
 * @param cancelledFraction non-null for a query without a start time
 * @param lockWait the longest wait behind a recovery lock, or null
 * @param executionCounts non-null for a periodic query
 */
record QueryPrediction(
    TriState verdict,
    TriState anyCancelled,
    QueryExecution.@Nullable CancellationCause cancellationCause,
    long sufficientDelayNanos,
    boolean mayDeadlock,
    QueryForecast.@Nullable CancelledFraction cancelledFraction,
    QueryForecast.@Nullable ExecutionCounts executionCounts,
    @Nullable LockWait lockWait,
    List<ForecastTimeline.PredictedInterval> intervals) {

  static QueryPrediction of(Query query, StandbyDelay delay, CancelledStartTimes startTimes) {
    var intervals = new ArrayList<ForecastTimeline.PredictedInterval>();
    startTimes
        .listCancelledStarts(false)
        .forEach(
            starts -> intervals.add(new ForecastTimeline.PredictedInterval(starts, Verdict.MAYBE)));
    startTimes
        .listCancelledStarts(true)
        .forEach(starts ->
            intervals.add(new ForecastTimeline.PredictedInterval(starts, Verdict.CANCELLED)));
    return new QueryPrediction(
        startTimes.getVerdict(),
        startTimes.isAnyCancelled().or(startTimes.getVerdict()),
        startTimes.getWorstCause(),
        query.durationNanos() > delay.nanos() ? query.durationNanos() : Interval.MAX_TIME,
        startTimes.mayDeadlock(),
        startTimes.getCancelledFraction(),
        null,
        startTimes.getLockWait(),
        intervals);
  }

  /**
   * An execution that the WAL covers only partly counts only if an event may cancel it. If no
   * execution counts, the verdict is MAYBE.
   */
  static QueryPrediction of(
      List<QueryExecution> executions, StandbyDelay delay, Interval timeRange) {
    List<QueryExecution> coveredExecutions =
        executions.stream()
            .filter(execution ->
                execution.cancelled != TriState.NO || isCovered(execution, delay, timeRange))
            .toList();
    LockWait lockWait = null;
    for (QueryExecution execution : executions) {
      lockWait = LockWait.selectLonger(lockWait, execution.getLockWait());
    }
    if (coveredExecutions.isEmpty()) {
      return new QueryPrediction(
          TriState.MAYBE, TriState.MAYBE, null, 0, false, null, null, lockWait, List.of());
    }
    QueryExecution worst =
        Collections.max(
            coveredExecutions,
            Comparator.comparingInt(execution ->
                QueryExecution.rankCause(execution.cancelled, execution.cancellationCause)));
    long sufficientDelayNanos = 0;
    for (QueryExecution execution : coveredExecutions) {
      sufficientDelayNanos =
          Math.max(
              sufficientDelayNanos, execution.getEndBounds().upperBound() - execution.firstReceipt);
    }
    QueryForecast.ExecutionCounts counts =
        worst.query.periodNanos() > 0
            ? new QueryForecast.ExecutionCounts(
                coveredExecutions.size(),
                countExecutions(coveredExecutions, TriState.YES),
                countExecutions(coveredExecutions, TriState.MAYBE))
            : null;
    return new QueryPrediction(
        worst.cancelled,
        worst.cancelled,
        worst.cancellationCause,
        sufficientDelayNanos,
        coveredExecutions.stream().anyMatch(execution -> execution.mayDeadlock),
        null,
        counts,
        lockWait,
        coveredExecutions.stream().map(QueryPrediction::toPredictedInterval).toList());
  }

  private static ForecastTimeline.PredictedInterval toPredictedInterval(QueryExecution execution) {
    long end = execution.scheduledStart + execution.query.durationNanos();
    QueryExecution.CancellationCause cancellationCause = execution.cancellationCause;
    return new ForecastTimeline.PredictedInterval(
        new Interval(
            execution.scheduledStart,
            cancellationCause != null && execution.cancelled == TriState.YES
                ? Math.min(end, cancellationCause.cancelledAt().upperBound())
                : end),
        Verdict.of(execution.cancelled));
  }

  private static long countExecutions(List<QueryExecution> executions, TriState cancelled) {
    return executions.stream().filter(execution -> execution.cancelled == cancelled).count();
  }

  /**
   * Whether no record outside the WAL's time range can cancel {@code execution}, except a database
   * drop.
   */
  private static boolean isCovered(
      QueryExecution execution, StandbyDelay delay, Interval timeRange) {
    if (execution.getEndBounds().upperBound() < timeRange.lowerBound()
        || execution.startTime.lowerBound() > timeRange.upperBound()) {
      return false;
    }
    return delay.isUnlimited()
        || execution.getEndBounds().upperBound() - execution.startTime.lowerBound() <= delay.nanos()
        || (execution.scheduledStart >= timeRange.lowerBound()
            && execution.getEndBounds().upperBound() <= timeRange.upperBound() + delay.nanos());
  }
}

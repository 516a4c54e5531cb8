package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import walsim.wal.InputException;

/** Expands the queries that have a start time into their executions within the WAL's time range. */
final class QuerySchedule {
  private static final int MAX_EXECUTIONS = 1_000_000;

  private QuerySchedule() {}

  /**
   * Returns the executions sorted by start time. A query that never runs within {@code timeRange}
   * still has one execution.
   */
  static List<QueryExecution> listExecutions(List<Query> queries, Interval timeRange) {
    var executions = new ArrayList<QueryExecution>();
    for (Query query : queries) {
      Long first = query.startTime();
      if (first == null) {
        continue;
      }
      long periodNanos = query.periodNanos();
      long start = first;
      if (periodNanos > 0 && timeRange.lowerBound() <= timeRange.upperBound()) {
        start +=
            Math.max(0, timeRange.lowerBound() - query.durationNanos() - first + periodNanos - 1)
                / periodNanos
                * periodNanos;
      }
      do {
        executions.add(new QueryExecution(query, start));
        if (executions.size() > MAX_EXECUTIONS) {
          throw new InputException(
              "with \""
                  + query.name()
                  + "\", the queries run more than "
                  + MAX_EXECUTIONS
                  + " times within the WAL's time range; omit its start to forecast the fraction of cancelled start times");
        }
        start += periodNanos;
      } while (periodNanos > 0 && start <= timeRange.upperBound());
    }
    executions.sort(Comparator.comparingLong(execution -> execution.scheduledStart));
    return executions;
  }
}

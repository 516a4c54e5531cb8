package walsim.sim.runtime;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import walsim.engine.error.NameSuggester;
import walsim.engine.runtime.InjectionPoint;
import walsim.wal.InputException;

/**
 * Counts how often each injection point is reached, and how often each LWLock is acquired
 * exclusively.
 */
public final class Metrics {
  private static final String EXCLUSIVE_SUFFIX = "-exclusive";
  private static final List<InjectionPoint> POINTS = List.of(InjectionPoint.values());

  private final long[] pointCounts = new long[POINTS.size()];
  private final Map<String, long[]> exclusiveCounts = new TreeMap<>();

  long[] getExclusiveCounter(String lock) {
    return exclusiveCounts.computeIfAbsent(lock + EXCLUSIVE_SUFFIX, _ -> new long[1]);
  }

  @SuppressWarnings("EnumOrdinal")
  void countPoint(InjectionPoint point) {
    pointCounts[point.ordinal()]++;
  }

  /**
   * Returns the count of {@code metric}: the label of an injection point, or {@code
   * LWLOCK-exclusive}.
   */
  public long getCount(String metric) {
    long[] lock = exclusiveCounts.get(metric);
    if (lock != null) {
      return lock[0];
    }
    if (metric.endsWith(EXCLUSIVE_SUFFIX)) {
      throw new InputException(
          "there is no metric \""
              + metric
              + "\""
              + NameSuggester.formatSuggestion(metric, exclusiveCounts.keySet()));
    }
    return getCount(InjectionPoint.ofLabel(metric));
  }

  @SuppressWarnings("EnumOrdinal")
  public long getCount(InjectionPoint point) {
    return pointCounts[point.ordinal()];
  }
}

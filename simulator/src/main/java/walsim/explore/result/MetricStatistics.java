package walsim.explore.result;

import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import walsim.explore.Coverage;
import walsim.explore.Explorer;

/** The maximum, mean and minimum of a metric's count per schedule. */
public record MetricStatistics(long max, double mean, long min) {
  /** Combines each metric's counts over all scenarios of {@code search} that declare it. */
  static Map<String, MetricStatistics> collectByName(Explorer.Result search) {
    var combined = new HashMap<String, LongSummaryStatistics>();
    for (Coverage coverage : search.coverage()) {
      for (int i = 0; i < coverage.metrics().size(); i++) {
        combined
            .computeIfAbsent(coverage.scenario().metrics().get(i), _ -> new LongSummaryStatistics())
            .combine(coverage.metrics().get(i));
      }
    }
    var statistics = new TreeMap<String, MetricStatistics>();
    combined.forEach((name, counts) ->
        statistics.put(
            name,
            new MetricStatistics(
                counts.getMax(), Math.round(counts.getAverage() * 100) / 100.0, counts.getMin())));
    return statistics;
  }
}

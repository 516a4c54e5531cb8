package walsim.explore;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Scenario;

/** Statistics of the schedules that the search of one scenario has executed. */
public final class Coverage {
  private final Scenario scenario;
  private final Map<InjectionPoint, Long> pointCounts = new EnumMap<>(InjectionPoint.class);
  private final List<LongSummaryStatistics> metrics;
  private long boundedCount;
  private long pctCount;
  private long randomWalkCount;
  private boolean exhausted;

  Coverage(Scenario scenario) {
    this.scenario = scenario;
    this.metrics = scenario.metrics().stream().map(_ -> new LongSummaryStatistics()).toList();
  }

  void addRun(SearchWorkerPool.RunResult run) {
    SearchStrategy strategy = run.strategy();
    boundedCount += strategy instanceof BoundedDfsStrategy ? 1 : 0;
    pctCount += strategy instanceof PctStrategy ? 1 : 0;
    randomWalkCount += strategy instanceof RandomWalkStrategy ? 1 : 0;
    strategy.reachedPoints().forEach(point -> pointCounts.merge(point, 1L, Long::sum));
    for (int i = 0; i < metrics.size(); i++) {
      metrics.get(i).accept(run.metrics()[i]);
    }
  }

  void setExhausted(boolean isExhausted) {
    exhausted = isExhausted;
  }

  public Scenario scenario() {
    return scenario;
  }

  public long getScheduleCount() {
    return boundedCount + getRandomizedCount();
  }

  long getRandomizedCount() {
    return pctCount + randomWalkCount;
  }

  public long boundedCount() {
    return boundedCount;
  }

  public long pctCount() {
    return pctCount;
  }

  public long randomWalkCount() {
    return randomWalkCount;
  }

  /** Whether every schedule within the bound has run. */
  public boolean isExhausted() {
    return exhausted;
  }

  /** Returns, by injection point, the number of schedules that reached it during a race. */
  public Map<InjectionPoint, Long> pointCounts() {
    return Collections.unmodifiableMap(pointCounts);
  }

  /** Returns the statistics of the counts during races, in the order of the scenario's metrics. */
  public List<LongSummaryStatistics> metrics() {
    return metrics;
  }
}

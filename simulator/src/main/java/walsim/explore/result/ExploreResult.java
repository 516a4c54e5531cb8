package walsim.explore.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.CheckedResult;
import walsim.check.Violations;
import walsim.explore.Coverage;
import walsim.explore.Explorer;
import walsim.explore.ScenarioFuzzer;
import walsim.explore.ScheduleReplayResult;

/** The result of {@code walsim explore}, in each of its three modes. */
public sealed interface ExploreResult extends CheckedResult {
  Summary summary();

  @Override
  default List<Violations.Violation> violations() {
    return summary().violations().stream()
        .map(violation -> new Violations.Violation(violation.check(), violation.message()))
        .toList();
  }

  /**
   * The keys that all modes have.
   *
   * @param schedules the number of executed schedules
   * @param exhausted whether every schedule within the preemption bound was executed
   */
  record Summary(
      boolean ok,
      long schedules,
      double seconds,
      boolean exhausted,
      List<ViolationResult> violations) {
    /** Rounds {@code seconds} up to milliseconds. */
    static Summary of(
        long scheduleCount, double seconds, boolean exhausted, List<ViolationResult> violations) {
      return new Summary(
          violations.isEmpty(),
          scheduleCount,
          Math.ceil(seconds * 1000) / 1000,
          exhausted,
          violations);
    }
  }

  /** The number of schedules that each strategy executed for one scenario. */
  record ScenarioCoverage(String name, boolean exhausted, long bounded, long pct, long random) {
    static ScenarioCoverage of(Coverage coverage) {
      return new ScenarioCoverage(
          coverage.scenario().name(),
          coverage.isExhausted(),
          coverage.boundedCount(),
          coverage.pctCount(),
          coverage.randomWalkCount());
    }
  }

  /**
   * The search of named scenarios.
   *
   * @param preemptions the preemption bound
   * @param points by injection point, the number of schedules that reached it
   * @param defaultMetrics the metrics of a second search without variants, if one ran
   */
  record SearchResult(
      @JsonUnwrapped Summary summary,
      Map<String, MetricStatistics> metrics,
      int preemptions,
      long seed,
      Map<String, Long> points,
      List<ScenarioCoverage> scenarios,
      @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable Map<String, MetricStatistics> defaultMetrics)
      implements ExploreResult {
    /** {@code defaultSearch} is the search without variants, or null if none ran. */
    public static SearchResult of(
        Explorer.Result search,
        List<ViolationResult> violations,
        Explorer.@Nullable Result defaultSearch) {
      var points = new LinkedHashMap<String, Long>();
      for (Coverage coverage : search.coverage()) {
        coverage
            .pointCounts()
            .forEach((point, count) -> points.merge(point.label(), count, Long::sum));
      }
      return new SearchResult(
          Summary.of(search.getScheduleCount(), search.seconds(), search.isExhausted(), violations),
          MetricStatistics.collectByName(search),
          search.options().preemptionBound(),
          search.options().seed(),
          points,
          search.coverage().stream().map(ScenarioCoverage::of).toList(),
          defaultSearch == null ? null : MetricStatistics.collectByName(defaultSearch));
    }
  }

  /**
   * One run of a saved schedule.
   *
   * @param metrics always empty
   * @param fitted whether the run executed every time slice of the schedule
   * @param story the lines of the trace
   */
  record ReplayResult(
      @JsonUnwrapped Summary summary,
      Map<String, MetricStatistics> metrics,
      boolean fitted,
      List<String> story)
      implements ExploreResult {
    public static ReplayResult of(
        ScheduleReplayResult replay, double seconds, List<ViolationResult> violations) {
      return new ReplayResult(
          Summary.of(1, seconds, false, violations),
          Map.of(),
          replay.matchesSchedule(),
          replay.traceLines());
    }
  }

  /**
   * The search of generated scenarios.
   *
   * @param metrics always empty
   * @param seed the first seed
   * @param worlds the number of generated scenarios
   * @param points by injection point, the number of generated scenarios that reached it
   * @param unreached the injection points that no scenario reached
   */
  record FuzzResult(
      @JsonUnwrapped Summary summary,
      Map<String, MetricStatistics> metrics,
      long seed,
      long worlds,
      Map<String, Long> points,
      List<String> unreached)
      implements ExploreResult {
    public static FuzzResult of(
        ScenarioFuzzer.Result search, long firstSeed, List<ViolationResult> violations) {
      var points = new LinkedHashMap<String, Long>();
      var unreached = new ArrayList<String>();
      search
          .pointCounts()
          .forEach((point, scenarioCount) -> {
            if (scenarioCount > 0) {
              points.put(point.label(), scenarioCount);
            } else {
              unreached.add(point.label());
            }
          });
      return new FuzzResult(
          Summary.of(search.scheduleCount(), search.seconds(), false, violations),
          Map.of(),
          firstSeed,
          search.scenarioCount(),
          points,
          unreached);
    }
  }
}

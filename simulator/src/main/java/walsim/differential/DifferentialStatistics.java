package walsim.differential;

import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import walsim.postgres.VersionBehaviour;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Transcript;

/** Accumulates what a differential search has compared and checked. Not thread-safe. */
final class DifferentialStatistics {
  private final SortedSet<Long> scheduleDependentSeeds = new TreeSet<>();
  private final SortedSet<Long> repeatedSeeds = new TreeSet<>();
  private final Map<String, SortedSet<Long>> seedsByOpenBug = new TreeMap<>();
  private final Map<String, Long> judgedCounts = new TreeMap<>();
  private final Map<String, Long> unjudgedCounts = new TreeMap<>();
  private long stepCount;
  private long rowCount;
  private long errorCount;
  private long waitCount;
  private long raceCount;

  /** {@code isRepeated} is true if an earlier real run of the scenario had a finding. */
  void addVerdict(long seed, Verdict verdict, boolean isRepeated) {
    verdict.comparison().agreed().forEach(this::addObservation);
    raceCount +=
        verdict.postgres().entries().stream().filter(DifferentialStatistics::isRaceStart).count();
    if (isRepeated) {
      repeatedSeeds.add(seed);
    }
    if (verdict.kind() == Verdict.Kind.SCHEDULE_DEPENDENT) {
      scheduleDependentSeeds.add(seed);
    }
    VersionBehaviour bug = verdict.knownBug();
    if (verdict.kind() == Verdict.Kind.OPEN_BUG && bug != null) {
      seedsByOpenBug.computeIfAbsent(bug.label(), _ -> new TreeSet<>()).add(seed);
    }
    addCounts(verdict.checkResult().judgedCounts(), judgedCounts);
    addCounts(verdict.checkResult().unjudgedCounts(), unjudgedCounts);
  }

  private static boolean isRaceStart(Transcript.Entry entry) {
    return entry instanceof Transcript.Began began && began.step().action() instanceof Action.Race;
  }

  private static void addCounts(Map<String, Integer> counts, Map<String, Long> totals) {
    counts.forEach((check, count) -> totals.merge(check, (long) count, Long::sum));
  }

  /** A step counts when it ends, so one that its blocked session skips does not count. */
  private void addObservation(StepObservation observation) {
    for (Transcript.Entry event : observation.events()) {
      if (event instanceof Transcript.Ended ended) {
        stepCount++;
        errorCount += ended.outcome().failure() == null ? 0 : 1;
        for (Outcome.Result result : ended.outcome().results()) {
          rowCount += result.rows().size();
        }
      } else if (event instanceof Transcript.Blocked blocked && !blocked.isSkipped()) {
        waitCount++;
      }
    }
  }

  DifferentialResult.Totals createTotals() {
    var openBugs = new TreeMap<String, List<Long>>();
    seedsByOpenBug.forEach((bug, seeds) -> openBugs.put(bug, List.copyOf(seeds)));
    return new DifferentialResult.Totals(
        new DifferentialResult.ComparedCounts(stepCount, rowCount, errorCount, waitCount),
        raceCount,
        List.copyOf(scheduleDependentSeeds),
        List.copyOf(repeatedSeeds),
        openBugs,
        new TreeMap<>(judgedCounts),
        new TreeMap<>(unjudgedCounts));
  }
}

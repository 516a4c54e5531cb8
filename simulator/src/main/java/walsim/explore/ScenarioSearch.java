package walsim.explore;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import walsim.check.Violations;
import walsim.scenario.Scenario;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;

/**
 * The search of one scenario in batches: first the exhaustive bounded search, then randomized
 * schedules.
 */
final class ScenarioSearch {
  private static final int MIN_BATCH_SIZE = 16;
  private static final int MAX_BATCH_SIZE = 1024;

  /**
   * After about this many steps, every third batch is randomized even if the bounded search is
   * unfinished.
   */
  private static final long RANDOMIZATION_STEP_THRESHOLD = 1_000_000;

  /** After a violation, the number of steps spent searching for others with no more preemptions. */
  private static final long STEPS_AFTER_VIOLATION = 3_000_000;

  private static final int MAX_VIOLATIONS = 3;

  private final SearchWorkerPool.SearchTarget target;
  private final BoundedSearch boundedSearch;
  private final RandomGenerator seeds;
  private final int estimatedStepCount;
  private final Coverage coverage;
  private final Map<Violations.Violation, SearchStrategy> strategiesByViolation =
      new LinkedHashMap<>();
  private int batchCount;
  private int violationPreemptionCount;
  private long stepsAfterViolation;

  ScenarioSearch(Scenario scenario, long seed, int preemptionBound) {
    this.boundedSearch = new BoundedSearch(preemptionBound);
    this.seeds = new SplittableRandom(seed);
    this.coverage = new Coverage(scenario);
    SearchStrategy first = BoundedDfsStrategy.createDefault();
    try (var carriers = new CarrierThreadPool()) {
      var simulation = new Simulation(scenario, seed, carriers);
      simulation.run(first);
      this.target =
          new SearchWorkerPool.SearchTarget(scenario, seed, simulation.lastQuiescentStepIndex());
    }
    this.estimatedStepCount = first.stepCount();
  }

  /**
   * Whether the search must continue, given a limit of {@code maxRandomizedCount} randomized
   * schedules.
   */
  boolean hasRemainingWork(long maxRandomizedCount) {
    if (hasViolation()) {
      return boundedSearch.getNextPreemptionCount() <= violationPreemptionCount
          && stepsAfterViolation < STEPS_AFTER_VIOLATION
          && strategiesByViolation.size() < MAX_VIOLATIONS;
    }
    return !boundedSearch.isFinished()
        || (estimatedStepCount > 0 && coverage.getRandomizedCount() < maxRandomizedCount);
  }

  void runBatch(SearchWorkerPool workers, BooleanSupplier isStopRequested) {
    int size = (int) Math.min(MAX_BATCH_SIZE, MIN_BATCH_SIZE + coverage.getScheduleCount() / 4);
    int preemptionCount = boundedSearch.getNextPreemptionCount();
    if (boundedSearch.isFinished()
        || (!hasViolation()
            && coverage.getScheduleCount() * estimatedStepCount > RANDOMIZATION_STEP_THRESHOLD
            && ++batchCount % 3 == 0)) {
      List<SearchStrategy> batch =
          IntStream.range(0, size)
              .mapToObj(i ->
                  i % 2 == 0
                      ? new PctStrategy(seeds.nextLong(), estimatedStepCount)
                      : new RandomWalkStrategy(seeds.nextLong(), estimatedStepCount))
              .toList();
      workers.runBatch(target, batch, isStopRequested).forEach(run -> recordRun(run, -1));
    } else {
      List<BoundedDfsStrategy> batch = boundedSearch.takeBatch(size);
      List<SearchWorkerPool.RunResult> runs = workers.runBatch(target, batch, isStopRequested);
      runs.forEach(run -> recordRun(run, preemptionCount));
      boundedSearch.recordBatch(batch);
      if (runs.size() < batch.size()) {
        boundedSearch.markIncomplete();
      }
    }
    coverage.setExhausted(boundedSearch.isExhausted());
  }

  private void recordRun(SearchWorkerPool.RunResult run, int preemptionCount) {
    coverage.addRun(run);
    stepsAfterViolation += hasViolation() ? run.strategy().stepCount() : 0;
    for (Violations.Violation violation : run.violations()) {
      violationPreemptionCount = hasViolation() ? violationPreemptionCount : preemptionCount;
      if (strategiesByViolation.size() < MAX_VIOLATIONS) {
        strategiesByViolation.putIfAbsent(violation, run.strategy());
      }
    }
  }

  boolean hasViolation() {
    return !strategiesByViolation.isEmpty();
  }

  List<Counterexample> createCounterexamples(SearchWorkerPool workers) {
    var counterexamples = new ArrayList<Counterexample>();
    strategiesByViolation.forEach((violation, strategy) ->
        counterexamples.add(
            ScheduleShrinker.shrinkAndVerify(
                target.scenario(),
                target.seed(),
                workers.getSimulation(target),
                strategy.createReplica(),
                violation,
                () -> false)));
    return counterexamples;
  }

  Coverage coverage() {
    return coverage;
  }
}

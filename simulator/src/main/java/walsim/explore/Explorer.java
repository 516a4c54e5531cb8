package walsim.explore;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import walsim.scenario.Scenario;
import walsim.sim.Simulation;
import walsim.sim.runtime.SchedulingStrategy;

/** Searches the schedules of several scenarios in alternation, until one has a violation. */
public final class Explorer {
  private static final long DEFAULT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final long DEFAULT_RANDOMIZED_COUNT = 1000;

  /**
   * The parameters of a search.
   *
   * @param timeoutNanos the time limit; if negative, the search ends after the bounded search and
   *     about 1,000 randomized schedules, or after 60 s
   */
  public record SearchOptions(int preemptionBound, long timeoutNanos, long seed, int threadCount) {}

  /** The coverage and the counterexamples of a search. */
  public record Result(
      SearchOptions options,
      double seconds,
      List<Coverage> coverage,
      List<Counterexample> counterexamples) {
    public long getScheduleCount() {
      return coverage.stream().mapToLong(Coverage::getScheduleCount).sum();
    }

    public boolean isExhausted() {
      return coverage.stream().allMatch(Coverage::isExhausted);
    }
  }

  /** Receives the progress of a search, and can stop it. */
  public interface ProgressListener {
    /**
     * Called after each batch of schedules. {@code elapsedFraction} is relative to the time limit.
     */
    default void onProgress(Result partialResult, double elapsedFraction) {}

    /** Any worker thread may call this method. */
    default boolean isStopRequested() {
      return false;
    }
  }

  private Explorer() {}

  public static Result explore(
      List<Scenario> scenarios, SearchOptions options, ProgressListener listener) {
    return explore(scenarios, options, listener, DEFAULT_TIMEOUT_NANOS);
  }

  /** {@code defaultTimeoutNanos} limits a search whose options have no time limit. */
  static Result explore(
      List<Scenario> scenarios,
      SearchOptions options,
      ProgressListener listener,
      long defaultTimeoutNanos) {
    long startNanos = System.nanoTime();
    long timeoutNanos = options.timeoutNanos < 0 ? defaultTimeoutNanos : options.timeoutNanos;
    long maxRandomizedCount = options.timeoutNanos < 0 ? DEFAULT_RANDOMIZED_COUNT : Long.MAX_VALUE;
    BooleanSupplier isStopRequested =
        () -> System.nanoTime() - startNanos >= timeoutNanos || listener.isStopRequested();
    List<ScenarioSearch> searches =
        scenarios.stream()
            .map(scenario -> new ScenarioSearch(scenario, options.seed, options.preemptionBound))
            .toList();
    Function<List<Counterexample>, Result> result =
        counterexamples ->
            new Result(
                options,
                (System.nanoTime() - startNanos) / 1e9,
                searches.stream().map(ScenarioSearch::coverage).toList(),
                counterexamples);
    try (var workers = new SearchWorkerPool(options.threadCount)) {
      // The first batch of each scenario runs even if the time limit is 0.
      searches.forEach(search -> search.runBatch(workers, () -> false));
      for (Optional<ScenarioSearch> next = selectNextSearch(searches, maxRandomizedCount);
          next.isPresent() && !isStopRequested.getAsBoolean();
          next = selectNextSearch(searches, maxRandomizedCount)) {
        next.get().runBatch(workers, isStopRequested);
        listener.onProgress(
            result.apply(List.of()), (double) (System.nanoTime() - startNanos) / timeoutNanos);
      }
      return result.apply(
          searches.stream()
              .flatMap(search -> search.createCounterexamples(workers).stream())
              .toList());
    }
  }

  /**
   * Selects the search with the fewest executed schedules, preferring those that are not exhausted.
   */
  private static Optional<ScenarioSearch> selectNextSearch(
      List<ScenarioSearch> searches, long maxRandomizedCount) {
    boolean found = searches.stream().anyMatch(ScenarioSearch::hasViolation);
    return searches.stream()
        .filter(
            search -> search.hasViolation() == found && search.hasRemainingWork(maxRandomizedCount))
        .min(
            Comparator.comparing((ScenarioSearch search) -> search.coverage().isExhausted())
                .thenComparingLong(search -> search.coverage().getScheduleCount()));
  }

  /** Returns a strategy that preempts at random steps, for a single run. */
  public static SchedulingStrategy createRandomStrategy(Scenario scenario, long seed) {
    SearchStrategy defaultStrategy = BoundedDfsStrategy.createDefault();
    Simulation.run(scenario, seed, defaultStrategy);
    return new RandomWalkStrategy(seed, Math.max(1, defaultStrategy.stepCount()));
  }
}

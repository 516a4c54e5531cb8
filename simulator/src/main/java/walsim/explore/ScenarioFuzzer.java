package walsim.explore;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.engine.runtime.InjectionPoint;
import walsim.generate.GeneratedScenario;
import walsim.scenario.Scenario;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.HashMixer;

/** Generates and runs one scenario for each seed, until a scenario has a violation. */
public final class ScenarioFuzzer {
  /** Each run of a scenario that stalls takes seconds, so unlimited shrinking could take hours. */
  private static final long SHRINK_TIMEOUT_NANOS = TimeUnit.MINUTES.toNanos(2);

  /**
   * The seeds {@code first}, {@code first + stride} and so on.
   *
   * @param count the maximum number of seeds
   */
  public record SeedRange(long first, int stride, long count) {
    /**
     * Returns the subset of {@code count} seeds from {@code first} that belongs to {@code shard},
     * which counts from 1.
     */
    public static SeedRange ofShard(long first, long count, int shard, int shardCount) {
      return new SeedRange(
          first + shard - 1, shardCount, count < shard ? 0 : (count - shard) / shardCount + 1);
    }
  }

  /**
   * The parameters of a search.
   *
   * @param settings {@code name=value} pairs that override those of each generated scenario
   */
  public record FuzzOptions(
      SeedRange seeds, long timeoutNanos, int threadCount, List<String> settings) {}

  /** A counterexample, and the YAML text of the minimized scenario that it belongs to. */
  public record MinimizedFailure(long seed, String yaml, Counterexample counterexample) {
    /**
     * Writes the scenario into {@code directory}. The file name contains a checksum of the
     * contents.
     */
    public Path saveScenario(Path directory) {
      return ScheduleFile.writeChecksumNamedFile(directory, "world-" + seed, ".yaml", yaml);
    }
  }

  /**
   * The coverage of a search, and its failure if it found one.
   *
   * @param seconds the time until the search ended or found a violation, without shrinking
   * @param pointCounts for every injection point, the number of scenarios that reached it
   */
  public record Result(
      long scenarioCount,
      long scheduleCount,
      double seconds,
      Map<InjectionPoint, Long> pointCounts,
      Optional<MinimizedFailure> failure) {}

  /**
   * Receives the progress of a search, and can stop it. Any worker thread may call these methods.
   */
  public interface ProgressListener {
    default void onProgress(long scenarioCount, double seconds) {}

    default void onShrinkStart(long seed, Violations.Violation violation) {}

    default boolean isStopRequested() {
      return false;
    }
  }

  private record Failure(
      GeneratedScenario generated,
      FilteredPreemptionStrategy strategy,
      Violations.Violation violation) {}

  private final FuzzOptions options;
  private final ProgressListener listener;
  private final long startNanos = System.nanoTime();

  /** This field and the following ones are guarded by {@code this}. */
  private final Map<InjectionPoint, Long> pointCounts = new EnumMap<>(InjectionPoint.class);

  /** By seed index. The first entry does not depend on the number of threads. */
  private final NavigableMap<Long, Failure> failures = new TreeMap<>();

  private long scenarioCount;
  private long scheduleCount;

  private boolean ended;

  private ScenarioFuzzer(FuzzOptions options, ProgressListener listener) {
    this.options = options;
    this.listener = listener;
    Stream.of(InjectionPoint.values()).forEach(point -> pointCounts.put(point, 0L));
  }

  public static Result run(FuzzOptions options, ProgressListener listener) {
    var search = new ScenarioFuzzer(options, listener);
    try (var workers = new SearchWorkerPool(options.threadCount)) {
      workers.runOnAllWorkers(search::runWorker);
    }
    return search.buildResult();
  }

  /** When one worker ends, normally or with an error, the other workers get no more seeds. */
  private void runWorker(CarrierThreadPool carriers) {
    try {
      for (long seedIndex = claimSeedIndex(); seedIndex >= 0; seedIndex = claimSeedIndex()) {
        long seed = options.seeds.first + seedIndex * options.seeds.stride;
        try {
          runScenario(seedIndex, GeneratedScenario.of(seed), carriers);
        } catch (RuntimeException e) {
          throw new IllegalStateException("cannot run the scenario generated from seed " + seed, e);
        }
      }
    } finally {
      markEnded();
    }
  }

  /**
   * Returns the index of the next seed, or -1 to stop. The first seed runs even if the time limit
   * is 0.
   */
  private synchronized long claimSeedIndex() {
    listener.onProgress(scenarioCount, getElapsedSeconds());
    boolean isTimeUp =
        scenarioCount > 0
            && (System.nanoTime() - startNanos >= options.timeoutNanos
                || listener.isStopRequested());
    return isTimeUp || ended || !failures.isEmpty() || scenarioCount == options.seeds.count
        ? -1
        : scenarioCount++;
  }

  private synchronized void markEnded() {
    ended = true;
  }

  /** Runs one schedule: a second would cost as much as a new scenario, and cover less. */
  private void runScenario(
      long seedIndex, GeneratedScenario generated, CarrierThreadPool carriers) {
    Scenario scenario = generated.toScenario().withSettings(options.settings);
    var strategy = new FilteredPreemptionStrategy(HashMixer.mix(generated.seed(), 0));
    var simulation = new Simulation(scenario, generated.seed(), carriers);
    List<Violations.Violation> violations = simulation.run(strategy).violations();
    recordScenario(
        seedIndex,
        simulation,
        violations.isEmpty() ? null : new Failure(generated, strategy, violations.getFirst()));
  }

  private synchronized void recordScenario(
      long seedIndex, Simulation simulation, @Nullable Failure failure) {
    scheduleCount++;
    pointCounts.replaceAll((point, count) -> count + (simulation.hasReached(point) ? 1 : 0));
    if (failure != null) {
      failures.put(seedIndex, failure);
    }
  }

  private double getElapsedSeconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private synchronized Result buildResult() {
    return new Result(
        scenarioCount,
        scheduleCount,
        getElapsedSeconds(),
        pointCounts,
        failures.values().stream().findFirst().map(this::shrinkFailure));
  }

  private MinimizedFailure shrinkFailure(Failure failure) {
    long shrinkStartNanos = System.nanoTime();
    listener.onShrinkStart(failure.generated.seed(), failure.violation);
    try (var carriers = new CarrierThreadPool()) {
      return new ScenarioShrinker(
              failure.generated, failure.strategy, failure.violation, options.settings, carriers)
          .shrink(() ->
              listener.isStopRequested()
                  || System.nanoTime() - shrinkStartNanos > SHRINK_TIMEOUT_NANOS);
    }
  }
}

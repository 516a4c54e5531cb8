package walsim.differential;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import walsim.check.Violations.Violation;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.settings.Settings;
import walsim.explore.ScenarioFuzzer.FuzzOptions;
import walsim.explore.ScenarioFuzzer.ProgressListener;
import walsim.generate.GeneratedScenario;
import walsim.generate.GeneratorTarget;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Scenario;
import walsim.wal.InputException;

/** Generates one scenario for each seed, and compares walsim with real servers on it. */
public final class DifferentialSearch {
  /** A difference counts only if this many real runs have it. */
  private static final int CONFIRMATION_RUN_COUNT = 3;

  /** The schedules of walsim with which each run after the first is compared. */
  private static final int CONFIRMATION_SCHEDULE_COUNT = 64;

  /** One scenario in this many has races. It is a prime, so that every shard gets some. */
  private static final int RACE_SEED_INTERVAL = 7;

  private static final Set<String> TIMEOUT_CHECKS = Set.of("step-finishes", "cluster-converges");
  private static final long SHRINK_TIMEOUT_NANOS = TimeUnit.MINUTES.toNanos(2);

  private final ScenarioComparator comparator;
  private final FuzzOptions options;
  private final boolean keepsGoing;
  private final boolean canRewind;
  private final ProgressListener listener;
  private final Consumer<String> log;
  private final long startNanos;

  /** This field and the following ones are guarded by {@code this}. */
  private final DifferentialStatistics statistics = new DifferentialStatistics();

  /** By seed. Getting a finding shrinks its scenario. */
  private final NavigableMap<Long, Supplier<Finding>> findings = new TreeMap<>();

  private long scenarioCount;
  private boolean hasEnded;

  /**
   * Prepares a search with the programs of {@code binDirectory}.
   *
   * @param keepsGoing false to end at the first finding and shrink it; true to report all findings,
   *     each with the steps up to its difference
   * @param log receives a line for each real run that has a finding
   */
  public DifferentialSearch(
      Path binDirectory,
      FuzzOptions options,
      boolean keepsGoing,
      ProgressListener listener,
      Consumer<String> log) {
    this.comparator = new ScenarioComparator(binDirectory, options.settings());
    this.options = options;
    this.keepsGoing = keepsGoing;
    this.canRewind = PostgresScenarioRunner.canRewind(binDirectory);
    this.listener = listener;
    this.log = log;
    this.startNanos = System.nanoTime();
  }

  /** Returns the {@code name=value} pairs of the variants with which walsim runs. */
  public List<String> listVariants() {
    return comparator.listVariants();
  }

  /** Runs the search once. {@code saver} stores each finding. */
  public DifferentialResult run(Function<Finding, DifferentialResult.SavedFinding> saver) {
    List<CompletableFuture<Void>> workers;
    try (var executor = Executors.newFixedThreadPool(options.threadCount())) {
      workers =
          Stream.generate(() -> CompletableFuture.runAsync(this::runWorker, executor))
              .limit(options.threadCount())
              .toList();
    }
    workers.forEach(LiveRuntime::rethrowFailure);
    return createResult(saver);
  }

  private synchronized DifferentialResult createResult(
      Function<Finding, DifferentialResult.SavedFinding> saver) {
    return new DifferentialResult(
        findings.isEmpty(),
        Math.ceil(getElapsedSeconds() * 1000) / 1000,
        options.seeds().first(),
        scenarioCount,
        comparator.getRelease().toString(),
        listVariants().stream().map(each -> each.substring(Settings.VARIANT.length() + 1)).toList(),
        statistics.createTotals(),
        findings.values().stream()
            .limit(keepsGoing ? Long.MAX_VALUE : 1)
            .map(Supplier::get)
            .map(saver)
            .toList());
  }

  /** When one worker ends, normally or with an error, the other workers get no more seeds. */
  private void runWorker() {
    try {
      for (long index = claimSeedIndex(); index >= 0; index = claimSeedIndex()) {
        compareSeed(options.seeds().first() + index * options.seeds().stride());
      }
    } finally {
      synchronized (this) {
        hasEnded = true;
      }
    }
  }

  /** Returns the index of the next seed, or -1 to stop. The first seed runs with any time limit. */
  private synchronized long claimSeedIndex() {
    listener.onProgress(scenarioCount, getElapsedSeconds());
    boolean isTimeUp =
        scenarioCount > 0
            && (System.nanoTime() - startNanos >= options.timeoutNanos()
                || listener.isStopRequested());
    return isTimeUp
            || hasEnded
            || (!keepsGoing && !findings.isEmpty())
            || scenarioCount == options.seeds().count()
        ? -1
        : scenarioCount++;
  }

  private double getElapsedSeconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private void compareSeed(long seed) {
    GeneratedScenario generated =
        GeneratedScenario.of(
            seed,
            new GeneratorTarget(
                comparator.getRelease().major(),
                Math.floorMod(seed, RACE_SEED_INTERVAL) == 0,
                canRewind));
    Scenario scenario = comparator.prepareScenario(generated.toScenario());
    try {
      compareScenario(generated, scenario);
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      String reason = e + " at " + Stream.of(e.getStackTrace()).limit(3).toList();
      addFinding(seed, () -> Finding.ofIncompleteComparison(seed, scenario, reason));
    }
  }

  private void compareScenario(GeneratedScenario generated, Scenario scenario) {
    long seed = generated.seed();
    Verdict first = compareOnce(seed, scenario, ScenarioComparator.SCHEDULE_COUNT);
    Verdict verdict = first;
    boolean isStable = true;
    int runCount = 1;
    for (; runCount < CONFIRMATION_RUN_COUNT && needsConfirmation(verdict); runCount++) {
      verdict = compareOnce(seed, scenario, CONFIRMATION_SCHEDULE_COUNT);
      isStable &=
          verdict.isSameFindingAs(first)
              && verdict.comparison().agreed().size() == first.comparison().agreed().size();
    }
    if (verdict.showsRaceWith(first)) {
      verdict = verdict.withComparisonEndedAtRace();
    }
    synchronized (this) {
      statistics.addVerdict(seed, verdict, runCount > 1 && !verdict.kind().isFinding());
    }
    Verdict last = verdict;
    if (last.kind().isFinding()) {
      addFinding(
          seed,
          isStable || !needsConfirmation(last)
              ? () -> shrinkFinding(generated, last)
              : () ->
                  Finding.ofIncompleteComparison(
                      seed,
                      scenario,
                      "the real runs differ from each other and from walsim: "
                          + requireNonNull(last.violation()).message()));
    }
  }

  private Verdict compareOnce(long seed, Scenario scenario, int scheduleCount) {
    Verdict verdict = comparator.compare(scenario, scheduleCount);
    if (verdict.kind().isFinding()) {
      Violation violation = requireNonNull(verdict.violation());
      log.accept(
          "a run of seed " + seed + " fails " + violation.check() + ": " + violation.message());
    }
    return verdict;
  }

  /**
   * What clients saw proves a violation even if it does not recur. A difference may be a rare
   * schedule of the real servers, and a timeout may be an overloaded machine.
   */
  private static boolean needsConfirmation(Verdict verdict) {
    return verdict.kind() == Verdict.Kind.DIFFERENCE
        || (verdict.kind() == Verdict.Kind.POSTGRES_VIOLATION
            && TIMEOUT_CHECKS.contains(requireNonNull(verdict.violation()).check()));
  }

  private synchronized void addFinding(long seed, Supplier<Finding> finding) {
    findings.put(seed, finding);
  }

  private Finding shrinkFinding(GeneratedScenario generated, Verdict verdict) {
    long shrinkStartNanos = System.nanoTime();
    var shrinker =
        new FindingShrinker(
            comparator,
            generated,
            verdict,
            () ->
                listener.isStopRequested()
                    || System.nanoTime() - shrinkStartNanos > SHRINK_TIMEOUT_NANOS);
    if (!keepsGoing) {
      listener.onShrinkStart(generated.seed(), requireNonNull(verdict.violation()));
      shrinker.shrink();
    }
    return Finding.of(generated.seed(), shrinker.getScenario(), shrinker.getVerdict(), comparator);
  }
}

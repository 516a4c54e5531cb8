package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Settings;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.wal.FileIo;

/** Tests the search of generated scenarios from seed 0. No test needs a particular seed to fail. */
class ScenarioFuzzerTest {
  private static final int SCENARIO_COUNT = 300;
  private static final Path REGRESSION_DIRECTORY =
      Path.of("src/test/resources/walsim/explore/found");

  private static ScenarioFuzzer.Result runFuzzer(
      ScenarioFuzzer.SeedRange seeds, int threads, String... variants) {
    List<String> settings =
        Stream.of(variants).map(variant -> Settings.VARIANT + "=" + variant).toList();
    return ScenarioFuzzer.run(
        new ScenarioFuzzer.FuzzOptions(seeds, Long.MAX_VALUE, threads, settings),
        new ScenarioFuzzer.ProgressListener() {});
  }

  private static ScenarioFuzzer.SeedRange createSeedRange(int count) {
    return ScenarioFuzzer.SeedRange.ofShard(0, count, 1, 1);
  }

  @Test
  void noScenarioFailsAndMostPointsAreReached() {
    ScenarioFuzzer.Result result = runFuzzer(createSeedRange(SCENARIO_COUNT), 2);

    assertThat(result.failure()).isEmpty();
    assertThat(result.scenarioCount()).isEqualTo(SCENARIO_COUNT);
    assertThat(
            Stream.of(InjectionPoint.values())
                .filter(point -> Objects.equals(result.pointCounts().get(point), 0L)))
        .contains(InjectionPoint.APPLY_SPOOLS_PREPARE)
        .hasSizeLessThan(InjectionPoint.values().length / 3);
  }

  /** About one scenario in 200 shows each of these variants, and the search stops at the first. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          promotion-releases-before-grant | lock-never-free
          invalidations-not-distributed   | slot-yields-published-changes
          """)
  void minimizedScenarioFailsOnlyWithTheVariant(String variant, String check) {
    var seeds = createSeedRange(10_000);
    ScenarioFuzzer.MinimizedFailure failure = runFuzzer(seeds, 2, variant).failure().orElseThrow();
    Scenario minimized = ScenarioFile.parse("small", failure.yaml());
    Schedule schedule = failure.counterexample().schedule();

    assertThat(failure.counterexample().violation().check()).isEqualTo(check);
    assertThat(minimized.streamAllSteps()).hasSizeLessThanOrEqualTo(20);
    assertThat(
            ScheduleReplayResult.of(
                    SearchTestSupport.withVariants(minimized, variant), failure.seed(), schedule)
                .counterexample()
                .map(Counterexample::violation))
        .contains(failure.counterexample().violation());
    assertThat(ScheduleReplayResult.of(minimized, failure.seed(), schedule).counterexample())
        .isEmpty();
  }

  @Test
  void shardCoverageSumsToUnshardedCoverage() {
    var sum = new EnumMap<InjectionPoint, Long>(InjectionPoint.class);
    for (int shard = 1; shard <= 3; shard++) {
      runFuzzer(ScenarioFuzzer.SeedRange.ofShard(0, 20, shard, 3), 1)
          .pointCounts()
          .forEach((point, scenarioCount) -> sum.merge(point, scenarioCount, Long::sum));
    }

    assertThat(sum).isEqualTo(runFuzzer(createSeedRange(20), 3).pointCounts());
  }

  @Test
  void shardBeyondSeedCountRunsNoScenario() {
    assertThat(runFuzzer(ScenarioFuzzer.SeedRange.ofShard(0, 2, 3, 3), 1).scenarioCount()).isZero();
  }

  @Test
  void errorInOneWorkerStopsAllWorkers() {
    var seen = new AtomicLong();
    var thrown = new AtomicBoolean();
    var listener =
        new ScenarioFuzzer.ProgressListener() {
          @Override
          public void onProgress(long scenarioCount, double seconds) {
            seen.set(scenarioCount);
            if (!thrown.getAndSet(true)) {
              throw new StackOverflowError();
            }
          }
        };
    var options =
        new ScenarioFuzzer.FuzzOptions(
            createSeedRange(SCENARIO_COUNT), Long.MAX_VALUE, 2, List.of());

    assertThatThrownBy(() -> ScenarioFuzzer.run(options, listener))
        .isInstanceOf(StackOverflowError.class);
    assertThat(seen).hasValueLessThan(SCENARIO_COUNT);
  }

  static List<Path> listRegressionSchedules() {
    return FileIo.listDirectory(REGRESSION_DIRECTORY).stream()
        .filter(file -> file.toString().endsWith(".json"))
        .toList();
  }

  /**
   * A fix may change the steps that the schedule refers to, so the test also runs random schedules.
   */
  @ParameterizedTest
  @MethodSource("listRegressionSchedules")
  void regressionScheduleHasNoViolation(Path path) {
    ScheduleFile file = ScheduleFile.read(path);
    Scenario scenario = ScenarioFile.read(REGRESSION_DIRECTORY.resolve(file.scenario()));

    assertThat(ScheduleReplayResult.of(scenario, file.seed(), file.schedule()).counterexample())
        .isEmpty();
    for (int seed = 0; seed < (scenario.hasAction(Action.Race.class) ? 50 : 0); seed++) {
      assertThat(Simulation.run(scenario, seed, new FilteredPreemptionStrategy(seed)).violations())
          .isEmpty();
    }
  }
}

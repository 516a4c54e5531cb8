package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.explore.SearchTestSupport.createRepeatableSimulation;
import static walsim.explore.SearchTestSupport.loadRaceScenarios;
import static walsim.explore.SearchTestSupport.runSearch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.check.Violations.Violation;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.SchedulingStrategy;

/**
 * Partial-order reduction, snapshots, parallelism and shrinking do not change the results of a
 * search.
 */
class SearchTest {
  /** The reader can see any of the table's three states in each of its two statements. */
  private static final String READER_AND_WRITERS =
      """
      nodes: {primary: {}}
      sessions: {a: primary, b: primary, reader: primary}
      steps:
        - a: create table t (id bigint primary key, value bigint)
        - a: insert into t values (1, 1)
        - race:
            - - a: update t set value = value + 1
            - - b: update t set value = 10 * value
            - - reader: select value from t; select value from t
        - reader: select value from t
      """;

  private static final Scenario UNLINK_RACE =
      loadRaceScenarios("unlink-page-backward-scan/race", "unlink-one-page-at-a-time").get(0);

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void reducedSearchFindsSameOutcomesAsBruteForce(int bound) {
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation =
          createRepeatableSimulation(ScenarioFile.parse("test", READER_AND_WRITERS), carriers);
      var reduced = new HashSet<Map<Integer, Outcome>>();
      var search = new BoundedSearch(bound);
      while (!search.isFinished()) {
        List<BoundedDfsStrategy> batch = search.takeBatch(16);
        for (BoundedDfsStrategy strategy : batch) {
          reduced.add(collectOutcomesByLine(simulation.run(strategy)));
          strategy.analyzeRun();
        }
        search.recordBatch(batch);
      }
      var all = new HashSet<Map<Integer, Outcome>>();
      enumerateSchedules(simulation, List.of(), bound, all);

      assertThat(all).hasSizeGreaterThan(4);
      assertThat(reduced).isEqualTo(all);
    }
  }

  /** Runs every schedule that starts with the thread indexes in {@code prefix}. */
  private static void enumerateSchedules(
      Simulation simulation,
      List<Integer> prefix,
      int preemptions,
      Set<Map<Integer, Outcome>> found) {
    record Fork(int step, int option, int cost) {}
    var taken = new ArrayList<Integer>();
    var forks = new ArrayList<Fork>();
    SchedulingStrategy strategy =
        (enabled, runningIndex, _) -> {
          int step = taken.size();
          taken.add(step < prefix.size() ? prefix.get(step) : Math.max(0, runningIndex));
          for (int option = 0;
              step >= prefix.size() && option < enabled.threads().length;
              option++) {
            int cost = runningIndex < 0 && option < enabled.runnableCount() ? 0 : 1;
            if (option != taken.get(step) && cost <= preemptions) {
              forks.add(new Fork(step, option, cost));
            }
          }
          return taken.get(step);
        };
    found.add(collectOutcomesByLine(simulation.run(strategy)));
    for (Fork fork : forks) {
      var longer = new ArrayList<>(taken.subList(0, fork.step));
      longer.add(fork.option);
      enumerateSchedules(simulation, longer, preemptions - fork.cost, found);
    }
  }

  private static Map<Integer, Outcome> collectOutcomesByLine(Transcript transcript) {
    assertThat(transcript.violations()).isEmpty();
    var byLine = new HashMap<Integer, Outcome>();
    for (Transcript.Entry entry : transcript.entries()) {
      if (entry instanceof Transcript.Ended ended) {
        byLine.put(ended.step().line(), ended.outcome());
      }
    }
    return byLine;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unlink-page-backward-scan/whole-vacuum",
        "prepared-locks-at-promotion/reader-arrives",
        "exported-snapshot-xmin/race"
      })
  void restoredSimulationMatchesNewSimulation(String name) {
    Scenario scenario = loadRaceScenarios(name).get(0);
    var schedules = new HashSet<Schedule>();
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation = createRepeatableSimulation(scenario, carriers);
      for (int seed = 0; seed < 40; seed++) {
        var restored = new ScheduleRecorder(new RandomWalkStrategy(seed, 300));
        var fresh = new ScheduleRecorder(new RandomWalkStrategy(seed, 300));

        assertThat(TranscriptText.of(simulation.run(restored)))
            .isEqualTo(TranscriptText.of(Simulation.run(scenario, 0, fresh)));
        assertThat(restored.toSchedule()).isEqualTo(fresh.toSchedule());
        schedules.add(fresh.toSchedule());
      }
    }
    assertThat(schedules).hasSizeGreaterThan(20);
  }

  @Test
  void setupOfEveryBuiltInScenarioIsRestoredFromASnapshot() {
    try (var carriers = new CarrierThreadPool()) {
      assertThat(Library.names().stream().flatMap(name -> loadRaceScenarios(name).stream()))
          .isNotEmpty()
          .filteredOn(scenario -> !createRepeatableSimulation(scenario, carriers).hasSnapshot())
          .extracting(Scenario::name)
          .isEmpty();
    }
  }

  @Test
  void searchFallsBackToFreshRunsIfTheSnapshotRejectsAType() {
    Scenario scenario =
        loadRaceScenarios("exported-snapshot-xmin/race", "import-xmin-shared-lock").getFirst();
    Scenario supported = withMetrics(scenario, List.of("horizon-passed-proc"));
    // The simulation references the list of metrics, and a snapshot cannot restore this list type.
    Scenario unsupported = withMetrics(scenario, new CopyOnWriteArrayList<>(supported.metrics()));
    try (var carriers = new CarrierThreadPool()) {
      assertThat(createRepeatableSimulation(unsupported, carriers).hasSnapshot()).isFalse();
    }

    Explorer.Result expected = runSearch(List.of(supported));
    Explorer.Result actual = runSearch(List.of(unsupported));

    assertThat(SearchTestSupport.getViolationMessages(actual))
        .isNotEmpty()
        .isEqualTo(SearchTestSupport.getViolationMessages(expected));
    assertThat(actual.getScheduleCount()).isEqualTo(expected.getScheduleCount());
    assertThat(actual.coverage().getFirst().metrics().getFirst().getSum())
        .isPositive()
        .isEqualTo(expected.coverage().getFirst().metrics().getFirst().getSum());
  }

  private static Scenario withMetrics(Scenario scenario, List<String> metrics) {
    return new Scenario(
        scenario.name(),
        scenario.description(),
        scenario.nodes(),
        scenario.sessions(),
        scenario.steps(),
        scenario.variants(),
        metrics,
        scenario.walsimOnlyReason(),
        0);
  }

  @Test
  void resultIsIndependentOfThreadCount() {
    Explorer.Result one = runSearch(List.of(UNLINK_RACE), 1);
    Explorer.Result three = runSearch(List.of(UNLINK_RACE), 3);

    assertThat(three.counterexamples()).isNotEmpty().isEqualTo(one.counterexamples());
    assertThat(three.getScheduleCount()).isEqualTo(one.getScheduleCount());
  }

  @Test
  void pctAndRandomWalkFindTheViolation() {
    List<Scenario> faulty =
        loadRaceScenarios("exported-snapshot-xmin/race", "import-xmin-shared-lock");
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation = createRepeatableSimulation(faulty.get(0), carriers);
      assertThat(
              IntStream.range(0, 20_000)
                  .anyMatch(seed -> !simulation.run(new PctStrategy(seed, 300)).ok()))
          .as("PCT")
          .isTrue();
      assertThat(
              IntStream.range(0, 20_000)
                  .anyMatch(seed -> !simulation.run(new RandomWalkStrategy(seed, 300)).ok()))
          .as("random")
          .isTrue();
    }
  }

  @Test
  void shrinkingPreservesViolationAndRemovesPreemptions() {
    Scenario scenario =
        loadRaceScenarios("exported-snapshot-xmin/race", "import-xmin-shared-lock").get(0);
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation = createRepeatableSimulation(scenario, carriers);
      int seed =
          IntStream.range(0, 100_000)
              .filter(candidate -> {
                var recorder = new ScheduleRecorder(new RandomWalkStrategy(candidate, 300));
                return !simulation.run(recorder).ok()
                    && recorder.toSchedule().countPreemptions() >= 4;
              })
              .findFirst()
              .orElseThrow();
      Violation violation = simulation.run(new RandomWalkStrategy(seed, 300)).violations().get(0);

      Schedule shrunk =
          ScheduleShrinker.shrink(
              simulation, new RandomWalkStrategy(seed, 300), violation, () -> false);

      assertThat(shrunk.countPreemptions()).isLessThanOrEqualTo(2);
      assertThat(
              ScheduleReplayResult.of(scenario, 0, shrunk)
                  .counterexample()
                  .map(Counterexample::violation))
          .contains(violation);
    }
  }
}

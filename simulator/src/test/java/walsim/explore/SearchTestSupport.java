package walsim.explore;

import java.util.List;
import java.util.stream.Stream;
import walsim.engine.settings.Settings;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.SchedulingStrategy;

/** Search helpers for the tests of this package. */
final class SearchTestSupport {
  private SearchTestSupport() {}

  /** Returns the scenarios of {@code group} that have a race, with {@code variants} enabled. */
  static List<Scenario> loadRaceScenarios(String group, String... variants) {
    return Library.find(group).stream()
        .filter(scenario -> scenario.hasAction(Action.Race.class))
        .map(scenario -> withVariants(scenario, variants))
        .toList();
  }

  static Scenario withVariants(Scenario scenario, String... variants) {
    return scenario.withSettings(
        Stream.of(variants).map(variant -> Settings.VARIANT + "=" + variant).toList());
  }

  /** Searches up to two preemptions, and then runs randomized schedules. */
  static Explorer.Result runSearch(List<Scenario> scenarios) {
    return runSearch(scenarios, 2);
  }

  static Explorer.Result runSearch(List<Scenario> scenarios, int threads) {
    return runSearch(scenarios, 2, threads);
  }

  /** Has no time limit, so that the result does not depend on the machine's speed. */
  static Explorer.Result runSearch(List<Scenario> scenarios, int preemptionBound, int threads) {
    return Explorer.explore(
        scenarios,
        new Explorer.SearchOptions(preemptionBound, -1, 0, threads),
        new Explorer.ProgressListener() {},
        Long.MAX_VALUE);
  }

  static List<String> getViolationMessages(Explorer.Result result) {
    return result.counterexamples().stream()
        .map(counterexample -> counterexample.violation().message())
        .toList();
  }

  static Simulation createRepeatableSimulation(Scenario scenario, CarrierThreadPool carriers) {
    var first = new Simulation(scenario, 0, carriers);
    first.run(SchedulingStrategy.DEFAULT);
    return Simulation.createRepeatable(scenario, 0, carriers, first.lastQuiescentStepIndex());
  }
}

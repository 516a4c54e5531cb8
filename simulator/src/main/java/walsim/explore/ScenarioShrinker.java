package walsim.explore;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import walsim.check.Violations;
import walsim.generate.GeneratedScenario;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.file.ScenarioWriter;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;

/**
 * Removes steps, nodes, settings and preemptions from a generated scenario while the same check
 * still fails.
 */
final class ScenarioShrinker {
  private static final int MAX_RUNS = 20_000;

  /**
   * The number of new schedules for each candidate, once the known schedule allows no further
   * reduction.
   */
  private static final int NEW_SCHEDULE_COUNT = 12;

  private final List<String> settings;
  private final CarrierThreadPool carriers;
  private GeneratedScenario generated;

  /** The strategy of the last run that reproduced the violation. */
  private FilteredPreemptionStrategy strategy;

  private Violations.Violation violation;
  private int runCount;

  ScenarioShrinker(
      GeneratedScenario generated,
      FilteredPreemptionStrategy strategy,
      Violations.Violation violation,
      List<String> settings,
      CarrierThreadPool carriers) {
    this.generated = generated;
    this.strategy = strategy;
    this.violation = violation;
    this.settings = settings;
    this.carriers = carriers;
  }

  ScenarioFuzzer.MinimizedFailure shrink(BooleanSupplier isStopRequested) {
    BooleanSupplier shouldContinue = () -> runCount < MAX_RUNS && !isStopRequested.getAsBoolean();
    do {
      removePreemptions(shouldContinue);
    } while (applyReductions(0, shouldContinue)
        || applyReductions(NEW_SCHEDULE_COUNT, shouldContinue));
    Scenario minimized = generated.toScenario();
    String yaml = ScenarioWriter.toYaml(minimized);
    // A violation quotes line numbers, so the counterexample must come from the saved text.
    Scenario scenario = ScenarioFile.parse(minimized.name(), yaml).withSettings(settings);
    if (!reproducesViolation(scenario, strategy.createReplica())) {
      throw new IllegalStateException(
          "the YAML text of " + scenario.name() + " does not reproduce " + violation);
    }
    Simulation simulation = Simulation.createRepeatable(scenario, generated.seed(), carriers, 0);
    return new ScenarioFuzzer.MinimizedFailure(
        generated.seed(),
        yaml,
        ScheduleShrinker.shrinkAndVerify(
            scenario,
            generated.seed(),
            simulation,
            strategy.createReplica(),
            violation,
            isStopRequested));
  }

  private void removePreemptions(BooleanSupplier shouldContinue) {
    Scenario scenario = generated.toScenario().withSettings(settings);
    for (int chunkSize = strategy.getPreemptions().size(); chunkSize > 0; chunkSize /= 2) {
      for (int fromIndex = 0;
          fromIndex < strategy.getPreemptions().size() && shouldContinue.getAsBoolean(); ) {
        var retained = new ArrayList<>(strategy.getPreemptions());
        retained.subList(fromIndex, Math.min(retained.size(), fromIndex + chunkSize)).clear();
        fromIndex +=
            reproducesViolation(scenario, strategy.withOnlyPreemptions(retained)) ? 0 : chunkSize;
      }
    }
  }

  /** Tries each shrink candidate once. Returns whether one was accepted. */
  private boolean applyReductions(int newScheduleCount, BooleanSupplier shouldContinue) {
    GeneratedScenario initial = generated;
    List<GeneratedScenario> candidates = generated.generateShrinkCandidates();
    for (int index = 0; index < candidates.size() && shouldContinue.getAsBoolean(); ) {
      if (reproducesInCandidate(candidates.get(index), newScheduleCount)) {
        generated = candidates.get(index);
        candidates = generated.generateShrinkCandidates();
      } else {
        index++;
      }
    }
    return generated != initial;
  }

  private boolean reproducesInCandidate(GeneratedScenario candidate, int newScheduleCount) {
    if (!candidate.isValid()) {
      return false;
    }
    Scenario scenario = candidate.toScenario().withSettings(settings);
    int attemptCount = scenario.hasAction(Action.Race.class) ? newScheduleCount : 0;
    return reproducesViolation(scenario, strategy.createReplica())
        || IntStream.range(0, attemptCount)
            .anyMatch(_ -> reproducesViolation(scenario, new FilteredPreemptionStrategy(runCount)));
  }

  /**
   * Whether the same check fails under {@code candidateStrategy}. If so, stores that strategy and
   * its violation.
   */
  private boolean reproducesViolation(
      Scenario scenario, FilteredPreemptionStrategy candidateStrategy) {
    runCount++;
    for (Violations.Violation found :
        new Simulation(scenario, generated.seed(), carriers).run(candidateStrategy).violations()) {
      if (found.check().equals(violation.check())) {
        strategy = candidateStrategy;
        violation = found;
        return true;
      }
    }
    return false;
  }
}

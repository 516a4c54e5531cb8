package walsim.generate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import walsim.generate.GeneratedScenario.StepGroup;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.file.ScenarioWriter;
import walsim.sim.Simulation;

class SqlStepGeneratorTest {
  private static final long FIRST_SEED = Long.getLong("walsim.seed", 0);
  private static final int SEED_COUNT = Integer.getInteger("walsim.cases", 8);
  private static final int SCRIPT_COUNT = 25;

  /** Returns a scenario that has only SQL scripts. */
  private static Scenario generateScenario(long seed) {
    GeneratorTarget target = GeneratorTarget.SIMULATOR;
    var state = new GeneratorState(new SwarmRandom(seed, target), target);
    var generator = new SqlStepGenerator(state);
    var steps = new ArrayList<>(generator.generateInitialSteps());
    for (int i = 0; i < SCRIPT_COUNT; i++) {
      steps.addAll(generator.generateSteps());
    }
    return new GeneratedScenario(
            seed, target, List.of(), state.nodes, state.sessions, List.of(StepGroup.of(steps)))
        .toScenario();
  }

  @Test
  void scriptsPassAllChecksAndUseNoUnsupportedFeature() {
    var failures = new ArrayList<Outcome.Failure>();
    int stepCount = 0;
    for (long seed : LongStream.range(FIRST_SEED, FIRST_SEED + SEED_COUNT).toArray()) {
      Transcript transcript = Simulation.run(generateScenario(seed), seed);
      assertThat(transcript.violations()).as("seed %d", seed).isEmpty();
      for (Transcript.Entry entry : transcript.entries()) {
        if (entry instanceof Transcript.Ended(_, Outcome outcome)) {
          stepCount++;
          if (outcome.failure() != null) {
            failures.add(outcome.failure());
          }
        }
      }
    }

    // PostgreSQL has errors with this SQLSTATE too, in other words.
    assertThat(failures)
        .filteredOn(
            failure -> failure.state().equals("0A000") && failure.message().contains("not support"))
        .isEmpty();
    assertThat(failures).hasSizeLessThan(stepCount / 2);
    assertThat(failures.stream().map(Outcome.Failure::state).distinct()).hasSizeGreaterThan(15);
  }

  @Test
  void scenarioFileKeepsEveryStatement() {
    Scenario scenario = generateScenario(FIRST_SEED);

    Scenario parsed = ScenarioFile.parse("scripts", ScenarioWriter.toYaml(scenario));

    assertThat(parsed.streamStatements().map(statement -> statement.text()))
        .containsExactlyElementsOf(
            scenario.streamStatements().map(statement -> statement.text()).toList());
  }
}

package walsim.generate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.file.ScenarioWriter;

class GeneratedScenarioTest {
  private static void assertRoundTrip(GeneratedScenario generated) {
    Scenario scenario = generated.toScenario();

    assertThat(
            clearLineNumbers(ScenarioFile.parse(scenario.name(), ScenarioWriter.toYaml(scenario))))
        .isEqualTo(clearLineNumbers(scenario));
  }

  private static Scenario clearLineNumbers(Scenario scenario) {
    return new Scenario(
        scenario.name(),
        scenario.description(),
        scenario.nodes(),
        scenario.sessions(),
        clearLineNumbers(scenario.steps()),
        scenario.variants(),
        scenario.metrics(),
        scenario.walsimOnlyReason(),
        0);
  }

  private static List<Step> clearLineNumbers(List<Step> steps) {
    var cleared = new ArrayList<Step>();
    for (Step step : steps) {
      Action action =
          step.action() instanceof Action.Race race
              ? new Action.Race(
                  race.tracks().stream().map(GeneratedScenarioTest::clearLineNumbers).toList())
              : step.action();
      cleared.add(new Step(0, action, step.expectation(), step.savedValueName()));
    }
    return cleared;
  }

  @Property(seed = "1", tries = 200)
  void generatedScenarioIsValidAndRoundTripsThroughYaml(@ForAll long seed) {
    GeneratedScenario generated = GeneratedScenario.of(seed);

    assertThat(generated.isValid()).isTrue();
    assertRoundTrip(generated);
  }

  @Property(seed = "1", tries = 100)
  void scenarioForRealServersIsNotSkipped(
      @ForAll long seed,
      @ForAll @IntRange(min = 14, max = 19) int version,
      @ForAll boolean hasRaces) {
    var generated = GeneratedScenario.of(seed, new GeneratorTarget(version, hasRaces, true));
    Scenario scenario = generated.toScenario();

    assertThat(generated.isValid()).isTrue();
    assertThat(PostgresScenarioRunner.findSkipReason(scenario)).isEmpty();
    assertThat(scenario.hasAction(Action.Race.class) && !hasRaces).isFalse();
  }

  @Property(seed = "1", tries = 8)
  void everyValidShrinkCandidateRoundTripsThroughYaml(@ForAll long seed) {
    assertThat(GeneratedScenario.of(seed).generateShrinkCandidates())
        .anyMatch(candidate -> !candidate.isValid())
        .filteredOn(GeneratedScenario::isValid)
        .isNotEmpty()
        .allSatisfy(GeneratedScenarioTest::assertRoundTrip);
  }
}

package walsim.scenario.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.scenario.Step;

class ScenarioWriterTest {
  private static final String MINIMAL = "sessions: {s: primary}\nsteps: [s: begin]";

  private static void assertRoundTrip(Scenario scenario) {
    assertThat(
            formatWithoutLines(
                ScenarioFile.parse(scenario.name(), ScenarioWriter.toYaml(scenario))))
        .isEqualTo(formatWithoutLines(scenario));
  }

  /** A scenario consists of records, so its text has every component. */
  private static String formatWithoutLines(Scenario scenario) {
    return scenario.toString().replaceAll("\\[line=\\d+", "[");
  }

  @Test
  void everyBuiltInScenarioRoundTrips() {
    assertThat(Library.names().stream().flatMap(name -> Library.find(name).stream()))
        .isNotEmpty()
        .allSatisfy(ScenarioWriterTest::assertRoundTrip);
  }

  @Property(seed = "1", tries = 300)
  void arbitraryTextRoundTrips(@ForAll String text) {
    assertRoundTrip(createScenario(text));
  }

  @Test
  void yamlKeywordsAndIndicatorsRoundTrip() {
    for (String text :
        List.of(
            "", "null", "~", "true", "FALSE", "a: b", "a #b", "a:", "*", "-", "-1", "[a]", "a, b",
            "\\\"", "a\nb")) {
      assertRoundTrip(createScenario(text));
    }
  }

  /** Returns a scenario with {@code text} as its description and as an expected value. */
  private static Scenario createScenario(String text) {
    Scenario minimal = ScenarioFile.parse("test", MINIMAL);
    var expectation =
        new Expectation(List.of(new Expectation.HasRows(List.of(List.of(text)))), Map.of());
    var step = new Step(1, minimal.steps().getFirst().action(), expectation, null);
    return new Scenario(
        "test",
        text.strip(),
        minimal.nodes(),
        minimal.sessions(),
        List.of(step),
        List.of(),
        List.of(),
        null,
        0);
  }

  @Test
  void settingThatAFileCannotExpressIsRejected() {
    Scenario scenario =
        ScenarioFile.parse("test", MINIMAL)
            .withSettings(Collections.nCopies(3, "shared_buffers=64"));

    assertThatThrownBy(() -> ScenarioWriter.toYaml(scenario))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("shared_buffers");
  }
}

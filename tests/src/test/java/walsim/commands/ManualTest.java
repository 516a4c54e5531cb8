package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.scenario.Scenario;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;

/** Checks the documentation's traces and code examples against the program. */
class ManualTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("(?s)```console\n\\$ \\./walsim (explore [^\n]*)\n(.*?)```");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unlink-page-backward-scan",
        "prepared-locks-at-promotion",
        "exported-snapshot-xmin",
        "conflict-misses-importer",
        "publication-invalidation",
        "two-phase-decoding",
        "standby-history"
      })
  void documentedRaceTracesMatchExploreOutput(String race, @TempDir Path saved) throws IOException {
    List<MatchResult> examples =
        EXAMPLE
            .matcher(Files.readString(Path.of("../docs/races", race + ".md")))
            .results()
            .toList();

    assertThat(examples)
        .isNotEmpty()
        .allSatisfy(example -> {
          CommandResult result =
              InProcessWalsim.run(
                  Stream.concat(
                          Stream.of((Object[]) example.group(1).split(" ", -1)),
                          Stream.of("--save", saved))
                      .toArray());
          assertThat(result.out().lines())
              .containsSubsequence(
                  example.group(2).lines().filter(line -> !line.equals("...")).toList());
        });
  }

  @Test
  void exampleOfPointInTimeRecoveryRuns() throws IOException {
    String page = Files.readString(Path.of("../docs/archives.md"));
    Scenario example = ScenarioFile.parse("example", page.split("```yaml|```\n", -1)[2]);

    assertThat(Simulation.run(example, 0).violations()).isEmpty();
  }

  @Test
  void exampleOfLogicalReplicationRuns() throws IOException {
    String page = Files.readString(Path.of("../docs/logical-replication.md"));
    Scenario example = ScenarioFile.parse("example", page.split("```(yaml)?", -1)[1]);

    assertThat(Simulation.run(example, 0).violations()).isEmpty();
  }

  @Test
  void exampleOfUseAsALibraryCompilesAndPasses(@TempDir Path directory) throws Exception {
    String page = Files.readString(Path.of("../docs/scenarios.md"));
    Path source =
        Files.writeString(
            directory.resolve("FailoverScenarioTest.java"),
            page.split("```java", -1)[1].split("```", -1)[0]);

    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      Class<?> example = loader.loadClass("FailoverScenarioTest");
      example.getMethod("scenarioPasses").invoke(example.getConstructor().newInstance());
    }
  }

  @Test
  void scenarioOfTheFirstReleaseStillRuns() {
    assertThat(
            InProcessWalsim.runForJson("scenario", "src/test/resources/version-1/promotion.yaml")
                .getBoolean("ok"))
        .isTrue();
  }
}

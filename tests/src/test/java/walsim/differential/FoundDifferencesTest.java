package walsim.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresRelease;
import walsim.postgres.PostgresScenarioRunner;
import walsim.postgres.VersionBehaviour;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.wal.FileIo;

/** Runs the scenarios on which walsim and real servers once differed. */
class FoundDifferencesTest {
  static List<Path> listFiles() {
    return FileIo.listDirectory(Path.of("src/test/resources/walsim/differential"));
  }

  @ParameterizedTest
  @MethodSource("listFiles")
  void walsimMeetsTheExpectations(Path file) {
    Scenario scenario = ScenarioFile.read(file);
    var release =
        new PostgresRelease(Math.max(15, scenario.minPostgresVersion()), Integer.MAX_VALUE);
    List<String> variants =
        VersionBehaviour.listFor(release).stream().map(VersionBehaviour::toAssignment).toList();

    Transcript transcript = Simulation.run(scenario.withSettings(variants), 0);

    assertThat(transcript.violations()).as(() -> TranscriptText.of(transcript)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("listFiles")
  @NeedsPostgres
  void postgresAgreesAtEveryStep(Path file) {
    Scenario scenario = ScenarioFile.read(file);
    Path binDirectory = PostgresInstallation.getSelectedBinDirectory();
    assumeTrue(PostgresScenarioRunner.findSkipReason(scenario, binDirectory).isEmpty());

    Verdict verdict = new ScenarioComparator(binDirectory, List.of()).compare(scenario);

    assertThat(verdict.kind())
        .as(() -> verdict.violation() + "\n" + TranscriptText.of(verdict.postgres()))
        .isEqualTo(Verdict.Kind.AGREES);
  }
}

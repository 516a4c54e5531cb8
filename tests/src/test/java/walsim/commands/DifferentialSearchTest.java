package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.scenario.file.ScenarioFile;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;

/** Tests {@code explore --postgres}. */
class DifferentialSearchTest {
  private static final int SCENARIO_COUNT = Integer.getInteger("walsim.cases", 24);
  private static final String FAULTY_VARIANT = "--variant=publication-strong-lock";

  @TempDir Path directory;

  /** The shard has no seed with a race, whose outcome would differ from run to run. */
  @Test
  @NeedsPostgres
  void generatedScenariosAgreeWithPostgres() {
    CommandResult result =
        InProcessWalsim.run(
            "explore",
            "--postgres=" + PostgresInstallation.getSelectedBinDirectory(),
            "--seed=" + 7 * Long.getLong("walsim.seed", 0),
            "--worlds=" + 7 * SCENARIO_COUNT,
            "--shard=2/7",
            "--save=" + directory,
            "--json");

    assertThat(result.exitCode()).as(result.out()).isZero();
    JsonDocument json = WalsimLauncher.parse(result.out());
    assertThat(json.getLong("worlds")).isEqualTo(SCENARIO_COUNT);
    JsonDocument compared = json.getObject("compared");
    assertThat(compared.getLong("steps")).isGreaterThan(20L * SCENARIO_COUNT);
    assertThat(compared.getLong("rows")).isPositive();
    assertThat(compared.getLong("errors")).isPositive();
    assertThat(compared.getLong("waits")).isPositive();
  }

  /** About one scenario in 15 shows the variant, so the test does not depend on the seed. */
  @Test
  @NeedsPostgres
  void faultyVariantIsShrunkToAScenarioThatOnlyPostgresPasses() {
    String postgres = "--postgres=" + PostgresInstallation.getBinDirectory();

    CommandResult result =
        InProcessWalsim.run(
            "explore",
            postgres,
            FAULTY_VARIANT,
            "--seed=5",
            "--worlds=1000",
            "--threads=1",
            "--save=" + directory,
            "--json");

    assertThat(result.exitCode()).isEqualTo(1);
    JsonDocument finding = WalsimLauncher.parse(result.out()).getObjects("findings").getFirst();
    assertThat(finding.getString("check")).isEqualTo("matches-postgres");
    assertThat(finding.getString("cause")).isEqualTo("walsim");
    String file = finding.getString("scenario");
    assertThat(ScenarioFile.read(Path.of(file)).steps()).hasSizeLessThan(15);
    InProcessWalsim.run("scenario", file, postgres).assertSuccess();
    InProcessWalsim.run("scenario", file).assertSuccess();
    assertThat(InProcessWalsim.run("scenario", file, FAULTY_VARIANT).exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          explore --postgres=/nonexistent          | is not PostgreSQL's bin directory
          explore deadlock --postgres=/nonexistent | cannot be combined with a scenario
          explore --keep-going                     | --keep-going needs --postgres
          """)
  void invalidOptionsAreRejected(String commandLine, String expectedMessage) {
    CommandResult result = InProcessWalsim.run((Object[]) commandLine.split(" ", -1));

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(expectedMessage);
  }

  @Test
  @NeedsPostgres
  void settingThatPostgresLacksIsRejected() {
    CommandResult result =
        InProcessWalsim.run(
            "explore",
            "--postgres=" + PostgresInstallation.getBinDirectory(),
            "--set=walsim.send_delay=1s");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("it sets walsim.send_delay, which only walsim has");
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.scenario.file.Library;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;

/** Runs the scripts of {@code scenario --export} on real servers. */
@NeedsPostgres
class ExportedScriptTest {
  private static final Pattern SOCKET_DIRECTORY =
      Pattern.compile("Unix socket \"(.*)/\\.s\\.PGSQL");

  private static final Pattern EXPORT_COMMAND =
      Pattern.compile("walsim scenario (\\S+) --export (\\S+)");

  @TempDir Path directory;

  @Test
  void textThatIsSpecialForTheShellOrForPsqlStaysText() {
    Path script = exportScenario("src/test/resources/export/special-text.yaml");

    CommandResult result = runScript(script);

    assertThat(result.out()).contains("PASSED on PostgreSQL");
    assertThat(result.exitCode()).isZero();
  }

  @Test
  void sessionWaitsAcrossAFailoverAndTheScriptPassesShellcheck() {
    Path script = exportScenario("prepared-across-promotion");

    CommandResult result = runScript(script);

    assertThat(result.out()).containsSubsequence(" waits", "promote_node", "await_step", "PASSED");
    assertThat(result.exitCode()).isZero();
    assertThat(ChildProcess.run(new ProcessBuilder("shellcheck", script.toString())))
        .isEqualTo(new CommandResult(0, "", ""));
  }

  /** The added step waits for the standby's retry, which a script's quiescence may precede. */
  @Test
  void divergedStandbyIsStoppedAndFailsAgainAtItsNextStart() throws IOException {
    String rewindStep = "  - rewind: {primary: promoted}\n";
    String source =
        Library.readSource("rewind/standbys-of-rewound-node")
            .replace(rewindStep, rewindStep + "  - expect-log: {ahead: forked off}\n");
    Path scenario = Files.writeString(directory.resolve("diverged.yaml"), source);

    CommandResult result = runScript(exportScenario(scenario.toString()));

    assertThat(result.out()).containsSubsequence("expect_log", "start_node ahead", "PASSED");
    assertThat(result.exitCode()).isZero();
  }

  @Test
  void wrongExpectationFailsAndLeavesNothingBehind() throws IOException {
    Path scenario =
        Files.writeString(
            directory.resolve("wrong.yaml"),
            """
            nodes: {primary: {}}
            sessions: {sleeper: primary, reader: primary}
            steps:
              - {sleeper: select pg_sleep(3600), expect: waits}
              - {reader: "select ''", expect: {rows: [[null]]}}
            """);

    CommandResult result = runScript(exportScenario(scenario.toString()));

    assertThat(result.out())
        .contains("execute_sql reader: expected the rows ['\\N']")
        .doesNotContain("listening on IPv");
    assertThat(result.exitCode()).isOne();
    assertThat(SOCKET_DIRECTORY.matcher(result.out()).results())
        .singleElement()
        .satisfies(match -> assertThat(Path.of(match.group(1))).doesNotExist());
  }

  @Test
  void eachExportCommandOfThePageOfBugsWritesAScript() throws IOException {
    String page = Files.readString(Path.of("../docs/postgres-bugs.md"));

    assertThat(EXPORT_COMMAND.matcher(page).results())
        .isNotEmpty()
        .allSatisfy(command -> {
          Path script = directory.resolve(command.group(2));
          InProcessWalsim.run("scenario", command.group(1), "--export", script).assertSuccess();
          assertThat(script).isExecutable();
        });
  }

  @Test
  void existingFileIsNotOverwritten() throws IOException {
    Path file = Files.writeString(directory.resolve("report.sh"), "contents");

    CommandResult result = InProcessWalsim.run("scenario", "deadlock", "--export", file);

    assertThat(result.err()).contains("--export does not overwrite");
    assertThat(file).hasContent("contents");
  }

  private Path exportScenario(String scenario) {
    Path script = directory.resolve("report.sh");
    assertThat(InProcessWalsim.run("scenario", scenario, "--export", script).err()).isEmpty();
    return script;
  }

  private static CommandResult runScript(Path script) {
    return ChildProcess.run(
        new ProcessBuilder(
            "bash", script.toString(), PostgresInstallation.getBinDirectory().toString()));
  }
}

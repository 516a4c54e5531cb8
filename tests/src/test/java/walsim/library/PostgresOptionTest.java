package walsim.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** Tests the prerequisites and the cleanup of {@code scenario --postgres}, through the launcher. */
@NeedsPostgres
@EnabledOnOs(OS.LINUX)
class PostgresOptionTest {
  private static final List<String> PROGRAMS = List.of("initdb", "pg_ctl", "postgres");
  private static final String STANDBY_SOCKET = ".s.PGSQL.5433";

  @TempDir Path home;
  private Path bin;
  private Path temporaryDirectory;

  /** Under root, the servers run as another user, who needs search permission on each directory. */
  @BeforeEach
  void createMinimalBinDirectory() throws IOException {
    bin = Files.createDirectory(home.resolve("bin"));
    temporaryDirectory = Files.createDirectory(home.resolve("it's"));
    for (Path directory : List.of(home, bin, temporaryDirectory)) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    for (String program : PROGRAMS) {
      Files.createSymbolicLink(
          bin.resolve(program), PostgresInstallation.getBinDirectory().resolve(program));
    }
  }

  @AfterEach
  void assertNoFilesOrProcessesRemain() {
    assertThat(temporaryDirectory).isEmptyDirectory();
    assertThat(ProcessHandle.allProcesses().map(process -> process.info().commandLine()))
        .flatMap(line -> line.stream().toList())
        .noneMatch(line -> line.contains(temporaryDirectory.toString()));
  }

  @Test
  void runsOneScenarioAndSkipsAnother() {
    CommandResult result =
        ChildProcess.run(buildCommand("planned-switchover", "lock-table-full")).assertSuccess();

    assertThat(result.out())
        .contains("cannot execute INSERT in a read-only transaction", "ok: planned-switchover")
        .contains("skipped: lock-table-full: a real lock table grows");
  }

  @Test
  void failedScenarioIsCleanedUpWhileAStepStillWaits() throws IOException {
    Path file =
        writeScenarioFile(
            "{a: select pg_sleep(50), expect: waits}, b: select count(*) from missing");

    CommandResult result = ChildProcess.run(buildCommand(file));

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).contains("42P01");
  }

  /** A terminal sends SIGINT to the whole process group, and so to the servers as well. */
  @ParameterizedTest
  @CsvSource({
    "TERM, '', 143, template",
    "TERM, '', 143, node1",
    "TERM, '', 143, " + STANDBY_SOCKET,
    "INT, -, 130, " + STANDBY_SOCKET
  })
  void signalTerminatesEveryServer(String signal, String group, int exitCode, String awaitedFile)
      throws IOException {
    try (var walsim = new ChildProcess(buildCommand(writeScenarioFile("sleep: 10min")))) {
      walsim.waitUntil(() -> findSandboxFile(awaitedFile).isPresent());

      String kill = "kill -" + signal + " -- " + group + walsim.pid();
      ChildProcess.run(new ProcessBuilder("bash", "-c", kill)).assertSuccess();

      assertThat(walsim.waitForExit()).isEqualTo(new CommandResult(exitCode, "", ""));
    }
  }

  @Test
  void anotherUserCannotConnectToTheServers() throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can be another user");
    try (var walsim = new ChildProcess(buildCommand(writeScenarioFile("sleep: 10min")))) {
      walsim.waitUntil(() -> findSandboxFile(STANDBY_SOCKET).isPresent());
      Path sandbox = findSandboxFile(STANDBY_SOCKET).orElseThrow().getParent();
      CommandResult owner = connectToPrimary(sandbox, 0);
      CommandResult otherUser = connectToPrimary(sandbox, 54321);
      walsim.stop();

      assertThat(owner.assertSuccess().out()).as("listen_addresses").isEqualTo("\n");
      assertThat(otherUser.err()).contains("Permission denied");
    }
  }

  @Test
  void directoryWithoutPostgresIsRefusedEvenIfAllIsSkipped() {
    assertInputError(
            InProcessWalsim.run("scenario", "lock-table-full", "--postgres", temporaryDirectory))
        .contains(temporaryDirectory + " is not PostgreSQL's bin directory: it has no initdb");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres | echo "postgres (PostgreSQL) 13.4" | does not contain PostgreSQL 14 or later
          initdb   | echo one; echo two; exit 1        | initdb failed: one two
          """)
  void unsupportedOrFailingProgramIsRejected(String program, String script, String expectedMessage)
      throws IOException {
    Path fake = bin.resolve(program);
    Files.delete(fake);
    Files.writeString(fake, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(fake, PosixFilePermissions.fromString("rwxr-xr-x"));

    assertInputError(ChildProcess.run(buildCommand("deadlock"))).contains(expectedMessage);
  }

  private static CommandResult connectToPrimary(Path sandbox, int user) {
    var psql =
        new ProcessBuilder("setpriv", "--reuid=" + user, "--regid=" + user, "--clear-groups");
    psql.command().add(PostgresInstallation.getBinDirectory().resolve("psql").toString());
    psql.command().addAll(List.of("-h", sandbox.toString(), "-XAtc", "show listen_addresses"));
    psql.environment().clear();
    psql.environment().put("PGUSER", "postgres");
    return ChildProcess.run(psql.directory(sandbox.getParent().toFile()));
  }

  private Path writeScenarioFile(String steps) throws IOException {
    return Files.writeString(
        home.resolve("test.yaml"),
        "{description: A test., sessions: {a: standby, b: primary}, steps: [" + steps + "]}");
  }

  /** Builds a command that has its own process group and temporary directory. */
  private ProcessBuilder buildCommand(Object... scenarios) {
    ProcessBuilder command = WalsimLauncher.buildCommand("scenario", "--postgres", bin);
    command.command(
        Stream.of(
                Stream.of("setsid", "env", "--default-signal=INT"),
                command.command().stream(),
                Stream.of(scenarios))
            .flatMap(words -> words.map(Object::toString))
            .toList());
    WalsimLauncher.addJavaOption(command, "-Djava.io.tmpdir=" + temporaryDirectory);
    return command;
  }

  private Optional<Path> findSandboxFile(String name) {
    return FileIo.listDirectory(temporaryDirectory).stream()
        .map(sandbox -> sandbox.resolve(name))
        .filter(Files::exists)
        .findFirst();
  }
}

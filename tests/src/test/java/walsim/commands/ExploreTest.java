package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** Tests the command lines of {@code explore} and {@code scenario}. */
class ExploreTest {
  private static final String RACE = "unlink-page-backward-scan/race";
  private static final String VARIANT = "--variant=unlink-one-page-at-a-time";
  private static final Path VERSION_1_SCHEDULE =
      Path.of("src/test/resources/version-1/unlink.schedule.json");

  @TempDir Path directory;

  @Test
  void scheduleOfAnotherScenarioIsRejected() {
    CommandResult found =
        InProcessWalsim.run("explore", RACE, VARIANT, "--save", directory, "--json");
    String schedule =
        WalsimLauncher.parse(found.out()).getObjects("violations").get(0).getString("schedule");

    CommandResult other = InProcessWalsim.run("explore", "deadlock", "--schedule", schedule);

    assertThat(other.exitCode()).isEqualTo(2);
    assertThat(other.err()).contains("does not match deadlock");
  }

  @Test
  void mutuallyExclusiveVariantsAreRejected() {
    CommandResult both =
        InProcessWalsim.run(
            "explore",
            RACE,
            "--variant=import-xmin-shared-lock",
            "--variant=import-xmin-exclusive-lock");

    assertThat(both.exitCode()).isEqualTo(2);
    assertThat(both.err()).contains("are mutually exclusive");
  }

  @Test
  void printedCommandReproducesViolationOnlyWithVariant() {
    CommandResult found =
        InProcessWalsim.run("explore", RACE, VARIANT, "--save", directory, "--json");
    JsonDocument violation = WalsimLauncher.parse(found.out()).getObjects("violations").get(0);

    CommandResult replay =
        InProcessWalsim.run(
            (Object[])
                (violation.getString("command").substring("walsim ".length()) + " --json")
                    .split(" ", -1));

    assertThat(List.of(found.exitCode(), replay.exitCode())).containsOnly(1);
    assertThat(WalsimLauncher.parse(replay.out()).getObjects("violations"))
        .containsExactly(violation);
    assertThat(
            InProcessWalsim.run("explore", RACE, "--schedule", violation.getString("schedule"))
                .assertSuccess()
                .out())
        .contains("no violation");
  }

  @Test
  void fuzzerSavesScenarioThatReproducesViolation() throws IOException {
    CommandResult found =
        InProcessWalsim.run(
            "explore",
            "--variant=running-xacts-duplicate-xid",
            "--worlds=1000",
            "--save",
            directory,
            "--json");
    JsonDocument violation = WalsimLauncher.parse(found.out()).getObjects("violations").get(0);

    CommandResult replay =
        InProcessWalsim.run(
            (Object[]) violation.getString("command").substring("walsim ".length()).split(" ", -1));

    assertThat(List.of(found.exitCode(), replay.exitCode())).containsOnly(1);
    assertThat(replay.out()).contains(violation.getString("message"), "ran as it was saved");
    assertThat(Files.readString(Path.of(violation.getString("scenario"))))
        .isEqualTo(violation.getString("source"));

    Path moved = Files.createDirectory(directory.resolve("moved"));
    for (String key : List.of("scenario", "schedule")) {
      Path saved = Path.of(violation.getString(key));
      Files.move(saved, moved.resolve(saved.getFileName()));
    }
    assertThat(
            InProcessWalsim.run(
                    "explore",
                    "--schedule",
                    moved.resolve(Path.of(violation.getString("schedule")).getFileName()))
                .out())
        .contains(violation.getString("message"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--worlds=1", "deadlock"})
  void invalidSaveOptionIsRejectedBeforeSearch(String subject) {
    CommandResult result = InProcessWalsim.run("explore", subject, "--save=a", "--save=b");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--save is given more than once");
  }

  @Test
  void fuzzerReportsReachedAndUnreachedPoints() {
    assertThat(InProcessWalsim.run("explore", "--worlds=10", "--shard=2/3").assertSuccess().out())
        .contains(
            "3 generated scenarios",
            "promotion-recovery-over in 3 scenarios",
            "Unreached",
            "apply-spools-prepare");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--shard=0/2 | is not I/N",
        "--shard=3/2 | is not I/N",
        "--shard=half | is not I/N",
        "--worlds=0 | outside the valid range",
        "--preemptions=1 | needs a scenario",
        "deadlock --shard=1/2 | cannot be combined with a scenario"
      })
  void invalidFuzzerOptionIsRejected(String commandArguments, String expectedMessage) {
    assertInputError(directory, (Object[]) ("explore " + commandArguments).split(" ", -1))
        .contains(expectedMessage);
  }

  @Test
  void version1ScheduleReplays() {
    CommandResult result = InProcessWalsim.run("explore", "--schedule", VERSION_1_SCHEDULE);

    assertThat(result.out())
        .contains("could not find left sibling of block 2", "ran as it was saved");
  }

  @Test
  void timedOutSearchIsReportedAsNotExhausted() {
    assertThat(InProcessWalsim.run("explore", RACE, "--time=0").assertSuccess().out())
        .contains("NOT exhausted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "version" : 1     | "version" : 2 | has format version 2
          walsim schedule   | other         | is not a walsim schedule
          "turns" : [       | "turns" : (   | line 7, is not a walsim schedule
          "turns" : [       | "turns" : [3, | has the wrong type
          "seed" : 0        | "seed" : "x"  | a number as "seed"
          "actor"           | "acter"       | turn 1: expected an "actor"
          """)
  void malformedScheduleIsRejected(String from, String to, String expectedMessage)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("s.json"), Files.readString(VERSION_1_SCHEDULE).replace(from, to));

    assertInputError(directory, "explore", "--schedule", file)
        .contains(file.toString(), expectedMessage);
  }

  @ParameterizedTest
  @MethodSource("listInstalledJdks")
  void outputIsIdenticalAcrossJvms(Path jdk) {
    for (String command :
        List.of(
            "scenario --all --seed=7",
            "explore --worlds=20",
            "explore unlink-page-backward-scan --seed=7 " + VARIANT + " --save=" + directory)) {
      Object[] commandArguments = command.split(" ", -1);
      ProcessBuilder other = WalsimLauncher.buildCommand(commandArguments);
      other.environment().put("JAVA_HOME", jdk.toString());

      assertThat(removeElapsedTime(ChildProcess.run(other)))
          .isEqualTo(removeElapsedTime(WalsimLauncher.run(commandArguments)));
    }
  }

  /** Returns the running JDK, and each JDK of version 25 or later in the same parent directory. */
  static Stream<Path> listInstalledJdks() {
    return FileIo.listDirectory(Path.of(System.getProperty("java.home")).getParent()).stream()
        .filter(jdk ->
            Files.isExecutable(jdk.resolve("bin/java")) && Files.exists(jdk.resolve("release")))
        .filter(jdk ->
            FileIo.readLines(jdk.resolve("release")).stream()
                .anyMatch(line -> line.matches("JAVA_VERSION=\"(2[5-9]|[3-9]\\d).*")))
        .map(jdk -> FileIo.call(jdk::toRealPath))
        .distinct();
  }

  private static CommandResult removeElapsedTime(CommandResult result) {
    assertThat(result.out()).containsAnyOf("reader", "generated scenario");
    return new CommandResult(
        result.exitCode(), result.out().replaceAll("(?m) in [\\d.]+ s$", ""), result.err());
  }
}

package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;

/** Runs a copy of the launcher with shell scripts in place of {@code java} and {@code mvn}. */
class LauncherTest {
  private static final Path LAUNCHER = Path.of("../walsim");
  private static final String LIBRARY = "replay/src/dist/lib/launch.bash";
  private static final Pattern COMPILE_COMMAND =
      Pattern.compile("CompileCommand=(?!quiet\\b)([^\\s'\"]+)");
  private static final Pattern METHOD_PATTERN =
      Pattern.compile("\\w+,([\\w.]+)\\.([\\w$*]+)::([\\w*]+)");

  private static final String FAKE_JAVA =
      """
      #!/usr/bin/env bash
      for argument in "$@"; do
        case $argument in
          -version) echo 'openjdk version "25"'; exit ;;
          -XX:AOTCacheOutput=*)
            [[ $* != *TieredStopAtLevel* ]] || exit 1
            echo 'walsim: training step' >&2
            echo 'JVM diagnostic'
            echo cache >"${argument#*=}"
            exit "$TRAINING_EXIT_CODE" ;;
        esac
      done
      echo "$@"
      """;

  @TempDir Path root;

  @BeforeEach
  void createProject() throws IOException {
    writeScript("walsim", Files.readString(LAUNCHER));
    writeScript(LIBRARY, Files.readString(Path.of("..", LIBRARY)));
    writeScript("bin/java", FAKE_JAVA);
    writeScript("bin/mvn", "#!/bin/sh\n");
    for (String file :
        List.of("pom.xml", "added/pom.xml", "added/src/main/A.java", "tests/pom.xml")) {
      writeScript(file, "");
    }
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        setAge(file, 120);
      }
    }
    setAge(writeScript("replay/target/walsim.jar", ""), 60);
  }

  @Test
  void everyCompileCommandMatchesAMethod() throws IOException {
    String text =
        Files.readString(Path.of("..", LIBRARY))
            + Files.readString(Path.of("..", LIBRARY).resolveSibling("node.options"));

    assertThat(text).containsPattern(COMPILE_COMMAND);
    assertThat(findUnmatchedCompileCommands(text)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "inline,walsim.wal.RemovedClass::*",
        "inline,walsim.wal.Bytes::removedMethod",
        "inline,walsim.wal.record.*::removed*",
        "inline,walsim.$variable"
      })
  void compileCommandThatMatchesNoMethodIsDetected(String command) {
    assertThat(findUnmatchedCompileCommands("'-XX:CompileCommand=" + command + "'"))
        .containsExactly(command);
  }

  @Test
  void trainingRunReportsProgressOnceAndItsCacheIsUsed() {
    CommandResult firstRun = runLauncher(0, "status");
    CommandResult secondRun = runLauncher(0, "status");

    assertThat(firstRun.err())
        .contains("walsim: training step")
        .doesNotContain("JVM diagnostic", "failed");
    assertThat(firstRun.out()).contains("-XX:AOTCache=").hasLineCount(1);
    assertThat(secondRun.err()).isEmpty();
  }

  /** The training run of servers listens on a socket, which only a listening node may cause. */
  @ParameterizedTest
  @CsvSource({
    "primary --data d, nodes",
    "primary --data d --listen d, servers",
    "standby --data d --port=0, servers"
  })
  void onlyListeningNodesUseTheCacheOfServers(String commandLine, String expectedGroup) {
    assertThat(runLauncher(0, commandLine).out()).contains("/" + expectedGroup + ".aot ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"replay/target/walsim.jar", "bin/java"})
  void upgradeThatInstallsAnOlderFileTimeRebuildsTheCache(String file) throws IOException {
    runLauncher(0, "status");
    setAge(root.resolve(file), 90);

    assertThat(runLauncher(0, "status").err()).contains("walsim: training step");
  }

  @Test
  void failedTrainingRunIsReportedOnceAndTheCommandRunsWithoutACache() {
    CommandResult firstRun = runLauncher(3, "status");

    assertThat(firstRun.err()).contains("the AOT training run failed", "nodes.aot.log");
    assertThat(root.resolve("replay/target/nodes.aot.log")).content().contains("JVM diagnostic");
    assertThat(firstRun.out()).endsWith("status\n").doesNotContain("-XX:AOTCache=");
    assertThat(runLauncher(3, "status").err()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--help", "help replay", "replay --help", "--version", "-V"})
  void helpAndVersionSkipTheTrainingRun(String commandLine) {
    CommandResult result = runLauncher(0, commandLine);

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).endsWith(commandLine + "\n");
  }

  @ParameterizedTest
  @CsvSource({
    "status, 0, true",
    "dump WAL, 4, true",
    "replay WAL --base b, 1, true",
    "replay WAL, 0, false",
    "replay WAL, 5, false",
    "replay WAL --follow, 1, false",
    "replay WAL other, 1, false",
    "verify WAL, 1, false"
  })
  void onlyShortCommandsOmitTheOptimizingCompiler(
      String commandLine, int segmentCount, boolean isShort) throws IOException {
    Path wal = Files.createDirectory(root.resolve("wal"));
    for (int segment = 1; segment <= segmentCount; segment++) {
      Files.createFile(wal.resolve("%08X%016X".formatted(1, segment)));
    }

    CommandResult result = runLauncher(0, commandLine.replace("WAL", wal.toString()));

    assertThat(result.out().contains("-XX:TieredStopAtLevel=1")).isEqualTo(isShort);
    assertThat(result.out().contains("-XX:CompileCommand=inline")).isNotEqualTo(isShort);
    assertThat(result.err()).doesNotContain("failed");
  }

  @ParameterizedTest
  @CsvSource({
    "pom.xml, true",
    "added/pom.xml, true",
    "added/src/main/A.java, true",
    "tests/pom.xml, false"
  })
  void changeInAnyModuleExceptTestsRebuildsTheJar(String file, boolean expectsBuild)
      throws IOException {
    setAge(root.resolve(file), 30);

    assertThat(runLauncher(0, "--version").err().contains("walsim: building"))
        .isEqualTo(expectsBuild);
  }

  private static List<String> findUnmatchedCompileCommands(String text) {
    return COMPILE_COMMAND
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .filter(command -> !hasMatchingMethod(command))
        .toList();
  }

  private static boolean hasMatchingMethod(String command) {
    Matcher parts = METHOD_PATTERN.matcher(command);
    if (!parts.matches()) {
      return false;
    }
    String classRegex = convertToRegex(parts.group(1) + "." + parts.group(2));
    String methodRegex = convertToRegex(parts.group(3));
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(parts.group(1));
    return classes.stream()
        .filter(type -> type.getName().matches(classRegex))
        .flatMap(type -> type.getMethods().stream())
        .anyMatch(method -> method.getName().matches(methodRegex));
  }

  private static String convertToRegex(String glob) {
    return Pattern.quote(glob).replace("*", "\\E.*\\Q");
  }

  private CommandResult runLauncher(int trainingExitCode, String commandLine) {
    var command = new ArrayList<>(List.of("bash", root.resolve("walsim").toString()));
    command.addAll(List.of(commandLine.split(" ", -1)));
    var builder = new ProcessBuilder(command);
    builder.environment().remove("JAVA_OPTS");
    builder.environment().put("JAVA_HOME", root.toString());
    builder.environment().put("PATH", root.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().put("TRAINING_EXIT_CODE", Integer.toString(trainingExitCode));
    return ChildProcess.run(builder).assertSuccess();
  }

  private Path writeScript(String name, String contents) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, contents);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private static void setAge(Path file, int ageSeconds) throws IOException {
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(ageSeconds)));
  }
}

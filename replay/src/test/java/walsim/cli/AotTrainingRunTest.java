package walsim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AotTrainingRunTest {
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private final AotTrainingRun trainingRun =
      new AotTrainingRun(new Console(OutputStream.nullOutputStream(), stderr, false));

  @ParameterizedTest
  @CsvSource({
    "nodes, promotion",
    "servers, clients",
    "wal, conflicts",
    "tables, changes",
    "scenarios, explore"
  })
  void groupSucceedsAndLogsItsSteps(String group, String expectedStep) {
    int exitCode = trainingRun.runGroup(group);

    assertThat(stderr.toString(UTF_8).lines())
        .contains("walsim: training run: " + expectedStep)
        .allMatch(line -> line.startsWith("walsim: training run: "));
    assertThat(exitCode).isZero();
  }

  @Test
  void failedCommandIsLoggedWithItsErrorAndSetsTheExitCode(@TempDir Path directory) {
    Path missing = directory.resolve("missing");

    trainingRun.runCommand("status", "--data", missing);

    assertThat(stderr.toString(UTF_8))
        .contains("training run failed: \"status --data " + missing + "\" exited with code 2")
        .contains(missing + " does not exist");
    assertThat(trainingRun.getExitCode()).isEqualTo(3);
  }
}

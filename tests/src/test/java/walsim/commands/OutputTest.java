package walsim.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.cli.Main;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;

/** Write errors on standard output, and control characters in JSON. */
class OutputTest {
  private static final String WAL = "src/test/recordings/15/wal";

  private static CommandResult runWithOutput(String commandLine, OutputStream out) {
    var err = new ByteArrayOutputStream();
    int exitCode = Main.execute(commandLine.replace("WAL", WAL).split(" "), out, err);
    return new CommandResult(exitCode, "", err.toString(UTF_8));
  }

  @EnabledOnOs(OS.LINUX)
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--help",
        "--version",
        "replay WAL --json",
        "conflicts WAL",
        "conflicts --names-query",
        "dump WAL",
        "dump WAL --json",
        "dump WAL --stats",
        "scenario deadlock"
      })
  void fullOutputIsExitCode2(String commandLine) throws IOException {
    try (var full = new FileOutputStream("/dev/full")) {
      CommandResult result = runWithOutput(commandLine, full);

      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).hasLineCount(1).contains("could not write to standard output");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--help", "conflicts WAL", "dump WAL", "dump WAL --json"})
  void closedPipeIsNoError(String commandLine) throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream closedPipe = Channels.newOutputStream(pipe.sink())) {
      assertThat(runWithOutput(commandLine, closedPipe).assertSuccess().err()).isEmpty();
    }
  }

  @Test
  void jsonEscapesControlCharactersAndKeepsItsValues(@TempDir Path directory) throws IOException {
    String name = "x\u007f\u009b[31m\u202e\u2066\u2028\udb40\udc41\u00e9";
    Path queries =
        Files.writeString(
            directory.resolve("queries.csv"), "name,database,duration\n" + name + ",5,1s\n");

    String json =
        InProcessWalsim.run("conflicts", WAL, "--queries", queries, "--json").assertSuccess().out();

    assertThat(json).contains("x\\u007f\\u009b[31m\\u202e\\u2066\\u2028\\udb40\\udc41\u00e9");
    assertThat(WalsimLauncher.parse(json).getObjects("forecasts").getFirst().getString("query"))
        .isEqualTo(name);
  }
}

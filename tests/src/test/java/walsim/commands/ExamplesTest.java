package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;

/**
 * Runs the commands of each documentation page in a shell. {@link ManualTest} checks the traces in
 * docs/races.
 */
class ExamplesTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|console|yaml)\n(.*?)```");

  /** Matches the commands that need the user's files, code or servers, or that run for minutes. */
  private static final Pattern ONLY_PARSED =
      Pattern.compile("/path/to|conflicts |--postgres|--time 10min|--worlds|commit-log-set-late");

  private static final Pattern FOREGROUND_NODE_COMMAND =
      Pattern.compile("walsim (primary|standby|subscriber) --data (\\w+)(?!.*--duration)\\b");

  private final Map<String, LiveNode> nodes = new HashMap<>();

  @TempDir Path directory;

  @AfterEach
  void killNodes() {
    nodes.values().forEach(LiveNode::close);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/commands.md",
        "docs/formats.md",
        "docs/blind-search.md",
        "docs/own-race.md",
        "docs/conflicts.md",
        "docs/postgres.md"
      })
  void everyDocumentedCommandExitsAsExpected(String page) throws IOException {
    Files.createSymbolicLink(
        directory.resolve("walsim"), Path.of(WalsimLauncher.buildCommand().command().get(0)));
    var commands = new ArrayList<String>();
    for (MatchResult block :
        BLOCK.matcher(Files.readString(Path.of("..", page))).results().toList()) {
      if (block.group(1).equals("yaml")) {
        Files.writeString(directory.resolve("commit-order.yaml"), block.group(2));
      }
      block
          .group(2)
          .lines()
          .map(line -> line.replaceAll("^\\$ | +#.*", ""))
          .filter(line -> line.startsWith("./walsim "))
          .forEach(commands::add);
    }

    assertThat(commands).isNotEmpty().allSatisfy(this::runDocumentedCommand);
  }

  private void runDocumentedCommand(String command) {
    Matcher nodeCommand = FOREGROUND_NODE_COMMAND.matcher(command);
    if (ONLY_PARSED.matcher(command).find()) {
      InProcessWalsim.run(
              (Object[]) (command.replaceAll("^\\S+ | \\|.*", "") + " --help").split(" +", -1))
          .assertSuccess();
    } else if (nodeCommand.find()) {
      Optional.ofNullable(nodes.get(nodeCommand.group(2)))
          .ifPresent(running -> running.process().stop().assertSuccess());
      // A workload without a rate would take the CPU from the page's later commands.
      String limitedCommand = command.replace("walsim primary", "walsim primary --rate 100");
      var node =
          new LiveNode(
              directory.resolve(nodeCommand.group(2)),
              new ChildProcess(buildShellCommand("exec " + limitedCommand)));
      Optional.ofNullable(nodes.put(nodeCommand.group(2), node)).ifPresent(LiveNode::close);
      node.awaitStatus(status -> status.getBoolean("open"));
    } else {
      // A shorter failover exercises the same options.
      CommandResult result =
          ChildProcess.run(
              buildShellCommand(
                  command.replace("walsim failover", "walsim failover --duration 500ms")));
      assertThat(result.exitCode())
          .as("%s\n%s", command, result)
          .isEqualTo(command.contains("--variant") ? 1 : 0);
    }
  }

  private ProcessBuilder buildShellCommand(String command) {
    return WalsimLauncher.buildCommand()
        .command("bash", "-o", "pipefail", "-c", command)
        .directory(directory.toFile());
  }
}

package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.Lsn;

/** Nodes on a small file system of their own, in a mount namespace that ends with the test. */
@EnabledOnOs(OS.LINUX)
class FullDiskTest {
  private Path mountPoint;
  private Path root;
  private ChildProcess namespaceProcess;

  @BeforeEach
  void mountFileSystem(@TempDir Path directory) throws IOException {
    root = directory;
    mountPoint = Files.createDirectory(root.resolve("small"));
    String script =
        "unshare -rm sh -c 'mount -t tmpfs -o size=200m none \"$0\" && echo mounted && exec sleep 1h' \"$0\"";
    namespaceProcess =
        new ChildProcess(new ProcessBuilder("sh", "-c", "exec " + script, mountPoint.toString()));
    namespaceProcess.waitUntil(
        () -> !namespaceProcess.isAlive() || namespaceProcess.readStdout().contains("mounted"));
    assumeTrue(namespaceProcess.isAlive(), "this user cannot make a mount namespace");
  }

  @AfterEach
  void unmountFileSystem() {
    namespaceProcess.close();
  }

  private ChildProcess startInNamespace(ProcessBuilder command) {
    command.command(
        Stream.concat(
                Stream.of(
                    "nsenter",
                    "-U",
                    "-m",
                    "--preserve-credentials",
                    "-t",
                    Long.toString(namespaceProcess.pid())),
                command.command().stream())
            .toList());
    return new ChildProcess(command);
  }

  private CommandResult runShellScript(String script) {
    try (ChildProcess running =
        startInNamespace(new ProcessBuilder("sh", "-c", script, mountPoint.toString()))) {
      return running.waitForExit();
    }
  }

  /**
   * Fills the disk under a running node, restarts it on the full disk, and again with free space.
   */
  private JsonDocument fillDiskAndRecover(Consumer<ChildProcess> recovered, Object... command) {
    try (ChildProcess node = startInNamespace(WalsimLauncher.buildCommand(command))) {
      node.waitUntil(() -> node.readStderr().contains("records/s"));
      assertThat(runShellScript("cat /dev/zero > \"$0/filler\"").err()).contains("No space left");
      assertStoppedByFullDisk(node.waitForExit());
    }
    try (ChildProcess node = startInNamespace(WalsimLauncher.buildCommand(command))) {
      assertStoppedByFullDisk(node.waitForExit());
    }
    runShellScript("rm \"$0/filler\"").assertSuccess();
    try (ChildProcess node = startInNamespace(WalsimLauncher.buildCommand(command))) {
      node.waitUntil(() -> node.readStderr().matches("(?s).*\\d\\d scans.*"));
      recovered.accept(node);
      return WalsimLauncher.parse(node.stop().assertSuccess().out());
    }
  }

  private void assertStoppedByFullDisk(CommandResult result) {
    assertThat(result.exitCode()).as(result.err()).isEqualTo(2);
    assertThat(
            result
                .err()
                .lines()
                .filter(line -> !line.matches(".*(records/s|trying again|waiting for a node).*")))
        .singleElement(InstanceOfAssertFactories.STRING)
        .contains(mountPoint.toString())
        .contains("MB free", "wal_keep_size");
  }

  /** Leaves {@code freeMegabytes} of the 200 MB, of which nodes keep 32 MB free by default. */
  private void fillDiskUntil(int freeMegabytes) {
    runShellScript(
            "head -c $(( ($(df -m --output=avail \"$0\" | tail -1) - "
                + freeMegabytes
                + ") * 1048576 )) /dev/zero >> \"$0/filler\"")
        .assertSuccess();
  }

  private CommandResult runInNamespace(Object... command) {
    try (ChildProcess running = startInNamespace(WalsimLauncher.buildCommand(command))) {
      return running.waitForExit();
    }
  }

  private void assertStopsCleanly(CommandResult result, Path node) {
    assertStoppedByFullDisk(result);
    assertThat(result.err()).contains("stopped cleanly");
    runShellScript("test -s " + node.resolve("status.json")).assertSuccess();
    assertThat(runShellScript("df -m --output=avail \"$0\" | tail -1").out().strip())
        .asInt()
        .isGreaterThan(16);
  }

  @Test
  void primaryStopsCleanlyWhileSpaceIsLeftAndWalKeepSizeLetsItContinue() {
    Path node = mountPoint.resolve("node");
    fillDiskUntil(44);

    assertStopsCleanly(runInNamespace("primary", "--data", node, "--set=fsync=off"), node);

    // Each start begins a queue file, so that the first one can then be removed.
    CommandResult restarted =
        runInNamespace(
            "primary",
            "--data",
            node,
            "--set=wal_keep_size=0",
            "--workload=idle",
            "--duration=1s",
            "--json");
    JsonDocument last = WalsimLauncher.parse(restarted.assertSuccess().out());
    assertThat(last.getLong("acknowledgedCommits")).isPositive();
    assertThat(last.getLong("lostCommits")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"standby", "subscriber"})
  void followerStopsCleanlyWhileSpaceIsLeftAndRestarts(String role) {
    Path node = mountPoint.resolve("node");
    fillDiskUntil(37);
    try (var nodes = new LiveNodeGroup(root, "--set=fsync=off")) {
      LiveNode primary = nodes.startNode("primary", "primary", "--workload=transfers", "--rate=10");
      Object[] command = {role, "--data", node, "--follow", primary.data()};
      try (ChildProcess follower = startInNamespace(WalsimLauncher.buildCommand(command))) {
        follower.waitUntil(() -> follower.readStderr().matches("(?s).*(\\d scans|table ready).*"));
        primary.stop();
        primary = nodes.startNode("primary", "primary", "--workload=transfers");

        assertStopsCleanly(follower.waitForExit(), node);
      }
      primary.stop();
      runShellScript("rm \"$0/filler\"").assertSuccess();

      runInNamespace(role, "--data", node, "--follow", primary.data(), "--duration=0")
          .assertSuccess();
    }
  }

  @Test
  void baseBackupStopsWhileSpaceIsLeftAndLeavesNothing() {
    try (var nodes = new LiveNodeGroup(root, "--set=fsync=off")) {
      LiveNode primary =
          nodes.startNode("primary", "primary", "--set=wal_consistency_checking=all");
      primary.awaitStatus(status -> status.getLsn("endLsn") > Lsn.parse("0/10800000"));
      primary.stop();
      fillDiskUntil(36);

      assertStoppedByFullDisk(
          runInNamespace(
              "standby", "--data", mountPoint.resolve("node"), "--follow", primary.data()));

      assertThat(runShellScript("ls \"$0\"").out()).isEqualTo("filler\n");
    }
  }

  @Test
  void primaryStopsAndLaterRecoversEveryAcknowledgedCommit() {
    JsonDocument last =
        fillDiskAndRecover(
            _ -> {},
            "primary",
            "--data",
            mountPoint.resolve("node"),
            "--readers=1",
            "--rate=500",
            "--json");

    assertThat(last.getLong("acknowledgedCommits")).isPositive();
    assertThat(last.getLong("lostCommits")).isZero();
  }

  @Test
  void standbyStopsAndLaterCatchesUp() {
    try (var primary = LiveNode.startPrimary(root.resolve("primary"))) {
      Consumer<ChildProcess> catchUp =
          node -> {
            String end = primary.stop().getString("endLsn");
            node.waitUntil(() -> node.readStderr().contains("standby " + end + " "));
          };
      JsonDocument last =
          fillDiskAndRecover(
              catchUp,
              "standby",
              "--data",
              mountPoint.resolve("node"),
              "--follow",
              primary.data(),
              "--set=max_standby_streaming_delay=100ms",
              "--set=max_standby_archive_delay=100ms",
              "--json");

      assertThat(last.getString("replayLsn"))
          .isEqualTo(LiveNode.getStatus(primary.data()).getString("endLsn"));
    }
  }
}

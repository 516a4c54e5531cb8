package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** Ctrl-C, SIGTERM and SIGKILL during startup and during a failover. */
class SignalTest {
  @TempDir Path data;

  @Test
  void sigtermDuringTheStartStopsANodeCleanly() {
    try (var primary = LiveNode.startPrimary(data)) {
      primary.process().waitUntil(() -> Files.exists(data.resolve("walsim.lock")));

      assertThat(primary.stop().getObject("records").getLong("XLOG/CHECKPOINT_SHUTDOWN"))
          .isPositive();
    }
  }

  @Test
  void sigtermEndsTheWaitForAnUpstreamAndCreatesNoFiles() {
    try (var standby = LiveNode.startStandby(data.resolve("standby"), data.resolve("primary"))) {
      standby
          .process()
          .waitUntil(() -> standby.process().readStderr().contains("waiting for a node"));

      CommandResult result = standby.process().stop().assertSuccess();

      assertThat(WalsimLauncher.parse(result.out()).fields()).containsEntry("running", false);
      assertThat(data).isEmptyDirectory();
    }
  }

  /** A terminal sends SIGINT to the whole process group, and so to both nodes as well. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void sigintEndsTheLoadEarlyAndTheFailoverIsStillAudited() {
    ProcessBuilder command =
        WalsimLauncher.buildCommand("failover", "--duration=1h", "--data", data);
    var words = new ArrayList<>(List.of("setsid", "env", "--default-signal=INT"));
    words.addAll(command.command());
    WalsimLauncher.addJavaOption(command.command(words), "-Dwalsim.terminal=true");
    try (var failover = new ChildProcess(command)) {
      failover.waitUntil(() -> failover.readStderr().contains(" conflict"));
      ChildProcess.run(new ProcessBuilder("bash", "-c", "kill -INT -- -" + failover.pid()))
          .assertSuccess();

      CommandResult result = failover.waitForExit().assertSuccess();

      assertThat(result.out()).containsPattern("Failover +ok").contains("onto timeline 2");
      assertThat(result.err().lines().filter(line -> line.contains("records/s")))
          .as("the live line, which replaces itself")
          .allMatch(line -> line.startsWith("\033[K"))
          .anyMatch(line ->
              line.matches(
                  ".*standby 0/\\w+  lag \\S+ kB  \\S+ records/s  \\S+ scans?  \\S+ conflict.*"));
    }
  }

  @Test
  void nodesExitWhenTheirFailoverIsKilled(@TempDir Path scratch) {
    ProcessBuilder command =
        WalsimLauncher.buildCommand("failover", "--duration=1h", "--data", data);
    WalsimLauncher.addJavaOption(command, "-Djava.io.tmpdir=" + scratch);
    try (var failover = new ChildProcess(command)) {
      failover.waitUntil(new NodeDirectory(data.resolve("standby"))::isNode);
      List<ProcessHandle> nodes =
          ProcessHandle.of(failover.pid()).orElseThrow().children().toList();
      assertThat(nodes).hasSize(2);

      failover.kill();

      for (String name : List.of("primary", "standby")) {
        waitUntil(() -> !new NodeDirectory(data.resolve(name)).isRunning());
        assertThat(LiveNode.getStatus(data.resolve(name)).fields()).containsEntry("running", false);
      }
      waitUntil(() -> FileIo.listDirectory(scratch).isEmpty());
    }
  }

  @Test
  void temporaryNodesOfKilledFailoversAreDeleted() {
    try (ChildProcess abandoned = startFailoverInTempDirectory(1)) {
      List<ProcessHandle> nodes =
          ProcessHandle.of(abandoned.pid()).orElseThrow().children().toList();
      Path abandonedDirectory = FileIo.listDirectory(data).getFirst();
      try (ChildProcess concurrent = startFailoverInTempDirectory(2)) {
        assertThat(abandonedDirectory).as("the directory of a running failover").exists();
        // Suspended nodes cannot delete the directory before they are killed.
        for (ProcessHandle node : nodes) {
          ChildProcess.run(new ProcessBuilder("bash", "-c", "kill -STOP " + node.pid()))
              .assertSuccess();
        }
        abandoned.kill();
        nodes.forEach(ProcessHandle::destroyForcibly);
        concurrent.kill();
      }
      waitUntil(() -> FileIo.listDirectory(data).equals(List.of(abandonedDirectory)));
    }

    ChildProcess.run(createFailoverInTempDirectory("--duration=0")).assertSuccess();

    assertThat(data).isEmptyDirectory();
  }

  /** Returns once {@code data} holds {@code expectedCount} failovers, each with a standby. */
  private ChildProcess startFailoverInTempDirectory(int expectedCount) {
    var failover = new ChildProcess(createFailoverInTempDirectory("--duration=1h"));
    failover.waitUntil(() ->
        FileIo.listDirectory(data).stream()
                .filter(scratch -> new NodeDirectory(scratch.resolve("standby")).isNode())
                .count()
            == expectedCount);
    return failover;
  }

  private ProcessBuilder createFailoverInTempDirectory(String duration) {
    ProcessBuilder command = WalsimLauncher.buildCommand("failover", "--workload=idle", duration);
    WalsimLauncher.addJavaOption(command, "-Djava.io.tmpdir=" + data);
    return command;
  }

  private static void waitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(20_000_000);
    }
  }
}

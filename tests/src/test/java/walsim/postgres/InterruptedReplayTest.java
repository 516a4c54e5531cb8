package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.runtime.live.Processes;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** A replay that a signal ends leaves no real page behind. */
@EnabledOnOs(OS.LINUX)
class InterruptedReplayTest {
  @TempDir Path directory;

  @Test
  void killLeavesNoScratchFile() throws IOException {
    Process replay = startReplay("--set", "shared_buffers=64");

    waitUntil(replay, () -> hasUnlinkedScratchFile(replay));
    Processes.awaitExit(replay.destroyForcibly());

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void terminationRemovesIncompleteOutput() throws IOException {
    Path pages = directory.resolve("pages");
    Process replay = startReplay("--write-pages", pages.toString());

    waitUntil(replay, () -> Files.exists(pages));
    replay.destroy();

    assertThat(Processes.awaitExit(replay)).isNotZero();
    assertThat(directory).isEmptyDirectory();
  }

  /** The interpreter makes each phase last long enough to be interrupted. */
  private Process startReplay(String option, String value) throws IOException {
    var fixture = new RecordedWalFixture(18);
    ProcessBuilder command =
        WalsimLauncher.buildCommand(
            "replay",
            fixture.getWalDirectory(),
            "--base",
            fixture.getBaseDirectory(),
            option,
            value);
    command.environment().put("JAVA_OPTS", "-Xint -Djava.io.tmpdir=" + directory);
    return command
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  private static void waitUntil(Process process, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(process.isAlive()).as("the replay is still running").isTrue();
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static boolean hasUnlinkedScratchFile(Process process) {
    List<Path> descriptors =
        FileIo.listDirectory(Path.of("/proc", Long.toString(process.pid()), "fd"));
    for (Path descriptor : descriptors) {
      try {
        if (Files.readSymbolicLink(descriptor).toString().matches(".*walsim-pages.*deleted.")) {
          return true;
        }
      } catch (IOException _) {
        // The process closed this descriptor after it was listed.
      }
    }
    return false;
  }
}

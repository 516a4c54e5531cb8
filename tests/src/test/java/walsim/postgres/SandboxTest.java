package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.runtime.live.Processes;
import walsim.wal.FileIo;
import walsim.wal.InputException;

class SandboxTest {
  /** Starts a server, prints its data directory, and blocks until the JVM is terminated. */
  public static final class SandboxProcess {
    public static void main(String[] arguments) throws InterruptedException {
      System.out.println(
          new Sandbox(PostgresInstallation.getBinDirectory())
              .initdb("held")
              .start()
              .dataDirectory());
      Thread.currentThread().join();
    }
  }

  @Test
  @NeedsPostgres
  void serverListensOnlyInAPrivateDirectoryThatCloseDeletes() throws IOException {
    Path directory;
    ProcessHandle postmaster;
    try (var sandbox = new Sandbox(PostgresInstallation.getBinDirectory())) {
      directory = sandbox.directory();
      PostgresProcess server =
          sandbox.initdb("server").setParameter("listen_addresses", "localhost").start();
      postmaster = findPostmaster(server.dataDirectory());

      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
          .isEqualTo("rwx------");
      assertThat(server.readLog().lines().filter(line -> line.contains("listening on")))
          .singleElement()
          .asString()
          .contains("Unix socket \"" + directory + "/");
    }

    assertThat(postmaster.isAlive()).isFalse();
    assertThat(directory).doesNotExist();
  }

  @Test
  @NeedsPostgres
  void signalToTheJvmStopsTheServerAndDeletesItsFiles() throws IOException {
    Process jvm =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                System.getProperty("java.class.path"),
                SandboxProcess.class.getName())
            .start();
    Path data;
    ProcessHandle postmaster;
    try {
      data = Path.of(jvm.inputReader().readLine());
      postmaster = findPostmaster(data);
    } finally {
      jvm.destroy();
      Processes.awaitExit(jvm);
    }

    assertThat(postmaster.isAlive()).isFalse();
    assertThat(data.getParent()).doesNotExist();
  }

  @Test
  void directoryWithoutPostgresIsRefused(@TempDir Path empty) {
    assertThatThrownBy(() -> new Sandbox(empty))
        .isInstanceOf(InputException.class)
        .hasMessage(empty + " is not PostgreSQL's bin directory: it has no initdb");
  }

  private static ProcessHandle findPostmaster(Path data) {
    String pid = FileIo.readLines(data.resolve("postmaster.pid")).get(0);
    return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import walsim.support.ChildProcess;

/** Records the base backup and WAL on which the launcher trains its ahead-of-time caches. */
final class TrainingRecorder {
  private TrainingRecorder() {}

  /** Writes a tar archive with the directories {@code base} and {@code wal} to the given path. */
  static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    try (var sandbox = new Sandbox(PostgresInstallation.getBinDirectory())) {
      PostgresRecording recording =
          PostgresRecording.record(
              sandbox,
              "training",
              Map.of(),
              client -> {
                client.runScriptResource("training-schema.sql");
                client.runPgbench("-i");
              },
              client -> {
                client.runPgbench("-c 4 -t 2500 --random-seed 1");
                client.runScriptResource("training-load.sql");
              });
      Path contents = Files.createDirectory(sandbox.directory().resolve("contents"));
      Files.move(recording.base().dataDirectory(), contents.resolve("base"));
      Files.move(recording.wal().directory(), contents.resolve("wal"));
      var tar =
          new ProcessBuilder(
              "tar",
              "--create",
              "--use-compress-program=zstd -15",
              "--file=" + file.toAbsolutePath(),
              "--exclude=*.conf",
              "--directory=" + contents,
              "base",
              "wal");
      assertThat(ChildProcess.run(tar).exitCode()).isZero();
    }
  }
}

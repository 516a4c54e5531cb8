package walsim.postgres;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import walsim.wal.FileIo;
import walsim.wal.segment.SegmentFile;

/** The real pgBackRest, aimed at one repository in a sandbox. */
public record PgBackRest(Sandbox sandbox, Path repository, Path configuration) {
  private static final String STANZA = "main";

  public PgBackRest(Sandbox sandbox, Path repository) {
    this(sandbox, repository, Path.of("/dev/null"));
  }

  /** Sets the archive_command of a stopped {@code primary}. */
  public PostgresProcess enableArchiving(PostgresProcess primary) {
    return primary
        .setParameter("archive_mode", "on")
        .setParameter("archive_command", getArchiveCommand());
  }

  String getArchiveCommand(String... options) {
    return String.join(" ", buildCommandLine("archive-push", (Object[]) options)) + " \"$PWD/%p\"";
  }

  /** Runs a {@code command} that connects to {@code primary}, such as {@code backup}. */
  public void runOn(PostgresProcess primary, String command, String... options) {
    var all = new ArrayList<>(List.of(options));
    all.add("--pg1-path=" + primary.dataDirectory());
    all.add("--pg1-port=" + primary.port());
    all.add("--pg1-socket-path=" + sandbox.directory());
    run(command, all.toArray());
  }

  /** Restores into the data directory {@code name}, which is then set up for recovery. */
  public PostgresProcess restore(String name, String... options) {
    PostgresProcess server = sandbox.createServer(name);
    var all = new ArrayList<>(List.of(options));
    all.add("--pg1-path=" + server.dataDirectory());
    all.add("--tablespace-map-all=" + server.dataDirectory() + "-tablespaces");
    run("restore", all.toArray());
    return server;
  }

  String run(String command, Object... options) {
    return sandbox.run("/usr/bin/env", buildCommandLine(command, options).toArray());
  }

  /** The backups' directories, oldest first. */
  List<Path> listBackups() {
    return FileIo.listDirectory(repository.resolve("backup").resolve(STANZA)).stream()
        .filter(directory -> directory.toString().matches(".*\\d[FDI]"))
        .toList();
  }

  /** The archived segments, oldest first. */
  List<Path> listSegments() {
    return BackedUpCluster.listFiles(repository.resolve("archive")).stream()
        .filter(file -> SegmentFile.of(file) != null)
        .toList();
  }

  PgBackRest copy(String name) {
    Path copy = sandbox.directory().resolve(name);
    sandbox.copy(repository, copy);
    return new PgBackRest(sandbox, copy);
  }

  private List<String> buildCommandLine(String command, Object... options) {
    var commandLine =
        new ArrayList<>(
            List.of(
                "pgbackrest",
                command,
                "--config=" + configuration,
                "--stanza=" + STANZA,
                "--repo1-path=" + repository,
                "--log-level-file=off"));
    if (!command.equals("verify")) {
      commandLine.add("--lock-path=" + sandbox.directory().resolve("pgbackrest-locks"));
    }
    Stream.of(options).map(Object::toString).forEach(commandLine::add);
    return commandLine;
  }
}

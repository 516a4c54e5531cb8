package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import walsim.wal.FileIo;

/** The real Barman, aimed at one home directory in a sandbox. */
record Barman(Sandbox sandbox, Path home, PostgresProcess primary) {
  private static final String SERVER = "main";
  static final String RSYNC = "backup_method=local-rsync\nbackup_options=concurrent_backup";

  /** The directory into which the archive_command copies. */
  Path getIncomingDirectory() {
    return home.resolve(SERVER).resolve("incoming");
  }

  /** {@code settings} are lines of the server's configuration. */
  void takeBackup(String settings) {
    run(settings, "archive-wal", SERVER);
    run(settings, "backup", SERVER);
  }

  void archiveWal() {
    run(RSYNC, "archive-wal", SERVER);
  }

  /** Restores {@code backup} into the data directory {@code name}, with its WAL. */
  PostgresProcess recover(Path backup, String name) {
    PostgresProcess server = sandbox.createServer(name);
    run(
        RSYNC,
        "recover",
        "--tablespace="
            + BackedUpCluster.TABLESPACE
            + ":"
            + server.dataDirectory()
            + "-tablespaces",
        SERVER,
        backup.getFileName(),
        server.dataDirectory());
    return server;
  }

  /** The backups' directories, oldest first. */
  List<Path> listBackups() {
    return FileIo.listDirectory(home.resolve(SERVER).resolve("base"));
  }

  Barman copy(String name) {
    Path copy = sandbox.directory().resolve(name);
    sandbox.copy(home, copy);
    return new Barman(sandbox, copy, primary);
  }

  private void run(String settings, Object... arguments) {
    Path configuration = sandbox.directory().resolve("barman.conf");
    String connection =
        "host=" + sandbox.directory() + " port=" + primary.port() + " user=" + Sandbox.SUPERUSER;
    sandbox.writeFile(
        configuration,
        """
        [barman]
        barman_user=%s
        barman_home=%s
        log_file=%s
        path_prefix=%s
        [%s]
        description=test
        conninfo=%s dbname=postgres
        streaming_conninfo=%6$s
        archiver=on
        immediate_checkpoint=true
        compression=pygzip
        %s
        """
            .formatted(
                FileIo.call(() -> Files.getOwner(home)).getName(),
                home,
                sandbox.directory().resolve("barman.log"),
                PostgresInstallation.getBinDirectory(),
                SERVER,
                connection,
                settings));
    sandbox.run(
        "/usr/bin/env",
        Stream.concat(Stream.of("barman", "-c", configuration), Stream.of(arguments)).toArray());
  }
}

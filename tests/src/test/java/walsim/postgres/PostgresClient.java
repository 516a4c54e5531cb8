package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import walsim.wal.FileIo;

/** PostgreSQL's client programs, aimed at one running server. */
public record PostgresClient(Sandbox sandbox, PostgresProcess server) {
  /** Runs a psql script up to its first error, and returns the rows that it printed. */
  public String runSql(String script) {
    Path file = sandbox.directory().resolve("script.sql");
    sandbox.chownToServerUser(FileIo.call(() -> Files.writeString(file, script)));
    return run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-f", file);
  }

  void runScriptResource(String resource) {
    runSql(FileIo.readResource(PostgresClient.class, resource));
  }

  public int readMajorVersion() {
    return Integer.parseInt(
        FileIo.readLines(server.dataDirectory().resolve("PG_VERSION")).getFirst());
  }

  public void runPgbench(String options) {
    run("pgbench", (Object[]) options.split(" "));
  }

  /** A base backup by SQL, for a server that comes without pg_basebackup. */
  public PostgresProcess takeBackupByCopy(String name) {
    return takeBackupAround(name, "");
  }

  /**
   * Like {@link #takeBackupByCopy}, but runs {@code sql} between the backup's start and its copy.
   */
  public PostgresProcess takeBackupAround(String name, String sql) {
    boolean hasOldNames = readMajorVersion() < 15;
    runSql(
        """
        select %3$s;
        %5$s;
        \\! cp -a '%1$s' %2$s && rm %2$s/postmaster.pid
        select rtrim(labelfile, E'\\n') from %4$s \\g %2$s/backup_label
        """
            .formatted(
                server.dataDirectory(),
                name,
                hasOldNames
                    ? "pg_start_backup('copy', true, false)"
                    : "pg_backup_start('copy', true)",
                hasOldNames ? "pg_stop_backup(false, false)" : "pg_backup_stop(false)",
                sql));
    return sandbox.createServer(name);
  }

  public PostgresProcess takeBaseBackup(String name) {
    run("pg_basebackup", "-D", name, "--checkpoint=fast", "--wal-method=none", "--no-sync");
    return sandbox.createServer(name);
  }

  String run(String program, Object... arguments) {
    return sandbox.run(
        program, Stream.concat(Stream.of("-p", server.port()), Stream.of(arguments)).toArray());
  }
}

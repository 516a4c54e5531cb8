package walsim.postgres;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import walsim.wal.InputException;

/** Base backups and rewinds of real servers. */
final class PostgresFileTransfers {
  private static final Set<String> EXCLUDED_FILE_NAMES =
      Set.of("postmaster.pid", "postmaster.opts", "pg_internal.init", "pg_wal", "pg_control");

  /** A standby replays only its own WAL, although it may know the source's timeline already. */
  private static final Map<String, String> LOCAL_RECOVERY_SETTINGS =
      Map.of(
          "primary_conninfo",
          "",
          "restore_command",
          "false",
          "recovery_target_timeline",
          "current");

  private final Sandbox sandbox;
  private final TemplateCluster template;

  PostgresFileTransfers(Sandbox sandbox, TemplateCluster template) {
    this.sandbox = sandbox;
    this.template = template;
  }

  Path getBackupDirectory(String backup) {
    return sandbox.directory().resolve("backup-" + backup);
  }

  /** Leaves no files if {@code source} stops or is promoted meanwhile. */
  void takeBaseBackup(PostgresNode source, Path to) {
    int incarnation = source.getIncarnation();
    try {
      copyRunningServer(source, to);
    } catch (StepFailure | UncheckedIOException e) {
      template.pool().releaseDirectory(to);
      throw e instanceof StepFailure || incarnation == source.getIncarnation()
          ? e
          : StepFailure.ofNode(source.name() + " has stopped during the base backup");
    }
  }

  /** Copies pg_control and then pg_wal last, so that they cover every other copied file. */
  private void copyRunningServer(PostgresNode source, Path to) {
    Path from = source.server().dataDirectory();
    template.pool().releaseDirectory(to);
    boolean isBeforeVersion15 = template.version() < 15;
    try (var connection =
        new SimpleQueryConnection(source.server(), SimpleQueryConnection.DRIVER_NAME)) {
      connection.execute(
          (isBeforeVersion15 ? DriverSql.START_BACKUP_14 : DriverSql.START_BACKUP).format());
      template
          .pool()
          .copyDirectory(
              sandbox,
              from,
              to,
              file ->
                  !EXCLUDED_FILE_NAMES.contains(file.getFileName().toString())
                      && !from.resolve("pg_replslot").equals(file.getParent()));
      sandbox.copy(from.resolve("global/pg_control"), to.resolve("global/pg_control"));
      DriverSql stopSql = isBeforeVersion15 ? DriverSql.STOP_BACKUP_14 : DriverSql.STOP_BACKUP;
      sandbox.writeFile(to.resolve("backup_label"), connection.queryValue(stopSql.format()));
      sandbox.copy(from.resolve("pg_wal"), to.resolve("pg_wal"));
    }
  }

  void restoreBackup(PostgresNode node, String backup) {
    template.pool().releaseDirectory(node.server().dataDirectory());
    template
        .pool()
        .copyDirectory(
            sandbox, getBackupDirectory(backup), node.server().dataDirectory(), _ -> true);
    node.server().enableStandbyMode();
  }

  /** Throws {@link StepFailure} with the output of pg_rewind if that fails. */
  void rewind(PostgresNode node, PostgresNode source) {
    if (!source.evaluateCondition(
        DriverSql.IS_READY_FOR_REWIND.format(source.wal().readLatestTimeline()))) {
      source.queryRows("checkpoint");
    }
    try {
      finishCrashRecovery(node);
      sandbox.run(
          "pg_rewind",
          "--no-sync",
          "--target-pgdata=" + node.server().dataDirectory(),
          "--source-server=dbname=postgres port=" + source.server().port());
    } catch (InputException e) {
      throw StepFailure.ofNode(String.valueOf(e.getMessage()));
    }
  }

  /** pg_rewind cannot do this for a standby, or without the database template1. */
  private void finishCrashRecovery(PostgresNode node) {
    Path directory = node.server().dataDirectory();
    if (sandbox.run("pg_controldata", directory).contains("shut down")) {
      return;
    }
    if (node.isStandby()) {
      node.launch(LOCAL_RECOVERY_SETTINGS);
      Poll.waitUntil(() -> !node.isRunning() || node.readLog().isConsistent());
      node.stopExpectedly(node.server()::stop);
    } else {
      sandbox.run("postgres", "--single", "-D", directory, "postgres");
    }
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PreferQueryMode;
import walsim.wal.FileIo;

/**
 * Causes recovery conflicts on a PostgreSQL standby, one at a time. Each step waits for a state of
 * the servers, and a query runs until it is cancelled or released, so no outcome depends on timing.
 */
final class ConflictStager {
  /**
   * One conflict.
   *
   * @param setup runs on the primary, and is replayed before the query starts. A transaction that
   *     it leaves open stays open until the conflict is resolved
   * @param query runs on the standby; its last statement blocks, unless the session is to be idle
   * @param trigger runs on the primary, and writes the conflicting record
   */
  record Stage(
      String database,
      List<String> setup,
      List<String> query,
      boolean isIdle,
      List<String> trigger) {}

  /** A connection whose errors are unchecked. */
  private record Session(Connection connection) implements AutoCloseable {
    /** Returns the first value of the result, or an empty string. */
    String execute(String sql) {
      try (Statement statement = connection.createStatement()) {
        if (!statement.execute(sql)) {
          return "";
        }
        ResultSet rows = statement.getResultSet();
        return rows.next() ? String.valueOf(rows.getString(1)) : "";
      } catch (SQLException e) {
        throw new IllegalStateException(sql + ": SQLSTATE " + e.getSQLState(), e);
      }
    }

    boolean isTrue(String condition) {
      return execute("select " + condition).equals("t");
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }

  static final int DELAY_MILLIS = 50;
  private static final long TIMEOUT_NANOS = TimeUnit.MINUTES.toNanos(2);

  private final PostgresProcess primary;
  private final PostgresProcess standby;
  private final Session primarySession;
  private final Session standbySession;
  private final int majorVersion;
  private final String schemaEndLsn;

  /** {@code schema} is a psql script that runs before the base backup {@code base} is taken. */
  ConflictStager(Sandbox sandbox, String schema) throws SQLException {
    primary =
        sandbox
            .initdb("primary")
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("wal_level", "logical")
            .setParameter("max_prepared_transactions", 1)
            .setParameter("wal_keep_size", "1GB")
            .setParameter("allow_in_place_tablespaces", "on")
            .start();
    var client = new PostgresClient(sandbox, primary);
    majorVersion = client.readMajorVersion();
    client.runSql(schema);
    standby =
        client
            .takeBackupByCopy("base")
            .copy("standby")
            .enableStandbyMode()
            .setParameter(
                "primary_conninfo", "host=" + sandbox.directory() + " port=" + primary.port())
            .setParameter("max_standby_streaming_delay", DELAY_MILLIS)
            .setParameter("deadlock_timeout", 10)
            .setParameter("wal_receiver_status_interval", 1)
            .setParameter("log_recovery_conflict_waits", "on")
            .setParameter("logging_collector", "on")
            .setParameter(
                "log_destination", majorVersion < 15 ? "stderr,csvlog" : "stderr,csvlog,jsonlog")
            .setParameter("log_filename", "standby.log")
            .setParameter("log_line_prefix", "%m [%p] %q%u@%d ")
            .setParameter("log_timezone", "Europe/Paris")
            .start();
    schemaEndLsn = client.runSql("select pg_current_wal_insert_lsn()");
    primarySession = connect(primary, "postgres");
    standbySession = connect(standby, "postgres");
  }

  int getMajorVersion() {
    return majorVersion;
  }

  String getSchemaEndLsn() {
    return schemaEndLsn;
  }

  Path getWalDirectory() {
    return primary.dataDirectory().resolve("pg_wal");
  }

  Path getLogDirectory() {
    return standby.dataDirectory().resolve("log");
  }

  private static Session connect(PostgresProcess server, String database) throws SQLException {
    var source = new PGSimpleDataSource();
    source.setSocketFactory(UnixSocketFactory.class.getName());
    source.setSocketFactoryArg(
        server.dataDirectory().resolveSibling(".s.PGSQL." + server.port()).toString());
    source.setDatabaseName(database);
    source.setUser(Sandbox.SUPERUSER);
    source.setPassword("unused");
    source.setSslMode("disable");
    source.setPreferQueryMode(PreferQueryMode.SIMPLE);
    return new Session(source.getConnection());
  }

  static void waitUntil(String description, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT_NANOS;
    Poll.waitUntil(() -> {
      assertThat(deadline - System.nanoTime()).as("timeout until %s", description).isPositive();
      return condition.getAsBoolean();
    });
  }

  /** Returns once the standby's postmaster has signalled each of its processes to reload. */
  void setOnStandby(String name, String value) throws SQLException {
    standbySession.execute("alter system set " + name + " = '" + value + "'");
    String loadTime = standbySession.execute("select pg_conf_load_time()");
    standbySession.execute("select pg_reload_conf()");
    waitUntil(
        "the reload", () -> standbySession.isTrue("pg_conf_load_time() > '" + loadTime + "'"));
    connect(standby, "postgres").close();
    if (name.equals("hot_standby_feedback")) {
      String condition = "(backend_xmin is not null) = '" + value + "' from pg_stat_replication";
      waitUntil("the feedback changes", () -> primarySession.isTrue(condition));
    }
  }

  void runOnPrimary(String database, String sql) throws SQLException {
    try (Session session = connect(primary, database)) {
      session.execute(sql);
    }
  }

  /** Creates a logical slot on the standby, which needs a running-xacts record to do so. */
  void createLogicalSlot(String database, String name) throws SQLException {
    try (Session session = connect(standby, database)) {
      CompletableFuture<String> creation =
          startStatement(
              session, "select pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
      waitUntil(
          "the slot exists",
          () -> {
            primarySession.execute("select pg_log_standby_snapshot(), txid_current()");
            return creation.isDone();
          });
      creation.join();
    }
  }

  /** Flushes the primary's WAL with a commit, and returns the test for its replay. */
  private BooleanSupplier flushWal() {
    primarySession.execute("select pg_logical_emit_message(true, 'flush', '')");
    String lsn = primarySession.execute("select pg_current_wal_flush_lsn()");
    // A query on the standby could be cancelled too, so the primary is asked.
    return () -> primarySession.isTrue("replay_lsn >= '" + lsn + "' from pg_stat_replication");
  }

  void waitForReplay() {
    waitUntil("replay catches up", flushWal());
  }

  private static CompletableFuture<String> startStatement(Session session, String sql) {
    return CompletableFuture.supplyAsync(() -> session.execute(sql), Thread::startVirtualThread);
  }

  /**
   * Runs a stage, and returns whether the standby cancelled its query or terminated its session.
   *
   * @param releasesQuery whether the query ends once replay has waited for it for twice {@link
   *     #DELAY_MILLIS}; otherwise it ends only after the trigger has been replayed
   */
  boolean runStage(Stage stage, boolean releasesQuery) throws SQLException {
    boolean dropsDatabase = stage.trigger.getLast().startsWith("drop database");
    boolean isCancelled;
    try (Session writer = connect(primary, dropsDatabase ? "postgres" : stage.database)) {
      stage.setup.forEach(writer::execute);
      waitForReplay();
      try (Session reader = connect(standby, stage.database)) {
        String pid = reader.execute("select pg_backend_pid()");
        CompletableFuture<String> query = startQuery(stage, reader, pid);
        stage.trigger.forEach(writer::execute);
        BooleanSupplier isReplayed = flushWal();
        waitUntil(
            "the conflict is resolved",
            () -> isReplayed.getAsBoolean() || (releasesQuery && hasReplayWaited()));
        isCancelled = endQuery(stage, reader, pid, query);
      }
    }
    waitForReplay();
    return isCancelled;
  }

  private CompletableFuture<String> startQuery(Stage stage, Session reader, String pid) {
    stage.query.subList(0, stage.query.size() - 1).forEach(reader::execute);
    CompletableFuture<String> query = startStatement(reader, stage.query.getLast());
    if (stage.isIdle) {
      query.join();
    } else {
      waitUntil(
          "the query blocks",
          () ->
              standbySession.isTrue(
                  "wait_event in ('PgSleep', 'relation') from pg_stat_activity where pid = "
                      + pid));
    }
    return query;
  }

  private boolean hasReplayWaited() {
    if (!standbySession.isTrue(
        "wait_event ~ '^(RecoveryConflict.*|BufferPin|BufferCleanup|relation)$' from pg_stat_activity where backend_type = 'startup'")) {
      return false;
    }
    primarySession.execute("select pg_sleep(" + 2 * DELAY_MILLIS / 1000.0 + ")");
    return true;
  }

  private boolean endQuery(
      Stage stage, Session reader, String pid, CompletableFuture<String> query) {
    if (!stage.isIdle) {
      standbySession.execute("select pg_cancel_backend(" + pid + ")");
    }
    String error =
        (stage.isIdle ? startStatement(reader, "commit") : query)
            .handle((_, e) -> e == null ? "" : e.getMessage())
            .join();
    return !error.isEmpty() && !error.endsWith("SQLSTATE 57014");
  }

  /** Returns once the log collector has written all earlier entries to each file. */
  void flushLog(String marker) {
    standbySession.execute("do $$begin raise log '" + marker + "'; end$$");
    waitUntil(
        "the log is written",
        () ->
            FileIo.listDirectory(getLogDirectory()).stream()
                .allMatch(file -> String.join("\n", FileIo.readLines(file)).contains(marker)));
  }
}

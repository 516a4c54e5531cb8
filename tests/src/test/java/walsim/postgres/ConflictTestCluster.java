package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import walsim.wal.FileIo;

/**
 * A PostgreSQL primary with a constant commit rate, and streaming standbys whose queries conflict
 * with its WAL.
 */
final class ConflictTestCluster {
  /**
   * A query that starts {@code start} seconds into the run. {@code table} is empty if it reads no
   * table.
   */
  record PlannedQuery(String name, String database, String table, double start, double seconds) {}

  /** The outcome of a query on a standby; {@code kind} is empty if the query was not cancelled. */
  record ObservedResult(PlannedQuery query, String start, String kind) {
    String toCsvRow() {
      return String.join(
          ",",
          query.name,
          query.database,
          query.seconds + "s",
          start,
          query.table.isEmpty() ? "-" : query.table);
    }
  }

  /** A connected psql that runs {@code sql} at its step. */
  private static final class Session {
    final Process process;
    final String sql;
    String startTime = "";

    Session(Process process, String sql) {
      this.process = process;
      this.sql = sql;
    }

    void sendSql(String text) {
      FileIo.run(() -> process.outputWriter().append(text).append(";\n").flush());
    }

    String readLine() {
      return FileIo.call(process.inputReader()::readLine);
    }
  }

  /** A query of this table sleeps within its scan, and so keeps the table's one page pinned. */
  static final String PINNED_TABLE = "pinned";

  private static final String TABLES =
      """
      create table orders as select generate_series(1, 2000) id;
      create index on orders (id);
      create table items as select generate_series(1, 2000) id;
      create table events (id int) partition by range (id);
      create table events_old partition of events for values from (0) to (100);
      create table quiet (id int);
      create table pinned as select 1 id;
      create view listed as select * from items;
      """;

  private static final Map<String, String> KINDS_BY_DETAIL =
      Map.of(
          "row versions that must be removed", "snapshot",
          "relation lock for too long", "lock",
          "shared buffer pin for too long", "pin",
          "database that must be dropped", "database");

  private final Sandbox sandbox;
  private final PostgresProcess primary;
  private final PostgresClient client;
  private final Map<String, PostgresProcess> standbys = new LinkedHashMap<>();
  private final Map<Double, List<Session>> sessionsByOffset = new TreeMap<>();
  private final List<Session> primarySessions = new ArrayList<>();

  ConflictTestCluster(Sandbox sandbox, List<String> databases, List<String> delays) {
    this.sandbox = sandbox;
    this.primary =
        sandbox
            .initdb("primary")
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("wal_keep_size", "1GB")
            .setParameter("max_connections", 200)
            .start();
    this.client = new PostgresClient(sandbox, primary);
    client.runSql("create table beats (at timestamptz)");
    client.runSql("\\connect template1\n" + TABLES);
    databases.forEach(database -> client.runSql("create database " + database));
    for (String delay : delays) {
      standbys.put(
          delay,
          client
              .takeBaseBackup("standby" + delay)
              .enableStandbyMode()
              .setParameter(
                  "primary_conninfo", "host=" + sandbox.directory() + " port=" + primary.port())
              .setParameter("max_standby_streaming_delay", delay)
              .start());
    }
  }

  Path getWalDirectory() {
    return primary.dataDirectory().resolve("pg_wal");
  }

  String queryAsCsv(String database, String query) {
    return sandbox.run("psql", "-X", "--csv", "-p", primary.port(), "-d", database, "-c", query);
  }

  /** Schedules {@code statements} on the primary, {@code offsetSeconds} seconds into the run. */
  void scheduleOnPrimary(double offsetSeconds, String database, String... statements) {
    primarySessions.add(
        connectSession(primary, database, offsetSeconds, "", String.join(";\n", statements)));
  }

  /**
   * Runs each query on each standby, and returns the outcomes by the standby's delay. All sessions
   * connect beforehand, and each step is timed from the start of the one before. So load can
   * lengthen the intervals between steps, but neither shorten them nor reorder the steps.
   */
  Map<String, List<ObservedResult>> runQueries(List<PlannedQuery> queries)
      throws InterruptedException {
    var sessions = new HashMap<List<String>, Session>();
    for (PlannedQuery query : queries) {
      String source = query.table.isEmpty() ? "" : " from " + query.table;
      String sql =
          (query.table.equals(PINNED_TABLE) ? "select id" : "select count(*)")
              + ", pg_sleep("
              + query.seconds
              + ")"
              + source;
      standbys.forEach((delay, standby) ->
          sessions.put(
              List.of(delay, query.name),
              connectSession(standby, query.database, query.start, source, sql)));
    }
    sessionsByOffset
        .values()
        .forEach(step -> step.forEach(session -> assertThat(session.readLine()).isEqualTo("0")));
    Process heartbeatProcess = startHeartbeat();
    runSteps();
    for (Session session : primarySessions) {
      assertThat(readOutput(session.process)).doesNotContain("ERROR");
    }
    var results = new LinkedHashMap<String, List<ObservedResult>>();
    for (String delay : standbys.keySet()) {
      results.put(
          delay,
          queries.stream()
              .map(query -> parseResult(query, sessions.get(List.of(delay, query.name))))
              .toList());
    }
    // The WAL must have commits after the end of the last query.
    waitForHeartbeats(20);
    client.runSql(
        "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'pgbench'");
    heartbeatProcess.waitFor();
    return results;
  }

  private void runSteps() throws InterruptedException {
    double previousOffset = 0;
    for (Map.Entry<Double, List<Session>> step : sessionsByOffset.entrySet()) {
      TimeUnit.NANOSECONDS.sleep((long) ((step.getKey() - previousOffset) * 1e9));
      previousOffset = step.getKey();
      for (Session session : step.getValue()) {
        session.sendSql("select clock_timestamp();\n" + session.sql);
        FileIo.run(session.process.outputWriter()::close);
      }
      step.getValue().forEach(session -> session.startTime = session.readLine());
    }
  }

  private Process startHeartbeat() {
    Path script =
        FileIo.call(() ->
            Files.writeString(
                sandbox.directory().resolve("beat.sql"), "insert into beats values (now())"));
    Process process =
        sandbox.start(
            sandbox
                .buildCommand(
                    "pgbench", "-p", primary.port(), "-n", "-R", 100, "-T", 600, "-f", script)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD));
    waitForHeartbeats(1);
    return process;
  }

  private void waitForHeartbeats(int count) {
    String countQuery = "select count(*) from beats";
    long target = Long.parseLong(client.runSql(countQuery)) + count;
    ConflictStager.waitUntil(
        "the primary commits", () -> Long.parseLong(client.runSql(countQuery)) >= target);
  }

  /** The session loads its caches for the FROM clause {@code source}, and then prints 0. */
  private Session connectSession(
      PostgresProcess server, String database, double offsetSeconds, String source, String sql) {
    var session =
        new Session(
            sandbox.start(
                sandbox
                    .buildCommand("psql", "-XqAt", "-p", server.port(), "-d", database)
                    .redirectErrorStream(true)),
            sql);
    session.sendSql("select count(*)" + source + " where false");
    sessionsByOffset.computeIfAbsent(offsetSeconds, _ -> new ArrayList<>()).add(session);
    return session;
  }

  private static String readOutput(Process process) {
    return String.join("\n", process.inputReader().lines().toList());
  }

  private static ObservedResult parseResult(PlannedQuery query, Session session) {
    String output = readOutput(session.process);
    String kind =
        KINDS_BY_DETAIL.entrySet().stream()
            .filter(detail -> output.contains(detail.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("");
    assertThat(session.startTime).as(query.name).startsWith("20");
    if (kind.isEmpty()) {
      assertThat(output).as(query.name).doesNotContain("ERROR", "FATAL");
    }
    return new ObservedResult(query, session.startTime, kind);
  }
}

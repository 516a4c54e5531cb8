package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.CommandResult;
import walsim.support.WalsimLauncher;

/** psql on {@code replay --listen}, compared with the primary whose WAL it replays. */
@NeedsPostgres
class ReplayClientsTest {
  private static final String ORDERS = "select *, tableoid::regclass from orders order by id";

  private static Sandbox sandbox;
  private static ClientPrograms primary;
  private static Path wal;
  private static Path base;

  @TempDir private Path socketDirectory;

  @BeforeAll
  static void startPrimary() {
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    PostgresProcess server =
        sandbox
            .initdb("primary")
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("wal_keep_size", "1GB")
            .start();
    primary = new ClientPrograms(sandbox.directory(), server.port());
    wal = server.dataDirectory().resolve("pg_wal");
    base = new PostgresClient(sandbox, server).takeBaseBackup("base").dataDirectory();
  }

  @AfterAll
  static void stopPrimary() {
    sandbox.close();
  }

  @Test
  void everyDatabaseIsReadOnlyAsOfTheTarget() {
    primary.runPsql(
        "create database shop encoding latin1 template template0",
        "\\c shop",
        "create type status as enum ('new', 'paid')",
        "create table orders (id int primary key, status status, note text)",
        "insert into orders values (1, 'new', E'caf\\351'), (2, 'paid', repeat('long', 9000))");
    String expected = primary.runPsql("\\c shop", "\\encoding utf8", ORDERS);
    String xid =
        primary.runPsql(
            "\\c shop", "begin", "drop table orders", "select txid_current()", "commit");

    try (ChildProcess replay =
        WalsimLauncher.start(
            "replay", wal, "--base", base, "--before-xid", xid, "--listen", socketDirectory)) {
      replay.waitUntil(() -> replay.readStderr().contains("serving the cluster"));
      var client = new ClientPrograms(socketDirectory);

      assertThat(client.runPsql("\\c shop", ORDERS)).isEqualTo(expected).contains("café");
      assertThat(client.runPsql("\\c shop", "\\dt")).isEqualTo("public|orders|table|postgres");
      assertThat(client.tryPsql(ORDERS).err()).contains("relation \"orders\" does not exist");
      assertThat(client.tryPsql("\\c shop", "delete from orders").err())
          .contains("cannot execute DELETE in a read-only transaction");
      assertThat(client.tryPsql("\\c other").err()).contains("database \"other\" does not exist");
      assertThat(replay.stop().assertSuccess().out()).contains("Replayed");
      assertThat(socketDirectory).isEmptyDirectory();
    }
  }

  @Test
  void followedClusterShowsNewCommitsAndEndsConflictingSessions() {
    try (ChildProcess replay =
        WalsimLauncher.start(
            "replay",
            wal,
            "--base",
            base,
            "--follow",
            "--set=max_standby_archive_delay=0",
            "--listen",
            socketDirectory)) {
      var client = new ClientPrograms(socketDirectory);
      primary.runPsql(
          """
          create schema other; create type other.mood as enum ('calm');
          create table other.counters as select 'calm'::other.mood as value;
          create table counters as select 1 as value
          """);
      replay.waitUntil(() -> client.tryPsql("select * from counters").out().equals("1\n"));
      assertThat(
              client.runPsql(
                  "set search_path = other, public",
                  "prepare lookup as select * from counters where value = $1",
                  "execute lookup('calm')"))
          .isEqualTo("calm");

      try (var reader =
          new ChildProcess(
              client.buildCommand(
                  "psql", "-Xc", "begin; select * from counters; select pg_sleep(1000)"))) {
        reader.waitUntil(() ->
            client
                .runPsql("select count(*) from pg_stat_activity where wait_event = 'PgSleep'")
                .equals("1"));
        primary.runPsql("truncate counters; insert into counters values (2)");
        CommandResult cancelled = reader.waitForExit();
        assertThat(cancelled.err()).contains("due to conflict with recovery");
      }
      replay.waitUntil(() -> client.tryPsql("select * from counters").out().equals("2\n"));
      replay.stop().assertSuccess();
    }
  }
}

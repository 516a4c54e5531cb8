package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import walsim.postgres.NeedsPostgres;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.CommandResult;

/** Unmodified pgbench, psql and pgjdbc on one primary and its standby, through a failover. */
@NeedsPostgres
class RealClientsTest {
  private static final List<String> QUERY_MODES = List.of("simple", "extended", "prepared");
  private static final OffsetDateTime TIME = OffsetDateTime.parse("2027-01-07T22:04:57.138Z");

  @TempDir private Path root;

  @Test
  void clientsContinueOnThePromotedStandbyWithEveryAcknowledgedTransaction() throws Exception {
    var onPrimary = new ClientPrograms(root.resolve("p"));
    var onStandby = new ClientPrograms(root.resolve("s"));
    try (var nodes = new LiveNodeGroup(root, "--port=0", "--set=fsync=off")) {
      LiveNode primary = nodes.startNode("primary", "a", "--listen", onPrimary.socketDirectory());
      onPrimary.awaitReady(primary.process());
      LiveNode standby =
          nodes.startNode(
              "standby", "b", "--follow", primary.data(), "--listen", onStandby.socketDirectory());
      onPrimary.runPgbench("--initialize", "--quiet");
      onStandby.awaitReady(standby.process());
      onPrimary.runPsql(
          "alter system set synchronous_standby_names = '*'",
          "alter system set synchronous_commit = remote_apply",
          "select pg_reload_conf()");
      primary
          .process()
          .waitUntil(
              () -> onPrimary.runPsql("select sync_state from pg_stat_replication").equals("sync"));
      assertCopyRoundTrip(onPrimary, onStandby);
      runBuiltInScripts(onPrimary, onStandby);

      String url =
          "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/postgres?sslResponseTimeout=600000&connectTimeout=600&hostRecheckSeconds=0&targetServerType="
              .formatted(readPort(standby), readPort(primary));
      String password = Files.readString(primary.data().resolve("password")).strip();
      long acknowledgedCount;
      try (Connection writer = DriverManager.getConnection(url + "primary", "u", password);
          Connection reader = DriverManager.getConnection(url + "secondary", "u", password)) {
        onPrimary.runPsql(
            "create table events (id bigint primary key, amount numeric, at timestamptz)");
        insertEvents(writer, 1, 10);
        assertThat(reader.unwrap(PGConnection.class).getParameterStatus("in_hot_standby"))
            .isEqualTo("on");

        assertLockConflictEndsIdleSession(onPrimary, onStandby);
        acknowledgedCount = killDuringPgbench(primary, onPrimary);
        assertThatThrownBy(() -> insertEvents(writer, 11, 11)).isInstanceOf(SQLException.class);
        standby.promote();

        assertEvents(reader, 10);
        assertThat(reader.unwrap(PGConnection.class).getParameterStatus("in_hot_standby"))
            .isEqualTo("off");
      }
      try (Connection writer = DriverManager.getConnection(url + "primary", "u", password)) {
        insertEvents(writer, 11, 20);
        assertEvents(writer, 20);
      }

      // Each of the four clients may have a commit that was replicated but not acknowledged.
      assertThat(Long.parseLong(onStandby.runPsql("select count(*) from pgbench_history")))
          .isBetween(acknowledgedCount, acknowledgedCount + 4);
      onStandby.runPgbench("-n", "-c2", "-t10");
      assertBalancesAgree(onStandby);
      standby.stop();
    }
  }

  private static int readPort(LiveNode node) {
    Matcher port = Pattern.compile("port (\\d+)").matcher(node.process().readStderr());
    assertThat(port.find()).isTrue();
    return Integer.parseInt(port.group(1));
  }

  private void assertCopyRoundTrip(ClientPrograms onPrimary, ClientPrograms onStandby)
      throws IOException {
    String csv = "id,note\n1,\"a,\"\"b\"\"\nc\"\n2,\n3,\"\"\n";
    Path input = Files.writeString(root.resolve("in.csv"), csv);
    Path output = root.resolve("out.csv");
    onPrimary.runPsql(
        "create table notes (id int, note text)", "\\copy notes from '" + input + "' csv header");
    onStandby.runPsql("\\copy notes to '" + output + "' csv header");
    assertThat(output).hasContent(csv);
  }

  /** Leaves the balances consistent, and the history empty. */
  private static void runBuiltInScripts(ClientPrograms onPrimary, ClientPrograms onStandby) {
    for (String mode : QUERY_MODES) {
      for (String script : List.of("tpcb-like", "simple-update", "select-only")) {
        assertThat(onPrimary.runPgbench("-b", script, "-M", mode, "-c2", "-t10"))
            .contains("actually processed: 20/20");
      }
      assertThat(onStandby.runPgbench("-n", "-S", "-M", mode, "-c2", "-t10"))
          .contains("actually processed: 20/20");
    }
    onPrimary.runPsql(
        "update pgbench_accounts set abalance = 0 where abalance <> 0",
        "update pgbench_tellers set tbalance = 0",
        "update pgbench_branches set bbalance = 0",
        "delete from pgbench_history");
  }

  /** The TRUNCATE returns when the standby has replayed it, and so has ended the session. */
  private static void assertLockConflictEndsIdleSession(
      ClientPrograms onPrimary, ClientPrograms onStandby) {
    onStandby.runPsql(
        "alter system set max_standby_streaming_delay = 0", "select pg_reload_conf()");
    String truncate =
        onPrimary.buildCommand("psql", "-Xc", "truncate notes").command().stream()
            .collect(Collectors.joining("' '", "\\! '", "'"));
    assertThat(onStandby.tryPsql("begin", "select * from notes", truncate, "select 1").err())
        .contains("FATAL:  terminating connection due to conflict with recovery");
  }

  /** Returns the number of transactions whose commit pgbench has seen. */
  private static long killDuringPgbench(LiveNode primary, ClientPrograms programs) {
    try (var pgbench =
        new ChildProcess(programs.buildCommand("pgbench", "-n", "-Mprepared", "-c4", "-T3600"))) {
      pgbench.waitUntil(
          () -> programs.runPsql("select count(*) > 200 from pgbench_history").equals("t"));
      primary.kill();
      CommandResult result = pgbench.waitForExit();
      Matcher count = Pattern.compile("actually processed: (\\d+)").matcher(result.out());
      assertThat(count.find()).as("%s", result).isTrue();
      return Long.parseLong(count.group(1));
    }
  }

  private static void assertBalancesAgree(ClientPrograms programs) {
    assertThat(
            programs
                .runPsql(
                    "select sum(abalance) from pgbench_accounts",
                    "select sum(tbalance) from pgbench_tellers",
                    "select sum(bbalance) from pgbench_branches")
                .lines())
        .hasSize(3)
        .containsOnly(programs.runPsql("select sum(delta) from pgbench_history"));
  }

  /** One batch in one transaction. The driver uses a named statement and binary values for it. */
  private static void insertEvents(Connection connection, int firstId, int lastId)
      throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement insert =
        connection.prepareStatement("insert into events values (?, ?, ?)")) {
      for (int id = firstId; id <= lastId; id++) {
        insert.setLong(1, id);
        insert.setBigDecimal(2, BigDecimal.valueOf(id, 2));
        insert.setObject(3, TIME.plusDays(id));
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsOnly(1);
    }
    connection.commit();
  }

  /** Reads through a portal, three rows at a time. */
  private static void assertEvents(Connection connection, int expectedCount) throws SQLException {
    connection.setAutoCommit(false);
    var ids = new ArrayList<Long>();
    try (Statement select = connection.createStatement()) {
      select.setFetchSize(3);
      try (ResultSet rows = select.executeQuery("select * from events order by id")) {
        while (rows.next()) {
          long id = rows.getLong(1);
          ids.add(id);
          assertThat(rows.getBigDecimal(2)).isEqualTo(BigDecimal.valueOf(id, 2));
          assertThat(rows.getObject(3, OffsetDateTime.class)).isEqualTo(TIME.plusDays(id));
        }
      }
    }
    connection.commit();
    assertThat(ids).hasSize(expectedCount).isSorted().endsWith((long) expectedCount);
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.WalOpener;
import walsim.standby.StandbyState;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/**
 * Compares the rows of a snapshot with those that a real server returned at the same LSN. If its
 * installation has pg_resetwal, xids, multixact ids and member offsets wrap around meanwhile.
 */
@NeedsPostgres
class RealVisibilityTest {
  private static final Map<Long, List<String>> ROWS_BY_LSN = new LinkedHashMap<>();
  private static Sandbox sandbox;
  private static Path base;
  private static ReadableWal wal;

  @BeforeAll
  static void recordHistory() {
    Path bin = PostgresInstallation.getSelectedBinDirectory();
    sandbox = new Sandbox(bin);
    PostgresProcess server =
        PostgresRecording.initPrimary(sandbox, "primary", "--wal-segsize=1").start();
    var client = new PostgresClient(sandbox, server);
    client.runSql(
        """
        create table accounts (id int primary key, amount int);
        insert into accounts select generate_series(1, 400), 0;
        """);
    XidWraparound.approachWraparound(client, bin);
    try (var first = new SimpleQueryConnection(server, "first");
        var second = new SimpleQueryConnection(server, "second");
        var reader = new SimpleQueryConnection(server, "reader");
        var oldSnapshot = new SimpleQueryConnection(server, "old snapshot")) {
      // It prevents the pruning of the row versions that have a multixact.
      oldSnapshot.execute("begin isolation level repeatable read");
      oldSnapshot.execute("select 1");
      updateLockedRows(first, second, 1, 40, "commit");
      updateLockedRows(first, second, 41, 45, "rollback");
      // The backup's running-xacts record overflows, so a standby would not accept queries yet.
      first.execute("begin");
      for (int id = 300; id < 370; id++) {
        first.execute("savepoint s");
        first.execute("update accounts set amount = -1 where id = " + id);
      }
      base =
          client
              .takeBackupAround(
                  "base", "delete from accounts where id = 200; table accounts; checkpoint")
              .dataDirectory();
      recordRows(reader);
      first.execute("rollback to s");
      first.execute("prepare transaction 'many'");
      recordRows(reader);
      reader.execute("commit prepared 'many'");
      reader.execute("checkpoint");
      recordRows(reader);
      updateLockedRows(first, second, 46, 180, "commit");
      updateLockedRows(first, second, 181, 185, "rollback");
      first.execute("begin");
      first.execute("select from accounts where id in (190, 191) for share");
      second.execute("begin");
      second.execute("select from accounts where id = 190 for share");
      second.execute(
          "insert into accounts values (399, 1), (401, 1) on conflict (id) do update set amount = 5");
      recordRows(reader);
      second.execute("commit");
      first.execute("commit");
      recordRows(reader);
      oldSnapshot.execute("commit");
      reader.execute("vacuum freeze accounts");
      recordRows(reader);
      reader.execute("checkpoint");
    }
    wal = WalOpener.open(List.of(server.dataDirectory()), SegmentFiles.LATEST_TIMELINE);
  }

  /**
   * Gives each row a multixact of a locker and an updater, whose transaction ends by {@code end}.
   */
  private static void updateLockedRows(
      SimpleQueryConnection locker,
      SimpleQueryConnection updater,
      int firstId,
      int lastId,
      String end) {
    locker.execute("begin");
    locker.execute(
        "select from accounts where id between %d and %d for key share".formatted(firstId, lastId));
    IntStream.rangeClosed(firstId, lastId)
        .forEach(id -> {
          updater.execute("begin");
          updater.execute("update accounts set amount = amount + 1 where id = " + id);
          updater.execute(end);
        });
    locker.execute("commit");
  }

  private static void recordRows(SimpleQueryConnection reader) {
    var rows = new ArrayList<String>();
    reader.queryRows("table accounts").forEach(row -> rows.add(String.join("|", row)));
    rows.sort(null);
    ROWS_BY_LSN.put(Lsn.parse(reader.queryValue("select pg_current_wal_insert_lsn()")), rows);
  }

  @AfterAll
  static void stopServer() {
    sandbox.close();
  }

  @Test
  void snapshotSeesTheServersRowsAtEachPoint() {
    var states = new ArrayList<StandbyState>();
    ROWS_BY_LSN.forEach((lsn, expected) -> {
      try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
        cluster.replay(new RecoveryTarget.AtLsn(lsn));
        states.add(cluster.recovery().standby().state());

        assertThat(CatalogListing.readRows(cluster, "postgres", "accounts"))
            .as("rows at %s", Lsn.format(lsn))
            .isEqualTo(expected);
      }
    });
    assertThat(states)
        .hasSize(6)
        .startsWith(StandbyState.SNAPSHOT_PENDING)
        .endsWith(StandbyState.SNAPSHOT_READY);
  }

  @Test
  void missingMultiXactIsRefused() {
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      cluster.replay(new RecoveryTarget.AtLsn(ROWS_BY_LSN.keySet().iterator().next()));
      for (String name : cluster.engine().disk().list("pg_multixact/members")) {
        cluster.engine().disk().delete("pg_multixact/members/" + name);
      }

      assertThatThrownBy(() -> CatalogListing.readRows(cluster, "postgres", "accounts"))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("restore pg_multixact");
    }
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;
import walsim.wal.PostgresVersion;
import walsim.wal.segment.PgControl;

/** Real PostgreSQL reads and replays what walsim wrote. */
@NeedsPostgres
class ExportTest {
  @TempDir static Path scratch;

  private static Sandbox sandbox;
  private static PostgresProcess cluster;

  /** A promoted standby, whose WAL has two timelines and tall trees. */
  private static Path node;

  private static SegmentDirectory export;

  @BeforeAll
  static void exportAFailover() {
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    cluster = sandbox.initdb("cluster").setParameter("max_prepared_transactions", 20);
    WalsimLauncher.runForJson(
        "failover",
        "--data",
        scratch.resolve("failover"),
        "--duration=1s",
        "--seed=1",
        "--set=walsim.max_keys_per_page=8");
    node = scratch.resolve("failover/standby");
    export = exportWal(node, "export");
  }

  @AfterAll
  static void removeServers() {
    sandbox.close();
  }

  @Test
  void pgWaldumpListsEveryRecordOfTheNode() {
    assertThat(WaldumpComparison.listDifferences(export, node)).isEmpty();
    assertThat(String.join("\n", export.readWaldumpLines()))
        .contains("UNLINK_PAGE", "desc: PREPARE", "RUNNING_XACTS", "END_OF_RECOVERY");
  }

  @Test
  void postgresReplaysItToThePagesOfTheNodeAndOfWalsimsReplay() {
    Path pages = scratch.resolve("pages");
    InProcessWalsim.runForJson("replay", node, "--write-pages", pages);

    RelationFiles recording = replayOnPostgres(export, "standby");

    assertThat(RelationFiles.findIn(node).files()).isNotEmpty();
    assertThat(RelationFiles.ofPrimary(node).listDifferences(recording)).isEmpty();
    assertThat(recording.listDifferences(RelationFiles.findIn(cluster.dataDirectory(), pages)))
        .isEmpty();
  }

  @Test
  void comparisonsOfLinesAndPagesFindOneWrongXid() {
    InjectedFault fault = InjectedFault.findLastSurviving(export, RelationFiles.findIn(node));
    SegmentDirectory wrong = fault.injectInto(export, "wrong-xid");

    assertThat(WaldumpComparison.listDifferences(wrong, node)).hasSize(1);
    assertThat(RelationFiles.ofPrimary(node).listDifferences(replayOnPostgres(wrong, "misled")))
        .singleElement()
        .asString()
        .startsWith(fault.describePage());
  }

  @Test
  void postgresChecksEachRecordAgainstTheImageThatWalsimLogged() {
    Path checked = scratch.resolve("checked");
    WalsimLauncher.runForJson(
        "primary",
        "--data",
        checked,
        "--duration=1s",
        "--rate=100",
        "--seed=1",
        "--set=walsim.max_keys_per_page=8",
        "--set=wal_consistency_checking=all");
    SegmentDirectory wal = exportWal(checked, "checked");
    SegmentDirectory wrong = InjectedFault.findFirst(wal).injectInto(wal, "wrong-image");

    assertThat(RelationFiles.ofPrimary(checked).listDifferences(replayOnPostgres(wal, "checker")))
        .isEmpty();
    assertThatThrownBy(() -> replayOnPostgres(wrong, "refuser"))
        .hasMessageContaining("inconsistent page found");
  }

  @Test
  void postgresReadsAndReplaysTheOriginsOfASubscriber() {
    Path publisher = scratch.resolve("publisher");
    Path subscriber = scratch.resolve("subscriber");
    try (ChildProcess load = WalsimLauncher.start("primary", "--data", publisher, "--rate=100");
        ChildProcess applying =
            WalsimLauncher.start("subscriber", "--data", subscriber, "--follow", publisher)) {
      load.waitUntil(() ->
          new NodeDirectory(subscriber).isRunning()
              && InProcessWalsim.runForJson("status", "--data", subscriber)
                      .getObject("recordsWritten")
                      .getLong("Transaction/COMMIT_PREPARED")
                  > 2);
      applying.stop().assertSuccess();
    }
    SegmentDirectory wal = exportWal(subscriber, "applied");

    assertThat(WaldumpComparison.listDifferences(wal, subscriber)).isEmpty();
    assertThat(String.join("\n", wal.readWaldumpLines()))
        .contains("desc: SET set 1;")
        .containsPattern("PREPARE gid pg_gid.*; origin: node 1, lsn");
    assertThat(
            RelationFiles.ofPrimary(subscriber).listDifferences(replayOnPostgres(wal, "applier")))
        .isEmpty();
  }

  @Test
  void postgresReplaysOrdinaryTablesAndSequencesToThePagesOfTheNode() {
    Path data = scratch.resolve("tables");
    var clients = new ClientPrograms(scratch.resolve("socket"));
    try (ChildProcess primary =
        WalsimLauncher.start(
            "primary",
            "--data",
            data,
            "--listen",
            clients.socketDirectory(),
            "--set=checkpoint_timeout=1h",
            "--set=wal_consistency_checking=all")) {
      clients.awaitReady(primary);
      Path script = Path.of("src/test/resources/walsim/postgres/ordinary-tables.sql");
      clients.runPsql("\\include " + script);
      primary.stop().assertSuccess();
    }
    SegmentDirectory wal = exportWal(data, "tables");

    assertThat(WaldumpComparison.listDifferences(wal, data)).isEmpty();
    assertThat(String.join("\n", wal.readWaldumpLines()))
        .contains("desc: HOT_UPDATE", "desc: UPDATE", "MULTI_INSERT", "VISIBLE", "desc: LOG rel");
    assertThat(RelationFiles.ofPrimary(data).listDifferences(replayOnPostgres(wal, "replayer")))
        .isEmpty();
  }

  private static SegmentDirectory exportWal(Path from, String name) {
    Path out = scratch.resolve(name + "-segments");
    String systemId =
        Long.toUnsignedString(
            PgControl.read(cluster.dataDirectory(), PostgresVersion.NATIVE).systemId());
    InProcessWalsim.runForJson("export", from, out, "--system-id", systemId);
    return new SegmentDirectory(sandbox, out).copy(name);
  }

  private static RelationFiles replayOnPostgres(SegmentDirectory wal, String name) {
    return RelationFiles.findIn(wal.replayOn(cluster.copy(name)).dataDirectory());
  }
}

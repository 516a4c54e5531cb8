package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.commands.InputErrorAssertions;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;

/** Intact files, of real clusters whose history decides whether and how they can be recovered. */
@NeedsPostgres
class ClusterHistoryTest {
  private static final Sandbox SANDBOX = PostgresWorkload.SANDBOX;

  @TempDir Path root;

  @Test
  void stretchOfMinimalWalIsRefusedAtItsRecord() {
    PostgresRecording recording =
        PostgresRecording.record(
            SANDBOX,
            "minimal",
            Map.of(),
            _ -> {},
            client -> {
              client.server().stop();
              client
                  .server()
                  .setParameter("wal_level", "minimal")
                  .setParameter("max_wal_senders", 0)
                  .start();
              client.runSql("create table t as select generate_series(1, 1000)");
            });
    Path wal = recording.wal().directory();
    String change =
        recording.wal().readWaldumpLines().stream()
            .filter(line -> line.contains("wal_level=minimal"))
            .findFirst()
            .orElseThrow()
            .replaceAll(".*lsn: 0/0*(\\w+),.*", "0/$1");

    InputErrorAssertions.assertInputError(
            InProcessWalsim.run("replay", wal, "--base", recording.base().dataDirectory()))
        .contains("record at " + change, "wal_level=minimal");
    InputErrorAssertions.assertInputError(InProcessWalsim.run("conflicts", wal))
        .contains("wal_level=minimal");
    InputErrorAssertions.assertInputError(
            InProcessWalsim.run("replay", wal, "--base", wal.getParent()))
        .contains("pg_control", "wal_level=minimal");
  }

  @Test
  void backupThatAShutdownCanceledIsRefused() {
    PostgresProcess primary =
        SANDBOX
            .initdb("canceled")
            .setParameter("fsync", "off")
            .setParameter("wal_keep_size", "1GB")
            .start();
    var client = new PostgresClient(SANDBOX, primary);
    String[] start =
        client
            .runSql(
                """
                select pg_backup_start('never stopped', true) \\gset
                select redo_lsn, redo_wal_file, checkpoint_lsn from pg_control_checkpoint()
                """)
            .split("\\|", 0);
    PostgresProcess base = primary.copy("canceled-base");
    SANDBOX.writeFile(
        base.dataDirectory().resolve("backup_label"),
        "START WAL LOCATION: %s (file %s)\nCHECKPOINT LOCATION: %s\nBACKUP METHOD: streamed\nBACKUP FROM: primary\n"
            .formatted((Object[]) start));
    InputErrorAssertions.assertInputError(
            InProcessWalsim.run(
                "replay", primary.dataDirectory(), "--base", primary.dataDirectory()))
        .contains("is running");
    primary.stop();

    InputErrorAssertions.assertInputError(
            InProcessWalsim.run("replay", primary.dataDirectory(), "--base", base.dataDirectory()))
        .contains("canceled");
  }

  @Test
  void tablespaceIsReadWhereTheMapSays() throws IOException {
    Path location = SANDBOX.directory().resolve("tablespace");
    Path unpacked = SANDBOX.directory().resolve("unpacked tablespace");
    SANDBOX.createFile(location, () -> Files.createDirectory(location));
    PostgresRecording recording =
        PostgresRecording.record(
            SANDBOX,
            "mapped",
            Map.of(),
            client ->
                client.runSql(
                    """
                    create tablespace space location '%s';
                    create table t tablespace space as select generate_series(1, 2000);
                    """
                        .formatted(location)),
            (client, name) -> {
              PostgresProcess base = client.takeBackupByCopy(name);
              SANDBOX.copy(location, unpacked);
              return base;
            },
            client -> client.runSql("insert into t values (0)"));
    Path base = recording.base().dataDirectory();
    Path link = FileIo.listDirectory(base.resolve("pg_tblspc")).getFirst();
    String oid = link.getFileName().toString();
    Files.delete(link);
    Path pages = root.resolve("pages");

    Files.writeString(base.resolve("tablespace_map"), oid + " " + root.resolve("absent") + "\n");
    InputErrorAssertions.assertInputError(
            InProcessWalsim.run("replay", recording.wal().directory(), "--base", base))
        .contains(root.resolve("absent").toString(), "tablespace_map");

    Files.writeString(base.resolve("tablespace_map"), oid + " " + unpacked + "\n");
    InProcessWalsim.runForJson(
        "replay", recording.wal().directory(), "--base", base, "--write-pages", pages);
    Path table =
        FileIo.listDirectory(
                FileIo.listDirectory(
                        FileIo.listDirectory(pages.resolve("pg_tblspc/" + oid)).getFirst())
                    .getFirst())
            .getFirst();
    byte[] original =
        Files.readAllBytes(unpacked.resolve(pages.resolve("pg_tblspc/" + oid).relativize(table)));
    assertThat(Files.readAllBytes(table))
        .hasSameSizeAs(original)
        .startsWith(Arrays.copyOf(original, 8192));
  }

  @Test
  void missingFileOfAnIndexThatWalsimDoesNotRedoIsNamed() throws IOException {
    var indexFile = new StringBuilder();
    PostgresRecording recording =
        PostgresRecording.record(
            SANDBOX,
            "gist",
            Map.of(),
            client ->
                indexFile.append(
                    client.runSql(
                        "create table t (p point); create index i on t using gist (p); select pg_relation_filepath('i')")),
            client -> client.runSql("insert into t values (point(1, 1))"));
    Files.delete(recording.base().dataDirectory().resolve(indexFile.toString()));

    InputErrorAssertions.assertInputError(
            InProcessWalsim.run(
                "replay", recording.wal().directory(), "--base", recording.base().dataDirectory()))
        .contains(indexFile + " is missing");
  }

  @Test
  void standbyThatCrashedBetweenRestartpointsIsAValidBase() {
    PostgresRecording recording =
        PostgresRecording.record(
            SANDBOX,
            "restartpoint",
            Map.of(),
            client -> client.runSql("create table t (n int)"),
            client -> client.runSql("insert into t values (1); checkpoint; drop table t"));
    PostgresProcess standby =
        recording
            .wal()
            .install(recording.base().copy("restartpoint-standby"))
            .enableStandbyMode()
            .start();
    new PostgresClient(SANDBOX, standby)
        .runSql(
            "do $$ begin while pg_last_wal_replay_lsn() <= '%s' loop perform pg_sleep(0.01); end loop; end $$"
                .formatted(recording.wal().findLastRecordLsn()));
    standby.crash();

    JsonDocument report =
        InProcessWalsim.runForJson(
            "replay", standby.dataDirectory(), "--base", standby.dataDirectory());

    assertThat(report.getObject("records").getLong("Transaction/COMMIT")).isEqualTo(2);
  }

  /** PostgreSQL then writes a history file whose second LSN is below its first. */
  @Test
  void secondRecoveryToAnEarlierPointForksOffTheFirstTimeline() throws IOException {
    Path archive = SANDBOX.directory().resolve("restored-archive");
    PostgresProcess primary = ArchivedCluster.initArchivingPrimary("restored", archive);
    var client = new PostgresClient(SANDBOX, primary.start());
    client.runSql("create table t (n int)");
    PostgresProcess base = client.takeBaseBackup("restored-base");
    for (String point : List.of("early", "late")) {
      client.runSql(
          "insert into t values (1); select pg_create_restore_point('"
              + point
              + "'), pg_switch_wal()");
    }
    primary.stop();
    for (String point : List.of("late", "early")) {
      PostgresProcess restored = base.copy("restored-" + point);
      SANDBOX.writeFile(restored.dataDirectory().resolve("recovery.signal"), "");
      restored
          .setParameter("hot_standby", "off")
          .setParameter("restore_command", "cp '" + archive + "/%f' %p");
      restored
          .setParameter("recovery_target_name", point)
          .setParameter("recovery_target_action", "promote");
      new PostgresClient(SANDBOX, restored.start())
          .runSql("insert into t values (2); select pg_switch_wal()");
      restored.stop();
    }
    assertThat(Files.readString(archive.resolve("00000003.history"))).contains("\n2\t");

    JsonDocument report =
        InProcessWalsim.runForJson("replay", archive, "--base", base.dataDirectory());

    assertThat(report.getObject("records").getLong("Transaction/COMMIT")).isEqualTo(2);
    assertThat(report.getObject("wal").getObjects("forks"))
        .extracting(fork ->
            fork.getString("parent")
                + " "
                + fork.getString("timeline")
                + " "
                + fork.getString("followed"))
        .containsExactly("1 3 true", "1 2 false");
  }

  /** A standby is promoted while the old primary goes on, and both write to one archive. */
  @Test
  void forkSeparatesTheOldPrimarysWorkFromTheNewOnes() throws IOException {
    Path archive = SANDBOX.directory().resolve("forked-archive");
    PostgresProcess primary =
        ArchivedCluster.initArchivingPrimary("forked", archive)
            .setParameter("wal_keep_size", "1GB");
    var oldClient = new PostgresClient(SANDBOX, primary.start());
    oldClient.runSql("create table t (n int)");
    primary.stop();
    PostgresProcess base = primary.copy("forked-base");
    PostgresProcess successor = primary.copy("forked-successor").enableStandbyMode().start();
    new PostgresClient(SANDBOX, successor)
        .runSql("select pg_promote(); insert into t values (1); select pg_switch_wal()");
    successor.stop();
    primary.start();
    List<Long> lostXids =
        oldClient
            .runSql("insert into t values (2) returning txid_current();".repeat(3))
            .lines()
            .map(Long::valueOf)
            .toList();
    String preparedXid =
        oldClient.runSql(
            "begin; insert into t values (3) returning txid_current(); prepare transaction 'late'");
    primary.crash();
    PostgresProcess crashed = primary.copy("forked-crashed");
    primary.start();
    oldClient.runSql("select pg_switch_wal()");
    primary.stop();
    String fork = Files.readString(archive.resolve("00000002.history")).split("\t", 0)[1];

    JsonDocument failover =
        InProcessWalsim.runForJson("replay", archive, "--until", fork, "--promote")
            .getObject("failover");
    assertThat(failover.getLongs("lostXids")).isEqualTo(lostXids);
    assertThat(failover.getObjects("lostPrepares"))
        .extracting(lost ->
            lost.getString("xid") + " " + lost.getString("gid") + " " + lost.getString("database"))
        .containsExactly(preparedXid + " late 5");

    for (String command : List.of("replay", "conflicts")) {
      assertThat(InProcessWalsim.run(command, archive).assertSuccess().out())
          .contains("timeline 2 from 1 at " + fork + ", followed");
    }
    assertThat(InProcessWalsim.run("dump", archive, "--timeline=1").assertSuccess().err())
        .contains("timeline 2 from 1 at " + fork + ", not followed");

    InProcessWalsim.runForJson("replay", archive, "--base", base.dataDirectory());
    for (PostgresProcess diverged : List.of(primary, crashed)) {
      InputErrorAssertions.assertInputError(
              InProcessWalsim.run("replay", archive, "--base", diverged.dataDirectory()))
          .contains("diverged from timeline 2 at " + fork, "pg_rewind");
      InProcessWalsim.runForJson(
          "replay", primary.dataDirectory(), "--base", diverged.dataDirectory());
    }

    String forkSegment = new WalLayout(1 << 20).formatSegmentName(1, Lsn.parse(fork) >> 20);
    for (Path file : new SegmentDirectory(SANDBOX, archive).listFiles()) {
      String name = file.getFileName().toString();
      if (name.startsWith("00000001") && name.compareTo(forkSegment) >= 0) {
        Files.delete(file);
      }
    }
    assertThat(
            InProcessWalsim.runForJson("replay", archive, "--until", fork, "--promote")
                .getObject("failover")
                .fields())
        .containsEntry("lostCommits", null)
        .containsEntry("tailMissing", true);
  }
}

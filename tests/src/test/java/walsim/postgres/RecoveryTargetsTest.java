package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/** Compares where a time or an xid stops walsim with where it stops a real server. */
@NeedsPostgres
class RecoveryTargetsTest {
  private static final long EPOCH = XlogRecords.toTimestamp(Instant.parse("2090-07-01T10:00:00Z"));

  /** The time of each commit and abort after {@link #EPOCH}. Two are equal, and two go back. */
  private static final int[] SECONDS = {10, 20, 20, 70, 30, 80, 130, 140, 135, 150, 200};

  private static final String LOAD =
      """
      insert into t values (0);
      insert into t values (1);
      insert into t values (2);
      insert into t values (3);
      insert into t values (4);
      begin; insert into t values (5); rollback;
      begin; insert into t values (6); prepare transaction 'a'; commit prepared 'a';
      begin; insert into t values (7); prepare transaction 'b'; rollback prepared 'b';
      begin; savepoint s; insert into t values (8); rollback to s;
        savepoint u; insert into t values (9); commit;
      insert into t values (10);
      """;

  private static final Pattern STOP_MESSAGE =
      Pattern.compile("recovery stopping before (commit|abort) of transaction (\\d+)");

  private static Sandbox sandbox;
  private static PostgresRecording recording;
  private static long firstXid;
  private static long loadLsn;

  @BeforeAll
  static void recordLoad() {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    recording =
        PostgresRecording.record(
            sandbox,
            "targets",
            Map.of(),
            client -> client.runSql("create table t (n int)"),
            PostgresClient::takeBackupByCopy,
            client -> {
              firstXid =
                  Long.parseLong(client.runSql("select pg_snapshot_xmax(pg_current_snapshot())"));
              loadLsn = Lsn.parse(client.runSql("select pg_current_wal_insert_lsn()"));
              client.runSql(LOAD);
            });
    RecordTimestamps.rewriteTimes(
        recording.wal(), loadLsn, index -> EPOCH + TimeUnit.SECONDS.toMicros(SECONDS[index]));
  }

  @AfterAll
  static void closeSandbox() {
    sandbox.close();
  }

  /** Microseconds after {@link #EPOCH}: at equal times, between inverted ones, and at each kind. */
  static Stream<Long> listTargetOffsets() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    return Stream.concat(
        Stream.of(19_999_999L, 20_000_000L, 70_000_000L, 80_000_000L, 137_000_000L),
        Stream.generate(() ->
                SECONDS[random.nextInt(SECONDS.length - 1)] * 1_000_000L + random.nextInt(-1, 2))
            .limit(Integer.getInteger("walsim.cases", 0)));
  }

  @ParameterizedTest
  @MethodSource("listTargetOffsets")
  void timeStopsWherePostgresStops(long offsetMicros) {
    // Both get the time as walsim prints it, in a zone whose offset has minutes.
    String time = new TimeValue(EPOCH + offsetMicros, ZoneId.of("Asia/Kolkata")).toString();

    assertStopsAsLogged(recoverWithPostgres("recovery_target_time", time, true), "--until", time);
  }

  @Test
  void xidStopsWherePostgresStops() {
    // The commit of a prepared transaction has no xid in its header.
    for (long xid : new long[] {firstXid + 5, firstXid + 6}) {
      String withEpoch = Long.toString(xid + (1L << 32));

      assertStopsAsLogged(
          recoverWithPostgres("recovery_target_xid", withEpoch, false), "--before-xid", withEpoch);
    }
  }

  @Test
  void timeOfTheLastCommitIsRefusedAsByPostgres() {
    String time = "2090-07-01 10:03:20 UTC";

    assertThat(recoverWithPostgres("recovery_target_time", time, true))
        .contains("recovery ended before configured recovery target was reached");
    for (CommandResult result : List.of(runReplay("--until", time), runDump("--end", time))) {
      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err())
          .contains("recovery ended before the target")
          .contains("the last commit or abort is at 2090-07-01 10:03:20.000000 UTC");
    }
  }

  @Test
  void timeBeforeTheBaseIsRefused() {
    assertThat(runReplay("--until", "2020-01-01 00:00 UTC").err()).contains("use an older base");
  }

  @Test
  void startTimeAfterAnIdleBackupIsNotBeforeItsCheckpoint() {
    JsonDocument statistics =
        JsonDocument.parse(runDump("--stats", "--start", "2090-07-01 10:00 UTC", "--json").out());
    String label =
        FileIo.readLines(recording.base().dataDirectory().resolve("backup_label")).getFirst();

    assertThat(statistics.getLsn("startLsn"))
        .isEqualTo(Lsn.parse(label.replaceAll(".*: | .*", "")));
  }

  @Test
  void committedSubtransactionIsRefusedAsByPostgres() {
    String subxid = Long.toString(firstXid + 10);

    assertThat(recoverWithPostgres("recovery_target_xid", subxid, false))
        .contains("recovery ended before configured recovery target was reached");
    assertThat(runReplay("--before-xid", subxid).err()).contains("if it is a subtransaction");
  }

  @Test
  void startTimeIncludesTheRecordsOfACommitAtThatTime() {
    List<JsonDocument> records =
        parseLines(
            runDump(
                "--start", "2090-07-01 12:00:20 CEST", "--end", "2090-07-01T10:00:20Z", "--json"));

    assertThat(records)
        .filteredOn(record -> record.getLong("xid") != 0)
        .extracting(record -> record.getString("type") + " " + (record.getLong("xid") - firstXid))
        .containsExactly("INSERT 1", "COMMIT 1", "INSERT 2", "COMMIT 2", "INSERT 3");
  }

  @Test
  void timeZoneAppliesToInputAndOutput() {
    CommandResult replay = runReplay("--until", "2090-07-01 06:00:25", "--time-zone", "US/Eastern");

    assertThat(replay.assertSuccess().out())
        .contains("(2090-07-01 06:00:20-04) on timeline 1")
        .contains("transaction " + (firstXid + 3) + " at 2090-07-01 06:01:10.000000-04");
    assertThat(runDump("--time-zone", "+02").out())
        .contains("COMMIT 2090-07-01 12:00:10.000000+02");
    assertThat(runReplay("--until", "2090-07-01 06:00:25").err()).contains("specify --time-zone");
  }

  @Test
  void recordsCountForTheMinuteOfTheNextTime() {
    JsonDocument statistics =
        JsonDocument.parse(
            runDump(
                    "--stats",
                    "--by=minute",
                    "--rmgr=Heap",
                    "--start",
                    Lsn.format(loadLsn),
                    "--json")
                .out());

    // The inserts 6 and 7 count for the minute of their PREPARE, which keeps its real time.
    assertThat(statistics.getObjects("groups"))
        .filteredOn(group -> group.getString("name").startsWith("2090"))
        .extracting(group -> group.getString("name") + ": " + group.getLong("records"))
        .containsExactly(
            "2090-07-01 10:00 UTC: 4",
            "2090-07-01 10:01 UTC: 2",
            "2090-07-01 10:02 UTC: 2",
            "2090-07-01 10:03 UTC: 1");
  }

  private static void assertStopsAsLogged(String serverLog, String option, String value) {
    Matcher logged = STOP_MESSAGE.matcher(serverLog);
    assertThat(logged.find()).as(serverLog).isTrue();
    JsonDocument replay =
        JsonDocument.parse(runReplay(option, value, "--json").assertSuccess().out());
    JsonDocument next = replay.getObject("stoppedBefore");
    assertThat(next.getString("xid")).isEqualTo(logged.group(2));
    assertThat(next.getBoolean("commit")).isEqualTo(logged.group(1).equals("commit"));

    JsonDocument dump =
        JsonDocument.parse(
            runDump("--stats", option.replace("until", "end"), value, "--json")
                .assertSuccess()
                .out());
    assertThat(dump.getObject("wal").getLsn("endLsn")).isEqualTo(replay.getLsn("endLsn"));
  }

  /** Returns the log of an archive recovery that shuts down at its target. */
  private static String recoverWithPostgres(String setting, String value, boolean isInclusive) {
    PostgresProcess server = recording.wal().install(recording.base().copy("recovered"));
    Path signal = server.dataDirectory().resolve("recovery.signal");
    sandbox.chownToServerUser(FileIo.call(() -> Files.createFile(signal)));
    server
        .setParameter("restore_command", "false")
        .setParameter(setting, value)
        .setParameter("recovery_target_inclusive", isInclusive)
        .setParameter("recovery_target_action", "shutdown")
        .launch()
        .onExit()
        .join();
    FileIo.deleteTree(server.dataDirectory());
    return server.readLog();
  }

  private static CommandResult runReplay(Object... options) {
    return run(List.of("replay", "--base", recording.base().dataDirectory()), options);
  }

  private static CommandResult runDump(Object... options) {
    return run(List.of("dump"), options);
  }

  private static CommandResult run(List<Object> command, Object... options) {
    return InProcessWalsim.run(
        Stream.of(command, List.of(recording.wal().directory()), List.of(options))
            .flatMap(List::stream)
            .toArray());
  }

  private static List<JsonDocument> parseLines(CommandResult result) {
    return result.assertSuccess().out().lines().map(JsonDocument::parse).toList();
  }
}

package walsim.analysis.cancellation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static walsim.analysis.forecast.TimedWalBuilder.DATABASE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.analysis.WalExtent;
import walsim.analysis.cancellation.Cancellation.Status;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.TimedWalBuilder;
import walsim.analysis.replay.ReplayOptions;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.range.WalStart;

/** The WAL has a commit every 10 ms, and times are in milliseconds after its start. */
class LogExplainerTest {
  private static final int ORDERS = 20_001;
  private static final int ITEMS = 20_002;
  private static final int CARTS = 20_003;
  private static final String SNAPSHOT =
      "User query might have needed to see row versions that must be removed.";
  private static final String LOCK = "User was holding a relation lock for too long.";
  private static final String PIN = "User was holding shared buffer pin for too long.";

  private static final String NAMES =
      """
      database_oid,database,oid,file,kind,parent,schema,name
      5,shop,,,,,,
      6,depot,,,,,,
      5,shop,20001,20001,r,,public,orders
      5,shop,20002,20002,r,,public,items
      6,depot,20003,20003,r,,public,carts
      """;

  @TempDir Path directory;
  private final TimedWalBuilder wal = new TimedWalBuilder(true);
  private final StringBuilder log = new StringBuilder();
  private int walMillis;
  private int nextPid = 100;
  private boolean hasFeedback;

  private void advanceWal(int timeMillis) {
    wal.writeCommitsBetween(walMillis, timeMillis);
    walMillis = timeMillis;
  }

  private String writePrune(int timeMillis, int database, int file) {
    advanceWal(timeMillis);
    return wal.writePrune(timeMillis, database, file, wal.writeTransaction(timeMillis));
  }

  private String writeLock(int timeMillis, int relation) {
    advanceWal(timeMillis);
    int xid = wal.beginTransaction(timeMillis);
    String lsn = wal.writeLock(timeMillis, xid, DATABASE, relation);
    wal.commitTransaction(timeMillis, xid);
    return lsn;
  }

  private void logLines(int timeMillis, String session, String... lines) {
    String time =
        TimedWalBuilder.START
            .plusMillis(timeMillis)
            .plusNanos(1)
            .toString()
            .substring(0, 23)
            .replace('T', ' ');
    for (String line : lines) {
      log.append(time + " UTC " + session + " " + line + "\n");
    }
  }

  private void logCancellation(int timeMillis, String database, String detail, String statement) {
    logLines(
        timeMillis,
        "[" + nextPid++ + "] app@" + database,
        "ERROR:  canceling statement due to conflict with recovery",
        "DETAIL:  " + detail,
        "STATEMENT:  " + statement);
  }

  private void logWait(int timeMillis, String reason, String lsn, String record) {
    logLines(
        timeMillis,
        "[9]",
        "LOG:  recovery still waiting after 1000.071 ms: recovery conflict on " + reason,
        "DETAIL:  Conflicting process: " + nextPid + ".",
        "CONTEXT:  WAL redo at " + lsn + " for " + record + ": details");
  }

  private StandbyLog readLog(byte[] bytes, ZoneId zone) throws IOException {
    Path file = Files.write(directory.resolve("standby.log"), bytes);
    Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2027-01-20T00:00:00Z")));
    return StandbyLog.read(List.of(file), zone, (_, _) -> {});
  }

  private ExplanationResult explainLog(StandbyLog standbyLog, Integer delayMillis)
      throws IOException {
    var collector = new CandidateCollector(standbyLog, wal.version());
    ConflictEventLog events =
        ConflictEventLog.read(wal, ReplayOptions.createDefaultSettings(), Lsn.NONE, collector);
    var names =
        new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), NAMES)));
    var options =
        new ExplanationOptions(
            delayMillis == null ? null : delayMillis * 1_000_000L,
            400_000_000,
            hasFeedback,
            null,
            new WalStart.AtLsn(Lsn.NONE),
            RecoveryTarget.END_OF_WAL,
            ZoneOffset.UTC);
    return new LogExplainer(standbyLog, collector, events, names, options)
        .createResult(WalExtent.of(wal, events.end()));
  }

  private ExplanationResult explainLog(Integer delayMillis) throws IOException {
    advanceWal(60_000);
    return explainLog(readLog(log.toString().getBytes(UTF_8), null), delayMillis);
  }

  /** Returns the status, kind, table and LSN of each cancellation. */
  private List<String> summarizeLog(Integer delayMillis) throws IOException {
    return explainLog(delayMillis).cancellations().stream()
        .map(row ->
            String.join(
                " ",
                row.status().label(),
                row.kind().label(),
                row.table(),
                String.valueOf(row.lsn())))
        .toList();
  }

  @Test
  void recordsOfOtherTimesAndDatabasesAreNoCandidates() throws IOException {
    writePrune(35_000, DATABASE, ITEMS);
    String lsn = writePrune(40_000, DATABASE, ORDERS);
    writePrune(40_000, 6, CARTS);
    writePrune(46_000, DATABASE, ITEMS);
    logCancellation(45_020, "shop", SNAPSHOT, "select * from items");

    assertThat(summarizeLog(5000)).containsExactly("explained snapshot public.orders " + lsn);
  }

  @Test
  void twoTablesAtOneTimeAreAmbiguous() throws IOException {
    writePrune(40_000, DATABASE, ORDERS);
    writePrune(40_000, DATABASE, ITEMS);
    logCancellation(45_020, "shop", SNAPSHOT, "select * from items");

    ExplanationResult result = explainLog(5000);

    assertThat(result.ok()).isFalse();
    assertThat(summarizeLog(5000)).containsExactly("ambiguous snapshot null null");
    assertThat(result.cancellations().getFirst().candidates())
        .extracting(Cancellation.Candidate::table)
        .containsExactly("public.orders", "public.items");
    assertThat(result.recommendation().settings()).isEqualTo(Map.of("hot_standby_feedback", "on"));
    assertThat(result.recommendation().maxLagMillis()).isEqualTo(5000);
  }

  @Test
  void recordWithAnOlderHorizonThanAnEarlierOneIsNoCandidate() throws IOException {
    int oldXid = wal.writeTransaction(0);
    String lsn = writePrune(40_000, DATABASE, ORDERS);
    wal.writePrune(40_000, DATABASE, ITEMS, oldXid);
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(5000)).containsExactly("explained snapshot public.orders " + lsn);
  }

  @Test
  void laterRecordWithinTheDelayLeavesTheFirstOnlyProbable() throws IOException {
    String lsn = writePrune(40_000, DATABASE, ORDERS);
    writePrune(43_000, DATABASE, ITEMS);
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(5000)).containsExactly("probable snapshot public.orders " + lsn);
  }

  @Test
  void loggedWaitSelectsAmongRecordsThatFitTheTime() throws IOException {
    writePrune(40_000, DATABASE, ORDERS);
    String lsn = writePrune(40_000, DATABASE, ITEMS);
    logWait(41_000, "snapshot", lsn, "Heap2/PRUNE");
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(null)).containsExactly("explained snapshot public.items " + lsn);
  }

  @Test
  void loggedWaitAtAnotherRecordIsNotExplainedByTime() throws IOException {
    String lsn = writeLock(40_000, ORDERS);
    writePrune(40_000, DATABASE, ITEMS);
    logWait(41_000, "snapshot", lsn, "Heap2/PRUNE");
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(5000)).containsExactly("no record snapshot null " + lsn);
  }

  @Test
  void statementSelectsAmongLocksByWholeNames() throws IOException {
    String ordersLsn = writeLock(40_000, ORDERS);
    String itemsLsn = writeLock(40_000, ITEMS);
    logCancellation(45_010, "shop", LOCK, "select count_items from public.\"orders\"");
    logCancellation(45_020, "shop", LOCK, "select report()");
    logCancellation(45_030, "shop", LOCK, "COPY public.items TO stdout");
    logCancellation(45_040, "shop", LOCK, "SELECT * FROM ITEMS");

    assertThat(summarizeLog(5000))
        .containsExactly(
            "explained lock public.orders " + ordersLsn,
            "ambiguous lock null null",
            "ambiguous lock null null",
            "explained lock public.items " + itemsLsn);
  }

  @Test
  void delayIsInferredFromTwoOtherCancellations() throws IOException {
    writeLock(32_000, ORDERS);
    logCancellation(35_000, "shop", LOCK, "table orders");
    writeLock(36_000, ITEMS);
    logCancellation(39_000, "shop", LOCK, "table items");
    writePrune(42_000, DATABASE, ITEMS);
    String lsn = writePrune(50_000, DATABASE, ORDERS);
    logCancellation(53_050, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(null)).endsWith("explained snapshot public.orders " + lsn);
  }

  @Test
  void defaultDelayGivesOnlyAProbableCause() throws IOException {
    writePrune(5000, DATABASE, ITEMS);
    String lsn = writePrune(20_000, DATABASE, ORDERS);
    logCancellation(50_050, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(null)).containsExactly("probable snapshot public.orders " + lsn);
  }

  @Test
  void reloadInTheLogOverridesTheOptions() throws IOException {
    writePrune(40_000, DATABASE, ITEMS);
    String lsn = writePrune(44_000, DATABASE, ORDERS);
    logLines(
        10,
        "[1]",
        "LOG:  parameter \"max_standby_streaming_delay\" changed to \"1s\"",
        "LOG:  parameter \"hot_standby_feedback\" changed to \"on\"");
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    assertThat(summarizeLog(5000)).containsExactly("explained snapshot public.orders " + lsn);
    assertThat(explainLog(5000).recommendation().settings())
        .doesNotContainKey("hot_standby_feedback");
  }

  @Test
  void feedbackThatIsAlreadyOnIsNotRecommended() throws IOException {
    hasFeedback = true;
    writePrune(40_000, DATABASE, ORDERS);
    logCancellation(45_020, "shop", SNAPSHOT, "select 1");

    ExplanationResult result = explainLog(5000);

    assertThat(result.recommendation().settings()).containsOnlyKeys("max_standby_streaming_delay");
    assertThat(result.cancellations().getFirst().remedy()).contains("primary_slot_name");
  }

  @Test
  void timesOutsideTheWalAreNotCovered() throws IOException {
    writePrune(1000, DATABASE, ORDERS);
    logCancellation(-60_000, "shop", SNAPSHOT, "before the WAL");
    logCancellation(2000, "shop", SNAPSHOT, "the record may precede the WAL");
    logCancellation(50_000, "shop", LOCK, "no lock was taken");
    logCancellation(70_000, "shop", SNAPSHOT, "after the WAL");

    assertThat(explainLog(5000).cancellations())
        .extracting(Cancellation::status)
        .containsExactly(
            Status.NOT_COVERED, Status.NOT_COVERED, Status.NO_RECORD, Status.NOT_COVERED);
  }

  @Test
  void errorThatABlockedSessionLogsLateIsExplainedByTheOnlyRecord() throws IOException {
    logLines(0, "[9]", "LOG:  consistent recovery state reached at " + writePrune(100, 6, CARTS));
    String lsn = writeLock(40_000, ORDERS);
    logCancellation(46_000, "shop", LOCK, "COPY public.items (id) TO stdout;");

    assertThat(summarizeLog(2000)).containsExactly("explained lock public.orders " + lsn);
  }

  @Test
  void detailThatAPinSignalOverwroteIsCorrected() throws IOException {
    advanceWal(40_000);
    String pinLsn = wal.vacuumIndexPage(40_000, 6, CARTS);
    String lockLsn = writeLock(40_000, ORDERS);
    logCancellation(45_010, "depot", PIN, "fetch c");
    logCancellation(45_012, "shop", PIN, "select * from orders");

    assertThat(summarizeLog(5000))
        .containsExactly(
            "explained pin public.carts " + pinLsn, "explained lock public.orders " + lockLsn);
    assertThat(explainLog(5000).cancellations().getLast().note())
        .contains("DETAIL in the log is wrong");
  }

  @Test
  void loggedWaitOutranksTheDetailOfADeadlockCheck() throws IOException {
    String lsn = writeLock(40_000, ORDERS);
    logWait(41_000, "lock", lsn, "Standby/LOCK");
    logCancellation(
        41_001, "shop", "User transaction caused buffer deadlock with recovery.", "select f()");

    assertThat(summarizeLog(1000)).containsExactly("explained lock public.orders " + lsn);
  }

  @Test
  void terseEntryTakesItsKindFromTheRecord() throws IOException {
    String lsn = writeLock(40_000, ORDERS);
    logLines(
        45_000, "[7] app@shop", "FATAL:  terminating connection due to conflict with recovery");

    assertThat(summarizeLog(5000)).containsExactly("explained lock public.orders " + lsn);
  }

  @Test
  void deadlockBetweenSessionsAndQuotedMessagesAreNoCancellations() throws IOException {
    logLines(
        1,
        "[7]",
        "ERROR:  deadlock detected",
        "DETAIL:  Process 7 waits for AccessExclusiveLock on relation 20001 of database 5; blocked by process 8.\n\tProcess 8: lock table orders",
        "LOG:  statement: select 'ERROR:  canceling statement due to conflict with recovery'",
        "ERROR:  invalid input syntax for type integer: \"canceling statement due to conflict with recovery\"");

    assertThat(explainLog(null).cancellations()).isEmpty();
  }

  @Test
  void syslogTimeTakesTheYearBeforeTheFileWasModifiedAndNeedsAZone() throws IOException {
    String lsn = writeLock(40_000, ORDERS);
    advanceWal(50_000);
    byte[] bytes =
        "Mar  1 03:00:45 db postgres[7]: [1-1] ERROR:  canceling statement due to conflict with recovery"
            .getBytes(UTF_8);

    assertThat(
            explainLog(readLog(bytes, ZoneId.of("Europe/Paris")), 5000)
                .cancellations()
                .getFirst()
                .lsn())
        .hasToString(lsn);
    assertThatThrownBy(() -> readLog(bytes, null)).hasMessageContainingAll("line 1", "--time-zone");
  }

  @Test
  void emptyLogIsAnError() {
    assertThatThrownBy(() -> readLog(new byte[0], null))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("is empty");
  }

  @Test
  void cancellationThatCannotBeReadIsAnError() {
    Map.of(
            "ERROR:  canceling statement due to conflict with recovery",
            "has no timestamp",
            "{\"log\":\"2026-03-01 02:00:00 UTC ERROR:  canceling statement due to conflict with recovery\"}",
            "as the server wrote it",
            "2026-03-01 02:00:00 UTC FEHLER:  storniere Anfrage wegen Konflikt mit der Wiederherstellung",
            "not in English",
            "2026-03-01 02:00:00 UTC ERROR:  cancelando la sentencia debido a un conflicto con la recuperación",
            "not in English",
            "{\"error_severity\":\"ERROR\",\"message\":\"canceling statement due to conflict with recovery\",\"det",
            "incomplete entry")
        .forEach((line, message) ->
            assertThatThrownBy(() -> readLog(("LOG:  start\n" + line).getBytes(UTF_8), null))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("line 2", message));
  }

  @Test
  void mutatedLogsAreExplainedOrRefused() throws IOException {
    String lsn = writeLock(100, ORDERS);
    writePrune(200, DATABASE, ITEMS);
    logLines(
        0,
        "[9]",
        "LOG:  consistent recovery state reached at 0/1000028",
        "LOG:  parameter \"max_standby_streaming_delay\" changed to \"100ms\"");
    logWait(150, "lock", lsn, "Standby/LOCK");
    logCancellation(200, "shop", LOCK, "table orders");
    logLines(
        201, "[9]", "LOG:  recovery finished waiting after 100.2 ms: recovery conflict on lock");
    logCancellation(300, "shop", PIN, "table items");
    log.append(
        """
        Mar  1 02:00:00 db postgres[7]: [1-1] 1772330400.400 69a39da0.7 ERROR:  deadlock detected
        Mar  1 02:00:00 db postgres[7]: [1-2] DETAIL:  Process 9 waits for AccessExclusiveLock on relation 20001 of database 5; x
        Mar  1 02:00:00 db postgres[7]: [1-3] #011Process 9: <backend information not available>
        2026-03-01 02:00:00.500 UTC,"a","shop",8,"",69a39da0.8,1,"",2026-03-01 02:00:00 UTC,,0,FATAL,57P04,"terminating connection due to conflict with recovery","x",,,,,"a
        ""b",,,""
        {"timestamp":"2026-03-01 02:00:00.600 UTC","pid":9,"error_severity":"LOG","message":"invalidating obsolete replication slot \\"s\\"","detail":"The slot conflicted with xid horizon 7.","context":"WAL redo at 0/1000028 for Heap2/PRUNE: x"}
        """);
    byte[] original = log.toString().getBytes(UTF_8);
    assertThat(explainLog(readLog(original, ZoneOffset.UTC), null).cancellations()).hasSize(5);
    var random = new SplittableRandom(Long.getLong("walsim.seed", 1));
    var outcomes = new ArrayList<Boolean>();

    for (int i = 0; i < Integer.getInteger("walsim.cases", 300); i++) {
      try {
        explainLog(
            readLog(mutateBytes(original, random), ZoneOffset.UTC),
            random.nextBoolean() ? null : 100);
        outcomes.add(true);
      } catch (InputException _) {
        outcomes.add(false);
      }
    }

    assertThat(outcomes).contains(true, false);
  }

  private static byte[] mutateBytes(byte[] original, SplittableRandom random) {
    byte[] bytes = original.clone();
    byte[] delimiters = "0199\"\n\t,:[]{}/ -.@".getBytes(UTF_8);
    for (int count = random.nextInt(1, 8); count > 0; count--) {
      int index = random.nextInt(bytes.length);
      switch (random.nextInt(3)) {
        case 0 -> bytes[index] = (byte) random.nextInt(256);
        case 1 -> bytes[index] = delimiters[random.nextInt(delimiters.length)];
        default -> {
          int source = random.nextInt(bytes.length);
          int length = Math.min(random.nextInt(60), bytes.length - Math.max(index, source));
          System.arraycopy(original, source, bytes, index, length);
        }
      }
    }
    return bytes;
  }
}

package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.ByteWriter;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;

/** Verdicts where a buffer pin can matter, and where it cannot. */
class PinConflictTest {
  private static final int DATABASE = TimedWalBuilder.DATABASE;

  private final TimedWalBuilder wal = new TimedWalBuilder(true);

  private static Query createQuery(int relation, Integer startMillis, int durationMillis) {
    return TimedWalBuilder.createQuery(
        relation + " at " + startMillis + " for " + durationMillis,
        DATABASE,
        relation,
        startMillis,
        durationMillis);
  }

  private ForecastResult createForecast(String delays, RelationNames names, Query... queries) {
    return wal.runForecast(delays, List.of(queries), names, 400_000_000);
  }

  private QueryForecast forecastQuery(String delay, Query query) {
    return wal.runForecast(delay, List.of(query)).forecasts().getFirst();
  }

  /** Writes one cleanup lock at 5 s, in 20 s of commits. */
  private String writeCleanupLock(int file) {
    wal.writeCommitsBetween(0, 5000);
    String lsn = wal.vacuumIndexPage(5000, DATABASE, file);
    wal.writeCommitsBetween(5000, 20_000);
    return lsn;
  }

  @Test
  void readerOfTheLockedFileMayBeCancelledEvenWithFeedback() {
    String lsn = writeCleanupLock(1);

    QueryForecast forecast = forecastQuery("1s", createQuery(1, 4000, 5000));

    assertThat(forecast.verdict()).isEqualTo(Verdict.MAYBE);
    assertThat(forecast.whatIfFeedback()).isEqualTo(Verdict.MAYBE);
    assertThat(forecast.kind()).isEqualTo(QueryForecast.ConflictKind.BUFFER_PIN);
    assertThat(forecast.conflict().record()).isEqualTo("Btree/VACUUM");
    assertThat(forecast.lsn()).hasToString(lsn);
    String remedy = forecast.remedy();
    assertThat(
            forecastQuery(remedy.substring(remedy.lastIndexOf(' ') + 1), createQuery(1, 4000, 5000))
                .verdict())
        .isEqualTo(Verdict.SURVIVES);
  }

  @ParameterizedTest
  @CsvSource({
    "another relation,       1s, 2, 4000, 5000",
    "ends within the delay,  1s, 1, 4000, 1800",
    "starts after the lock,  1s, 1, 5600, 5000",
    "unlimited delay,        -1, 1, 4000, 5000",
    "shorter than the delay, 1s, 1,     ,  900"
  })
  void verdictIsDefiniteWhereNoPinCanMatter(
      String reason, String delay, int relation, Integer startMillis, int durationMillis) {
    writeCleanupLock(1);

    assertThat(forecastQuery(delay, createQuery(relation, startMillis, durationMillis)).verdict())
        .as(reason)
        .isEqualTo(Verdict.SURVIVES);
  }

  /**
   * Of the starts from 0 to 15 s, those up to 5 s are running at the lock and outlast the delay.
   */
  @Test
  void pinRaisesOnlyTheUpperBoundOfTheCancelledFraction() {
    writeCleanupLock(1);

    QueryForecast.CancelledFraction fraction =
        forecastQuery("1s", createQuery(1, null, 6000)).share();

    assertThat(fraction.atLeast()).isZero();
    assertThat(fraction.atMost()).isBetween(5 / 15.0, 0.38);
  }

  @Test
  void pinWaitsOfOneVacuumShareTheDelay() {
    wal.writeCommitsBetween(0, 5000);
    for (int page = 0; page < 50; page++) {
      wal.vacuumIndexPage(5000, DATABASE, 1);
    }
    wal.writeCommitsBetween(5000, 20_000);

    for (Query query : List.of(createQuery(1, null, 8000), createQuery(1, 4000, 8000))) {
      ForecastResult.DurationBounds lag =
          wal.runForecast("1s", List.of(query)).delays().getFirst().lag();
      assertThat(lag.atMostMillis()).isBetween(1000L, 2000L);
    }
  }

  @Test
  void shortQueriesOnAnIdlePrimarySurvive() {
    wal.writeTransaction(0);
    wal.vacuumIndexPage(50_000, DATABASE, 1);
    wal.writeTransaction(100_000);

    assertThat(
            wal.runForecast(
                    "30s", List.of(createQuery(1, 10_000, 1000), createQuery(1, 90_000, 1000)))
                .forecasts())
        .extracting(QueryForecast::verdict)
        .containsExactly(Verdict.SURVIVES, Verdict.SURVIVES);
  }

  @Test
  void pinWaitConsumesTheDelayOfALaterLockConflict() {
    wal.writeCommitsBetween(0, 5000);
    wal.vacuumIndexPage(5000, DATABASE, 1);
    wal.writeCommitsBetween(5000, 8000);
    int xid = wal.beginTransaction(8000);
    wal.writeLock(8000, xid, DATABASE, 2);
    wal.commitTransaction(8000, xid);
    wal.writeCommitsBetween(8000, 30_000);
    Query lockHolder = createQuery(2, 1000, 15_000);

    List<QueryForecast> forecasts =
        wal.runForecast("10s", List.of(createQuery(1, 1000, 13_000), lockHolder)).forecasts();

    assertThat(forecastQuery("10s", lockHolder).verdict()).isEqualTo(Verdict.SURVIVES);
    assertThat(forecasts)
        .extracting(QueryForecast::verdict)
        .containsExactly(Verdict.SURVIVES, Verdict.MAYBE);
    assertThat(forecasts.get(1).doubt()).isEqualTo(Uncertainty.EARLIER_PIN_WAIT);
  }

  @Test
  void snapshotRemedyNamesThePinConflictThatRemainsWithFeedback() {
    wal.writeCommitsBetween(0, 5000);
    wal.writePrune(5000, DATABASE, wal.writeTransaction(5000));
    wal.writeCommitsBetween(5000, 20_000);

    QueryForecast forecast = forecastQuery("1s", createQuery(1, 4000, 8000));

    assertThat(forecast.verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(forecast.whatIfFeedback()).isEqualTo(Verdict.MAYBE);
    assertThat(forecast.remedy()).contains("a buffer pin conflict on file 1 remains possible");
  }

  @ParameterizedTest
  @CsvSource({
    "the table's current file, 20005, MAYBE",
    "the table's first file,   20000, MAYBE",
    "a file of no known table, 20009, MAYBE",
    "another table's file,     20001, SURVIVES",
    "pg_statistic,              2619, SURVIVES"
  })
  void fileIsResolvedToItsRelation(
      String reason, int file, Verdict expected, @TempDir Path directory) throws IOException {
    writeCleanupLock(file);
    Path names =
        Files.writeString(
            directory.resolve("names.csv"),
            """
            database_oid,database,oid,file,kind,parent,schema,name
            5,shop,20000,20005,r,,public,rewritten
            5,shop,20001,20001,r,,public,other
            """);

    ForecastResult result =
        createForecast("1s", new RelationNames(List.of(names)), createQuery(20_000, 4000, 5000));

    assertThat(result.forecasts().getFirst().verdict()).as(reason).isEqualTo(expected);
  }

  @Test
  void queryThatReadsNoTableHasNoPin() {
    writeCleanupLock(20_000);

    assertThat(
            forecastQuery(
                    "0",
                    new Query(
                        "sleep",
                        DATABASE,
                        5_000_000_000L,
                        Interval.toNanos(TimedWalBuilder.START),
                        0,
                        Map.of()))
                .verdict())
        .isEqualTo(Verdict.SURVIVES);
  }

  @Test
  void pinConflictCountsForFailOnEventTotalsAndDelayOutcomes() {
    writeCleanupLock(1);

    ForecastResult forecast =
        createForecast("1s,30s", new RelationNames(List.of()), createQuery(1, null, 5000));

    assertThat(forecast.hasVerdictAtLeast(Verdict.MAYBE)).isTrue();
    assertThat(forecast.hasVerdictAtLeast(Verdict.CANCELLED)).isFalse();
    assertThat(forecast.hazards())
        .extracting(ForecastResult.EventTotal::kind)
        .containsExactly(ForecastResult.EventKind.CLEANUP_LOCK);
    assertThat(forecast.delays())
        .extracting(ForecastResult.DelayOutcome::maybeCount)
        .containsExactly(1L, 0L);
  }

  /** The expected values are those of heapam_xlog.c, nbtxlog.c and hash_xlog.c. */
  @ParameterizedTest
  @CsvSource({
    "V14, HEAP2, 0x10, 0, true",
    "V14, HEAP2, 0x20, 0, false",
    "V16, HEAP2, 0x10, 0, true",
    "V16, HEAP2, 0x30, 4, false",
    "V17, HEAP2, 0x10, 0, false",
    "V17, HEAP2, 0x10, 4, true",
    "V18, HEAP2, 0x20, 4, true",
    "V18, HEAP2, 0x30, 0, false",
    "V19, HEAP2, 0x10, 4, true",
    "V19, HEAP2, 0x20, 0, false",
    "V15, BTREE, 0xC0, 0, true",
    "V15, BTREE, 0x70, 0, false",
    "V15, HASH,  0x20, 0, false",
    "V15, HASH,  0x40, 0, true",
    "V15, HASH,  0x70, 0, true",
    "V15, HASH,  0x80, 0, true",
    "V15, HASH,  0x90, 0, true",
    "V15, HASH,  0xA0, 0, false",
    "V15, HASH,  0xC0, 0, true",
    "V15, GIN,   0x40, 0, false"
  })
  void recordTakesACleanupLockAsInPostgres(
      PostgresVersion version, Rmgr rmgr, int opcode, int flags, boolean expected) {
    WalRecord record = CleanupRecords.createRecord(version, rmgr, opcode, flags);

    assertThat(CleanupLockCollector.takesCleanupLock(record)).isEqualTo(expected);
  }

  @Test
  void cleanupRecordWithoutABlockIsMalformed() {
    byte[] bytes = new RecordBuilder(RecordType.BTREE_VACUUM, new ByteWriter()).encode();
    WalRecord record = new WalRecord(PostgresVersion.V15).decode(bytes, 0, 0, bytes.length);

    assertThatThrownBy(() -> CleanupLockCollector.getLockedFile(record))
        .isInstanceOf(MalformedWalException.class);
  }
}

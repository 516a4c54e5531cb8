package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The expected outcomes are those of PostgreSQL 15 in the same situations. */
class ForecastTest {
  private static final int DATABASE = TimedWalBuilder.DATABASE;

  private final TimedWalBuilder wal = new TimedWalBuilder(true);

  private static Query createQuery(int relation, int startMillis, int millis) {
    return TimedWalBuilder.createQuery(
        "at " + startMillis + " for " + millis + " on " + relation,
        DATABASE,
        relation,
        startMillis,
        millis);
  }

  private List<QueryForecast> forecastQueries(String delay, Query... queries) {
    return wal.runForecast(delay, List.of(queries)).forecasts();
  }

  private List<Verdict> forecastVerdicts(String delay, Query... queries) {
    return forecastQueries(delay, queries).stream().map(QueryForecast::verdict).toList();
  }

  /** Rows are deleted at 5 s and pruned at 6 s. */
  private String deleteAndPrune() {
    wal.writeCommitsBetween(0, 5000);
    int deleter = wal.writeTransaction(5000);
    wal.writeCommitsBetween(5000, 6000);
    String lsn = wal.writePrune(6000, DATABASE, deleter);
    wal.writeCommitsBetween(6000, 20_000);
    return lsn;
  }

  private void writeLockTransaction(int startMillis, int relation) {
    int xid = wal.beginTransaction(startMillis);
    wal.writeLock(startMillis, xid, DATABASE, relation);
    wal.commitTransaction(startMillis, xid);
  }

  @Test
  void cleanupConflictsWithOlderSnapshotsOnAnyTableOfItsDatabase() {
    String lsn = deleteAndPrune();

    List<QueryForecast> forecasts =
        forecastQueries(
            "2s",
            createQuery(99, 4000, 8000),
            createQuery(99, 5600, 8000),
            TimedWalBuilder.createQuery("elsewhere", 6, 1, 4000, 8000));

    assertThat(forecasts)
        .extracting(QueryForecast::verdict)
        .containsExactly(Verdict.CANCELLED, Verdict.SURVIVES, Verdict.SURVIVES);
    assertThat(forecasts.get(0).kind()).isEqualTo(QueryForecast.ConflictKind.SNAPSHOT);
    assertThat(forecasts.get(0).lsn()).hasToString(lsn);
    assertThat(forecasts.get(0).whatIfFeedback()).isEqualTo(Verdict.SURVIVES);
    assertThat(forecasts.get(0).conflict().delayLeft().atLeastMillis()).isEqualTo(2000);
  }

  @Test
  void recommendedDelayPreventsTheCancellation() {
    deleteAndPrune();
    Query report = createQuery(1, 4000, 8000);

    String remedy = forecastQueries("0", report).get(0).remedy();

    assertThat(forecastVerdicts(remedy.substring(remedy.lastIndexOf(' ') + 1) + ",-1", report))
        .containsOnly(Verdict.SURVIVES);
  }

  @Test
  void feedbackIsRecommendedForAQueryThatEndsAfterTheWal() {
    deleteAndPrune();

    QueryForecast forecast = forecastQueries("1s", createQuery(99, 4000, 1_200_000)).getFirst();

    assertThat(forecast.verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(forecast.remedy())
        .startsWith("hot_standby_feedback = on")
        .contains("removes every conflict seen", "does not cover");
  }

  @Test
  void feedbackIsNoRemedyIfALockConflictRemains() {
    deleteAndPrune();
    writeLockTransaction(20_000, 99);
    wal.writeCommitsBetween(20_000, 25_000);

    assertThat(forecastQueries("1s", createQuery(99, 4000, 20_000)).getFirst().remedy())
        .endsWith("hot_standby_feedback would leave its other conflicts");
  }

  @Test
  void noDelayIsARemedyForAQueryThatWaitsForAReplayedLock() {
    wal.writeCommitsBetween(0, 1000);
    int locker = wal.beginTransaction(1000);
    wal.writeLock(1000, locker, DATABASE, 2);
    wal.writeCommitsBetween(1000, 5000);
    wal.writePrune(5000, DATABASE, locker);
    wal.writeCommitsBetween(5000, 9000);
    wal.commitTransaction(9000, locker);
    wal.writeCommitsBetween(9000, 20_000);

    QueryForecast forecast = forecastQueries("1s", createQuery(2, 3000, 10)).getFirst();

    assertThat(forecast.verdict()).isNotEqualTo(Verdict.SURVIVES);
    assertThat(forecast.remedy())
        .contains("start the query when its tables are not locked", "no delay is enough");
  }

  @Test
  void snapshotWaitMayExceedTheDelayByOneSleepInterval() {
    deleteAndPrune();

    assertThat(forecastVerdicts("1100", createQuery(1, 4000, 3600))).containsExactly(Verdict.MAYBE);
    assertThat(forecastVerdicts("1100", createQuery(1, 4000, 4600)))
        .containsExactly(Verdict.CANCELLED);
  }

  @Test
  void secondLockConflictGetsOnlyTheRemainingDelay() {
    wal.writeCommitsBetween(0, 5000);
    writeLockTransaction(5000, 1);
    wal.writeCommitsBetween(5000, 8000);
    writeLockTransaction(8000, 2);
    wal.writeCommitsBetween(8000, 30_000);
    Query second = createQuery(2, 1000, 15_000);

    assertThat(forecastVerdicts("10s", second)).containsExactly(Verdict.SURVIVES);
    assertThat(forecastVerdicts("10s", createQuery(1, 1000, 13_000), second))
        .containsExactly(Verdict.SURVIVES, Verdict.CANCELLED);
  }

  /** PostgreSQL cancelled the second query after 2 s or 4 s, depending on the chunk boundaries. */
  @Test
  void verdictIsMaybeIfChunkBoundariesDetermineTheReceiptTime() {
    wal.writeCommitsBetween(0, 5000);
    writeLockTransaction(5000, 1);
    writeLockTransaction(6000, 2);
    wal.writeCommitsBetween(20_000, 21_000);

    assertThat(forecastVerdicts("2s", createQuery(1, 1000, 12_000), createQuery(2, 1000, 7600)))
        .containsExactly(Verdict.CANCELLED, Verdict.MAYBE);
  }

  @Test
  void queryOutsideTheWalTimeRangeIsMaybe() {
    deleteAndPrune();

    assertThat(
            forecastVerdicts(
                "2s",
                createQuery(1, 3_600_000, 1000),
                createQuery(1, 19_000, 60_000),
                createQuery(1, -1000, 4000)))
        .containsOnly(Verdict.MAYBE);
  }

  @Test
  void periodicQueryCountsItsExecutionsWithinTheWal() {
    deleteAndPrune();
    Query once = createQuery(1, -3_600_000, 3500);

    QueryForecast forecast =
        forecastQueries(
                "0",
                new Query(
                    "hourly",
                    DATABASE,
                    once.durationNanos(),
                    once.startTime(),
                    4_000_000_000L,
                    null))
            .get(0);

    assertThat(forecast.verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(forecast.runs().cancelled()).isEqualTo(1);
    assertThat(forecast.runs().all()).isBetween(4, 5);
  }

  /**
   * Of the starts from 0 to 15 s, those from 1 s to 5 s have an old snapshot and outlast the delay.
   */
  @Test
  void queryWithoutAStartTimeGetsACancelledFraction() {
    deleteAndPrune();

    QueryForecast.CancelledFraction fraction =
        forecastQueries("1s", TimedWalBuilder.createQuery("any", DATABASE, 99, null, 6000))
            .get(0)
            .share();

    assertThat(fraction.atLeast()).isBetween(0.22, 4 / 15.0);
    assertThat(fraction.atMost()).isBetween(4 / 15.0, 0.31);
  }

  @Test
  void safeDurationIsTheDelayPlusTheMinimumHorizonAge() {
    deleteAndPrune();

    List<ForecastResult.SafeDuration> safe = wal.runForecast("0,2000", List.of()).safe();

    assertThat(safe).extracting(row -> row.delay()).containsExactly("0ms", "2000ms");
    assertThat(safe.get(1).withoutLocksOrPinsMillis()).isBetween(2500L, 3000L);
    assertThat(safe.get(1).longestSafeMillis())
        .as("with a pin on the pruned table")
        .isEqualTo(2000);
  }
}

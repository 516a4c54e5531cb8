package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.analysis.forecast.TimedWalBuilder.DATABASE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.analysis.WalExtent;
import walsim.analysis.replay.ReplayOptions;

/** Forecasts for WAL that has the shape of incidents on real standbys. */
class IncidentForecastTest {
  private static final int QUEUE = 20_001;
  private static final int TEMPORARY_TABLE = 20_002;

  private static final String NAMES =
      """
      database_oid,database,oid,file,kind,parent,schema,name
      1,template1,,,,,,
      5,shop,,,,,,
      5,shop,20001,20001,r,,public,queue
      5,shop,20002,20002,r,,pg_temp_3,scratch
      """;

  @TempDir Path directory;
  private final TimedWalBuilder wal = new TimedWalBuilder(true);

  /** Commits every 10 ms up to 20 s, and holds a lock from 2 s to {@code releaseMillis}. */
  private void writeLock(int relation, int releaseMillis) {
    wal.writeCommitsBetween(0, 2000);
    int xid = wal.beginTransaction(2000);
    wal.writeLock(2000, xid, DATABASE, relation);
    wal.writeCommitsBetween(2000, Math.min(releaseMillis, 20_000));
    if (releaseMillis < 20_000) {
      wal.commitTransaction(releaseMillis, xid);
      wal.writeCommitsBetween(releaseMillis, 20_000);
    }
  }

  /** {@code query} has the columns duration, start and tables. */
  private ForecastResult runForecast(String query, boolean hasFeedback) throws IOException {
    ConflictEventLog events = ConflictEventLog.read(wal, ReplayOptions.createDefaultSettings());
    var names =
        new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), NAMES)));
    names.registerWalObjects(events);
    Path file =
        Files.writeString(
            directory.resolve("queries.csv"),
            "name,database,duration,start,tables\nq,shop," + query);
    var options =
        new ForecastOptions(
            StandbyDelay.parseList("2s"), 400_000_000, hasFeedback, ZoneId.of("Asia/Kolkata"));
    return new Forecast(events, new QueryFile(file, null).resolveNames(names), names, options)
        .createResult(WalExtent.of(wal, events.end()));
  }

  private QueryForecast forecastQuery(String query) throws IOException {
    return runForecast(query, false).forecasts().getFirst();
  }

  @Test
  void dumpOfEveryTableIsCancelledByALockOnAnyTable() throws IOException {
    writeLock(QUEUE, 2010);

    assertThat(forecastQuery("8s,2026-03-01T02:00:01Z,*").verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(forecastQuery("8s,2026-03-01T02:00:01Z,").verdict()).isEqualTo(Verdict.MAYBE);
  }

  @Test
  void dumpOfEveryTableReadsNoTemporaryTableOfThePrimary() throws IOException {
    writeLock(TEMPORARY_TABLE, 2010);

    assertThat(forecastQuery("8s,2026-03-01T02:00:01Z,*").verdict()).isEqualTo(Verdict.SURVIVES);
  }

  @Test
  void shortQueryWaitsUntilAReplayedLockIsReleased() throws IOException {
    writeLock(QUEUE, 10_000);

    QueryForecast forecast = forecastQuery("10ms,2026-03-01T02:00:03Z,queue");

    assertThat(forecast.verdict()).isEqualTo(Verdict.SURVIVES);
    assertThat(forecast.lockWait().relation()).isEqualTo("public.queue");
    assertThat(forecast.lockWait().duration().atLeastMillis()).isBetween(6900L, 7000L);
    assertThat(forecast.lockWait().duration().atMostMillis()).isBetween(7000L, 7500L);
    assertThat(forecastQuery("10ms,,queue").lockWait().duration().atMostMillis())
        .isBetween(8000L, 8500L);
    assertThat(forecastQuery("10ms,2026-03-01T02:00:11Z,queue").lockWait()).isNull();
    assertThat(forecastQuery("10ms,2026-03-01T02:00:03Z,-").lockWait()).isNull();
  }

  @Test
  void waitBehindALockThatTheWalDoesNotReleaseHasNoUpperBound() throws IOException {
    writeLock(QUEUE, Integer.MAX_VALUE);

    ForecastResult.DurationBounds wait =
        forecastQuery("10ms,2026-03-01T02:00:03Z,queue").lockWait().duration();

    assertThat(wait.atLeastMillis()).isBetween(16_900L, 17_000L);
    assertThat(wait.atMostMillis()).isNull();
  }

  @Test
  void feedbackThatIsAlreadyOnLeavesNoSnapshotConflict() throws IOException {
    wal.writeCommitsBetween(0, 2000);
    wal.writePrune(2000, DATABASE, QUEUE, wal.writeTransaction(2000));
    wal.writeCommitsBetween(2000, 20_000);
    String query = "8s,2026-03-01T02:00:01Z,-";

    ForecastResult result = runForecast(query, true);

    assertThat(forecastQuery(query).verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(result.forecasts().getFirst().verdict()).isEqualTo(Verdict.SURVIVES);
    assertThat(result.hazards())
        .extracting(ForecastResult.EventTotal::kind)
        .containsExactly(ForecastResult.EventKind.CLEANUP_LOCK);
    assertThat(result.recorded().earliest().formatIso())
        .isEqualTo("2026-03-01T07:30:00.000000+05:30");
    assertThat(result.recorded().earliest()).hasToString("2026-03-01 07:30:00.000000+05:30");
  }

  @Test
  void oneMigrationLockOutranksAnyWorkOfInitdb() throws IOException {
    for (int relation = 13_000; relation < 13_040; relation++) {
      int xid = wal.beginTransaction(0);
      wal.writeLock(0, xid, 1, relation);
      wal.commitTransaction(0, xid);
      wal.writePrune(0, 1, relation, xid);
      wal.writePrune(0, DATABASE, 1259, xid);
    }
    writeLock(QUEUE, 2010);

    assertThat(runForecast("1s,,-", false).hazards())
        .extracting(ForecastResult.EventTotal::table)
        .startsWith("public.queue", "file 1259");
  }
}

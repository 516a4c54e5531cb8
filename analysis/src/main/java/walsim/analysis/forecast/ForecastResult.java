package walsim.analysis.forecast;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * The result of {@code walsim conflicts}. Component names are JSON keys.
 *
 * @param recorded the first and the last timestamp in the WAL, or null if it has none
 * @param hazards ordered by harm
 * @param feedback whether hot_standby_feedback is stated to be on
 * @param forecasts for each query, one entry for each delay
 * @param notes limitations of the input that affect the forecast
 */
public record ForecastResult(
    LsnValue fromLsn,
    LsnValue endLsn,
    @Nullable TimeBounds recorded,
    List<EventTotal> hazards,
    List<SlotInvalidation> slotInvalidations,
    List<SafeDuration> safe,
    List<DelayOutcome> delays,
    List<QueryForecast> forecasts,
    boolean feedback,
    List<String> notes,
    WalExtent wal) {
  /**
   * Whether some execution of a query, under some delay, has the verdict {@code threshold} or a
   * worse one.
   *
   * @param threshold {@link Verdict#MAYBE} or {@link Verdict#CANCELLED}
   */
  public boolean hasVerdictAtLeast(Verdict threshold) {
    return delays.stream()
        .anyMatch(outcome ->
            threshold == Verdict.CANCELLED ? outcome.cancelledCount() > 0 : !outcome.isSafe());
  }

  /** The bounds of a time, in ISO 8601. Null means unbounded. */
  public record TimeBounds(@Nullable TimeValue earliest, @Nullable TimeValue latest) {}

  /** The bounds of a duration, rounded outward. Null means infinite. */
  public record DurationBounds(@Nullable Long atLeastMillis, @Nullable Long atMostMillis) {}

  /**
   * The catalog cleanups of one database, which invalidate a standby's logical slots in it.
   *
   * @param catalogXmin the newest horizon: a slot with a catalog_xmin up to this is invalidated
   * @param lsn the first record with that horizon, which is on {@code table}
   */
  public record SlotInvalidation(
      String database,
      long count,
      LsnValue firstLsn,
      long catalogXmin,
      LsnValue lsn,
      String table) {}

  /**
   * The kinds of record that can cause a recovery conflict, the most harmful first. A lock also
   * blocks new queries, and feedback does not prevent it; a cleanup lock needs a pin on one page.
   */
  public enum EventKind {
    DATABASE_DROP("drop"),
    DDL_LOCK("ddl"),
    VACUUM_TRUNCATION("truncation"),
    SNAPSHOT_CLEANUP("cleanup"),
    CLEANUP_LOCK("pin");

    private final String label;

    EventKind(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /**
   * The records of one kind on one table.
   *
   * @param table null for a database drop
   * @param longestHeld null unless the records are AccessExclusiveLocks
   */
  public record EventTotal(
      String database,
      @Nullable String table,
      EventKind kind,
      long count,
      LsnValue firstLsn,
      @Nullable DurationBounds longestHeld) {}

  /**
   * The longest query that no record of a database can cancel, if it runs alone. Null means
   * unlimited.
   *
   * @param withoutLocksMillis for a query that reads no table with an AccessExclusiveLock
   * @param withoutLocksOrPinsMillis for a query that also reads no table with a cleanup lock
   */
  public record SafeDuration(
      String database,
      String delay,
      @Nullable Long longestSafeMillis,
      @Nullable Long withoutLocksMillis,
      @Nullable Long withoutLocksOrPinsMillis) {}

  /**
   * The effect of one value of max_standby_streaming_delay.
   *
   * @param lag the highest replay lag, or null if no query was given
   * @param cancelledCount the number of queries of which some execution is certainly cancelled
   * @param maybeCount the number of other queries of which some execution may be cancelled
   */
  public record DelayOutcome(
      String delay,
      @Nullable DurationBounds lag,
      @JsonIgnore long cancelledCount,
      @JsonIgnore long maybeCount) {
    /** Whether no execution of any query can be cancelled. */
    public boolean isSafe() {
      return cancelledCount + maybeCount == 0;
    }
  }
}

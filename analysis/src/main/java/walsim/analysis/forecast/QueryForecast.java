package walsim.analysis.forecast;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;

/**
 * The forecast for one query under one delay. Component names are JSON keys.
 *
 * @param kind null, like {@code lsn} and {@code conflict}, if no record in the WAL can cancel the
 *     query
 * @param reason null, like {@code remedy}, if the query survives
 * @param share non-null for a query without a start time
 * @param runs non-null for a periodic query
 * @param lockWait non-null if the query may wait for a lock that replay holds
 * @param whatIfFeedback the verdict if there were no snapshot conflicts
 */
public record QueryForecast(
    String query,
    String delay,
    Verdict verdict,
    @Nullable ConflictKind kind,
    @Nullable LsnValue lsn,
    @JsonUnwrapped @Nullable Conflict conflict,
    @JsonInclude(Include.NON_NULL) @Nullable String reason,
    @JsonInclude(Include.NON_NULL) @Nullable String remedy,
    @JsonInclude(Include.NON_NULL) @Nullable Uncertainty doubt,
    @JsonInclude(Include.NON_NULL) @Nullable CancelledFraction share,
    @JsonInclude(Include.NON_NULL) @Nullable ExecutionCounts runs,
    @JsonInclude(Include.NON_NULL) @Nullable QueuedWait lockWait,
    Verdict whatIfFeedback) {
  /** The longest wait of the query behind the AccessExclusiveLock that is logged at {@code lsn}. */
  public record QueuedWait(String relation, LsnValue lsn, ForecastResult.DurationBounds duration) {}

  /** The kinds of recovery conflict that a forecast covers. */
  public enum ConflictKind {
    SNAPSHOT("snapshot"),
    BUFFER_PIN("pin"),
    LOCK("lock"),
    DATABASE("database");

    private final String label;

    ConflictKind(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /**
   * The record that cancels the query, or may.
   *
   * @param record pg_waldump's name of the record's kind
   * @param relation null, like {@code delayLeft}, for a database drop
   * @param delayLeft the remaining delay when replay reaches the record
   */
  public record Conflict(
      @JsonIgnore ConflictEvent.Blocking event,
      String record,
      @Nullable String relation,
      ForecastResult.@Nullable DurationBounds delayLeft,
      ForecastResult.TimeBounds cancelledAt) {}

  /**
   * The bounds of the fraction of start times that lead to a cancellation, rounded outward to 0.01.
   */
  public record CancelledFraction(double atLeast, double atMost) {}

  /**
   * The executions of a periodic query: all, the certainly cancelled, and the possibly cancelled.
   */
  public record ExecutionCounts(int all, long cancelled, long maybe) {}
}

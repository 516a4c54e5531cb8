package walsim.analysis.cancellation;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.ForecastResult;
import walsim.analysis.forecast.Interval;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * One recovery conflict in a standby's log, with its cause. Component names are JSON keys, and a
 * value that is not known is null.
 *
 * @param lsn the first record that fits, if {@code status} is explained or probable; also a record
 *     that the log names and the WAL lacks
 * @param table null for a conflict that is about no table
 * @param saved whether the recommended settings prevent this conflict
 * @param candidates the records that fit, by table; the first one is the cause if there is one
 * @param note why the status is not explained, or why {@code kind} differs from the logged DETAIL
 * @param location the file and the line in the log
 */
public record Cancellation(
    TimeValue time,
    CancellationKind kind,
    Outcome outcome,
    Status status,
    @Nullable LsnValue lsn,
    @Nullable String table,
    @Nullable PrimaryOperation operation,
    String remedy,
    boolean saved,
    @Nullable String database,
    @Nullable String user,
    @Nullable Long pid,
    @Nullable String statement,
    @Nullable String slot,
    @Nullable Evidence evidence,
    @Nullable String note,
    List<Candidate> candidates,
    String location) {

  /** What the standby did. */
  public enum Outcome {
    CANCELLED("cancelled"),
    TERMINATED("terminated"),
    INVALIDATED("invalidated");

    private final String label;

    Outcome(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /** How well the cause is known. */
  public enum Status {
    /** All records that fit are about one table. */
    EXPLAINED("explained"),
    /** One table fits best, but another cause is possible. */
    PROBABLE("probable"),
    AMBIGUOUS("ambiguous"),
    NOT_COVERED("not covered"),
    /** The WAL covers the time, and has no record that fits. */
    NO_RECORD("no record");

    private final String label;

    Status(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /** What identifies the record. */
  public enum Evidence {
    /** The log has its LSN. */
    LOG("log"),
    /** Its kind, its database and its time fit. */
    TIME("time"),
    /** In addition, the statement or the deadlock's report names its table. */
    STATEMENT("statement");

    private final String label;

    Evidence(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /**
   * The records about one table that fit a cancellation.
   *
   * @param record pg_waldump's name of the kind of the record at {@code lsn}
   * @param relation the table itself, its index, partition or TOAST table, or a tablespace
   * @param xid the transaction that took a lock, or a cleanup's conflict horizon
   * @param recordCount the number of records from {@code lsn} to {@code lastLsn} that fit
   */
  public record Candidate(
      LsnValue lsn,
      String record,
      String database,
      @Nullable String table,
      @Nullable String relation,
      PrimaryOperation operation,
      @Nullable Long xid,
      ForecastResult.TimeBounds writtenAt,
      long recordCount,
      LsnValue lastLsn,
      @JsonIgnore Interval writeTime) {}

  /** Returns the candidate that is, or probably is, the cause; null if there is none. */
  public @Nullable Candidate findCause() {
    return status == Status.EXPLAINED || status == Status.PROBABLE ? candidates.getFirst() : null;
  }
}

package walsim.analysis.divergence;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * What a failover lost. Component names are JSON keys.
 *
 * @param forkTime the time of the last record before the fork that has one
 * @param promotionTime null if the new primary's WAL no longer has the promotion
 * @param oldEndTime the time of the old primary's last record that has one
 * @param complete false if the old primary may have written WAL after {@code oldEndLsn}
 * @param lost in the order of the records that committed or prepared them
 * @param script null without {@code --sql}
 */
public record DivergenceResult(
    LsnValue forkLsn,
    @Nullable TimeValue forkTime,
    @Nullable TimeValue promotionTime,
    int oldTimeline,
    int newTimeline,
    LsnValue oldEndLsn,
    @Nullable TimeValue oldEndTime,
    boolean complete,
    boolean rewindNeeded,
    Rewind rewind,
    List<LostTransaction> lost,
    List<PreparedTransaction> preparedToFinish,
    @Nullable Script script) {

  /** Whether the new primary lacks any outcome that the old one had. */
  public boolean hasLostWork() {
    return !lost.isEmpty() || !preparedToFinish.isEmpty();
  }

  /** The state of a transaction on one server. */
  public enum Outcome {
    COMMITTED,
    ABORTED,
    PREPARED,
    UNKNOWN;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The preconditions of pg_rewind on the old primary.
   *
   * @param checkpointLsn the last checkpoint record before the fork; null if the old WAL does not
   *     reach back to it
   * @param hasWal whether the old WAL is unbroken from that checkpoint on
   * @param logsHintBits whether it has data checksums or wal_log_hints; null without its pg_control
   */
  public record Rewind(
      @Nullable LsnValue checkpointLsn, boolean hasWal, @Nullable Boolean logsHintBits) {}

  /**
   * A commit or a prepare that the new primary lacks.
   *
   * @param database null if it changed no user table, or if {@code tables} is null
   * @param tables null if they cannot be known, for {@code unknownReason}
   * @param schemaChanges its DDL, apart from truncates and drops
   */
  public record LostTransaction(
      long xid,
      Outcome outcome,
      @Nullable String gid,
      LsnValue lsn,
      TimeValue time,
      @Nullable String database,
      @Nullable List<LostTable> tables,
      List<String> schemaChanges,
      @Nullable String unknownReason) {}

  /**
   * What a lost transaction did to one table.
   *
   * @param removedRows the rows that a truncate or drop removed; null if their files are gone
   */
  public record LostTable(
      String table,
      long inserts,
      long updates,
      long deletes,
      boolean truncated,
      boolean dropped,
      @Nullable Long removedRows) {}

  /**
   * A transaction that was prepared before the fork, and that the old primary finished after it in
   * a way that the new primary has not.
   *
   * @param gid null if neither the WAL nor the new primary's files still have it
   */
  public record PreparedTransaction(
      long xid, @Nullable String gid, Outcome oldOutcome, TimeValue time, Outcome newOutcome) {
    /** Whether the new primary may still hold it, so that it needs only to be finished there. */
    public boolean mayBePrepared() {
      return newOutcome == Outcome.PREPARED || newOutcome == Outcome.UNKNOWN;
    }
  }

  /**
   * The contents of the SQL script.
   *
   * @param rowCount the row changes that it makes, unless it finds a conflict when it runs
   * @param conflictCount the row changes that it has as comments, since the new primary changed
   *     those rows too
   * @param omittedCount the truncates, drops, schema changes and unreadable transactions, which it
   *     only names
   * @param uncheckedReason why conflicts could not all be marked in advance, or null
   */
  public record Script(
      String file,
      long rowCount,
      long conflictCount,
      long omittedCount,
      @Nullable String uncheckedReason) {}
}

package walsim.analysis.replay;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;

/**
 * The effect on transactions of a promotion at the end of replay. Component names are JSON keys.
 *
 * @param aborted the xids that the promotion aborts; null if no running-xacts record precedes it
 * @param unknown the running xids that may have been prepared before the first record; null if
 *     {@code aborted} is
 */
public record FailoverResult(
    @Nullable List<Long> aborted, @Nullable List<Long> unknown, @JsonUnwrapped LossSummary loss) {
  /**
   * The commits and prepares that the old primary wrote on {@code timeline} after the promotion.
   * The lists have at most 1,000 entries.
   *
   * @param lostCommits null if none was found and the WAL is incomplete
   * @param countedTo the end of the last record that was read
   * @param tailMissing whether the WAL lacks {@code timeline} after its fork
   * @param damage the error that ended the scan, or null
   */
  public record LossSummary(
      int timeline,
      @Nullable Long lostCommits,
      List<Long> lostXids,
      long lostPrepareCount,
      List<LostPrepare> lostPrepares,
      LsnValue countedTo,
      boolean tailMissing,
      @Nullable String damage) {
    /** Whether the counts are exact rather than lower bounds. */
    public boolean isComplete() {
      return lostCommits != null && damage == null && !tailMissing;
    }
  }

  /** A PREPARE TRANSACTION that the promoted standby did not replay. */
  public record LostPrepare(long xid, String gid, long database, @Nullable String databaseName) {}
}

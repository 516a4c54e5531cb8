package walsim.analysis.replay;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.names.TableVolumes;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * What the report of a replay shows besides the summary.
 *
 * @param volumePeaks in the order of time
 * @param totalVolume all replayed records; null if fewer than two have distinct times
 * @param lockPeaks in the order of LSNs
 */
public record ReplayActivity(
    ConflictEventLog events,
    RelationNames names,
    List<Period> volumePeaks,
    @Nullable Period totalVolume,
    List<LockPeak> lockPeaks) {
  /** The records between two times, and the bytes of each table among them, largest first. */
  public record Period(
      TimeValue fromTime,
      TimeValue toTime,
      LsnValue fromLsn,
      long bytes,
      List<TableVolumes.TableBytes> tables) {
    public long getBytesPerSecond() {
      return (long) (bytes * 1e6 / Math.max(1, toTime.timestamp() - fromTime.timestamp()));
    }
  }

  /**
   * The most AccessExclusiveLocks in one period during which any was held.
   *
   * @param time the time of the last record with one before {@code lsn}
   * @param tables the locked tables, those with the most locks first
   */
  public record LockPeak(
      int lockCount, LsnValue lsn, @Nullable TimeValue time, List<TableLocks> tables) {}

  /** The number of locks on a table, its indexes and its TOAST table. */
  public record TableLocks(String table, int lockCount) {}
}

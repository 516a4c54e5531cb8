package walsim.analysis.replay;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.check.CheckedResult;
import walsim.check.ScanSummary;
import walsim.check.Violations;
import walsim.server.output.LsnValue;
import walsim.server.status.LockStatus;
import walsim.server.status.PreparedStatus;
import walsim.standby.StandbyState;
import walsim.wal.time.TimeValue;

/**
 * The result of {@code walsim replay}. Component names are JSON keys. Xids and OIDs are unsigned.
 * The time of an LSN is that of the last record with a time up to there, or null. A name is null
 * without a base.
 *
 * @param version PostgreSQL's major version
 * @param records the number of records of each kind
 * @param skipped the number of records that redo skipped, by reason
 * @param stoppedBefore null unless the target is a time or an xid
 * @param consistentAt null without a base
 * @param opensAt the record after which hot standby accepts queries, or null if it never does
 * @param heldBack null if hot standby started at the first record that allows it
 * @param longestLock null, like {@code mostLocks}, if replay took no AccessExclusiveLock
 * @param failover null without {@code --promote}
 * @param readerCheck the name of the check of the readers' scans; null without {@code --readers}
 * @param pages null without {@code --write-pages}
 */
public record ReplayResult(
    int version,
    Map<String, Long> records,
    Map<String, Long> skipped,
    long imagesChecked,
    int timeline,
    LsnValue endLsn,
    @Nullable TimeValue firstTime,
    @Nullable TimeValue endTime,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable NextTransaction stoppedBefore,
    WalExtent wal,
    @Nullable LsnValue consistentAt,
    @Nullable TimeValue consistentTime,
    @Nullable LsnValue opensAt,
    @Nullable TimeValue opensTime,
    boolean promoted,
    StandbyState standbyState,
    List<HeldLock> locks,
    List<PreparedStatus> prepared,
    @Nullable HotStandbyDelay heldBack,
    List<ParameterIncrease> pauses,
    @Nullable LongestLock longestLock,
    @Nullable PeakLocks mostLocks,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable FailoverResult failover,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String readerCheck,
    @JsonUnwrapped ScanSummary scans,
    List<Violations.Violation> violations,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable WrittenPages pages)
    implements CheckedResult {
  /** The commit or abort at which a target stopped replay. It was not replayed. */
  public record NextTransaction(long xid, boolean commit, TimeValue time) {}

  /** A lock that is held at the end. */
  public record HeldLock(
      @JsonUnwrapped LockStatus lock,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String relationName) {}

  /**
   * A limit that the primary raised. A standby with a lower value pauses replay at {@code lsn}.
   *
   * @param from the highest earlier value, or null if it is unknown
   */
  public record ParameterIncrease(
      LsnValue lsn, @Nullable TimeValue time, String setting, @Nullable Integer from, int to) {}

  /**
   * The AccessExclusiveLock whose duration has the highest lower bound.
   *
   * @param toLsn null if the lock is still held at the end of replay
   * @param atMostMillis null if the WAL gives no upper bound
   */
  public record LongestLock(
      long xid,
      long database,
      long relation,
      @Nullable String relationName,
      LsnValue fromLsn,
      @Nullable TimeValue fromTime,
      @Nullable LsnValue toLsn,
      @Nullable TimeValue toTime,
      long atLeastMillis,
      @Nullable Long atMostMillis) {}

  /** The highest number of concurrent AccessExclusiveLocks, and the lock that reached it. */
  public record PeakLocks(int count, LsnValue lsn, @Nullable TimeValue time, long xid) {}

  /**
   * The output of {@code --write-pages}.
   *
   * @param relationsLeftOut the number of relations that were omitted because redo skipped records
   * @param unknownPages the number of pages that are zeros because there is no base
   */
  public record WrittenPages(long files, long pages, long relationsLeftOut, long unknownPages) {}
}

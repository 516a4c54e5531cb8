package walsim.analysis.replay;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.standby.Recovery;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.StandbyRecords;

/** Finds why hot standby did not accept queries earlier. Observes each record before its redo. */
final class HotStandbyDelayAnalyzer {
  private final Recovery recovery;

  /** The top-level xids with an assignment record, which implies more than 64 subtransactions. */
  private final Set<Integer> overflowedTopXids = new HashSet<>();

  /** The last running-xacts record after which the standby was in SNAPSHOT_PENDING. */
  private StandbyRecords.@Nullable RunningXacts pendingSnapshot;

  private long firstOverflowLsn;

  /** The next xid of the first overflowed running-xacts record. */
  private int firstOverflowNextXid;

  private long lastSnapshotLsn;

  HotStandbyDelayAnalyzer(Recovery recovery) {
    this.recovery = recovery;
  }

  void observeRecord(WalRecord record) {
    if (recovery.standby().state() == StandbyState.SNAPSHOT_READY) {
      return;
    }
    switch (record.type()) {
      case ASSIGNMENT -> overflowedTopXids.add(StandbyRecords.Assignment.of(record).topXid());
      case CHECKPOINT_SHUTDOWN -> lastSnapshotLsn = record.lsn();
      case RUNNING_XACTS -> {
        lastSnapshotLsn = record.lsn();
        StandbyRecords.RunningXacts running = StandbyRecords.RunningXacts.of(record);
        // An overflowed record ends SNAPSHOT_PENDING only after all xids of the first one have
        // ended.
        if (running.overflowed()
            && (pendingSnapshot == null
                || Xids.precedes(running.oldestRunningXid(), firstOverflowNextXid))) {
          if (pendingSnapshot == null) {
            firstOverflowLsn = record.lsn();
            firstOverflowNextXid = running.nextXid();
          }
          pendingSnapshot = running;
        }
      }
      default -> {}
    }
  }

  /** Returns null if hot standby started at the first record that allows it. */
  @Nullable HotStandbyDelay findDelay() {
    long startLsn = recovery.hotStandbyStartLsn();
    StandbyState state = recovery.standby().state();
    if (startLsn == Lsn.NONE ? state == StandbyState.SNAPSHOT_READY : startLsn != lastSnapshotLsn) {
      return new HotStandbyDelay(HotStandbyDelay.Reason.BASE_NOT_CONSISTENT, null);
    }
    if (pendingSnapshot != null) {
      return new HotStandbyDelay(
          HotStandbyDelay.Reason.SUBTRANSACTION_OVERFLOW, describeOverflow(pendingSnapshot));
    }
    return startLsn == Lsn.NONE
        ? new HotStandbyDelay(HotStandbyDelay.Reason.NO_RUNNING_XACTS_RECORD, null)
        : null;
  }

  private HotStandbyDelay.SubtransactionOverflow describeOverflow(
      StandbyRecords.RunningXacts running) {
    int[] runningXids = Arrays.stream(running.xids()).distinct().toArray();
    int[] overflowedXids = Arrays.stream(runningXids).filter(overflowedTopXids::contains).toArray();
    int[] candidateXids = overflowedXids.length > 0 ? overflowedXids : runningXids;
    Xids.sort(candidateXids);
    boolean isIdentified = overflowedXids.length > 0 || runningXids.length == 1;
    return new HotStandbyDelay.SubtransactionOverflow(
        new LsnValue(firstOverflowLsn),
        isIdentified ? Integer.toUnsignedLong(candidateXids[0]) : null,
        Xids.toUnsignedList(candidateXids));
  }
}

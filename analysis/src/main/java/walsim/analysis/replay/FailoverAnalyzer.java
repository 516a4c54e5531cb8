package walsim.analysis.replay;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import walsim.engine.Engine;
import walsim.standby.Recovery;
import walsim.standby.StandbyState;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;

/**
 * Determines which transactions a promotion at the end of replay aborts. Without a base, a
 * transaction that was running before the first record may have been prepared, so its outcome is
 * unknown.
 */
final class FailoverAnalyzer {
  /**
   * Whether the set of transactions that may have been prepared before the first record is known.
   */
  private boolean isStartStateKnown;

  private final Set<Integer> possiblyPreparedXids = new LinkedHashSet<>();

  /**
   * The next xid of the first shutdown checkpoint, or {@link Xids#NONE}. The WAL has all records of
   * this xid and of later ones.
   */
  private int firstCompleteXid;

  private long shutdownEndLsn;

  FailoverAnalyzer(boolean hasBase) {
    this.isStartStateKnown = hasBase;
  }

  void observeRecord(WalRecord record) {
    if (record.type() == RecordType.CHECKPOINT_SHUTDOWN) {
      shutdownEndLsn = record.endLsn();
    }
    if (record.type() == RecordType.CHECKPOINT_SHUTDOWN && firstCompleteXid == Xids.NONE) {
      Checkpoint checkpoint = Checkpoint.of(record);
      firstCompleteXid = (int) checkpoint.nextXid();
      isStartStateKnown |= firstCompleteXid == checkpoint.oldestXid();
    } else if (record.type() == RecordType.RUNNING_XACTS
        && (!isStartStateKnown || !possiblyPreparedXids.isEmpty())) {
      StandbyRecords.RunningXacts running = StandbyRecords.RunningXacts.of(record);
      for (int xid : running.xids()) {
        if (!isStartStateKnown
            && (firstCompleteXid == Xids.NONE || Xids.precedes(xid, firstCompleteXid))) {
          possiblyPreparedXids.add(xid);
        }
      }
      possiblyPreparedXids.removeIf(xid -> Xids.precedes(xid, running.oldestRunningXid()));
      isStartStateKnown = true;
    }
  }

  /** Must be called before the promotion, which discards the running xids. */
  FailoverResult createResult(
      Engine engine, Recovery recovery, ReadableWal wal, CurrentNames names) {
    var preparedXids = new HashSet<Integer>();
    for (PrepareRecord prepare : engine.preparedTransactions().list()) {
      preparedXids.add(prepare.xid());
      Arrays.stream(prepare.subxids()).forEach(preparedXids::add);
    }
    possiblyPreparedXids.removeIf(
        xid -> preparedXids.contains(xid) || engine.commitLog().isFinished(xid));
    boolean isKnown = isStartStateKnown && recovery.standby().state() != StandbyState.INITIALIZED;
    int[] abortedXids =
        Arrays.stream(recovery.standby().listRunningXids())
            .filter(xid -> !preparedXids.contains(xid) && !possiblyPreparedXids.contains(xid))
            .toArray();
    return new FailoverResult(
        isKnown ? Xids.toUnsignedList(abortedXids) : null,
        isKnown
            ? Xids.toUnsignedList(possiblyPreparedXids.stream().mapToInt(xid -> xid).toArray())
            : null,
        new LostTransactionScanner(wal, recovery.replayedLsn(), shutdownEndLsn, names).scanWal());
  }
}

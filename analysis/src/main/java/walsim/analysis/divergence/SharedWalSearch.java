package walsim.analysis.divergence;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.time.TimeValue;

/** Reads the WAL before the fork backward, a segment at a time and only as far as needed. */
final class SharedWalSearch {
  /** A checkpoint record and its start. */
  record FoundCheckpoint(long lsn, Checkpoint checkpoint) {}

  private final ReadableWal wal;
  private final long forkLsn;
  private final ZoneId zone;

  /** Newest first. */
  private final List<FoundCheckpoint> checkpoints = new ArrayList<>();

  private final Map<Integer, String> gidsByXid = new HashMap<>();
  private @Nullable TimeValue lastTime;

  /** The records that start from this LSN to the fork have been read. */
  private long searchedLsn;

  SharedWalSearch(ReadableWal wal, long forkLsn, ZoneId zone) {
    this.wal = wal;
    this.forkLsn = forkLsn;
    this.zone = zone;
    this.searchedLsn = forkLsn;
  }

  /** Whether the segments are unbroken from that of {@code lsn} to that of {@code endLsn}. */
  static boolean hasSegments(ReadableWal wal, long lsn, long endLsn) {
    return wal.findGapLsn(lsn) > Math.max(lsn, endLsn - 1);
  }

  /** Returns the checkpoint at which pg_rewind starts (findLastCheckpoint). */
  @Nullable FoundCheckpoint findLastCheckpoint() {
    while (checkpoints.isEmpty() && readPreviousSegment()) {}
    return checkpoints.isEmpty() ? null : checkpoints.getFirst();
  }

  /**
   * Returns the newest checkpoint before {@code xid} was assigned, or else the oldest. Its redo
   * location is in the WAL.
   */
  @Nullable Checkpoint findCheckpointBefore(int xid) {
    Checkpoint found = null;
    for (int index = 0; ; index++) {
      while (index == checkpoints.size() && readPreviousSegment()) {}
      if (index == checkpoints.size()) {
        return found;
      }
      Checkpoint checkpoint = checkpoints.get(index).checkpoint;
      if (!hasSegments(wal, checkpoint.redoLsn(), forkLsn)) {
        return found;
      }
      found = checkpoint;
      if (!Xids.precedes(xid, (int) checkpoint.nextXid())) {
        return found;
      }
    }
  }

  @Nullable String findGid(int xid) {
    while (!gidsByXid.containsKey(xid) && readPreviousSegment()) {}
    return gidsByXid.get(xid);
  }

  @Nullable TimeValue findLastTime() {
    while (lastTime == null && readPreviousSegment()) {}
    return lastTime;
  }

  /** Returns false at the start of the WAL. WAL that cannot be read counts as absent. */
  private boolean readPreviousSegment() {
    long endLsn = searchedLsn;
    long startLsn =
        endLsn == Lsn.NONE
            ? Lsn.NONE
            : wal.layout().getSegmentStartLsn(wal.layout().getSegmentNumber(endLsn - 1));
    searchedLsn = Lsn.NONE;
    if (startLsn == Lsn.NONE || !hasSegments(wal, startLsn, endLsn)) {
      return false;
    }
    var times = new WalTimeTracker(zone);
    int position = checkpoints.size();
    try {
      wal.scan(
          startLsn,
          record -> {
            if (record.lsn() < endLsn) {
              times.observeRecord(record);
              observeRecord(record, position);
            }
            return record.endLsn() < endLsn;
          });
    } catch (InputException _) {
      checkpoints.subList(position, checkpoints.size()).clear();
      return false;
    }
    lastTime = lastTime != null ? lastTime : times.getLastTime();
    searchedLsn = startLsn;
    return true;
  }

  private void observeRecord(WalRecord record, int checkpointPosition) {
    switch (record.type()) {
      case CHECKPOINT_ONLINE, CHECKPOINT_SHUTDOWN ->
          checkpoints.add(
              checkpointPosition, new FoundCheckpoint(record.lsn(), Checkpoint.of(record)));
      case PREPARE -> {
        PrepareRecord prepare = PrepareRecord.of(record);
        gidsByXid.putIfAbsent(prepare.xid(), prepare.gid());
      }
      default -> {}
    }
  }
}

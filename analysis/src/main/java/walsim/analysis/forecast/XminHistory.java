package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/**
 * The xmin of a standby's new snapshots as a function of the LSN. It is sampled after each group of
 * transaction ends.
 */
final class XminHistory {
  private record Sample(long fromLsn, long toLsn, int xid) {}

  /** The standby's xmin, which is known only from the first running-xacts record on. */
  private final List<Sample> xmins = new ArrayList<>();

  /** Ended xids that are older than all that end later. No earlier snapshot has a newer xmin. */
  private final List<Sample> endedXids = new ArrayList<>();

  private long fromLsn = Lsn.NONE;
  private long toLsn;
  private int oldestEndedXid;

  /**
   * Adds a record that may advance the xmin. {@code xid} is the transaction that it ends, or {@link
   * Xids#NONE}.
   */
  void addRecord(long lsn, int xid) {
    fromLsn = fromLsn == Lsn.NONE ? lsn : fromLsn;
    toLsn = lsn;
    oldestEndedXid = Xids.getOlder(oldestEndedXid, xid);
  }

  /**
   * Ends the current group. {@code xmin} is the standby's xmin after it, or {@link Xids#NONE} if
   * unknown.
   */
  void addSample(int xmin) {
    if (fromLsn == Lsn.NONE) {
      return;
    }
    if (xmin != Xids.NONE && (xmins.isEmpty() || Xids.precedes(xmins.getLast().xid, xmin))) {
      xmins.add(new Sample(fromLsn, toLsn, xmin));
    }
    if (oldestEndedXid != Xids.NONE) {
      while (!endedXids.isEmpty() && Xids.precedes(oldestEndedXid, endedXids.getLast().xid)) {
        endedXids.removeLast();
      }
      endedXids.add(new Sample(fromLsn, toLsn, oldestEndedXid));
    }
    fromLsn = Lsn.NONE;
    oldestEndedXid = Xids.NONE;
  }

  /** Returns an LSN such that every earlier snapshot conflicts with {@code conflict}. */
  long findCertainConflictLimit(SnapshotConflict conflict) {
    int firstNonConflicting = findFirstNonConflicting(xmins, conflict);
    int lastConflicting = findFirstNonConflicting(endedXids, conflict) - 1;
    return Math.max(
        firstNonConflicting == 0
            ? Lsn.NONE
            : firstNonConflicting < xmins.size() ? xmins.get(firstNonConflicting).fromLsn : Lsn.MAX,
        lastConflicting < 0 ? Lsn.NONE : endedXids.get(lastConflicting).fromLsn);
  }

  /** Returns an LSN such that no later snapshot conflicts with {@code conflict}. */
  long findPossibleConflictLimit(SnapshotConflict conflict) {
    int firstNonConflicting = findFirstNonConflicting(xmins, conflict);
    return firstNonConflicting < xmins.size() ? xmins.get(firstNonConflicting).toLsn : Lsn.MAX;
  }

  private static int findFirstNonConflicting(List<Sample> samples, SnapshotConflict conflict) {
    return BinarySearch.findFirstIndex(samples, sample -> !conflict.conflictsWithXmin(sample.xid));
  }
}

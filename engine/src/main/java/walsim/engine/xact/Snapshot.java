package walsim.engine.xact;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import walsim.wal.Xids;

/**
 * The transactions whose changes are invisible to a query. Both arrays list the oldest xid first.
 *
 * @param xmin all older xids had finished
 * @param xmax this xid and all newer ones count as running
 * @param xids the running top-level xids from {@code xmin} to {@code xmax} (xip)
 * @param subxids the running xids of subtransactions (subxip)
 * @param overflowed whether subtransactions may be missing from {@code subxids}
 * @param takenDuringRecovery whether {@code subxids} has the top-level xids too, because recovery
 *     cannot tell the two kinds apart. {@code xids} is then empty
 */
public record Snapshot(
    int xmin,
    int xmax,
    int[] xids,
    int[] subxids,
    boolean overflowed,
    boolean takenDuringRecovery) {
  static final int[] NO_XIDS = {};

  /** Returns a snapshot in which exactly {@code xids} are running before {@code xmax}. */
  public static Snapshot of(int xmin, int xmax, int... xids) {
    return new Snapshot(xmin, xmax, xids, NO_XIDS, false, false);
  }

  /** Whether this snapshot treats {@code xid} as running (XidInMVCCSnapshot). */
  public boolean isRunning(int xid, Subtransactions subtransactions) {
    if (Xids.precedes(xid, xmin)) {
      return false;
    }
    return !Xids.precedes(xid, xmax)
        || containsXid(xids, xid)
        || containsXid(subxids, xid)
        || (overflowed
            && containsXid(takenDuringRecovery ? subxids : xids, subtransactions.getTopXid(xid)));
  }

  private static boolean containsXid(int[] sortedXids, int xid) {
    return Xids.indexOf(sortedXids, 0, sortedXids.length, xid) >= 0;
  }

  Snapshot withoutSubxids() {
    return new Snapshot(xmin, xmax, xids, NO_XIDS, overflowed, takenDuringRecovery);
  }

  /** Returns the xids of both arrays, oldest first. */
  public int[] listRunningXids() {
    int[] running = IntStream.concat(Arrays.stream(xids), Arrays.stream(subxids)).toArray();
    Xids.sort(running);
    return running;
  }

  @Override
  public String toString() {
    return Xids.format(xmin)
        + ":"
        + Xids.format(xmax)
        + ":"
        + Arrays.stream(listRunningXids()).mapToObj(Xids::format).collect(Collectors.joining(","));
  }
}

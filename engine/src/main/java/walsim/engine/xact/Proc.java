package walsim.engine.xact;

import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.wal.Xids;

/** A session's or a prepared transaction's entry in the proc array (PGPROC). */
public final class Proc {
  /** The maximum number of subxids that an entry lists before it is marked as overflowed. */
  public static final int MAX_CACHED_SUBXIDS = 64;

  /**
   * The top-level xid. The proc-array LWLock guards it, {@link #subxids} and {@link #overflowed}.
   */
  int xid;

  final XidList subxids = new XidList();
  boolean overflowed;

  /**
   * Set only by the entry's owner, under the shared proc-array LWLock; advanced or cleared with no
   * lock.
   */
  final SharedLong xmin;

  /** The entry's state as an exporter; see {@link SnapshotExports}. */
  final SharedLong exportState;

  public Proc(NodeRuntime runtime, String name) {
    this.xmin = runtime.createSharedLong("the xmin of " + name, Xids.NONE);
    this.exportState = runtime.createSharedLong(0);
  }

  /** The xmin of the oldest snapshot in use, or {@link Xids#NONE}. */
  public int xmin() {
    return (int) xmin.get();
  }

  /**
   * Releases older snapshots. Needs no lock: a horizon computed from the old xmin is conservative.
   */
  public void advanceXmin(int newXmin) {
    xmin.set(newXmin);
  }

  void addSubxid(int subxid, int maxCachedSubxids) {
    if (subxids.size() < maxCachedSubxids) {
      subxids.add(subxid);
    } else {
      overflowed = true;
    }
  }
}

package walsim.engine.xact;

import java.util.HashMap;
import java.util.Map;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.Xids;

/** Each subtransaction's top-level xid (pg_subtrans). Not persisted. */
public final class Subtransactions {
  private final LWLock lwLock;
  private final Map<Integer, Integer> topXids = new HashMap<>();

  public Subtransactions(NodeRuntime runtime) {
    this.lwLock = runtime.createLWLock("subtransactions");
  }

  public void setTopXid(int[] subxids, int topXid) {
    try (var _ = lwLock.acquireExclusive()) {
      for (int subxid : subxids) {
        topXids.put(subxid, topXid);
      }
    }
  }

  /** Returns the top-level xid of a subtransaction, and any other {@code xid} unchanged. */
  public int getTopXid(int xid) {
    try (var _ = lwLock.acquireShared()) {
      return topXids.getOrDefault(xid, xid);
    }
  }

  /** Removes the entries whose top-level xid precedes {@code horizon}; no snapshot needs them. */
  public void removeBefore(int horizon) {
    try (var _ = lwLock.acquireExclusive()) {
      topXids.values().removeIf(topXid -> Xids.precedes(topXid, horizon));
    }
  }
}

package walsim.engine.xact;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;

/**
 * The running transactions, and the xid counters. A snapshot holds the proc-array LWLock shared,
 * and the end of a transaction that has an xid holds it exclusively, so no such transaction ends
 * while a snapshot is being taken.
 */
public final class ProcArray {
  private final NodeRuntime runtime;
  private final LWLock lwLock;
  private final List<Proc> procs = new ArrayList<>();
  private final Subtransactions subtransactions;
  private final int maxCachedSubxids;

  /** The oldest xmin that standbys report through hot_standby_feedback, or {@link Xids#NONE}. */
  private final SharedLong standbyXmin;

  /** The oldest catalog xmin of any replication slot, or {@link Xids#NONE}. */
  private final SharedLong slotXmin;

  private IntConsumer horizonListener = _ -> {};
  private long nextXid;
  private int latestCompletedXid;

  /** The source of snapshots during recovery; null afterwards. */
  private @Nullable RecoveryXids recoveryXids;

  public ProcArray(NodeRuntime runtime, Subtransactions subtransactions, int maxCachedSubxids) {
    this.maxCachedSubxids = maxCachedSubxids;
    this.runtime = runtime;
    this.lwLock = runtime.createLWLock("proc-array");
    this.standbyXmin = runtime.createSharedLong(Xids.NONE);
    this.slotXmin = runtime.createSharedLong(Xids.NONE);
    this.subtransactions = subtransactions;
  }

  /** The proc-array LWLock. Recovery holds it to change KnownAssignedXids and the counters. */
  public LWLock lwLock() {
    return lwLock;
  }

  /** The maximum number of subxids that an entry lists. */
  public int maxCachedSubxids() {
    return maxCachedSubxids;
  }

  public void add(Proc proc) {
    try (var _ = lwLock.acquireExclusive()) {
      assert !procs.contains(proc) : "the entry is already in the proc array";
      procs.add(proc);
    }
  }

  /** Adds a prepared transaction's dummy entry. */
  public void addPrepared(Proc dummy, PrepareRecord prepare) {
    try (var _ = lwLock.acquireExclusive()) {
      assert dummy.xid == Xids.NONE : "the dummy entry already has xid " + Xids.format(dummy.xid);
      dummy.xid = prepare.xid();
      for (int subxid : prepare.subxids()) {
        dummy.addSubxid(subxid, maxCachedSubxids);
      }
      procs.add(dummy);
    }
  }

  /**
   * Removes an entry. Unless {@code newestXid} is {@link Xids#NONE}, also completes the entry's
   * transaction, whose newest xid it is.
   */
  public void remove(Proc proc, int newestXid) {
    try (var _ = lwLock.acquireExclusive()) {
      assert newestXid == Xids.NONE || canEndXid(proc, newestXid)
          : describeInvalidEnd(proc, newestXid);
      procs.remove(proc);
      advanceLatestCompletedXid(newestXid);
    }
  }

  /** The full xid that will be assigned next. */
  public long nextXid() {
    try (var _ = lwLock.acquireShared()) {
      return nextXid;
    }
  }

  /** Returns the full xid after the newest one that this node has assigned or replayed. */
  public long computeNextKnownXid() {
    try (var _ = lwLock.acquireShared()) {
      if (recoveryXids == null) {
        return nextXid;
      }
      var running = new XidList();
      recoveryXids.collectXids(latestCompletedXid + (1 << 30), running);
      return Xids.toFullXid(
          Xids.getNext(Xids.getNewest(latestCompletedXid, running.toArray())), nextXid);
    }
  }

  /** Returns the top-level xid of an entry, or {@link Xids#NONE}. */
  public int getXid(Proc proc) {
    try (var _ = lwLock.acquireShared()) {
      return proc.xid;
    }
  }

  /**
   * Assigns the next xid to the transaction of {@code proc} or, if that has one, to a
   * subtransaction.
   */
  public int assignXid(Proc proc) {
    try (var _ = lwLock.acquireExclusive()) {
      int xid = (int) nextXid;
      assert Xids.precedes(latestCompletedXid, xid)
          : "next xid "
              + Xids.format(xid)
              + " does not follow the latest completed xid "
              + Xids.format(latestCompletedXid);
      nextXid = Xids.toFullXid(Xids.getNext(xid), nextXid);
      if (proc.xid == Xids.NONE) {
        proc.xid = xid;
      } else {
        subtransactions.setTopXid(new int[] {xid}, proc.xid);
        proc.addSubxid(xid, maxCachedSubxids);
      }
      return xid;
    }
  }

  /**
   * Ends a transaction that has an xid. After a PREPARE, {@code newestXid} is {@link Xids#NONE}.
   */
  public void endTransaction(Proc proc, int newestXid) {
    try (var _ = lwLock.acquireExclusive()) {
      assert canEndXid(proc, newestXid == Xids.NONE ? proc.xid : newestXid)
          : describeInvalidEnd(proc, newestXid);
      proc.xid = Xids.NONE;
      proc.subxids.clear();
      proc.overflowed = false;
      SnapshotExports.clearXminAndExportState(proc);
      advanceLatestCompletedXid(newestXid);
    }
  }

  /** Ends an aborted subtransaction and its children. */
  public void endSubtransaction(Proc proc, TransactionEndRecord abort) {
    try (var _ = lwLock.acquireExclusive()) {
      assert canEndXid(proc, abort.getNewestXid()) : describeInvalidEnd(proc, abort.getNewestXid());
      proc.subxids.removeFrom(abort.xid());
      advanceLatestCompletedXid(abort.getNewestXid());
    }
  }

  /** Whether {@code proc} has a top-level xid, and {@code xid} lies between it and the next xid. */
  private boolean canEndXid(Proc proc, int xid) {
    return proc.xid != Xids.NONE
        && !Xids.precedes(xid, proc.xid)
        && Xids.precedes(xid, (int) nextXid);
  }

  private String describeInvalidEnd(Proc proc, int xid) {
    return "the entry with xid %s cannot end xid %s; the next xid is %s"
        .formatted(Xids.format(proc.xid), Xids.format(xid), Xids.format((int) nextXid));
  }

  /** Takes a snapshot, and publishes its xmin in {@code owner} unless that already has an xmin. */
  public Snapshot takeSnapshot(Proc owner) {
    try (var _ = lwLock.acquireShared()) {
      Snapshot snapshot = computeSnapshot();
      if (owner.xmin() == Xids.NONE) {
        owner.xmin.set(snapshot.xmin());
      }
      return snapshot;
    }
  }

  /** Returns a snapshot whose xmin is not published. The caller holds the proc-array LWLock. */
  public Snapshot computeSnapshot() {
    int xmax = Xids.getNext(latestCompletedXid);
    return recoveryXids == null
        ? collectRunningXids(xmax)
        : collectRecoveryXids(recoveryXids, xmax);
  }

  private Snapshot collectRunningXids(int xmax) {
    var xids = new XidList();
    var subxids = new XidList();
    int xmin = xmax;
    boolean overflowed = false;
    for (Proc proc : procs) {
      if (proc.xid != Xids.NONE && Xids.precedes(proc.xid, xmax)) {
        xmin = Xids.getOlder(xmin, proc.xid);
        xids.add(proc.xid);
        subxids.addAll(proc.subxids);
        overflowed |= proc.overflowed;
      }
    }
    return new Snapshot(
        xmin, xmax, xids.toSortedArray(), subxids.toSortedArray(), overflowed, false);
  }

  private static Snapshot collectRecoveryXids(RecoveryXids recoveryXids, int xmax) {
    var running = new XidList();
    recoveryXids.collectXids(xmax, running);
    int[] xids = running.toSortedArray();
    int xmin = xids.length > 0 ? xids[0] : xmax;
    return new Snapshot(
        xmin, xmax, Snapshot.NO_XIDS, xids, recoveryXids.isOverflowedAt(xmin), true);
  }

  /** Returns the current status of {@code xid} on a primary. A crashed transaction is aborted. */
  public CommitLog.Status getStatus(int xid, CommitLog commitLog) {
    if (isRunning(xid, commitLog)) {
      return CommitLog.Status.UNFINISHED;
    }
    return commitLog.isCommitted(xid) ? CommitLog.Status.COMMITTED : CommitLog.Status.ABORTED;
  }

  /** Whether a transaction or subtransaction of a primary is currently running or prepared. */
  public boolean isRunning(int xid, CommitLog commitLog) {
    try (var _ = lwLock.acquireShared()) {
      boolean overflowed = false;
      for (Proc proc : procs) {
        if (proc.xid == xid || proc.subxids.contains(xid)) {
          return true;
        }
        overflowed |= proc.overflowed;
      }
      if (!overflowed || commitLog.getStatus(xid) == CommitLog.Status.ABORTED) {
        return false;
      }
      int top = subtransactions.getTopXid(xid);
      return procs.stream().anyMatch(proc -> proc.xid == top);
    }
  }

  /**
   * Returns the oldest xid that a snapshot on this node or on a standby may still treat as running.
   * No snapshot sees a tuple that an older xid deleted (ComputeXidHorizons).
   */
  public int computeHorizon() {
    var known = new XidList();
    try (var _ = lwLock.acquireShared()) {
      int horizon = Xids.getOlder(Xids.getNext(latestCompletedXid), (int) standbyXmin.get());
      for (Proc proc : procs) {
        horizon = Xids.getOlder(horizon, Xids.getOlder(proc.xid, proc.xmin()));
        runtime.reachInjectionPoint(InjectionPoint.HORIZON_PASSED_PROC);
      }
      if (recoveryXids != null) {
        recoveryXids.collectXids(horizon, known);
      }
      horizon = known.size() > 0 ? known.toArray()[0] : horizon;
      horizonListener.accept(horizon);
      return horizon;
    }
  }

  /** Sets the receiver of each computed horizon. Must be called before the node starts. */
  public void setHorizonListener(IntConsumer listener) {
    horizonListener = listener;
  }

  /** Returns the horizon for the catalog, whose old tuples logical decoding also needs. */
  public int computeCatalogHorizon() {
    // The order matters: a new slot's session retains its xmin until the slot's xmin is set.
    int horizon = computeHorizon();
    return Xids.getOlder(horizon, (int) slotXmin.get());
  }

  /** The oldest catalog xmin of any replication slot, or {@link Xids#NONE}. */
  public int getSlotXmin() {
    return (int) slotXmin.get();
  }

  public void setSlotXmin(int xmin) {
    slotXmin.set(xmin);
  }

  public void setStandbyXmin(int xmin) {
    standbyXmin.set(xmin);
  }

  /** Returns the running-xacts record for standbys (GetRunningTransactionData). */
  public StandbyRecords.RunningXacts getRunningXacts() {
    var xids = new XidList();
    var subxids = new XidList();
    try (var _ = lwLock.acquireShared()) {
      int oldest = (int) nextXid;
      boolean overflowed = false;
      for (Proc proc : procs) {
        if (proc.xid != Xids.NONE) {
          xids.add(proc.xid);
          subxids.addAll(proc.subxids);
          overflowed |= proc.overflowed;
          oldest = Xids.getOlder(oldest, proc.xid);
        }
      }
      if (overflowed) {
        subxids.clear();
      }
      return new StandbyRecords.RunningXacts(
          xids.toArray(), subxids.toArray(), overflowed, (int) nextXid, oldest, latestCompletedXid);
    }
  }

  /** Advances the latest completed xid. The caller holds the proc-array LWLock exclusively. */
  public void advanceLatestCompletedXid(int xid) {
    assert lwLock.isHeldExclusively() : "the proc-array LWLock is not held exclusively";
    latestCompletedXid = Xids.getNewer(latestCompletedXid, xid);
  }

  /** Sets the counters as if every xid before {@code next}, a full xid, had finished. */
  public void resetXidCounters(long next) {
    resetXidCounters(next, Xids.getPrevious((int) next));
  }

  public void resetXidCounters(long next, int latestCompleted) {
    try (var _ = lwLock.acquireExclusive()) {
      nextXid = next;
      latestCompletedXid = latestCompleted;
    }
  }

  /** Takes later snapshots from {@code xids} or, if that is null, from the proc array's entries. */
  public void useRecoveryXids(@Nullable RecoveryXids xids) {
    try (var _ = lwLock.acquireExclusive()) {
      recoveryXids = xids;
    }
  }
}

package walsim.standby;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import walsim.engine.Engine;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockTag;
import walsim.engine.lock.StartupLocks;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.Variant;
import walsim.engine.xact.Proc;
import walsim.engine.xact.ProcArray;
import walsim.engine.xact.XidList;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;

/** Tracks the primary's running transactions and locks, so that queries can have snapshots. */
public final class HotStandby implements StartupLocks {
  private final Engine engine;
  private final ProcArray procs;
  private final KnownAssignedXids knownXids;
  private final RecoveryLocks locks;
  private final SharedReference<StandbyState> publishedState;
  private StandbyState state;
  private int latestObservedXid;

  /**
   * In SNAPSHOT_PENDING: the newest xid that may have unknown subtransactions
   * (standbySnapshotPendingXmin).
   */
  private int pendingXmin;

  /** Whether the next running-xacts record has no preceding lock list. */
  private boolean locksOverflowed;

  private boolean sawRunningXacts;

  /** {@code latestObserved} is {@link Xids#NONE} if replay does not start at a checkpoint. */
  HotStandby(Engine engine, ConflictResolver conflicts, boolean enabled, int latestObserved) {
    this.engine = engine;
    this.procs = engine.procArray();
    this.knownXids =
        new KnownAssignedXids(
            (Proc.MAX_CACHED_SUBXIDS + 1) * engine.settings().getProcessSlotCount());
    this.locks = new RecoveryLocks(engine, conflicts);
    this.publishedState = engine.runtime().createSharedReference();
    this.latestObservedXid = latestObserved;
    this.state = enabled ? StandbyState.INITIALIZED : StandbyState.DISABLED;
    publishedState.set(state);
    procs.useRecoveryXids(knownXids);
  }

  /** Returns the current state. Any thread may call it. */
  public StandbyState state() {
    return requireNonNull(publishedState.get());
  }

  /**
   * Returns the xids that are considered running, including some subtransactions. Startup thread
   * only.
   */
  public int[] listRunningXids() {
    var xids = new XidList();
    knownXids.collectXids(Xids.getNext(latestObservedXid), xids);
    return xids.toArray();
  }

  public RecoveryLocks locks() {
    return locks;
  }

  @Override
  public LockOwner getLockOwner() {
    return locks.getOwner();
  }

  @Override
  public boolean hasReplayedRunningXacts() {
    return sawRunningXacts;
  }

  @Override
  public void releasePreparedLocks(PrepareRecord prepare) {
    locks.release(prepare.xid(), prepare.subxids());
  }

  private void setState(StandbyState next) {
    assert next == StandbyState.DISABLED
            || state == StandbyState.INITIALIZED
            || state == StandbyState.SNAPSHOT_PENDING
        : "invalid transition from " + state + " to " + next;
    state = next;
    publishedState.set(next);
  }

  private boolean tracksXids() {
    return state == StandbyState.SNAPSHOT_PENDING || state == StandbyState.SNAPSHOT_READY;
  }

  /**
   * Records an xid from a WAL record (RecordKnownAssignedTransactionIds). Xids are assigned in
   * order, so all skipped xids are also running, although they have written no WAL yet.
   */
  void observeXid(int xid) {
    if (Xids.precedes(latestObservedXid, xid)) {
      if (tracksXids()) {
        procs.lwLock().lockExclusive();
        try {
          knownXids.add(Xids.getNext(latestObservedXid), xid);
        } finally {
          procs.lwLock().unlockExclusive();
        }
      }
      latestObservedXid = xid;
    }
  }

  void acquireLocks(List<StandbyRecords.LoggedLock> logged) {
    if (state != StandbyState.DISABLED) {
      for (StandbyRecords.LoggedLock lock : logged) {
        locks.acquire(lock);
      }
    }
  }

  /**
   * Moves subtransactions from KnownAssignedXids to pg_subtrans, which bounds the array
   * (ProcArrayApplyXidAssignment).
   */
  void applyAssignment(StandbyRecords.Assignment assignment) {
    int newest = Xids.getNewest(assignment.topXid(), assignment.subxids());
    observeXid(newest);
    engine.subtransactions().setTopXid(assignment.subxids(), assignment.topXid());
    if (tracksXids()) {
      try (var _ = procs.lwLock().acquireExclusive()) {
        for (int subxid : assignment.subxids()) {
          knownXids.remove(subxid);
        }
        knownXids.advanceLastOverflowedXid(newest);
      }
    }
  }

  /**
   * Ends a transaction in the primary's order: commit log, running xids, catalog cache, locks. A
   * session that then acquires one of its locks therefore sees all of its changes.
   */
  void completeTransaction(TransactionEndRecord endRecord) {
    if (endRecord.prepared() && endRecord.commit() && !endRecord.droppedFiles().isEmpty()) {
      acquirePreparedLocks(endRecord.xid());
      if (engine.settings().has(Variant.PREPARED_DROP_WITHOUT_LOCK)) {
        // PostgreSQL's InvalidateBuffer would spin until the pin is released.
        for (RelFileLocator file : endRecord.droppedFiles()) {
          assert !engine.bufferPool().getFork(file, ForkNumber.MAIN).hasPinnedBuffer()
              : file.getPath(ForkNumber.MAIN) + " is dropped while a query has it pinned";
        }
      }
    }
    int newest = endRecord.getNewestXid();
    observeXid(newest);
    engine.commitLog().recordOutcome(endRecord);
    procs.lwLock().lockExclusive();
    knownXids.remove(endRecord.xid());
    for (int subxid : endRecord.subxids()) {
      knownXids.remove(subxid);
    }
    procs.advanceLatestCompletedXid(newest);
    procs.lwLock().unlockExclusive();
    if (!endRecord.invalidations().isEmpty()) {
      engine.catalog().invalidate();
    }
    if (endRecord.heldExclusiveLocks()) {
      locks.release(endRecord.xid(), endRecord.subxids());
    }
  }

  /**
   * Acquires the missing locks of each prepared transaction whose commit drops files. A promotion
   * grants them without a conflict check, and that commit would not wait for a query either.
   */
  public void acquireLocksOfPreparedDrops() {
    if (state == StandbyState.SNAPSHOT_READY) {
      for (PrepareRecord prepare : engine.preparedTransactions().list()) {
        if (!prepare.dropOnCommit().isEmpty()) {
          acquirePreparedLocks(prepare.xid());
        }
      }
    }
  }

  /**
   * Acquires the locks of prepared transaction {@code xid}. After a start at a shutdown checkpoint
   * they are not held, so queries could be reading the files that its commit drops.
   */
  private void acquirePreparedLocks(int xid) {
    if (!engine.settings().has(Variant.PREPARED_DROP_WITHOUT_LOCK)) {
      acquireLocks(
          engine.preparedTransactions().list().stream()
              .filter(prepare -> prepare.xid() == xid)
              .flatMap(prepare -> prepare.locks().stream())
              .filter(held -> LockMode.of(held.mode()) == LockMode.ACCESS_EXCLUSIVE)
              .map(LockTag::of)
              .filter(tag -> tag.isRelation() && !locks.holdsLock(tag))
              .map(tag -> new StandbyRecords.LoggedLock(xid, tag.field1(), tag.field2()))
              .toList());
    }
  }

  void markLocksOverflowed() {
    locksOverflowed = true;
  }

  /** Replays a running-xacts record (ProcArrayApplyRecoveryInfo). */
  void applyRunningXacts(StandbyRecords.RunningXacts running) {
    sawRunningXacts |= state != StandbyState.DISABLED;
    applyRunningXacts(running, false);
    locksOverflowed = false;
  }

  /**
   * Replays a shutdown checkpoint, at which only prepared transactions are running. It acquires no
   * locks.
   */
  void applyShutdownCheckpoint(Checkpoint checkpoint) {
    int next = (int) checkpoint.nextXid();
    int oldest = next;
    boolean fillsInParents = !engine.settings().has(Variant.PREPARED_SUBXIDS_FORGOTTEN);
    var xids = new XidList();
    for (PrepareRecord prepare : engine.preparedTransactions().list()) {
      xids.add(prepare.xid());
      oldest = Xids.getOlder(oldest, prepare.xid());
      if (fillsInParents) {
        engine.subtransactions().setTopXid(prepare.subxids(), prepare.xid());
      }
    }
    applyRunningXacts(
        new StandbyRecords.RunningXacts(
            xids.toArray(), new int[0], false, next, oldest, Xids.getPrevious(next)),
        fillsInParents);
  }

  private void applyRunningXacts(StandbyRecords.RunningXacts running, boolean subxidsHaveParents) {
    if (state == StandbyState.DISABLED) {
      return;
    }
    int oldest = running.oldestRunningXid();
    try (var _ = procs.lwLock().acquireExclusive()) {
      procs.advanceLatestCompletedXid(Xids.getPrevious(oldest));
      knownXids.removeBefore(oldest, engine.preparedTransactions()::contains);
    }
    if (engine.settings().has(Variant.SUBXACT_LOCK_RELEASED_EARLY)) {
      locks.releaseUnprepared(xid -> Arrays.stream(running.xids()).noneMatch(top -> top == xid));
    } else {
      locks.releaseBefore(oldest);
    }
    boolean complete = !(running.overflowed() || locksOverflowed) || running.xids().length == 0;
    if (state == StandbyState.INITIALIZED || (state == StandbyState.SNAPSHOT_PENDING && complete)) {
      loadKnownXids(running, complete, subxidsHaveParents);
    } else if (state == StandbyState.SNAPSHOT_PENDING && Xids.precedes(pendingXmin, oldest)) {
      engine.runtime().reachInjectionPoint(InjectionPoint.STANDBY_OUTLIVES_OVERFLOW);
      setState(StandbyState.SNAPSHOT_READY);
    }
  }

  /**
   * Initializes KnownAssignedXids from {@code running}, without the xids that have finished since.
   */
  private void loadKnownXids(
      StandbyRecords.RunningXacts running, boolean complete, boolean subxidsHaveParents) {
    int[] xids = sortXids(running);
    boolean skipsRepeats = !engine.settings().has(Variant.RUNNING_XACTS_DUPLICATE_XID);
    latestObservedXid = Xids.getNewer(latestObservedXid, Xids.getPrevious(running.nextXid()));
    try (var _ = procs.lwLock().acquireExclusive()) {
      if (!engine.settings().has(Variant.KNOWN_XIDS_NOT_RESET)) {
        knownXids.clear();
      }
      for (int i = 0; i < xids.length; i++) {
        // A transaction that is being prepared is listed twice.
        boolean repeat = i > 0 && xids[i] == xids[i - 1];
        if (!(repeat && skipsRepeats) && !engine.commitLog().isFinished(xids[i])) {
          knownXids.add(xids[i], xids[i]);
        }
      }
      if (!engine.settings().has(Variant.RUNNING_XACTS_GAP_UNTRACKED)) {
        addObservedXids(running.nextXid());
      }
      if (!complete || subxidsHaveParents) {
        knownXids.advanceLastOverflowedXid(latestObservedXid);
      }
      procs.advanceLatestCompletedXid(running.latestCompletedXid());
    }
    if (!complete) {
      engine.runtime().reachInjectionPoint(InjectionPoint.STANDBY_PENDING);
    }
    pendingXmin = latestObservedXid;
    setState(complete ? StandbyState.SNAPSHOT_READY : StandbyState.SNAPSHOT_PENDING);
  }

  /**
   * Adds the unfinished xids from a running-xacts record's {@code nextXid} to the latest observed
   * xid. There can be some, because a checkpoint reads its next xid after it has chosen the redo
   * LSN, and {@link #observeXid} adds only newer xids. The caller holds the proc array lock.
   */
  private void addObservedXids(int nextXid) {
    for (int xid = nextXid; !Xids.precedes(latestObservedXid, xid); xid = Xids.getNext(xid)) {
      if (!engine.commitLog().isFinished(xid)) {
        knownXids.add(xid, xid);
      }
    }
  }

  private int[] sortXids(StandbyRecords.RunningXacts running) {
    int[] xids = Arrays.copyOf(running.xids(), running.xids().length + running.subxids().length);
    System.arraycopy(running.subxids(), 0, xids, running.xids().length, running.subxids().length);
    if (engine.settings().has(Variant.RUNNING_XACTS_SORTED_NUMERICALLY)) {
      return Arrays.stream(xids)
          .boxed()
          .sorted(Integer::compareUnsigned)
          .mapToInt(xid -> xid)
          .toArray();
    }
    Xids.sort(xids);
    return xids;
  }

  /**
   * The last step of promotion (ShutdownRecoveryTransactionEnvironment). Snapshots must already
   * come from the proc array, or one taken now would miss the prepared transactions.
   */
  public void shutDown() {
    try (var _ = procs.lwLock().acquireExclusive()) {
      knownXids.clear();
    }
    locks.releaseAll();
    setState(StandbyState.DISABLED);
  }
}

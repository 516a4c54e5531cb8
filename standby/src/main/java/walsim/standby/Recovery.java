package walsim.standby;

import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.SharedLong;
import walsim.engine.scan.Visibility;
import walsim.engine.xact.Proc;
import walsim.engine.xact.Snapshot;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCounts;
import walsim.wal.RecordCursor;
import walsim.wal.RelFileLocator;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;
import walsim.wal.WalSource;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.Checkpoint;

/**
 * The redo loop (PerformWalRecovery). It runs on the startup thread; any thread may read its LSNs.
 */
public final class Recovery {
  private final Engine engine;
  private final ReadableWal wal;
  private final RecoveryStart start;
  private final RecoveryListener listener;
  private final RecordCursor cursor;
  private final RecordCounts counts;
  private final StandbyDelayTimer delayTimer;
  private final HotStandby standby;
  private final SharedLong replayed;
  private final SharedLong replaying;
  private final ConsistencyPoint consistency;
  private final RecoveryCounters counters;
  private final RecordRedo redo;

  private long lastRecordLsn;
  private long hotStandbyStartLsn;
  private int timeline;
  private boolean reachedConsistency;

  /** Not a runtime value, because its accesses must not be scheduling points. */
  private volatile long lastTransactionTimestamp = RecordRedo.NO_TIMESTAMP;

  public Recovery(Engine engine, ReadableWal wal, RecoveryStart start, RecoveryListener listener) {
    this.engine = engine;
    this.wal = wal;
    this.start = start;
    this.listener = listener;
    this.counts = new RecordCounts(wal.version());
    this.cursor = new RecordCursor(wal);
    this.delayTimer = new StandbyDelayTimer(engine);
    this.replayed = engine.runtime().createSharedLong(start.lsn());
    this.replaying = engine.runtime().createSharedLong(start.lsn());
    this.consistency = new ConsistencyPoint(start);
    this.redo = new RecordRedo(engine, wal.version(), start, listener, consistency, delayTimer);
    this.counters = redo.counters();
    this.standby = redo.standby();
    Checkpoint checkpoint = start.checkpoint();
    this.timeline = checkpoint == null ? 0 : checkpoint.timeline();
  }

  /** Restricts redo to the pages of the relation files that {@code filter} accepts. */
  public void setPageFilter(Predicate<RelFileLocator> filter) {
    redo.setPageFilter(filter);
  }

  /** Replays the stored WAL for transactions and locks only, and skips page changes. */
  public WalEnd replayWithoutPages() {
    redo.skipAllPages();
    return replayStored(RecoveryTarget.END_OF_WAL);
  }

  /**
   * Runs {@link #replayStored} with extra worker threads that apply page edits. No other thread may
   * use the engine.
   */
  public WalEnd replayInParallel(RecoveryTarget target, int workerCount) {
    var deferred = new DeferredEdits(engine, wal, workerCount);
    redo.setDeferredEdits(deferred);
    engine.bufferPool().enableDeferredEdits(deferred::flushEdits);
    WalEnd end = replayStored(target);
    deferred.flushEdits();
    redo.setDeferredEdits(null);
    return end;
  }

  /** Replays the stored records up to {@code target}, or to the end of the WAL if that is first. */
  public WalEnd replayStored(RecoveryTarget target) {
    WalLayout layout = wal.layout();
    try (WalSource source = target.limit(wal).follow(start.lsn(), this::notifyIdle)) {
      long segment = -1;
      for (WalBatch batch = source.poll(); batch != null; batch = source.poll()) {
        if (layout.getSegmentNumber(batch.startLsn()) != segment) {
          segment = layout.getSegmentNumber(batch.startLsn());
          delayTimer.restartArchiveDelay();
        }
        if (batch.length() > 0) {
          replayBatch(batch);
        }
      }
      return source.describeEnd(replayed.get());
    }
  }

  private void notifyIdle() {
    engine.bufferPool().completeDeferredEdits();
    listener.onIdle();
  }

  StandbyDelayTimer delayTimer() {
    return delayTimer;
  }

  void replayBatch(WalBatch batch) {
    replayBatch(batch, () -> false);
  }

  /** Returns the end LSN of the last replayed record, which is the first to meet a pause. */
  long replayBatch(WalBatch batch, BooleanSupplier isPauseRequested) {
    assert wal.layout().getRecordStartLsn(batch.startLsn()) >= replayed.peek()
        : "the batch at "
            + Lsn.format(batch.startLsn())
            + " starts before the replayed LSN "
            + Lsn.format(replayed.peek());
    replaying.set(batch.endLsn());
    listener.onBatchStart(batch);
    cursor.open(batch);
    long endLsn = batch.endLsn();
    try {
      for (WalRecord record = cursor.next(); record != null; record = cursor.next()) {
        listener.onRecordStart(record);
        counts.add(record.kind());
        redo.redoRecord(record);
        listener.onRecordEnd(record);
        lastRecordLsn = record.lsn();
        if (hotStandbyStartLsn == Lsn.NONE) {
          startHotStandbyIfReady(record);
        }
        if (isPauseRequested.getAsBoolean()) {
          endLsn = batch.sliceUntil(record.lsn() + 1, wal.layout()).endLsn();
          replaying.set(endLsn);
          break;
        }
      }
    } catch (RuntimeException e) {
      // A full lock table means that max_locks_per_transaction is too low for this WAL.
      throw e instanceof SqlException error && error.state() == SqlState.OUT_OF_MEMORY
          ? cursor.createInputError("replayed", e)
          : cursor.translateFailure("replayed", e);
    }
    timeline = batch.timeline();
    lastTransactionTimestamp = redo.lastTransactionTimestamp();
    replayed.set(endLsn);
    listener.onBatchEnd();
    return endLsn;
  }

  private void startHotStandbyIfReady(WalRecord record) {
    if (!reachedConsistency && consistency.isReachedAt(record.endLsn())) {
      reachedConsistency = true;
      listener.onConsistencyReached(record.endLsn());
    }
    if (reachedConsistency && standby.state() == StandbyState.SNAPSHOT_READY) {
      hotStandbyStartLsn = record.lsn();
      engine.log().write("database system is ready to accept read-only connections");
      engine.sessions().acceptingConnections().set();
    }
  }

  /** Throws {@link InputException} if replay ended before it reached consistency. */
  public void requireConsistent() {
    consistency.requireReachedAt(replayed.get(), wal.name());
  }

  /**
   * Ends recovery. Every observed xid then counts as finished, unless it is prepared or still in
   * KnownAssignedXids. The caller must then recover the prepared transactions.
   */
  public EndOfRecoveryInfo finish() {
    requireConsistent();
    assert replayed.peek() == replaying.peek() : "recovery ends inside a batch";
    engine.catalog().invalidate();
    engine.procArray().resetXidCounters(counters.nextXid());
    return new EndOfRecoveryInfo(
        lastRecordLsn, replayed.get(), timeline, counters.nextXid(), counters.nextOid());
  }

  /**
   * Returns the visibility of a query that starts now. Startup thread only.
   *
   * <p>Until a standby knows the running transactions it accepts no queries, because its snapshots
   * must stay valid while replay continues. This one is then valid only until the next commit: once
   * recovery is consistent, the commit log holds exactly the replayed commits.
   */
  public Visibility takeSnapshot() {
    return takeSnapshot(_ -> false);
  }

  /** Like {@link #takeSnapshot()}, but the xids that {@code isOwnXid} accepts are visible too. */
  public Visibility takeSnapshot(IntPredicate isOwnXid) {
    Snapshot snapshot =
        standby.state() == StandbyState.SNAPSHOT_READY
            ? engine.procArray().takeSnapshot(new Proc(engine.runtime(), "startup"))
            : Snapshot.of((int) counters.nextXid(), (int) counters.nextXid());
    return new Visibility(
        snapshot, isOwnXid, engine.commitLog(), engine.subtransactions(), engine.multiXacts());
  }

  /**
   * Whether {@code xid} is in the range of xids that can still write WAL. An older one has ended,
   * crashed or been prepared. Startup thread only.
   */
  public boolean mayBeRunning(int xid) {
    return counters.mayBeRunning(xid);
  }

  /** The end LSN of the last fully replayed batch. */
  public long replayedLsn() {
    return replayed.get();
  }

  /** The end LSN of the batch that is being replayed. No later WAL has had any effect. */
  public long replayingLsn() {
    return replaying.get();
  }

  /** The timestamp of the last commit or abort in a fully replayed batch (GetLatestXTime). */
  public OptionalLong getLastTransactionTimestamp() {
    long timestamp = lastTransactionTimestamp;
    return timestamp == RecordRedo.NO_TIMESTAMP ? OptionalLong.empty() : OptionalLong.of(timestamp);
  }

  /** The start LSN of the last replayed record, or {@link Lsn#NONE}. Startup thread only. */
  long lastRecordLsn() {
    return lastRecordLsn;
  }

  /** The next full xid. Startup thread only. */
  public long nextXid() {
    return counters.nextXid();
  }

  /** Whether recovery has reached consistency. Startup thread only. */
  public boolean isConsistent() {
    return reachedConsistency;
  }

  public HotStandby standby() {
    return standby;
  }

  public RecordCounts counts() {
    return counts;
  }

  public PageRedoStatus pages() {
    return redo.pages();
  }

  /**
   * The start LSN of the record after which queries were allowed, or {@link Lsn#NONE}. Startup
   * thread only.
   */
  public long hotStandbyStartLsn() {
    return hotStandbyStartLsn;
  }
}

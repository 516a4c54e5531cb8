package walsim.logical.slotsync;

import java.util.List;
import java.util.concurrent.TimeUnit;
import walsim.engine.Backend;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.Setting;
import walsim.logical.decode.SlotConflicts;
import walsim.logical.protocol.PublisherConnector;
import walsim.wal.WalStore;

/**
 * Synchronizes a standby's failover slots, either on request or with a worker (slotsync.c). One of
 * the two runs at a time. Thread-safe.
 */
public final class SlotSynchronizer {
  static final long MIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long MAX_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Engine engine;
  private final WalStore wal;
  private final SlotConflicts conflicts;
  private final PublisherConnector connector;

  /** Held while the copies are changed. No thread waits for the primary while it holds this. */
  private final LWLock applyLock;

  /** Whether the worker or a session is synchronizing. */
  private final SharedLong busy;

  private final SharedLong hasWorker;

  // Neither field is a runtime value, so that they add no scheduling point to a standby that never
  // synchronizes. stop() writes the first and reads the second; a synchronization does the reverse.
  private volatile boolean isStopped = true;
  private volatile boolean isUsed;

  /** Must be called before any thread of the node starts. */
  public SlotSynchronizer(
      Engine engine, WalStore wal, SlotConflicts conflicts, PublisherConnector connector) {
    this.engine = engine;
    this.wal = wal;
    this.conflicts = conflicts;
    this.connector = connector;
    this.applyLock = engine.runtime().createLWLock("slot-sync");
    this.busy = engine.runtime().createSharedLong(0);
    this.hasWorker = engine.runtime().createSharedLong(0);
    engine.configuration().addReloadListener(this::launchWorkerIfEnabled);
  }

  /** Allows synchronization, once the node runs as a standby. */
  public void start() {
    isStopped = false;
    launchWorkerIfEnabled();
  }

  /** Ends synchronization before a promotion or a shutdown. No copy changes after this returns. */
  public void stop() {
    isStopped = true;
    if (isUsed) {
      applyLock.acquireExclusive().close();
      getRemoteActivityEvent().signal();
    }
  }

  private void launchWorkerIfEnabled() {
    if (!isStopped && engine.settings().isOn(Setting.SYNC_REPLICATION_SLOTS)) {
      isUsed = true;
      if (hasWorker.compareAndSet(0, 1)) {
        var worker = new SlotSyncWorker(engine, this, connector);
        engine.runtime().spawnResumable("slot-sync-worker", worker::run);
      }
    }
  }

  /**
   * Synchronizes the slots once, and repeats that until each valid failover slot of the primary has
   * a copy (pg_sync_replication_slots).
   */
  public void synchronizeSlots(Backend backend) {
    if (!engine.sessions().isInRecovery()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "replication slots can only be synchronized to a standby server");
    }
    FailoverSlotFetcher.validateSettings(engine.settings());
    isUsed = true;
    if (!tryBegin()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "cannot synchronize replication slots concurrently");
    }
    try (var fetcher = new FailoverSlotFetcher(connector)) {
      for (long intervalNanos = MIN_INTERVAL_NANOS;
          applySlots(fetchSlots(fetcher, backend), backend.pid()).hasPendingSlot();
          intervalNanos = computeNextInterval(intervalNanos)) {
        backend.awaitInterruptibly(
            WaitEvent.SLOT_SYNC_RETRY,
            getRemoteActivityEvent(),
            this::isStopped,
            engine.runtime().computeDeadline(intervalNanos));
        FailoverSlotFetcher.validateSettings(engine.settings());
      }
    } finally {
      end();
    }
  }

  private List<LogicalSlot> fetchSlots(FailoverSlotFetcher fetcher, Backend backend) {
    fetcher.sendRequest(engine.settings());
    List<LogicalSlot> slots;
    do {
      backend.awaitInterruptibly(
          getRemoteActivityEvent(),
          () -> fetcher.isReadable() || isStopped,
          NodeRuntime.NO_DEADLINE);
      requireRunning();
      slots = fetcher.pollResponse();
    } while (slots == null);
    return slots;
  }

  SyncedSlots applySlots(List<LogicalSlot> remoteSlots, int pid) {
    try (var _ = applyLock.acquireExclusive()) {
      requireRunning();
      var copies = new SyncedSlots(engine, wal, conflicts, pid);
      copies.synchronize(remoteSlots);
      return copies;
    }
  }

  private void requireRunning() {
    if (isStopped) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "replication slot synchronization will stop because promotion is triggered");
    }
  }

  boolean isStopped() {
    return isStopped;
  }

  boolean tryBegin() {
    return busy.compareAndSet(0, 1);
  }

  void end() {
    busy.set(0);
  }

  static long computeNextInterval(long intervalNanos) {
    return Math.min(2 * intervalNanos, MAX_INTERVAL_NANOS);
  }

  private ConditionVariable getRemoteActivityEvent() {
    return connector.remoteActivityEvent();
  }
}

package walsim.primary.log;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.Durability;
import walsim.engine.Engine;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.replication.WalSenderRegistry;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.Lsn;
import walsim.wal.WalStore;

/**
 * Publishes durable WAL to standbys, processes their replies, and blocks synchronous commits until
 * a standby confirms them.
 */
public final class WalSender {
  private static final long SHUTDOWN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

  /** A flush position that is not yet published because of walsim.send_delay. */
  private record DelayedFlush(long lsn, long dueNanos) {}

  private final Engine engine;
  private final WalStore store;
  private final StandbyConnections standbys;
  private final WalSenderRegistry registry;

  private final LWLock lwLock;
  private final Deque<DelayedFlush> inFlight = new ArrayDeque<>();

  /**
   * Counts flushes. A reply follows each flush, so a change restarts the sender's polling backoff.
   */
  private final SharedLong flushCount;

  /** The argument of the latest {@link #onFlush} call. The WAL writer serializes those calls. */
  private long lastFlushLsn = Lsn.NONE;

  /** Whether any flush has had a send delay. */
  private volatile boolean hasDelayedFlush;

  /** The end of the WAL that standbys may read. Guarded by wal-sender if there is a send delay. */
  private long sentLsn = Lsn.NONE;

  public WalSender(Engine engine, WalStore store, StandbyConnections standbys) {
    NodeRuntime runtime = engine.runtime();
    this.engine = engine;
    this.store = store;
    this.standbys = standbys;
    this.registry = engine.walSenders();

    this.lwLock = runtime.createLWLock("wal-sender");

    this.flushCount = runtime.createSharedLong(0);
    applyStandbyNames();
    engine.configuration().addReloadListener(this::applyStandbyNames);
  }

  private void applyStandbyNames() {
    registry.setStandbyNames(() ->
        SynchronousStandbyNames.parse(
            engine.settings().getText(Setting.SYNCHRONOUS_STANDBY_NAMES)));
  }

  public void onFlush(long lsn) {
    assert lsn > lastFlushLsn
        : "flush position " + Lsn.format(lsn) + " does not follow " + Lsn.format(lastFlushLsn);
    lastFlushLsn = lsn;
    flushCount.add(1);
    long delayNanos = engine.settings().get(Setting.SEND_DELAY);
    // After a reload that removes the delay, this flush must not overtake the delayed ones.
    hasDelayedFlush |= delayNanos != 0;
    if (!hasDelayedFlush) {
      publishSent(lsn);
    } else {
      try (var _ = lwLock.acquireExclusive()) {
        inFlight.add(new DelayedFlush(lsn, engine.runtime().computeDeadline(delayNanos)));
      }
      engine.runtime().remoteActivityEvent().signal();
    }
  }

  private void publishSent(long lsn) {
    assert sentLsn < lsn && lsn <= lastFlushLsn
        : "sent position "
            + Lsn.format(lsn)
            + " is not between the previous "
            + Lsn.format(sentLsn)
            + " and the flush position "
            + Lsn.format(lastFlushLsn);
    sentLsn = lsn;
    registry.setSentLsn(lsn);
    store.publishSent(lsn);
  }

  /**
   * One iteration of the sender thread: publishes the WAL that is due and processes replies.
   * Returns null once {@code stopRequested} is set.
   */
  public @Nullable Suspension runUntil(OneShotEvent stopRequested) {
    long observedFlushCount = flushCount.get();
    long nextDue = sendDue(engine.runtime().nanoTime());
    standbys.processReplies();
    return stopRequested.isSet()
        ? null
        : new Suspension(
            engine.runtime().remoteActivityEvent(),
            () ->
                standbys.hasChanges()
                    || (flushCount.get() != observedFlushCount
                        && (hasDelayedFlush || standbys.expectsReplies()))
                    || stopRequested.isSet(),
            nextDue,
            () -> runUntil(stopRequested));
  }

  /** Publishes all delayed WAL immediately, at a clean shutdown. The sender thread has ended. */
  public void sendAll() {
    sendDue(NodeRuntime.NO_DEADLINE);
    // A failover slot yields its last changes only after the standbys have confirmed them.
    if (engine.settings().isOn(Setting.SYNCHRONIZED_STANDBY_SLOTS)) {
      standbys.awaitFlush(sentLsn, engine.runtime().computeDeadline(SHUTDOWN_TIMEOUT_NANOS));
    }
  }

  /** Publishes the flush positions that are due at {@code now}, and returns the next deadline. */
  private long sendDue(long now) {
    try (var _ = lwLock.acquireExclusive()) {
      while (!inFlight.isEmpty() && inFlight.getFirst().dueNanos <= now) {
        publishSent(inFlight.removeFirst().lsn);
      }
      return inFlight.isEmpty() ? NodeRuntime.NO_DEADLINE : inFlight.getFirst().dueNanos;
    }
  }

  /**
   * Waits until the synchronous standbys confirm WAL that is already flushed, if the settings
   * require it (SyncRepWaitForLSN). A reload that empties synchronous_standby_names ends the wait.
   */
  public Durability awaitConfirmation(long lsn, boolean isCommit, Backend backend) {
    backend.setLastCommitLsn(lsn);
    SynchronousCommitLevel level =
        isCommit ? backend.commitLevel() : backend.commitLevel().limitToFlush();
    boolean confirmed =
        level.isRemote()
            && registry.isSynchronous()
            && backend.awaitReplication(
                registry.confirmation(),
                () -> registry.isConfirmed(lsn, level) || !registry.isSynchronous())
            && registry.isConfirmed(lsn, level);
    if (!confirmed) {
      return Durability.LOCAL;
    }
    return level == SynchronousCommitLevel.REMOTE_WRITE
        ? Durability.REMOTE_WRITTEN
        : Durability.REPLICATED;
  }
}

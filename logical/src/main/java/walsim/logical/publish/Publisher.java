package walsim.logical.publish;

import java.util.function.LongSupplier;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.Setting;
import walsim.logical.decode.ChangeQueue;
import walsim.logical.decode.SlotConflicts;
import walsim.logical.protocol.Channel;
import walsim.primary.Primary;
import walsim.wal.ReadableWal;

/**
 * The logical decoding of a primary or a standby: its slot commands and its logical senders, which
 * continue across a promotion. Thread-safe.
 */
public final class Publisher {
  /** The name of a logical sender's thread and of its sessions. */
  static final String SENDER_NAME = "logical-sender";

  private final Engine engine;
  private final ConditionVariable remoteActivityEvent;
  private final DecodableWal decodableWal;
  private final SlotConflicts conflicts;
  private final SlotCommands slotCommands;
  private final SharedLong stopping;
  private final SharedLong senderCount;

  /**
   * Creates the publisher of a node in recovery, before any of its threads starts.
   *
   * @param remoteActivityEvent signalled when a channel has input or WAL was sent
   */
  public Publisher(
      Engine engine,
      ReadableWal wal,
      LongSupplier replayedLsn,
      ConditionVariable remoteActivityEvent) {
    this.engine = engine;
    this.remoteActivityEvent = remoteActivityEvent;
    this.decodableWal = new DecodableWal(replayedLsn, remoteActivityEvent);
    this.conflicts = new SlotConflicts(engine);
    this.slotCommands = new SlotCommands(engine, wal, decodableWal, conflicts, remoteActivityEvent);
    this.stopping = engine.runtime().createSharedLong(0);
    this.senderCount = engine.runtime().createSharedLong(0);
    ChangeQueue.removeSpillFiles(engine.disk());
    engine.slots().setPhysicalSlotListener(this::signalStandbyProgress);
    engine.configuration().addReloadListener(remoteActivityEvent::signal);
  }

  public static boolean isSenderSession(Session session) {
    return !session.isClient() && session.backend().lockOwner().name().equals(SENDER_NAME);
  }

  private void signalStandbyProgress() {
    if (!engine.settings().getText(Setting.SYNCHRONIZED_STANDBY_SLOTS).isEmpty()) {
      remoteActivityEvent.signal();
    }
  }

  public SlotCommands slotCommands() {
    return slotCommands;
  }

  public SlotConflicts conflicts() {
    return conflicts;
  }

  /** Returns the end of the replayed WAL during recovery, and of the flushed WAL afterwards. */
  public long getDecodableLsn() {
    return decodableWal.getEndLsn();
  }

  boolean isInRecovery() {
    return decodableWal.isInRecovery();
  }

  /** Must be called after the replayed LSN has advanced. */
  public void signalReplayProgress() {
    decodableWal.signalReplayProgress();
  }

  /** Must be called once {@code primary} accepts writes, and before any session writes. */
  public void endRecovery(Primary primary) {
    decodableWal.endRecovery(primary);
  }

  /** Starts a sender thread for {@code channel}. The sender closes the channel when it exits. */
  public void accept(Channel channel) {
    senderCount.add(1);
    if (isStopping()) {
      channel.close();
      unregisterSender();
    } else {
      var sender = new LogicalSender(engine, this, channel, remoteActivityEvent);
      engine.runtime().spawnResumable(SENDER_NAME, sender::run);
    }
  }

  void unregisterSender() {
    senderCount.add(-1);
    remoteActivityEvent.signal();
  }

  boolean isStopping() {
    return stopping.get() != 0;
  }

  /**
   * Waits until each sender has sent the remaining WAL, received its confirmation and exited. Then
   * saves the confirmed LSN of each logical slot. All sessions must have ended.
   */
  public void stop() {
    stopping.set(1);
    remoteActivityEvent.signal();
    remoteActivityEvent.await(() -> senderCount.get() == 0);
    if (isInRecovery()) {
      // A standby saves its slots only at a restartpoint.
      return;
    }
    for (SlotState state : engine.slots().list()) {
      if (state.slot() instanceof LogicalSlot slot && state.owner() == null) {
        try (ReplicationSlotManager.AcquiredSlot acquiredSlot =
            engine.slots().acquire(slot.name(), SlotOwner.of(0))) {
          acquiredSlot.markDirty();
        }
      }
    }
    engine.slots().saveDirtySlots();
  }
}

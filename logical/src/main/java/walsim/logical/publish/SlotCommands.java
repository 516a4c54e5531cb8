package walsim.logical.publish;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import walsim.engine.Backend;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlotManager.AcquiredSlot;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.xact.Snapshot;
import walsim.logical.decode.Decoder;
import walsim.logical.decode.MessageSink;
import walsim.logical.decode.SlotConflicts;
import walsim.logical.decode.SlotOptions;
import walsim.logical.decode.SnapshotBuilder;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;

/** Creates, reads, alters and drops the logical slots of a primary or a standby. Thread-safe. */
public final class SlotCommands {
  /**
   * The WAL range of one read of a slot. The read sent the transactions whose end records lie in
   * this range.
   */
  public record DecodedRange(long startLsn, long endLsn) {}

  private final Engine engine;
  private final ReadableWal wal;
  private final DecodableWal decodableWal;
  private final SlotConflicts conflicts;
  private final ConditionVariable remoteActivityEvent;
  private Consumer<Snapshot> snapshotListener = _ -> {};

  SlotCommands(
      Engine engine,
      ReadableWal wal,
      DecodableWal decodableWal,
      SlotConflicts conflicts,
      ConditionVariable remoteActivityEvent) {
    this.engine = engine;
    this.wal = wal;
    this.decodableWal = decodableWal;
    this.conflicts = conflicts;
    this.remoteActivityEvent = remoteActivityEvent;
  }

  /** Sets the receiver of each new slot's snapshot. Must be called before the node starts. */
  public void setSnapshotListener(Consumer<Snapshot> listener) {
    snapshotListener = listener;
  }

  /**
   * Creates slot {@code name}, and returns its consistent point. Waits for the running
   * transactions, including prepared ones, and on a standby for a running-xacts record.
   */
  public long createSlot(Transaction transaction, String name, SlotOptions options) {
    try (AcquiredSlot acquiredSlot =
        engine.slots().reserve(name, getOwner(transaction.backend()))) {
      return buildSlot(transaction, acquiredSlot, options).slot().confirmedLsn();
    }
  }

  SnapshotBuilder.Result buildSlot(
      Transaction transaction, AcquiredSlot acquiredSlot, SlotOptions options) {
    boolean isOnStandby = decodableWal.isInRecovery();
    if (isOnStandby && options.failover()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot enable failover for a replication slot created on the standby");
    }
    SnapshotBuilder.Result result =
        SnapshotBuilder.buildSlot(
            engine,
            decodableWal.createAccess(transaction),
            wal,
            transaction,
            acquiredSlot,
            options);
    snapshotListener.accept(result.snapshot());
    if (!isOnStandby) {
      acquiredSlot.save(result.slot());
    } else if (!conflicts.saveUnlessConflicting(acquiredSlot, result.slot())) {
      throw new SqlException(
              SqlState.SERIALIZATION_FAILURE, "canceling statement due to conflict with recovery")
          .withDetail("User was using a logical replication slot that must be invalidated.");
    }
    return result;
  }

  /** Drops a logical or a physical slot. */
  public void dropSlot(String name, SlotOwner owner) {
    try (AcquiredSlot acquiredSlot = engine.slots().acquire(name, owner)) {
      dropSlot(acquiredSlot);
    }
  }

  void dropSlot(AcquiredSlot acquiredSlot) {
    requireNotSynchronized(acquiredSlot, "cannot drop replication slot \"%s\"");
    acquiredSlot.drop();
  }

  /** Sets whether standbys synchronize the slot (ReplicationSlotAlter). */
  void setFailover(AcquiredSlot acquiredSlot, boolean failover) {
    requireNotSynchronized(acquiredSlot, "cannot alter replication slot \"%s\"");
    LogicalSlot slot = acquiredSlot.getLogicalSlot();
    if (failover && decodableWal.isInRecovery()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot enable failover for a replication slot on the standby");
    }
    acquiredSlot.save(slot.withFailover(failover));
  }

  /** Throws {@code messageFormat}, with the slot's name, for a standby's copy of a slot. */
  private void requireNotSynchronized(AcquiredSlot acquiredSlot, String messageFormat) {
    if (decodableWal.isInRecovery()
        && engine.slots().find(acquiredSlot.name()).map(SlotState::slot).orElse(null)
            instanceof LogicalSlot slot
        && slot.isSynced()) {
      throw new SqlException(
              SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, messageFormat.formatted(slot.name()))
          .withDetail("This replication slot is being synchronized from the primary server.");
    }
  }

  /**
   * Reads a slot, at most to the end of the decodable WAL. A crash loses the confirmation, unless
   * the restart LSN advanced or a checkpoint followed.
   */
  public DecodedRange readSlot(Backend backend, String name, SlotRead read) {
    long endLsn = Math.min(decodableWal.getEndLsn(), read.getUpperLsn());
    try (AcquiredSlot acquiredSlot = engine.slots().acquire(name, getOwner(backend))) {
      LogicalSlot slot = getDecodableSlot(acquiredSlot);
      var start = new LogicalMessage.StartStream(name, Lsn.NONE, false, read.start(slot.plugin()));
      awaitSynchronizedStandbys(backend, slot, endLsn);
      try (Decoder decoder = createDecoder(acquiredSlot, slot, start, read)) {
        long startLsn = decoder.getSentLsn();
        decodeUpTo(backend, decoder, endLsn, read::isComplete);
        if (read.isConfirming()) {
          decoder.confirm(decoder.getSentLsn());
          acquiredSlot.markDirty();
        }
        return new DecodedRange(startLsn, decoder.getSentLsn());
      }
    }
  }

  /**
   * Confirms the WAL before {@code targetLsn} without any output (pg_replication_slot_advance), and
   * returns the confirmed LSN, which is at most the end of the decodable WAL.
   */
  public long advanceSlot(Backend backend, String name, long targetLsn) {
    long endLsn = Math.min(decodableWal.getEndLsn(), targetLsn);
    try (AcquiredSlot acquiredSlot = engine.slots().acquire(name, getOwner(backend))) {
      LogicalSlot slot = getDecodableSlot(acquiredSlot);
      if (endLsn < slot.confirmedLsn()) {
        throw new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
            "cannot advance replication slot to %s, minimum is %s"
                .formatted(Lsn.format(endLsn), Lsn.format(slot.confirmedLsn())));
      }
      awaitSynchronizedStandbys(backend, slot, endLsn);
      var start = new LogicalMessage.StartStream(name, endLsn, false, List.of());
      try (Decoder decoder = createDecoder(acquiredSlot, slot, start, (_, _, _) -> {})) {
        decodeUpTo(backend, decoder, endLsn, () -> false);
        decoder.confirm(endLsn);
        acquiredSlot.markDirty();
        return endLsn;
      }
    }
  }

  private static void decodeUpTo(
      Backend backend, Decoder decoder, long endLsn, BooleanSupplier isComplete) {
    while (decoder.isBehind(endLsn) && !isComplete.getAsBoolean()) {
      backend.checkInterrupts();
      decoder.decodeBatch(endLsn, isComplete);
    }
  }

  private void awaitSynchronizedStandbys(Backend backend, LogicalSlot slot, long lsn) {
    if (slot.isFailover() && !decodableWal.isInRecovery()) {
      var standbys = new SynchronizedStandbys(engine);
      backend.awaitInterruptibly(
          WaitEvent.STANDBY_CONFIRMATION,
          remoteActivityEvent,
          () -> standbys.limitLsn(lsn) == lsn,
          NodeRuntime.NO_DEADLINE);
    }
  }

  /** Throws unless the slot is valid and logical, and no primary maintains it. */
  LogicalSlot getDecodableSlot(AcquiredSlot acquiredSlot) {
    requireNotSynchronized(acquiredSlot, "cannot use replication slot \"%s\" for logical decoding");
    return acquiredSlot.getLogicalSlot();
  }

  Decoder createDecoder(
      AcquiredSlot acquiredSlot,
      LogicalSlot slot,
      LogicalMessage.StartStream start,
      MessageSink out) {
    // Only replay can remove catalog rows that an acquired slot needs.
    Runnable catalogGuard = decodableWal.isInRecovery() ? acquiredSlot::getSlot : () -> {};
    return new Decoder(engine, wal, acquiredSlot, slot, start, catalogGuard, out);
  }

  private static SlotOwner getOwner(Backend backend) {
    return SlotOwner.of(backend.pid());
  }
}

package walsim.logical.slotsync;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.catalog.Table;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.InvalidationCause;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlot;
import walsim.engine.replication.ReplicationSlotManager.AcquiredSlot;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.logical.decode.SlotConflicts;
import walsim.wal.Lsn;
import walsim.wal.WalStore;
import walsim.wal.Xids;

/**
 * Applies one list of a primary's failover slots to a standby's copies (synchronize_slots). A slot
 * contains its catalog snapshot, so a copy needs no decoding: it is usable if the standby has the
 * slot's WAL and catalog rows. An instance serves one list.
 */
final class SyncedSlots {
  private final Engine engine;
  private final WalStore wal;
  private final SlotConflicts conflicts;
  private final SlotOwner owner;
  private boolean hasChanged;
  private boolean hasPendingSlot;

  SyncedSlots(Engine engine, WalStore wal, SlotConflicts conflicts, int pid) {
    this.engine = engine;
    this.wal = wal;
    this.conflicts = conflicts;
    this.owner = SlotOwner.of(pid);
  }

  /** Whether a copy was created, updated or dropped. */
  boolean hasChanged() {
    return hasChanged;
  }

  /** Whether a valid slot of the primary could not be copied yet. */
  boolean hasPendingSlot() {
    return hasPendingSlot;
  }

  void synchronize(List<LogicalSlot> remoteSlots) {
    for (SlotState state : engine.slots().list()) {
      if (state.slot() instanceof LogicalSlot local
          && local.isSynced()
          && isObsolete(local, remoteSlots)) {
        dropSlot(local.name());
      }
    }
    for (LogicalSlot remote : remoteSlots) {
      SlotState state = engine.slots().find(remote.name()).orElse(null);
      synchronizeSlot(remote, state == null ? null : state.slot());
    }
  }

  /** A copy that was invalidated while its original is valid is dropped, and then created again. */
  private static boolean isObsolete(LogicalSlot local, List<LogicalSlot> remoteSlots) {
    return remoteSlots.stream()
        .noneMatch(remote ->
            remote.name().equals(local.name())
                && (remote.invalidation() != null || local.invalidation() == null));
  }

  private void dropSlot(String name) {
    try (AcquiredSlot acquiredSlot = engine.slots().acquire(name, owner)) {
      acquiredSlot.drop();
    }
    hasChanged = true;
    engine
        .log()
        .write("dropped replication slot \"" + name + "\" of database with OID " + Table.DATABASE);
  }

  private void synchronizeSlot(LogicalSlot remote, @Nullable ReplicationSlot existing) {
    InvalidationCause cause = remote.invalidation();
    if (existing == null) {
      hasPendingSlot |= cause == null && !(isFlushed(remote) && tryCreateSlot(remote));
    } else if (!(existing instanceof LogicalSlot local && local.isSynced())) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "exiting from slot synchronization because same name slot \"%s\" already exists on the standby"
              .formatted(remote.name()));
    } else if (cause != null) {
      hasChanged |=
          !engine
              .slots()
              .invalidate(state -> state.slot().name().equals(remote.name()), cause)
              .isEmpty();
    } else if (isAhead(remote, local) && isFlushed(remote)) {
      updateSlot(remote);
    }
  }

  /** A crash of the primary can move its slot back. The copy then keeps its position. */
  private static boolean isAhead(LogicalSlot remote, LogicalSlot local) {
    return remote.restartLsn() >= local.restartLsn()
        && remote.confirmedLsn() >= local.confirmedLsn()
        && !Xids.precedes(remote.catalogXmin(), local.catalogXmin())
        && (remote.restartLsn() != local.restartLsn()
            || remote.confirmedLsn() != local.confirmedLsn()
            || remote.twoPhaseAt() != local.twoPhaseAt());
  }

  private boolean isFlushed(LogicalSlot remote) {
    long flushedLsn = wal.flushedLsn();
    if (remote.confirmedLsn() > flushedLsn) {
      engine
          .log()
          .write(
              "skipping slot synchronization because the received slot sync LSN %s for slot \"%s\" is ahead of the standby position %s"
                  .formatted(
                      Lsn.format(remote.confirmedLsn()), remote.name(), Lsn.format(flushedLsn)));
    }
    return remote.confirmedLsn() <= flushedLsn;
  }

  private void updateSlot(LogicalSlot remote) {
    try (AcquiredSlot acquiredSlot = engine.slots().acquire(remote.name(), owner)) {
      acquiredSlot.save(remote.toSynced());
      hasChanged = true;
    }
  }

  private boolean tryCreateSlot(LogicalSlot remote) {
    boolean isCreated;
    // No WAL is removed while a slot's name is reserved.
    try (AcquiredSlot acquiredSlot = engine.slots().reserve(remote.name(), owner)) {
      acquiredSlot.checkSlotLimit();
      isCreated =
          wal.layout().getRecordStartLsn(wal.readStartLsn()) <= remote.restartLsn()
              && conflicts.saveUnlessConflicting(acquiredSlot, remote.toSynced());
    }
    String slot = "replication slot \"" + remote.name() + "\"";
    engine
        .log()
        .write(
            isCreated
                ? ServerMessage.ofLog("newly created " + slot + " is sync-ready now", "")
                : ServerMessage.ofLog(
                    "could not synchronize " + slot,
                    "Synchronization could lead to data loss, because the remote slot needs WAL at LSN %s and catalog xmin %s, which the standby does not have."
                        .formatted(
                            Lsn.format(remote.restartLsn()), Xids.format(remote.catalogXmin()))));
    hasChanged |= isCreated;
    return isCreated;
  }
}

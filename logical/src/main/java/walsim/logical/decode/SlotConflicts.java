package walsim.logical.decode;

import walsim.engine.Engine;
import walsim.engine.catalog.Catalog;
import walsim.engine.error.ServerMessage;
import walsim.engine.replication.InvalidationCause;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.runtime.SharedLong;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.HeapPruneFreeze;

/**
 * Invalidates a standby's logical slots when replay removes catalog rows that they may need
 * (InvalidateObsoleteReplicationSlots with RS_INVAL_HORIZON). Thread-safe.
 *
 * <p>Replay publishes the horizon, invalidates the slots, and only then removes the rows. So a
 * decoder has read a complete catalog if its slot is still valid afterwards, and replay need not
 * wait for it. A new slot is first saved and then compared with the horizon, so that one of the two
 * threads detects the conflict.
 */
public final class SlotConflicts {
  private final Engine engine;

  /** The newest xid whose deleted catalog rows replay has removed since the node started. */
  private final SharedLong removedHorizon;

  public SlotConflicts(Engine engine) {
    this.engine = engine;
    this.removedHorizon = engine.runtime().createSharedLong(Xids.NONE);
  }

  /** Must be called on the startup thread of a standby, before {@code record} is replayed. */
  public void resolveConflicts(WalRecord record) {
    if (record.type() == RecordType.HEAP_PRUNE
        && record.getBlock(0).locator().equals(Catalog.LOCATOR)) {
      int horizon = HeapPruneFreeze.readConflictHorizon(record);
      if (horizon != Xids.NONE) {
        removedHorizon.set(Xids.getNewer(horizon, (int) removedHorizon.get()));
        invalidateSlots(horizon);
      }
    }
  }

  private void invalidateSlots(int horizon) {
    String detail = "The slot conflicted with xid horizon " + Xids.format(horizon) + ".";
    for (SlotState state :
        engine
            .slots()
            .invalidate(
                each -> each.slot() instanceof LogicalSlot slot && conflicts(slot, horizon),
                InvalidationCause.ROWS_REMOVED)) {
      String slotName = "replication slot \"" + state.slot().name() + "\"";
      SlotOwner owner = state.owner();
      if (owner != null) {
        String message = "terminating process " + owner.pid() + " to release " + slotName;
        engine.log().write(ServerMessage.ofLog(message, detail));
      }
      engine.log().write(ServerMessage.ofLog("invalidating obsolete " + slotName, detail));
    }
  }

  /** Saves a new slot. Drops it again, and returns false, if rows that it needs are removed. */
  public boolean saveUnlessConflicting(
      ReplicationSlotManager.AcquiredSlot acquiredSlot, LogicalSlot slot) {
    acquiredSlot.save(slot);
    if (conflicts(slot, (int) removedHorizon.get())) {
      acquiredSlot.drop();
      return false;
    }
    return true;
  }

  private static boolean conflicts(LogicalSlot slot, int horizon) {
    return horizon != Xids.NONE && !Xids.precedes(horizon, slot.catalogXmin());
  }
}

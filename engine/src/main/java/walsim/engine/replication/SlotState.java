package walsim.engine.replication;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;

/**
 * A slot with its state in memory.
 *
 * @param savedRestartLsn the restart LSN in the slot's file, to which a crash resets the slot
 * @param owner null unless the slot is active
 * @param inactiveSince the time of the last release, or of the node's start
 */
public record SlotState(
    ReplicationSlot slot, long savedRestartLsn, @Nullable SlotOwner owner, Instant inactiveSince) {
  /** Returns the oldest LSN that the slot needs, even after a crash, or {@link Lsn#MAX}. */
  long getRequiredLsn() {
    // A decoder reads WAL until it notices the invalidation.
    boolean needsWal =
        slot.invalidation() == null || (owner != null && slot instanceof LogicalSlot);
    if (!needsWal || slot.restartLsn() == Lsn.NONE) {
      return Lsn.MAX;
    }
    return savedRestartLsn == Lsn.NONE
        ? slot.restartLsn()
        : Math.min(savedRestartLsn, slot.restartLsn());
  }
}

package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;

/**
 * How much WAL the settings retain before the end of a node's WAL (KeepLogSeg).
 *
 * @param endLsn the end of the node's flushed WAL
 */
public record WalKeepLimits(Settings settings, WalLayout layout, long endLsn) {
  /**
   * Whether WAL is ever removed. It is once either wal_keep_size or max_slot_wal_keep_size is set.
   */
  public static boolean removesWal(Settings settings) {
    return settings.get(Setting.WAL_KEEP_SIZE) >= 0 || limitsSlots(settings);
  }

  private static boolean limitsSlots(Settings settings) {
    return settings.get(Setting.MAX_SLOT_WAL_KEEP_SIZE) >= 0;
  }

  /** Returns the oldest LSN that wal_keep_size retains. A store rounds it down to its own files. */
  public long getKeepLsn() {
    return endLsn - Math.max(0, settings.get(Setting.WAL_KEEP_SIZE));
  }

  /** Returns the oldest LSN that a slot may retain, or {@link Lsn#NONE} if there is no limit. */
  public long getSlotLimitLsn() {
    return limitsSlots(settings) ? getLsnBefore(countSlotSegments()) : Lsn.NONE;
  }

  /**
   * Returns wal_status of pg_replication_slots, or null if no WAL is reserved (GetWALAvailability).
   */
  public @Nullable String getWalStatus(ReplicationSlot slot) {
    if (slot.invalidation() != null) {
      return "lost";
    }
    if (slot.restartLsn() == Lsn.NONE) {
      return null;
    }
    if (slot.restartLsn() < getSlotLimitLsn()) {
      return "unreserved";
    }
    long segmentCount = countSegments(Setting.MAX_WAL_SIZE) + 1;
    return slot.restartLsn() < getLsnBefore(segmentCount) ? "extended" : "reserved";
  }

  /**
   * Returns safe_wal_size: the bytes that may still be written before a checkpoint invalidates the
   * slot. Null if the slot is lost, or if there is no limit.
   */
  public @Nullable Long getSafeWalSize(ReplicationSlot slot) {
    if (slot.invalidation() != null || !limitsSlots(settings)) {
      return null;
    }
    long failureSegment = layout.getSegmentNumber(slot.restartLsn()) + countSlotSegments() + 1;
    return layout.getSegmentStartLsn(failureSegment) - endLsn;
  }

  private long countSlotSegments() {
    return Math.max(
        countSegments(Setting.MAX_SLOT_WAL_KEEP_SIZE), countSegments(Setting.WAL_KEEP_SIZE));
  }

  private long countSegments(Setting size) {
    return Math.max(0, settings.get(size)) / layout.segmentSize();
  }

  private long getLsnBefore(long segmentCount) {
    return layout.getSegmentStartLsn(Math.max(0, layout.getSegmentNumber(endLsn) - segmentCount));
  }
}

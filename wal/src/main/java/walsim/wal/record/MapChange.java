package walsim.wal.record;

import walsim.wal.RedoRule;
import walsim.wal.WalRecord;

/**
 * Decodes the visibility map changes of a Heap or Heap2 record. Every result is a combination of
 * {@link #ALL_VISIBLE} and {@link #ALL_FROZEN}, or 0. The methods allocate nothing that escapes.
 */
public final class MapChange {
  public static final int ALL_VISIBLE = 1;
  public static final int ALL_FROZEN = 2;
  public static final int BOTH_BITS = ALL_VISIBLE | ALL_FROZEN;

  /** The id of the map's block in every record but an update and a VISIBLE record. */
  public static final int MAP_PAGE = 1;

  private MapChange() {}

  /** The bits that the record sets for its heap page. */
  public static int getSetBits(WalRecord record) {
    return switch (record.type()) {
      case HEAP_VISIBLE -> HeapRecords.Visible.of(record).bits() & BOTH_BITS;
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> HeapPruneFreeze.getMapBits(record);
      case HEAP_MULTI_INSERT ->
          record.version().hasRule(RedoRule.FROZEN_INSERT_SETS_MAP)
              ? selectBits(
                  HeapRecords.readFlags(record), HeapRecords.MultiInsert.ALL_FROZEN_SET, BOTH_BITS)
              : 0;
      default -> 0;
    };
  }

  /** The bits that the record clears for the heap page in block 0. */
  public static int getClearedBits(WalRecord record) {
    return switch (record.type()) {
      case HEAP_INSERT, HEAP_MULTI_INSERT, HEAP_DELETE ->
          selectBits(HeapRecords.readFlags(record), HeapRecords.ALL_VISIBLE_CLEARED, BOTH_BITS);
      case HEAP_LOCK, HEAP_LOCK_UPDATED ->
          selectBits(
              HeapRecords.readFlags(record),
              HeapRecords.SetXmax.LOCK_CLEARED_ALL_FROZEN,
              ALL_FROZEN);
      case HEAP_UPDATE, HEAP_HOT_UPDATE ->
          selectBits(
              HeapRecords.readFlags(record), HeapRecords.Update.NEW_ALL_VISIBLE_CLEARED, BOTH_BITS);
      default -> 0;
    };
  }

  /** The bits that an update clears for the heap page of the old tuple. */
  public static int getClearedOldBits(WalRecord update) {
    return selectBits(HeapRecords.readFlags(update), HeapRecords.ALL_VISIBLE_CLEARED, BOTH_BITS);
  }

  private static int selectBits(int flags, int flag, int bits) {
    return (flags & flag) != 0 ? bits : 0;
  }
}

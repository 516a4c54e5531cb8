package walsim.engine.page;

import walsim.wal.BlockRef;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;

/** What Heap and Heap2 records do to a visibility map page that they register. */
final class VisibilityMapEdits {
  private VisibilityMapEdits() {}

  /** Returns whether the page's LSN must advance. */
  static boolean apply(WalRecord record, BlockRef block, Page page) {
    return switch (record.type()) {
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> applyUpdate(record, block, page);
      case HEAP_VISIBLE ->
          VisibilityMap.setBits(
              page,
              record.getBlock(HeapRecords.Visible.HEAP_PAGE).blockNumber(),
              MapChange.getSetBits(record));
      case HEAP_INSERT,
          HEAP_MULTI_INSERT,
          HEAP_DELETE,
          HEAP_LOCK,
          HEAP_LOCK_UPDATED,
          HEAP_PRUNE,
          HEAP_VACUUM,
          HEAP_FREEZE -> {
        int heapBlock = record.getBlock(0).blockNumber();
        int setBits = MapChange.getSetBits(record);
        yield setBits != 0
            ? VisibilityMap.setBits(page, heapBlock, setBits)
            : VisibilityMap.clearBits(page, heapBlock, MapChange.getClearedBits(record));
      }
      default -> false;
    };
  }

  /** If one map page covers both heap pages, the record registers it once, for the new page. */
  private static boolean applyUpdate(WalRecord record, BlockRef block, Page page) {
    int oldBlock = HeapRecords.Update.getOldBlock(record).blockNumber();
    boolean clearedOld =
        VisibilityMap.getMapBlock(oldBlock) == block.blockNumber()
            && VisibilityMap.clearBits(page, oldBlock, MapChange.getClearedOldBits(record));
    int newBlock = record.getBlock(HeapRecords.Update.NEW_PAGE).blockNumber();
    boolean clearedNew =
        block.id() == HeapRecords.Update.NEW_MAP_PAGE
            && VisibilityMap.clearBits(page, newBlock, MapChange.getClearedBits(record));
    return clearedOld || clearedNew;
  }
}

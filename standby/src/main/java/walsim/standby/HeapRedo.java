package walsim.standby;

import walsim.engine.buffer.Buffer;
import walsim.wal.BlockRef;
import walsim.wal.RedoRule;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapPruneFreeze;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;
import walsim.wal.record.SnapshotConflict;

/**
 * Replays Heap and Heap2 records, with their recovery conflicts, lock order and visibility map
 * changes.
 */
final class HeapRedo {
  private final BlockRedo blocks;
  private final ConflictResolver conflicts;

  HeapRedo(BlockRedo blocks, ConflictResolver conflicts) {
    this.blocks = blocks;
    this.conflicts = conflicts;
  }

  /** Replays {@code record} (heap_redo, heap2_redo). {@code nextXid} is a full xid. */
  void redo(WalRecord record, long nextXid) {
    switch (record.type()) {
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> redoUpdate(record);
      case HEAP_INSERT, HEAP_DELETE, HEAP_LOCK, HEAP_LOCK_UPDATED -> {
        clearMapBits(record);
        blocks.redo(record, 0);
      }
      case HEAP_MULTI_INSERT -> {
        clearMapBits(record);
        blocks.redo(record, 0);
        setMapBits(record);
      }
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> {
        conflicts.awaitSnapshots(SnapshotConflict.of(record, nextXid));
        // Tuples may move, and a query with a pin may have pointers to them.
        if (HeapPruneFreeze.needsCleanupLock(record)) {
          blocks.redoWithCleanupLock(record, 0);
        } else {
          blocks.redo(record, 0);
        }
        setMapBits(record);
      }
      case HEAP_VISIBLE -> {
        conflicts.awaitSnapshots(SnapshotConflict.of(record, nextXid));
        blocks.redo(record, HeapRecords.Visible.HEAP_PAGE);
        blocks.redo(record, HeapRecords.Visible.MAP_PAGE);
      }
      case HEAP_CONFIRM, HEAP_INPLACE, HEAP_TRUNCATE, HEAP_NEW_CID, OTHER -> blocks.redo(record, 0);
      default -> throw new IllegalArgumentException("not a heap record: " + record.kind());
    }
  }

  /** Runs before the heap page is modified, even if that page is up to date. */
  private void clearMapBits(WalRecord record) {
    int bits = MapChange.getClearedBits(record);
    if (bits == 0) {
      return;
    }
    if (record.hasBlock(MapChange.MAP_PAGE)) {
      blocks.redo(record, MapChange.MAP_PAGE);
    } else {
      clearUnregisteredMapBits(record, record.getBlock(0), bits);
    }
  }

  private void clearUnregisteredMapBits(WalRecord record, BlockRef heapBlock, int bits) {
    if (bits != 0 && record.version().hasRule(RedoRule.CLEARS_UNREGISTERED_MAP_PAGE)) {
      blocks.clearUnregisteredMapBits(record, heapBlock, bits);
    }
  }

  /** Runs after the heap page is released, even if that page was up to date. */
  private void setMapBits(WalRecord record) {
    if (MapChange.getSetBits(record) != 0) {
      blocks.redo(record, record.getBlock(MapChange.MAP_PAGE).id());
    }
  }

  /** Keeps the old page locked until the new tuple, to which the old tuple now points, exists. */
  private void redoUpdate(WalRecord record) {
    if (HeapRecords.Update.of(record).clearsMap()) {
      clearMapBitsOfUpdate(record);
    }
    Buffer old = blocks.redoAndKeepLocked(record, HeapRecords.Update.OLD_PAGE);
    blocks.redo(record, HeapRecords.Update.NEW_PAGE);
    BlockRedo.releaseBuffer(old);
  }

  private void clearMapBitsOfUpdate(WalRecord record) {
    boolean registersMap =
        record.hasBlock(HeapRecords.Update.NEW_MAP_PAGE)
            || record.hasBlock(HeapRecords.Update.OLD_MAP_PAGE);
    if (registersMap) {
      blocks.redo(record, HeapRecords.Update.NEW_MAP_PAGE);
      blocks.redo(record, HeapRecords.Update.OLD_MAP_PAGE);
    } else {
      clearUnregisteredMapBits(
          record, HeapRecords.Update.getOldBlock(record), MapChange.getClearedOldBits(record));
      clearUnregisteredMapBits(
          record, record.getBlock(HeapRecords.Update.NEW_PAGE), MapChange.getClearedBits(record));
    }
  }
}

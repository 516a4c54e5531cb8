package walsim.engine.buffer;

import walsim.engine.page.VisibilityMap;

/**
 * The changes to a visibility map that no block reference describes, on a primary and in redo. They
 * do not advance the LSN of a map page. The caller holds no content lock on a map page.
 */
public final class VisibilityMapFork {
  private VisibilityMapFork() {}

  /** Clears {@code bits} for {@code heapBlock}, if the map covers it (visibilitymap_clear). */
  public static void clearBits(BufferPool pool, RelationFork map, int heapBlock, int bits) {
    Buffer buffer = pool.pinIfPresent(map, VisibilityMap.getMapBlock(heapBlock));
    if (buffer != null) {
      buffer.contentLock().lockExclusive();
      if (VisibilityMap.clearBits(buffer.page(), heapBlock, bits)) {
        buffer.markDirty();
      }
      buffer.unlockExclusiveAndUnpin();
    }
  }

  /** Truncates the map to cover {@code heapBlockCount} pages (visibilitymap_prepare_truncate). */
  public static void truncate(BufferPool pool, RelationFork map, int heapBlockCount) {
    Buffer last = pool.pinIfPresent(map, VisibilityMap.getMapBlock(heapBlockCount));
    if (last != null) {
      last.contentLock().lockExclusive();
      if (!last.page().isNew()) {
        VisibilityMap.clearBitsFrom(last.page(), heapBlockCount);
        last.markDirty();
      }
      last.unlockExclusiveAndUnpin();
    }
    pool.truncateFork(map, VisibilityMap.getMapBlockCount(heapBlockCount));
  }
}

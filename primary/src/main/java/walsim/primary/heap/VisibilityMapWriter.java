package walsim.primary.heap;

import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.buffer.VisibilityMapFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.VisibilityMap;
import walsim.engine.xact.CommitLog;
import walsim.primary.log.WalWriter;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;

/**
 * Sets and clears the visibility map bits of one heap. The caller holds a pin and the exclusive
 * content lock on the heap page, and a map page is locked after it.
 */
final class VisibilityMapWriter {
  private final Engine engine;
  private final BufferPool pool;
  private final WalWriter wal;
  private final RelFileLocator locator;

  VisibilityMapWriter(Engine engine, WalWriter wal, RelFileLocator locator) {
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.wal = wal;
    this.locator = locator;
  }

  /**
   * Clears the bits of a heap page that is about to change. It precedes the record, so that a
   * checkpoint past that record writes the map page.
   *
   * @return {@code recordFlag} if the page was all-visible, or else 0
   */
  int clearBits(Buffer heap, int recordFlag) {
    if (!heap.page().hasFlag(Page.ALL_VISIBLE)) {
      return 0;
    }
    VisibilityMapFork.clearBits(pool, getMapFork(), heap.block(), MapChange.BOTH_BITS);
    return recordFlag;
  }

  /**
   * Marks a heap page if every snapshot sees all of its tuples (heap_page_is_all_visible). The
   * record's conflict horizon is the newest xmin. A page without tuples is also all-frozen.
   */
  void setBitsIfAllVisible(Buffer heap, int horizon) {
    Page page = heap.page();
    int newestXmin = Xids.NONE;
    for (int offset = 1; offset <= page.maxOffset(); offset++) {
      if (page.getLinePointer(offset) == LinePointer.DEAD) {
        return;
      }
      if (HeapTuple.existsAt(page, offset)) {
        HeapTuple tuple = HeapTuple.of(page, offset);
        if (!isInsertVisibleToAll(tuple.xmin(), newestXmin, horizon) || mayBeDeleted(tuple)) {
          return;
        }
        newestXmin = Xids.getNewer(newestXmin, tuple.xmin());
      }
    }
    int bits = newestXmin == Xids.NONE ? MapChange.BOTH_BITS : MapChange.ALL_VISIBLE;
    Buffer map = lockMapPage(VisibilityMap.getMapBlock(heap.block()));
    if (!page.hasFlag(Page.ALL_VISIBLE) || !VisibilityMap.isAllVisible(map.page(), heap.block())) {
      wal.beginPageChange(new HeapRecords.Visible(newestXmin, bits).toRecord(), locator)
          .registerMapPage(HeapRecords.Visible.MAP_PAGE, map)
          .registerPage(HeapRecords.Visible.HEAP_PAGE, heap)
          .apply();
    }
    map.unlockExclusiveAndUnpin();
  }

  private boolean isInsertVisibleToAll(int xmin, int knownVisibleXid, int horizon) {
    return xmin == knownVisibleXid
        || (Xids.precedes(xmin, horizon) && engine.commitLog().isCommitted(xmin));
  }

  private boolean mayBeDeleted(HeapTuple tuple) {
    int deleter = tuple.deleterXid();
    return deleter != Xids.NONE
        && engine.procArray().getStatus(deleter, engine.commitLog()) != CommitLog.Status.ABORTED;
  }

  /** Only vacuum extends the map, and its table lock excludes other vacuums. */
  private Buffer lockMapPage(int block) {
    RelationFork map = getMapFork();
    while (pool.getBlockCount(map) <= block) {
      Buffer added = pool.extendFork(map);
      added.page().init(0);
      added.markDirty();
      added.unlockExclusiveAndUnpin();
    }
    return pool.pinAndLockExclusive(map, block);
  }

  /** The caller holds an AccessExclusiveLock, and has flushed the record of the truncation. */
  void truncate(int heapBlockCount) {
    VisibilityMapFork.truncate(pool, getMapFork(), heapBlockCount);
  }

  private RelationFork getMapFork() {
    return pool.getFork(locator, ForkNumber.VM);
  }
}

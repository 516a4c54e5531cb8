package walsim.engine.scan;

import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;

/** The visible rows of a heap, in order of TID. */
public final class SequentialScan extends TupleScan {
  private final Visibility visibility;

  /** Pages that are added later have no tuple that the snapshot sees. */
  private final int blockCount;

  private int block;
  private int nextOffset = 1;

  /** Creates a scan. The snapshot of {@code visibility} must already be taken. */
  public SequentialScan(
      BufferPool pool, RelationFork heap, Visibility visibility, Consumer<Buffer> onNewPage) {
    super(pool, heap, onNewPage);
    this.visibility = visibility;
    this.blockCount = pool.getBlockCount(heap);
  }

  @Override
  public int fetch(int limit, ObjLongConsumer<HeapTuple> visitor) {
    int rowCount = 0;
    while (rowCount < limit && block < blockCount) {
      rowCount += readRowsOnPage(pinHeapPage(block), limit - rowCount, visitor);
      if (rowCount < limit) {
        close();
        block++;
        nextOffset = 1;
      }
    }
    return rowCount;
  }

  /** On entry and exit {@code buffer} is pinned and unlocked. Returns the number of rows. */
  private int readRowsOnPage(Buffer buffer, int limit, ObjLongConsumer<HeapTuple> visitor) {
    Page page = buffer.page();
    int rowCount = 0;
    buffer.contentLock().lockShared();
    try {
      for (int last = page.maxOffset(); nextOffset <= last && rowCount < limit; nextOffset++) {
        if (LinePointer.isNormal(page.getLinePointer(nextOffset))) {
          HeapTuple tuple = HeapTuple.of(page, nextOffset);
          if (visibility.test(tuple)) {
            visitor.accept(tuple, Tid.of(block, nextOffset));
            rowCount++;
          }
        }
      }
      return rowCount;
    } finally {
      buffer.contentLock().unlockShared();
    }
  }
}

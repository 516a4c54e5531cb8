package walsim.engine.scan;

import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.engine.runtime.LWLock;

/** The visible rows of a key range, read through a B-tree of the table. */
public final class TableScan extends TupleScan {
  private final BtreeReader reader;
  private final Direction direction;
  private final Visibility visibility;
  private IndexScan index;
  private boolean keepsPinAtEnd;

  public TableScan(
      BufferPool pool,
      RelationFork heap,
      BtreeReader index,
      IndexRange range,
      Direction direction,
      Visibility visibility,
      Consumer<Buffer> onNewPage) {
    super(pool, heap, onNewPage);
    this.reader = index;
    this.direction = direction;
    this.index = new IndexScan(index, range, direction);
    this.visibility = visibility;
  }

  /** Continues with another range of the same index. */
  public void rescan(IndexRange range) {
    index = new IndexScan(reader, range, direction);
  }

  /** Makes the scan keep its last pin until {@link #close}, even if it has no more rows. */
  public void keepPinAtEnd() {
    keepsPinAtEnd = true;
  }

  @Override
  public int fetch(int limit, ObjLongConsumer<HeapTuple> visitor) {
    int rowCount = 0;
    while (rowCount < limit) {
      long tid = index.nextTid();
      if (tid == IndexScan.END) {
        if (!keepsPinAtEnd) {
          close();
        }
        break;
      }
      rowCount += readRowsOnPage(pinHeapPage(Tid.block(tid)), tid, limit - rowCount, visitor);
    }
    return rowCount;
  }

  /**
   * Reads the row at {@code first}, and those at the following TIDs on the same page. On entry and
   * exit {@code buffer} is pinned and unlocked. Returns the number of visible rows.
   */
  private int readRowsOnPage(
      Buffer buffer, long first, int limit, ObjLongConsumer<HeapTuple> visitor) {
    assert buffer.isPinned() : buffer + " is scanned without a pin";
    Page page = buffer.page();
    int block = buffer.block();
    LWLock contentLock = buffer.contentLock();
    int rowCount = 0;
    contentLock.lockShared();
    try {
      for (long tid = first; ; tid = index.nextTid()) {
        int offset = HotChain.findVisibleVersion(page, Tid.offset(tid), visibility);
        if (offset != HotChain.END) {
          // The chain search has validated the line pointer.
          visitor.accept(
              new HeapTuple(page.bytes(), page.getItemPosition(offset)), Tid.of(block, offset));
          rowCount++;
        }
        if (rowCount == limit || !index.isNextTidOnBlock(block)) {
          return rowCount;
        }
        contentLock.yieldShared();
      }
    } finally {
      contentLock.unlockShared();
    }
  }
}

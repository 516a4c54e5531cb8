package walsim.engine.scan;

import java.util.function.ObjLongConsumer;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;

/** Reads a whole heap without its index, one page at a time under its shared content lock. */
public final class HeapScan {
  /** Selects tuples, given each tuple and its TID. */
  public interface Filter {
    boolean test(HeapTuple tuple, long tid);
  }

  private HeapScan() {}

  /**
   * Passes the visible tuples of one page and their TIDs to {@code visitor}, in physical order. A
   * tuple is valid only during the call, for which the page is share-locked.
   */
  public static void forEachOnPage(
      BufferPool pool,
      RelationFork heap,
      int block,
      Visibility visibility,
      ObjLongConsumer<HeapTuple> visitor) {
    Buffer buffer = pool.pinAndLockShared(heap, block);
    try {
      Page page = buffer.page();
      for (int offset = 1, last = page.maxOffset(); offset <= last; offset++) {
        if (LinePointer.isNormal(page.getLinePointer(offset))) {
          HeapTuple tuple = HeapTuple.of(page, offset);
          if (visibility.test(tuple)) {
            visitor.accept(tuple, Tid.of(block, offset));
          }
        }
      }
    } finally {
      buffer.unlockSharedAndUnpin();
    }
  }

  /** Reads the tuples that {@code filter} selects, from the last to the first. */
  public static void forEach(
      BufferPool pool, RelFileLocator heap, Filter filter, ObjLongConsumer<HeapTuple> visitor) {
    RelationFork fork = pool.getFork(heap, ForkNumber.MAIN);
    for (int block = pool.getBlockCount(fork) - 1; block >= 0; block--) {
      Buffer buffer = pool.pinAndLockShared(fork, block);
      try {
        Page page = buffer.page();
        for (int offset = page.maxOffset(); offset >= 1; offset--) {
          long tid = Tid.of(block, offset);
          if (HeapTuple.existsAt(page, offset) && filter.test(HeapTuple.of(page, offset), tid)) {
            visitor.accept(HeapTuple.of(page, offset), tid);
          }
        }
      } finally {
        buffer.unlockSharedAndUnpin();
      }
    }
  }
}

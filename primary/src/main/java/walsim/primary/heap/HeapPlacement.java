package walsim.primary.heap;

import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.wal.Bytes;

/** Chooses the page and the line pointer of a new tuple (RelationGetBufferForTuple). */
final class HeapPlacement {
  static final int NO_FREE_SPACE = 0;

  /** The maximum number of line pointers on a page (MaxHeapTuplesPerPage). */
  static final int MAX_POINTERS = 291;

  /** A page with this much free space takes any tuple that fits, whatever the fill factor. */
  private static final int NEARLY_EMPTY_BYTES =
      HeapTuple.MAX_SIZE - MAX_POINTERS / 8 * Page.POINTER_SIZE;

  private final BufferPool pool;
  private final RelationFork fork;

  /** The free space that the fill factor keeps for updates. */
  private final int reservedBytes;

  HeapPlacement(BufferPool pool, RelationFork fork, int fillFactor) {
    this.pool = pool;
    this.fork = fork;
    this.reservedBytes = getReservedBytes(fillFactor);
  }

  static int getReservedBytes(int fillFactor) {
    return Page.SIZE * (100 - fillFactor) / 100;
  }

  /** Returns the bytes that a tuple in the form of a record takes on a page. */
  static int getStoredSize(byte[] tuple) {
    return Bytes.alignLength(HeapTuple.LOGGED_HEADER + tuple.length);
  }

  /** Returns the free space that a page needs to receive {@code tuple} from elsewhere. */
  int getRequiredSpace(byte[] tuple) {
    int size = getStoredSize(tuple);
    return Math.min(size + reservedBytes, Math.max(size, NEARLY_EMPTY_BYTES));
  }

  /** Pins and exclusively locks the first page that may have free space, or a new page. */
  Buffer lockCandidatePage() {
    int block = pool.findBlockWithFreeSpace(fork, 0);
    return block < 0 ? extendHeap() : pool.pinAndLockExclusive(fork, block);
  }

  /**
   * Pins and exclusively locks a second page, for the successor of the version at {@code oldOffset}
   * of {@code old}. Pages are locked in block order, so {@code old} may be unlocked temporarily; it
   * is locked again on exit. Returns null if the row changed in the meantime.
   */
  @Nullable Buffer lockSecondPage(Buffer old, int oldOffset) {
    assert old.isPinnedAndLockedExclusively()
        : old + " is marked full without a pin and an exclusive content lock";
    old.page().setFlags(Page.FULL, true);
    pool.setHasFreeSpace(fork, old.block(), false);
    int block = pool.findBlockWithFreeSpace(fork, 0);
    if (block < 0 || block == old.block()) {
      return extendHeap();
    }
    if (block > old.block()) {
      return pool.pinAndLockExclusive(fork, block);
    }
    int deleter = HeapTuple.of(old.page(), oldOffset).deleterXid();
    old.contentLock().unlockExclusive();
    Buffer target = pool.pinAndLockExclusive(fork, block);
    old.contentLock().lockExclusive();
    if (HeapTuple.of(old.page(), oldOffset).deleterXid() == deleter) {
      return target;
    }
    target.unlockExclusiveAndUnpin();
    return null;
  }

  private Buffer extendHeap() {
    Buffer buffer = pool.extendFork(fork);
    pool.setHasFreeSpace(fork, buffer.block(), true);
    return buffer;
  }

  /**
   * Returns the offset for {@code tuple}. If it does not fit, the page is no longer a candidate.
   */
  int findOffsetOrMarkFull(Buffer buffer, byte[] tuple) {
    assert buffer.isPinnedAndLockedExclusively()
        : buffer + " is searched for free space without a pin and an exclusive content lock";
    int offset = findFreeOffset(buffer.page(), getRequiredSpace(tuple));
    if (offset == NO_FREE_SPACE) {
      pool.setHasFreeSpace(fork, buffer.block(), false);
    }
    return offset;
  }

  static int getFreeSpace(Page page) {
    return page.isNew() ? Page.SIZE - Page.HEADER_SIZE - Page.POINTER_SIZE : page.freeSpace();
  }

  /** Returns the offset for a new tuple on {@code page}, or {@link #NO_FREE_SPACE}. */
  static int findFreeOffset(Page page, int requiredSpace) {
    if (getFreeSpace(page) < requiredSpace) {
      return NO_FREE_SPACE;
    }
    int offset = findFreeOffsetAfter(page, 0);
    if (!page.isNew() && (offset == NO_FREE_SPACE || offset > page.maxOffset())) {
      page.setFlags(Page.HAS_FREE_POINTERS, false);
    }
    return offset;
  }

  /** Returns the first unused or new offset after {@code previous}, or {@link #NO_FREE_SPACE}. */
  static int findFreeOffsetAfter(Page page, int previous) {
    int max = page.maxOffset();
    int offset = (page.hasFlag(Page.HAS_FREE_POINTERS) ? previous : Math.max(previous, max)) + 1;
    while (offset <= max && page.getLinePointer(offset) != LinePointer.UNUSED) {
      offset++;
    }
    return offset <= MAX_POINTERS ? offset : NO_FREE_SPACE;
  }

  /** Whether a tuple at {@code offset} is the only one on its page, so redo can reinitialize it. */
  static boolean isOnlyTuple(Page page, int offset) {
    return offset == 1 && page.maxOffset() <= 1;
  }
}

package walsim.engine.page;

import java.util.Arrays;
import walsim.wal.Bytes;
import walsim.wal.record.MapChange;

/** The pages of a visibility map, which have two bits for each heap page. */
public final class VisibilityMap {
  private static final int HEAP_BLOCKS_PER_BYTE = 4;
  private static final int HEAP_BLOCKS_PER_PAGE =
      (Page.SIZE - Page.HEADER_SIZE) * HEAP_BLOCKS_PER_BYTE;

  private VisibilityMap() {}

  /** The map page that covers a heap page. */
  public static int getMapBlock(int heapBlock) {
    return Integer.divideUnsigned(heapBlock, HEAP_BLOCKS_PER_PAGE);
  }

  /** How many map pages cover a heap of this many pages. */
  public static int getMapBlockCount(int heapBlocks) {
    return heapBlocks == 0 ? 0 : getMapBlock(heapBlocks - 1) + 1;
  }

  /**
   * Sets {@code bits} for {@code heapBlock}. Returns whether its previous bits differed from them.
   */
  static boolean setBits(Page page, int heapBlock, int bits) {
    if (page.isNew()) {
      page.init(0);
    }
    int old = Bytes.getUint8(page.bytes(), getByteIndex(heapBlock));
    page.bytes()[getByteIndex(heapBlock)] = (byte) (old | bits << getBitShift(heapBlock));
    return (old >> getBitShift(heapBlock) & MapChange.BOTH_BITS) != bits;
  }

  public static boolean isAllVisible(Page page, int heapBlock) {
    int bits = Bytes.getUint8(page.bytes(), getByteIndex(heapBlock)) >> getBitShift(heapBlock);
    return (bits & MapChange.ALL_VISIBLE) != 0;
  }

  /** Clears {@code bits} for {@code heapBlock}. Returns whether any of them was set. */
  public static boolean clearBits(Page page, int heapBlock, int bits) {
    int mask = bits << getBitShift(heapBlock);
    int old = Bytes.getUint8(page.bytes(), getByteIndex(heapBlock));
    page.bytes()[getByteIndex(heapBlock)] = (byte) (old & ~mask);
    return (old & mask) != 0;
  }

  /** Clears the bits of a heap page and of all later ones that this page covers. */
  public static void clearBitsFrom(Page page, int heapBlock) {
    page.bytes()[getByteIndex(heapBlock)] &= (byte) ((1 << getBitShift(heapBlock)) - 1);
    Arrays.fill(page.bytes(), getByteIndex(heapBlock) + 1, Page.SIZE, (byte) 0);
  }

  private static int getByteIndex(int heapBlock) {
    return Page.HEADER_SIZE
        + Integer.remainderUnsigned(heapBlock, HEAP_BLOCKS_PER_PAGE) / HEAP_BLOCKS_PER_BYTE;
  }

  private static int getBitShift(int heapBlock) {
    return (heapBlock & (HEAP_BLOCKS_PER_BYTE - 1)) * 2;
  }
}

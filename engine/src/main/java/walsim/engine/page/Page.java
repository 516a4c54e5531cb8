package walsim.engine.page;

import java.util.Arrays;
import walsim.wal.Bytes;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.WalLayout;
import walsim.wal.Xids;

/** A slotted 8 kB page: a header, line pointers that grow up, and items that grow down. */
public final class Page {
  public static final int SIZE = WalLayout.PAGE_SIZE;
  public static final int HEADER_SIZE = 24;
  public static final int POINTER_SIZE = 4;

  public static final int HAS_FREE_POINTERS = 1;
  public static final int FULL = 2;
  public static final int ALL_VISIBLE = 4;

  private static final int CHECKSUM = 8;
  private static final int FLAGS = 10;
  private static final int LOWER = 12;
  private static final int UPPER = 14;
  private static final int SPECIAL = 16;
  private static final int SIZE_AND_VERSION = 18;
  private static final int PRUNE_XID = 20;
  private static final int LAYOUT_VERSION = 4;
  private static final byte[] ZEROS = new byte[SIZE];

  private final byte[] bytes;

  public Page() {
    this(new byte[SIZE]);
  }

  public Page(byte[] bytes) {
    this.bytes = bytes;
  }

  public byte[] bytes() {
    return bytes;
  }

  public Page copy() {
    return new Page(bytes.clone());
  }

  /** Initializes an empty page, and reserves {@code specialSize} bytes at its end. */
  public void init(int specialSize) {
    Arrays.fill(bytes, (byte) 0);
    setLower(HEADER_SIZE);
    setUpper(SIZE - specialSize);
    Bytes.putInt16(bytes, SPECIAL, SIZE - specialSize);
    Bytes.putInt16(bytes, SIZE_AND_VERSION, SIZE | LAYOUT_VERSION);
  }

  /** Whether the page was never initialised. */
  public boolean isNew() {
    return upper() == 0;
  }

  /** Whether the header states the page size of 8 kB. */
  boolean hasStandardSize() {
    return Bytes.getUint8(bytes, SIZE_AND_VERSION + 1) == SIZE >> Byte.SIZE;
  }

  public boolean isAllZeros() {
    return Arrays.equals(bytes, ZEROS);
  }

  /** The end of the last record that changed the page. Its halves are stored high first. */
  public long lsn() {
    return Long.rotateLeft(Bytes.getInt64(bytes, 0), 32);
  }

  public void setLsn(long lsn) {
    Bytes.putInt64(bytes, 0, Long.rotateLeft(lsn, 32));
  }

  int getChecksum() {
    return Bytes.getUint16(bytes, CHECKSUM);
  }

  void setChecksum(int checksum) {
    Bytes.putInt16(bytes, CHECKSUM, checksum);
  }

  public boolean hasFlag(int flag) {
    return (Bytes.getUint16(bytes, FLAGS) & flag) != 0;
  }

  public void setFlags(int flags, boolean on) {
    int old = Bytes.getUint16(bytes, FLAGS);
    Bytes.putInt16(bytes, FLAGS, on ? old | flags : old & ~flags);
  }

  public int lower() {
    return Bytes.getUint16(bytes, LOWER);
  }

  public int upper() {
    return Bytes.getUint16(bytes, UPPER);
  }

  public int special() {
    return Bytes.getUint16(bytes, SPECIAL);
  }

  void setLower(int lower) {
    Bytes.putInt16(bytes, LOWER, lower);
  }

  void setUpper(int upper) {
    Bytes.putInt16(bytes, UPPER, upper);
  }

  /** The oldest xid that may have left prunable tuples, or {@link Xids#NONE}. Only a hint. */
  public int pruneXid() {
    return Bytes.getInt32(bytes, PRUNE_XID);
  }

  public void setPruneXid(int xid) {
    Bytes.putInt32(bytes, PRUNE_XID, xid);
  }

  /** The free bytes for one more item, excluding its line pointer. */
  public int freeSpace() {
    return Math.max(0, upper() - lower() - POINTER_SIZE);
  }

  /** The number of line pointers. Offsets count from 1. */
  public int maxOffset() {
    return Math.max(0, lower() - HEADER_SIZE) / POINTER_SIZE;
  }

  /** Returns the line pointer at {@code offset}; {@link LinePointer} decodes it. */
  public int getLinePointer(int offset) {
    return Bytes.getInt32(bytes, getLinePointerPosition(offset));
  }

  void setLinePointer(int offset, int pointer) {
    Bytes.putInt32(bytes, getLinePointerPosition(offset), pointer);
  }

  /**
   * Throws {@link MalformedWalException} unless lower, upper and special are in order and within
   * the page. A full-page image can contain any header, and every edit relies on these bounds.
   */
  void requireValidHeader() {
    long fields = Bytes.getInt64(bytes, LOWER);
    int lower = (char) fields;
    int upper = (char) (fields >>> 16);
    int special = (char) (fields >>> 32);
    if (lower > upper || upper > special || special > SIZE || (lower < HEADER_SIZE && upper != 0)) {
      throw createHeaderError();
    }
  }

  private MalformedWalException createHeaderError() {
    return new MalformedWalException(
        "corrupted page pointers: lower = %d, upper = %d, special = %d"
            .formatted(lower(), upper(), special()));
  }

  /** Throws {@link MalformedWalException} unless the page has a line pointer at {@code offset}. */
  void requireOffset(int offset) {
    if (offset < 1 || offset > maxOffset()) {
      throw new MalformedWalException("the page has no item at offset " + offset);
    }
  }

  /**
   * Returns the byte position of the item that {@code pointer} addresses.
   *
   * @throws MalformedWalException if the item is outside the page or shorter than {@code minLength}
   */
  static int requireItemPosition(int pointer, int minLength) {
    int position = LinePointer.getPosition(pointer);
    int length = LinePointer.getLength(pointer);
    if (position < HEADER_SIZE
        || length < minLength
        || position + Bytes.alignLength(length) > SIZE) {
      throw createPointerError(pointer);
    }
    return position;
  }

  private static MalformedWalException createPointerError(int pointer) {
    return new MalformedWalException(
        "corrupted line pointer: offset = %d, length = %d"
            .formatted(LinePointer.getPosition(pointer), LinePointer.getLength(pointer)));
  }

  private static int getLinePointerPosition(int offset) {
    return HEADER_SIZE + (offset - 1) * POINTER_SIZE;
  }

  /** Returns the byte position of the item at {@code offset}. */
  public int getItemPosition(int offset) {
    return LinePointer.getPosition(getLinePointer(offset));
  }

  public byte[] copyItem(int offset) {
    int itemPosition = getItemPosition(offset);
    return Arrays.copyOfRange(
        bytes, itemPosition, itemPosition + LinePointer.getLength(getLinePointer(offset)));
  }

  /**
   * Allocates {@code length} bytes for an item, and returns their position. {@code offset} must be
   * new or unused, as in a heap, where items are never renumbered.
   */
  int allocateItem(int offset, int length) {
    int max = maxOffset();
    if (offset < 1
        || offset > max + 1
        || (offset <= max && getLinePointer(offset) != LinePointer.UNUSED)) {
      throw new MalformedWalException("line pointer " + offset + " of the page is not unused");
    }
    return reserveSpace(offset, length, offset > max ? lower() + POINTER_SIZE : lower());
  }

  /** Adds an item and renumbers those from its offset on, as in an index. */
  void insertItem(int offset, byte[] source, int from, int length) {
    int lower = lower();
    int itemPosition = getLinePointerPosition(offset);
    if (offset < 1 || itemPosition > lower) {
      throw new MalformedWalException("the page has no item at offset " + offset);
    }
    requireFreeSpace(lower + POINTER_SIZE, upper() - Bytes.alignLength(length));
    System.arraycopy(bytes, itemPosition, bytes, itemPosition + POINTER_SIZE, lower - itemPosition);
    System.arraycopy(
        source, from, bytes, reserveSpace(offset, length, lower + POINTER_SIZE), length);
  }

  void appendItem(byte[] source, int from, int length) {
    System.arraycopy(
        source, from, bytes, reserveSpace(maxOffset() + 1, length, lower() + POINTER_SIZE), length);
  }

  void appendItem(byte[] item) {
    appendItem(item, 0, item.length);
  }

  private int reserveSpace(int offset, int length, int lower) {
    int upper = upper() - Bytes.alignLength(length);
    requireFreeSpace(lower, upper);
    setLinePointer(offset, LinePointer.ofNormal(upper, length));
    setLower(lower);
    setUpper(upper);
    return upper;
  }

  private static void requireFreeSpace(int lower, int upper) {
    if (lower > upper) {
      throw new MalformedWalException("the page has too little free space for the item");
    }
  }

  /** Replaces an item, moving those below it by the difference in size. */
  void overwriteItem(int offset, byte[] item, int length) {
    int itemPosition = resizeItem(offset, length);
    setLinePointer(
        offset,
        LinePointer.withLength(
            LinePointer.withPosition(getLinePointer(offset), itemPosition), length));
    System.arraycopy(item, 0, bytes, itemPosition, length);
  }

  /** Removes an item and its pointer, and closes the gap without reordering the rest. */
  void deleteItem(int offset) {
    resizeItem(offset, 0);
    int itemPosition = getLinePointerPosition(offset);
    System.arraycopy(
        bytes,
        itemPosition + POINTER_SIZE,
        bytes,
        itemPosition,
        lower() - itemPosition - POINTER_SIZE);
    setLower(lower() - POINTER_SIZE);
  }

  /**
   * Removes items, whose offsets are ascending (PageIndexMultiDelete). One or two keep the physical
   * order of the rest, and more repack the page.
   */
  void deleteItems(int[] offsets) {
    if (offsets.length <= 2) {
      for (int i = offsets.length - 1; i >= 0; i--) {
        deleteItem(offsets[i]);
      }
      return;
    }
    requireOffset(offsets[0]);
    int kept = offsets[0] - 1;
    int next = 0;
    for (int offset = offsets[0], max = maxOffset(); offset <= max; offset++) {
      if (next < offsets.length && offsets[next] == offset) {
        next++;
      } else {
        setLinePointer(++kept, getLinePointer(offset));
      }
    }
    if (next < offsets.length) {
      throw new MalformedWalException("the page has no item at offset " + offsets[next]);
    }
    setLower(getLinePointerPosition(kept + 1));
    compact();
  }

  /** Removes every item, and keeps the special space. */
  void clearItems() {
    setLower(HEADER_SIZE);
    setUpper(special());
  }

  private int resizeItem(int offset, int length) {
    requireOffset(offset);
    int itemPosition = requireItemPosition(getLinePointer(offset), 0);
    int shift =
        Bytes.alignLength(LinePointer.getLength(getLinePointer(offset)))
            - Bytes.alignLength(length);
    int upper = upper();
    if (itemPosition < upper) {
      throw createPointerError(getLinePointer(offset));
    }
    requireFreeSpace(lower(), upper + shift);
    System.arraycopy(bytes, upper, bytes, upper + shift, itemPosition - upper);
    setUpper(upper + shift);
    for (int other = maxOffset(); other >= 1; other--) {
      int pointer = getLinePointer(other);
      if (LinePointer.getLength(pointer) > 0 && LinePointer.getPosition(pointer) < itemPosition) {
        setLinePointer(
            other, LinePointer.withPosition(pointer, LinePointer.getPosition(pointer) + shift));
      }
    }
    return itemPosition + shift;
  }

  /**
   * Packs the items against the special space in line pointer order (compactify_tuples). Items that
   * are adjacent before and after compaction are moved as one range.
   */
  void compact() {
    PageCompactor compactor = PageCompactor.getEmptyInstance();
    int upper = special();
    int runStart = upper;
    int runEnd = upper;
    for (int itemPosition = HEADER_SIZE, lower = lower();
        itemPosition < lower;
        itemPosition += POINTER_SIZE) {
      int pointer = Bytes.getInt32(bytes, itemPosition);
      int length = Bytes.alignLength(LinePointer.getLength(pointer));
      if (length > 0) {
        int position = LinePointer.getPosition(pointer);
        if (position + length != runStart) {
          compactor.addMove(runStart, upper, runEnd - runStart);
          runEnd = position + length;
          if (runEnd > SIZE) {
            throw createPointerError(pointer);
          }
        }
        runStart = position;
        upper -= length;
        Bytes.putInt32(bytes, itemPosition, LinePointer.withPosition(pointer, upper));
      }
    }
    compactor.addMove(runStart, upper, runEnd - runStart);
    requireFreeSpace(lower(), upper);
    compactor.applyTo(bytes);
    setUpper(upper);
  }

  /** Masks the fields in which any page may differ between a primary and its standby. */
  void mask() {
    setLsn(Lsn.NONE);
    setChecksum(0);
    setPruneXid(Xids.NONE);
    setFlags(HAS_FREE_POINTERS | FULL | ALL_VISIBLE, false);
    if (lower() <= upper()) {
      Arrays.fill(bytes, lower(), upper(), (byte) 0);
    }
  }
}

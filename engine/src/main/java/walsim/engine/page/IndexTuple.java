package walsim.engine.page;

import java.util.Arrays;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;

/**
 * A view of the B-tree tuple that begins at the given position of {@code bytes}. The header holds a
 * heap TID in a leaf entry, a downlink in a pivot, and the position of the TIDs in a posting list.
 * {@link #key} and {@link #compareTo} apply only to an index on one bigint.
 */
public record IndexTuple(byte[] bytes, int position) {
  private static final int COUNT = 4;
  private static final int INFO = 6;
  public static final int HEADER_SIZE = 8;

  private static final int SIZE_BITS = 0x1FFF;

  /** The largest size that the header can state. */
  public static final int MAX_SIZE = SIZE_BITS;

  /** The space that a heap TID adds to a pivot, with its padding. */
  public static final int PIVOT_TID_SIZE = 8;

  /** The size of the null bitmap, with its padding. */
  private static final int BITMAP_SIZE = 8;

  private static final int NO_HEAP_TID_IN_HEADER = 0x2000;
  private static final int HAS_VARIABLE_WIDTH = 0x4000;
  private static final int HAS_NULLS = 0x8000;

  private static final int COUNT_BITS = 0x0FFF;
  private static final int PIVOT_HAS_HEAP_TID = 0x1000;
  private static final int POSTING = 0x2000;

  public static IndexTuple of(Page page, int offset) {
    return new IndexTuple(page.bytes(), page.getItemPosition(offset));
  }

  public static IndexTuple of(byte[] tuple) {
    return new IndexTuple(tuple, 0);
  }

  /** Returns the tuple at {@code offset}, after validating that its header is within the page. */
  static IndexTuple requireTuple(Page page, int offset) {
    page.requireOffset(offset);
    return new IndexTuple(
        page.bytes(), Page.requireItemPosition(page.getLinePointer(offset), HEADER_SIZE));
  }

  /** Returns the leaf entry at {@code offset}, after validating its size and its posting list. */
  static IndexTuple requireLeafEntry(Page page, int offset) {
    IndexTuple entry = requireTuple(page, offset);
    if (!entry.isValidLeafEntry()) {
      throw new MalformedWalException("the index tuple at offset " + offset + " is corrupted");
    }
    return entry;
  }

  /** Writes the header of a leaf entry that fills {@code tuple}. */
  public static void writeEntryHeader(
      byte[] tuple, long heapTid, boolean hasNulls, boolean hasVariableWidth) {
    Tid.write(tuple, 0, heapTid);
    Bytes.putInt16(
        tuple,
        INFO,
        tuple.length | (hasNulls ? HAS_NULLS : 0) | (hasVariableWidth ? HAS_VARIABLE_WIDTH : 0));
  }

  /**
   * Returns a copy of this leaf entry of {@code columnCount} columns as a pivot, with {@code
   * heapTid} as a tiebreaker unless that is {@link Tid#NONE}.
   */
  public byte[] copyAsPivot(int columnCount, long heapTid) {
    boolean tiebreak = heapTid != Tid.NONE;
    byte[] pivot = new byte[size() + (tiebreak ? PIVOT_TID_SIZE : 0)];
    System.arraycopy(bytes, position, pivot, 0, size());
    Bytes.putInt16(pivot, COUNT, columnCount | (tiebreak ? PIVOT_HAS_HEAP_TID : 0));
    int flags = Bytes.getUint16(pivot, INFO) & ~SIZE_BITS;
    Bytes.putInt16(pivot, INFO, flags | NO_HEAP_TID_IN_HEADER | pivot.length);
    if (tiebreak) {
      Tid.write(pivot, pivot.length - Tid.SIZE, heapTid);
    }
    return pivot;
  }

  /** Returns a copy of this pivot whose downlink is {@code block}. */
  public byte[] copyWithLink(int block) {
    byte[] pivot = Arrays.copyOfRange(bytes, position, position + size());
    of(pivot).setLink(block);
    return pivot;
  }

  /** A pivot with no key: an inner page's first item, or a half-dead page's high key. */
  public static byte[] encodeKeylessPivot(int link) {
    return encodeHeader(HEADER_SIZE, link, 0);
  }

  private static byte[] encodeHeader(int size, int link, int count) {
    byte[] tuple = new byte[size];
    Tid.write(tuple, 0, Tid.of(link, count));
    Bytes.putInt16(tuple, INFO, size | NO_HEAP_TID_IN_HEADER);
    return tuple;
  }

  public int size() {
    return Bytes.getUint16(bytes, position + INFO) & SIZE_BITS;
  }

  public long key() {
    return Bytes.getInt64(bytes, position + HEADER_SIZE);
  }

  /** Whether the header says that a value has a variable length. */
  public boolean hasVariableWidthValue() {
    return (Bytes.getUint16(bytes, position + INFO) & HAS_VARIABLE_WIDTH) != 0;
  }

  /** Returns the position of the first value, from the start of the tuple. */
  public int getDataOffset() {
    return hasNullBitmap() ? HEADER_SIZE + BITMAP_SIZE : HEADER_SIZE;
  }

  /** Whether the zero-based {@code column}, which the tuple must have, is NULL. */
  public boolean isNull(int column) {
    return hasNullBitmap() && (Bytes.getInt32(bytes, position + HEADER_SIZE) >> column & 1) == 0;
  }

  /** Whether one of the first {@code columnCount} columns is NULL. */
  public boolean hasNullAmong(int columnCount) {
    return hasNullBitmap()
        && Integer.numberOfTrailingZeros(~Bytes.getInt32(bytes, position + HEADER_SIZE))
            < columnCount;
  }

  private boolean hasNullBitmap() {
    return (Bytes.getUint16(bytes, position + INFO) & HAS_NULLS) != 0;
  }

  /** Whether the tuple has no null, and at least {@code valueSize} bytes after its header. */
  public boolean hasLeadingValue(int valueSize) {
    int info = Bytes.getUint16(bytes, position + INFO);
    return (info & HAS_NULLS) == 0 && (info & SIZE_BITS) >= HEADER_SIZE + valueSize;
  }

  /** Returns the first column, of 2, 4 or 8 bytes, of a tuple that {@link #hasLeadingValue}. */
  public long getLeadingInteger(int valueSize) {
    // Tuples are padded to 8 bytes, and the low bytes come first.
    int unusedBits = Long.SIZE - valueSize * Byte.SIZE;
    return key() << unusedBits >> unusedBits;
  }

  /** The lowest heap TID of a leaf entry, or a pivot's tiebreaker, or else {@link Tid#NONE}. */
  public long heapTid() {
    if (!isPivot()) {
      return getHeapTid(0);
    }
    return (Tid.offset(headerTid()) & PIVOT_HAS_HEAP_TID) != 0
        ? Tid.read(bytes, position + size() - Tid.SIZE)
        : Tid.NONE;
  }

  /** Returns the heap TID at the zero-based {@code index} of a leaf entry. They are ascending. */
  public long getHeapTid(int index) {
    return Tid.read(bytes, getTidsPosition() + index * Tid.SIZE);
  }

  /** Whether the header marks a pivot. Before B-tree version 4, most pivots have no such mark. */
  public boolean isPivot() {
    return !hasHeapTidInHeader() && (Tid.offset(headerTid()) & POSTING) == 0;
  }

  /**
   * Returns how many of an index's {@code columnCount} leading columns the tuple has. The columns
   * that suffix truncation removed from a pivot sort before every value.
   */
  public int getColumnCount(int columnCount) {
    return isPivot() ? Math.min(columnCount, Tid.offset(headerTid()) & COUNT_BITS) : columnCount;
  }

  /** Whether a leaf entry is within its page, and its posting list within the entry. */
  public boolean isValidLeafEntry() {
    int size = size();
    return size >= HEADER_SIZE
        && position + size <= Page.SIZE
        && (hasHeapTidInHeader()
            || (link() >= HEADER_SIZE && link() <= size - tidCount() * Tid.SIZE));
  }

  /** A pivot's child, or the top parent in a half-dead page's high key. */
  public int link() {
    return Tid.block(headerTid());
  }

  void setLink(int block) {
    Tid.write(bytes, position, Tid.of(block, Tid.offset(headerTid())));
  }

  /**
   * Positive if {@code (key, heapTid)} sorts after this tuple, zero if equal, negative if before.
   */
  public int compareTo(long key, long heapTid) {
    int byKey = Long.compare(key, key());
    return byKey != 0 ? byKey : Long.compare(heapTid, heapTid());
  }

  /**
   * Whether two pivots are equal but for their links. Before B-tree version 4, the header's column
   * count is undefined, and {@code comparesCount} must be false.
   */
  public boolean hasSameKey(IndexTuple other, boolean comparesCount) {
    int start = comparesCount ? COUNT : INFO;
    return Arrays.equals(
        bytes,
        position + start,
        position + size(),
        other.bytes,
        other.position + start,
        other.position + other.size());
  }

  /** The heap TID of an entry that {@link #hasHeapTidInHeader}. */
  public long headerTid() {
    return Tid.read(bytes, position);
  }

  /** Whether this is a leaf entry with one heap TID, or an unmarked pivot. */
  public boolean hasHeapTidInHeader() {
    return (Bytes.getUint16(bytes, position + INFO) & NO_HEAP_TID_IN_HEADER) == 0;
  }

  /** The number of heap TIDs in a leaf entry. */
  public int tidCount() {
    return hasHeapTidInHeader() ? 1 : Tid.offset(headerTid()) & COUNT_BITS;
  }

  /** The byte position of a leaf entry's first heap TID. */
  int getTidsPosition() {
    return hasHeapTidInHeader() ? position : position + link();
  }

  /**
   * Copies this leaf entry's key to the scratch tuple buffer, with space for {@code count} TIDs.
   */
  IndexTuple copyWithTidCapacity(int count) {
    int keySize = hasHeapTidInHeader() ? size() : link();
    int size = count > 1 ? Bytes.alignLength(keySize + count * Tid.SIZE) : keySize;
    if (count < 1 || size > SIZE_BITS) {
      throw new MalformedWalException("a posting list cannot have " + count + " items");
    }
    byte[] tuple = ScratchBuffers.getZeroedTuple(size);
    System.arraycopy(bytes, position, tuple, 0, keySize);
    int otherBits = Bytes.getUint16(bytes, position + INFO) & ~(SIZE_BITS | NO_HEAP_TID_IN_HEADER);
    Bytes.putInt16(tuple, INFO, otherBits | size | (count > 1 ? NO_HEAP_TID_IN_HEADER : 0));
    Tid.write(tuple, 0, count > 1 ? Tid.of(keySize, POSTING | count) : Tid.NONE);
    return of(tuple);
  }
}

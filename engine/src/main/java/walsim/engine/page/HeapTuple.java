package walsim.engine.page;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;
import walsim.wal.Xids;

/** A view of the heap tuple that begins at the given position of {@code bytes}. */
public record HeapTuple(byte[] bytes, int position) {
  /** The fixed header. A null bitmap and padding may follow before the data. */
  public static final int HEADER_SIZE = 23;

  /** The position of the header fields that records carry: both infomasks and the data offset. */
  public static final int LOGGED_HEADER = 18;

  /** The largest tuple that fits on a page (MaxHeapTupleSize). */
  public static final int MAX_SIZE =
      Page.SIZE - Bytes.alignLength(Page.HEADER_SIZE + Page.POINTER_SIZE);

  private static final int HAS_NULLS = 0x0001;
  private static final int HAS_VARIABLE_WIDTH = 0x0002;
  private static final int HAS_EXTERNAL = 0x0004;
  private static final int COLUMN_COUNT = 0x07FF;
  static final int KEY_SHARE_LOCK = 0x0010;
  static final int COMBO_COMMAND = 0x0020;
  static final int EXCLUSIVE_LOCK = 0x0040;
  static final int LOCK_ONLY = 0x0080;
  private static final int XMIN_COMMITTED = 0x0100;
  private static final int XMIN_INVALID = 0x0200;
  static final int XMIN_FROZEN = XMIN_COMMITTED | XMIN_INVALID;
  static final int XMAX_COMMITTED = 0x0400;
  static final int XMAX_INVALID = 0x0800;
  static final int XMAX_IS_MULTI = 0x1000;
  static final int UPDATED = 0x2000;
  static final int MOVED = 0xC000;
  static final int VISIBILITY_BITS = 0xFFF0;

  static final int KEYS_UPDATED = 0x2000;
  static final int HOT_UPDATED = 0x4000;
  static final int HEAP_ONLY = 0x8000;

  private static final int XMAX = 4;
  private static final int COMMAND = 8;
  private static final int NEXT_VERSION = 12;
  private static final int INFOMASK2 = 18;
  private static final int INFOMASK = 20;
  private static final int DATA_OFFSET = 22;

  /** The tuple at an offset, which must have a normal line pointer. */
  public static HeapTuple of(Page page, int offset) {
    if (!existsAt(page, offset)) {
      throw new MalformedWalException("the page has no tuple at offset " + offset);
    }
    return new HeapTuple(
        page.bytes(), Page.requireItemPosition(page.getLinePointer(offset), HEADER_SIZE));
  }

  public static boolean existsAt(Page page, int offset) {
    return offset >= 1
        && offset <= page.maxOffset()
        && LinePointer.isNormal(page.getLinePointer(offset));
  }

  /**
   * Writes the header fields that a record carries, the null bitmap, and the padding before the
   * first column.
   *
   * @param nullBitmap null if no column is NULL
   */
  public static void writeLoggedHeader(
      int columnCount, byte @Nullable [] nullBitmap, boolean hasVariableWidth, ByteWriter out) {
    int size = HEADER_SIZE + (nullBitmap == null ? 0 : nullBitmap.length);
    out.writeUint16(columnCount);
    out.writeUint16(
        (nullBitmap == null ? 0 : HAS_NULLS) | (hasVariableWidth ? HAS_VARIABLE_WIDTH : 0));
    out.writeUint8(Bytes.alignLength(size));
    if (nullBitmap != null) {
      out.writeBytes(nullBitmap);
    }
    out.writeZeros(Bytes.alignLength(size) - size);
  }

  /** Sets the flags of a new version in {@code logged}, a tuple in the form of a record. */
  public static void markLoggedAsNew(byte[] logged, boolean updated, boolean heapOnly) {
    var tuple = new HeapTuple(logged, -LOGGED_HEADER);
    tuple.setInfomasks(
        tuple.infomask() | XMAX_INVALID | (updated ? UPDATED : 0),
        tuple.infomask2() | (heapOnly ? HEAP_ONLY : 0));
  }

  public int xmin() {
    return Bytes.getInt32(bytes, position);
  }

  public int xmax() {
    return Bytes.getInt32(bytes, position + XMAX);
  }

  /**
   * The xid that deleted or updated this version, or {@link Xids#NONE}. That xid may have aborted.
   * If {@link #isXmaxMultiXact}, it is a multixact id, which {@code Visibility} resolves.
   */
  public int deleterXid() {
    int infomask = infomask();
    // Before 9.3, an exclusive lock had no LOCK_ONLY bit. pg_upgrade keeps such tuples.
    return (infomask & (XMAX_INVALID | LOCK_ONLY)) != 0
            || (infomask & (XMAX_IS_MULTI | EXCLUSIVE_LOCK | KEY_SHARE_LOCK)) == EXCLUSIVE_LOCK
        ? Xids.NONE
        : xmax();
  }

  public boolean isXmaxMultiXact() {
    return (infomask() & XMAX_IS_MULTI) != 0;
  }

  /** Whether a hint bit says that xmax committed. */
  public boolean isXmaxCommitted() {
    return (infomask() & XMAX_COMMITTED) != 0;
  }

  /** Whether a hint bit says that xmin committed, or the tuple is frozen. */
  public boolean isXminCommitted() {
    return (infomask() & XMIN_COMMITTED) != 0;
  }

  /** Whether a hint bit says that xmin aborted, or the tuple is frozen. */
  public boolean isXminInvalidOrFrozen() {
    return (infomask() & XMIN_INVALID) != 0;
  }

  /** Sets the hint bits that the tuple would get if {@code xid} aborted. */
  public void markAborted(int xid) {
    int bits =
        (xmin() == xid && !isXminCommitted() ? XMIN_INVALID : 0)
            | (xmax() == xid && !isXmaxMultiXact() ? XMAX_INVALID : 0);
    setInfomasks(infomask() | bits, infomask2());
  }

  /** The TID of the newer version, or the tuple's own TID (t_ctid). */
  public long nextVersionTid() {
    return Tid.read(bytes, position + NEXT_VERSION);
  }

  public boolean isHotUpdated() {
    return (infomask2() & HOT_UPDATED) != 0;
  }

  public boolean isHeapOnly() {
    return (infomask2() & HEAP_ONLY) != 0;
  }

  /** Returns the column at the zero-based {@code index} of a row that has only bigint columns. */
  public long getColumn(int index) {
    return Bytes.getInt64(bytes, getDataPosition() + index * Long.BYTES);
  }

  /** Returns a reader of the bytes of a row that has only bigint columns. */
  public ByteReader data() {
    return new ByteReader(bytes, getDataPosition(), getColumnCount() * Long.BYTES);
  }

  /** Returns the size in bytes of this tuple of a page, given its own TID. */
  public int getLength(long tid) {
    return LinePointer.getLength(new Page(bytes).getLinePointer(Tid.offset(tid)));
  }

  /** Copies this tuple of a page, given its own TID. */
  public byte[] copyBytes(long tid) {
    return new Page(bytes).copyItem(Tid.offset(tid));
  }

  /** The position in {@link #bytes} of the first column. */
  public int getDataPosition() {
    return position + Bytes.getUint8(bytes, position + DATA_OFFSET);
  }

  /** The number of stored columns, which excludes those that were added to the table later. */
  public int getColumnCount() {
    return infomask2() & COLUMN_COUNT;
  }

  /** Whether a null bitmap follows the fixed header. */
  public boolean hasNulls() {
    return (infomask() & HAS_NULLS) != 0;
  }

  /** Whether a column is a TOAST pointer (HeapTupleHasExternal). */
  public boolean hasExternalValue() {
    return (infomask() & HAS_EXTERNAL) != 0;
  }

  /** The cmin, the cmax or a combo command id (t_cid). */
  public int commandId() {
    return Bytes.getInt32(bytes, position + COMMAND);
  }

  public boolean hasComboCommandId() {
    return (infomask() & COMBO_COMMAND) != 0;
  }

  public void setCommandId(int id, boolean isCombo) {
    Bytes.putInt32(bytes, position + COMMAND, id);
    int infomask = infomask() & ~COMBO_COMMAND;
    Bytes.putInt16(bytes, position + INFOMASK, infomask | (isCombo ? COMBO_COMMAND : 0));
  }

  int infomask() {
    return Bytes.getUint16(bytes, position + INFOMASK);
  }

  int infomask2() {
    return Bytes.getUint16(bytes, position + INFOMASK2);
  }

  void setInfomasks(int infomask, int infomask2) {
    Bytes.putInt16(bytes, position + INFOMASK, infomask);
    Bytes.putInt16(bytes, position + INFOMASK2, infomask2);
  }

  void setXmin(int xid) {
    Bytes.putInt32(bytes, position, xid);
  }

  void setXmax(int xid) {
    Bytes.putInt32(bytes, position + XMAX, xid);
  }

  void setNextVersionTid(long tid) {
    Tid.write(bytes, position + NEXT_VERSION, tid);
  }

  /** Command ids are not logged, so redo writes FirstCommandId. */
  void resetCommandId() {
    setCommandId(0, false);
  }
}

package walsim.engine.page;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.record.BtreeRecords;

/** A view of a page as part of a B-tree: its siblings, level, flags and high key. */
public record BtreePage(Page page) {
  public static final int META_BLOCK = 0;

  /** The sibling link of a page that has no sibling on that side (P_NONE). */
  public static final int NONE = 0;

  /** The top parent link of a half-dead leaf when only the leaf remains to be unlinked. */
  public static final int NO_PARENT = -1;

  public static final int HIGH_KEY = 1;
  public static final int SPECIAL_SIZE = 16;

  static final int LEAF = 1;
  static final int ROOT = 1 << 1;
  static final int DELETED = 1 << 2;
  static final int META = 1 << 3;
  static final int HALF_DEAD = 1 << 4;
  static final int SPLIT_END = 1 << 5;
  static final int HAS_GARBAGE = 1 << 6;
  static final int INCOMPLETE_SPLIT = 1 << 7;
  static final int HAS_SAFE_XID = 1 << 8;

  private static final int LEFT_SIBLING = Page.SIZE - SPECIAL_SIZE;
  private static final int RIGHT_SIBLING = LEFT_SIBLING + 4;
  private static final int LEVEL = LEFT_SIBLING + 8;
  private static final int FLAGS = LEFT_SIBLING + 12;
  private static final int VACUUM_CYCLE = LEFT_SIBLING + 14;

  private static final int META_MAGIC = 0x053162;
  private static final int META_VERSION = Page.HEADER_SIZE + 4;
  private static final int META_ROOT = Page.HEADER_SIZE + 8;
  private static final int META_ROOT_LEVEL = Page.HEADER_SIZE + 12;
  private static final int META_FAST_ROOT = Page.HEADER_SIZE + 16;
  private static final int META_FAST_ROOT_LEVEL = Page.HEADER_SIZE + 20;

  /** The oldest version that pg_upgrade can leave in a cluster (BTREE_MIN_VERSION). */
  private static final int MIN_VERSION = 2;

  /** The first version in which the heap TID is a key column, so that entries are unique. */
  private static final int HEAP_TID_KEY_VERSION = 4;

  /**
   * Creates a page as an index build lays it out. A page without siblings is the root.
   *
   * @param highKey null for the rightmost page of its level
   */
  public static Page createPage(
      int leftSibling,
      int rightSibling,
      int level,
      List<byte[]> tuples,
      byte @Nullable [] highKey) {
    var page = new Page();
    int flags = (level == 0 ? LEAF : 0) | (leftSibling == NONE && rightSibling == NONE ? ROOT : 0);
    new BtreePage(page).init(leftSibling, rightSibling, level, flags);
    for (byte[] tuple : tuples) {
      page.appendItem(tuple);
    }
    if (highKey != null) {
      page.insertItem(HIGH_KEY, highKey, 0, highKey.length);
    }
    return page;
  }

  public static Page createMetapage(BtreeRecords.Metadata meta) {
    var page = new Page();
    new BtreePage(page).initMeta(meta);
    return page;
  }

  void init(int leftSibling, int rightSibling, int level, int flags) {
    page.init(SPECIAL_SIZE);
    setLeftSibling(leftSibling);
    setRightSibling(rightSibling);
    Bytes.putInt32(page.bytes(), LEVEL, level);
    setFlags(flags);
  }

  void initMeta(BtreeRecords.Metadata meta) {
    init(NONE, NONE, 0, META);
    var out =
        new ByteWriter()
            .writeInt32(META_MAGIC)
            .writeInt32(meta.version())
            .writeInt32(meta.root())
            .writeInt32(meta.level());
    out.writeInt32(meta.fastRoot())
        .writeInt32(meta.fastLevel())
        .writeInt32(meta.deletedPages())
        .align();
    setContents(
        out.writeInt64(Double.doubleToLongBits(-1.0)).writeBoolean(meta.allEqualImage()).align());
  }

  void initDeleted(BtreeRecords.Unlink unlink) {
    init(
        unlink.left(),
        unlink.right(),
        unlink.level(),
        DELETED | HAS_SAFE_XID | (unlink.level() == 0 ? LEAF : 0));
    setContents(new ByteWriter().writeInt64(unlink.safeXid()));
  }

  private void setContents(ByteWriter contents) {
    System.arraycopy(contents.array(), 0, page.bytes(), Page.HEADER_SIZE, contents.length());
    page.setLower(Page.HEADER_SIZE + contents.length());
  }

  /** Whether the page header is that of an initialized B-tree page (_bt_checkpage). */
  public boolean hasValidHeader() {
    return page.special() == LEFT_SIBLING
        && page.hasStandardSize()
        && page.lower() >= Page.HEADER_SIZE
        && page.lower() <= page.upper()
        && page.upper() <= LEFT_SIBLING;
  }

  /** Whether the flags can be those of a page that is neither the metapage nor deleted. */
  public boolean hasLiveFlags() {
    return !hasFlag(META | DELETED | HAS_SAFE_XID);
  }

  /** Whether this is a metapage of a known version. The methods that read a metapage require it. */
  public boolean isValidMetapage() {
    int version = Bytes.getInt32(page.bytes(), META_VERSION);
    return hasFlag(META)
        && Bytes.getInt32(page.bytes(), Page.HEADER_SIZE) == META_MAGIC
        && version >= MIN_VERSION
        && version <= HEAP_TID_KEY_VERSION;
  }

  /** Whether the metapage's index orders equal keys by heap TID (heapkeyspace). */
  public boolean hasHeapTidKey() {
    return Bytes.getInt32(page.bytes(), META_VERSION) == HEAP_TID_KEY_VERSION;
  }

  /** Returns the metapage's root block, or {@link #NONE} if the index never had an entry. */
  public int rootBlock() {
    return Bytes.getInt32(page.bytes(), META_ROOT);
  }

  public int rootLevel() {
    return Bytes.getInt32(page.bytes(), META_ROOT_LEVEL);
  }

  /** Returns the metapage's lowest block that is alone on its level. Searches start there. */
  public int fastRootBlock() {
    return Bytes.getInt32(page.bytes(), META_FAST_ROOT);
  }

  public int fastRootLevel() {
    return Bytes.getInt32(page.bytes(), META_FAST_ROOT_LEVEL);
  }

  /** Returns the full xid that must precede the horizon before this deleted page is reused. */
  public long safeXid() {
    return Bytes.getInt64(page.bytes(), Page.HEADER_SIZE);
  }

  public int leftSibling() {
    return Bytes.getInt32(page.bytes(), LEFT_SIBLING);
  }

  public int rightSibling() {
    return Bytes.getInt32(page.bytes(), RIGHT_SIBLING);
  }

  public int level() {
    return Bytes.getInt32(page.bytes(), LEVEL);
  }

  public boolean isLeftmost() {
    return leftSibling() == NONE;
  }

  public boolean isRightmost() {
    return rightSibling() == NONE;
  }

  public boolean isLeaf() {
    return hasFlag(LEAF);
  }

  public boolean isRoot() {
    return hasFlag(ROOT);
  }

  public boolean isDeleted() {
    return hasFlag(DELETED);
  }

  public boolean isHalfDead() {
    return hasFlag(HALF_DEAD);
  }

  /** Whether searches must skip the page, because its right sibling has inherited its key range. */
  public boolean isIgnored() {
    return hasFlag(DELETED | HALF_DEAD);
  }

  /** Whether the right sibling still lacks its downlink. */
  public boolean hasIncompleteSplit() {
    return hasFlag(INCOMPLETE_SPLIT);
  }

  /** The first offset after the high key, which the rightmost page of a level lacks. */
  public int firstOffset() {
    return isRightmost() ? HIGH_KEY : HIGH_KEY + 1;
  }

  public int lastOffset() {
    return page.maxOffset();
  }

  public boolean isEmpty() {
    return firstOffset() > lastOffset();
  }

  public IndexTuple getTuple(int offset) {
    return IndexTuple.of(page, offset);
  }

  /** Whether a search for {@code key} must move right, after a split or a deletion. */
  public boolean endsBefore(SearchKey key) {
    return !isRightmost() && (isIgnored() || key.sortsAfter(getTuple(HIGH_KEY)));
  }

  /** Returns the first offset whose tuple is at or after {@code key}, or the last plus 1. */
  public int binarySearch(SearchKey key) {
    // An internal page's first item has no key, and sorts before every key.
    int low = isLeaf() ? firstOffset() : firstOffset() + 1;
    int high = lastOffset() + 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (key.sortsAfter(getTuple(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void setLeftSibling(int block) {
    Bytes.putInt32(page.bytes(), LEFT_SIBLING, block);
  }

  void setRightSibling(int block) {
    Bytes.putInt32(page.bytes(), RIGHT_SIBLING, block);
  }

  int flags() {
    return Bytes.getUint16(page.bytes(), FLAGS);
  }

  void setFlags(int flags) {
    Bytes.putInt16(page.bytes(), FLAGS, flags);
  }

  void clearFlags(int flags) {
    setFlags(flags() & ~flags);
  }

  private boolean hasFlag(int flag) {
    return (flags() & flag) != 0;
  }

  /** Masks unlogged changes: dead-item hints and vacuum's flags and cycle id (btree_mask). */
  void mask() {
    if (isLeaf()) {
      for (int offset = lastOffset(); offset >= 1; offset--) {
        page.setLinePointer(offset, LinePointer.withoutState(page.getLinePointer(offset)));
      }
    }
    clearFlags(HAS_GARBAGE | SPLIT_END);
    clearVacuumCycleId();
  }

  void clearVacuumCycleId() {
    Bytes.putInt16(page.bytes(), VACUUM_CYCLE, 0);
  }
}

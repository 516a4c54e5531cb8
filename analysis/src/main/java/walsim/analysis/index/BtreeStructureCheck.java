package walsim.analysis.index;

import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.IndexProblem.Kind;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Page;

/**
 * Checks a B-tree that does not change, as amcheck's bt_index_parent_check does. It walks each
 * level by its right links, in step with the downlinks of the level above, and holds a few pages at
 * a time.
 *
 * <p>Two kinds of page may lack a downlink: the right half of an incomplete split, and a page whose
 * deletion has begun. WAL can end in either state.
 */
final class BtreeStructureCheck {
  private final int blockCount;
  private final IntFunction<Page> pageReader;
  private final Function<Boolean, BtreePageCheck> levelCheckFactory;
  private boolean hasHeapTidKey;

  /**
   * Creates a check.
   *
   * @param pageReader returns a copy of a block
   * @param levelCheckFactory creates the check of one level, given whether heap TIDs are keys
   */
  BtreeStructureCheck(
      int blockCount,
      IntFunction<Page> pageReader,
      Function<Boolean, BtreePageCheck> levelCheckFactory) {
    this.blockCount = blockCount;
    this.pageReader = pageReader;
    this.levelCheckFactory = levelCheckFactory;
  }

  /** Throws {@link IndexCorruptionException} at the first defect. */
  void checkTree() {
    BtreePage meta = readPage(BtreePage.META_BLOCK);
    require(
        meta.isValidMetapage(), Kind.METAPAGE, BtreePage.META_BLOCK, "is not a B-tree metapage");
    hasHeapTidKey = meta.hasHeapTidKey();
    int root = meta.rootBlock();
    checkRoots(meta);
    if (root == BtreePage.NONE) {
      return;
    }
    var downlinks = new Downlinks(root);
    for (int level = meta.rootLevel(); level > 0; level--) {
      int first = downlinks.block;
      checkLevel(level, downlinks);
      downlinks = new Downlinks(readPage(first));
    }
    checkLevel(0, downlinks);
  }

  private void checkRoots(BtreePage meta) {
    boolean valid = meta.fastRootBlock() == BtreePage.NONE;
    if (meta.rootBlock() != BtreePage.NONE) {
      BtreePage root = readPage(meta.rootBlock());
      BtreePage fastRoot = readPage(meta.fastRootBlock());
      valid =
          !valid
              && root.level() == meta.rootLevel()
              && root.level() >= 0
              && (root.isRoot() || root.hasIncompleteSplit())
              && (fastRoot.isIgnored() || fastRoot.level() == meta.fastRootLevel());
    }
    require(valid, Kind.METAPAGE, BtreePage.META_BLOCK, "has a wrong root or fast root");
  }

  private void checkLevel(int level, Downlinks downlinks) {
    BtreePageCheck pageCheck = levelCheckFactory.apply(hasHeapTidKey);
    int left = BtreePage.NONE;
    boolean followsIncompleteSplit = false;
    // Each page links back to the previous one, and the first to none, so the walk has no cycle.
    for (int block = findLeftmostBlock(downlinks.block); block != BtreePage.NONE; ) {
      BtreePage page = readPage(block);
      require(!page.isDeleted(), Kind.PAGE, block, "is deleted, but is still linked");
      require(page.hasLiveFlags(), Kind.PAGE, block, "has the flags of another kind of page");
      if (page.level() != level || page.isLeaf() != (level == 0)) {
        throw new IndexCorruptionException(
            Kind.PAGE, block, "is linked on level " + level + ", and is not a page of that level");
      }
      if (page.leftSibling() != left) {
        throw createLinkError(
            Kind.SIBLING_LINK, block, "has a left link to", page.leftSibling(), left);
      }
      if (followsIncompleteSplit || block == downlinks.block) {
        require(!page.isHalfDead(), Kind.DOWNLINK, block, "is half-dead, but has a downlink");
        require(page.isLeaf() || !page.isEmpty(), Kind.PAGE, block, "has no downlinks");
        pageCheck.checkPage(block, page);
        followsIncompleteSplit = page.hasIncompleteSplit() && !page.isRightmost();
        if (!followsIncompleteSplit) {
          requireSeparator(block, page, downlinks.getSeparator());
          downlinks.advance();
        }
      } else if (!isBeingDeleted(page)) {
        throw createLinkError(
            Kind.DOWNLINK, block, "has no downlink: its parent links to", downlinks.block, block);
      }
      left = block;
      block = page.rightSibling();
    }
  }

  /** Only pages that are being deleted can precede the first page that has a downlink. */
  private int findLeftmostBlock(int first) {
    int block = first;
    for (BtreePage page = readPage(block); !page.isLeftmost(); ) {
      int left = page.leftSibling();
      page = readPage(left);
      if (page.rightSibling() != block || left == first) {
        throw createLinkError(
            Kind.SIBLING_LINK, left, "has a right link to", page.rightSibling(), block);
      }
      block = left;
    }
    return block;
  }

  /** Whether {@code top} is a half-dead leaf, or leads only to one (bt_downlink_missing_check). */
  private boolean isBeingDeleted(BtreePage top) {
    BtreePage page = top;
    while (!page.isLeaf() && page.firstOffset() == page.lastOffset()) {
      int position = page.page().getItemPosition(page.firstOffset());
      if (position > Page.SIZE - IndexTuple.HEADER_SIZE) {
        return false;
      }
      BtreePage child = readPage(page.getTuple(page.firstOffset()).link());
      if (child.level() != page.level() - 1 || child.level() < 0) {
        return false;
      }
      page = child;
    }
    return page.isLeaf() && page.isHalfDead() && page.isEmpty() && !top.isRightmost();
  }

  /**
   * A separator is a copy of the high key, so this needs no comparator (bt_child_highkey_check).
   */
  private void requireSeparator(int block, BtreePage page, @Nullable IndexTuple separator) {
    require(
        page.isRightmost() == (separator == null),
        Kind.SIBLING_LINK,
        block,
        separator == null
            ? "has a right sibling that its parent lacks"
            : "lacks the right sibling that its parent has");
    require(
        separator == null || page.getTuple(BtreePage.HIGH_KEY).hasSameKey(separator, hasHeapTidKey),
        Kind.HIGH_KEY,
        block,
        "has a high key that differs from the separator in its parent");
  }

  private BtreePage readPage(int block) {
    require(block >= 0 && block < blockCount, Kind.PAGE, block, "is past the end of the file");
    var page = new BtreePage(pageReader.apply(block));
    require(!page.page().isNew(), Kind.PAGE, block, "is a zero page");
    require(page.hasValidHeader(), Kind.PAGE, block, "has no valid B-tree page header");
    return page;
  }

  private static void require(boolean condition, Kind kind, int block, String defect) {
    if (!condition) {
      throw new IndexCorruptionException(kind, block, defect);
    }
  }

  private static IndexCorruptionException createLinkError(
      Kind kind, int block, String link, int actual, int expected) {
    return new IndexCorruptionException(
        kind,
        block,
        link
            + " block "
            + Integer.toUnsignedString(actual)
            + " instead of "
            + Integer.toUnsignedString(expected));
  }

  /** Iterates over the downlinks of a level that has passed the check. */
  private final class Downlinks {
    /** The child of the current downlink, or {@link BtreePage#NONE} after the last. */
    private int block;

    /** Null above the root, whose only downlink is in the metapage. */
    private @Nullable BtreePage parent;

    private int offset;

    Downlinks(int root) {
      this.block = root;
    }

    Downlinks(BtreePage firstParent) {
      moveTo(firstParent, firstParent.firstOffset());
    }

    private void moveTo(BtreePage page, int newOffset) {
      parent = page;
      offset = newOffset;
      block = page.getTuple(offset).link();
    }

    /** Returns the upper bound of the current child's keys; null for the last of the level. */
    @Nullable IndexTuple getSeparator() {
      if (parent == null || (offset == parent.lastOffset() && parent.isRightmost())) {
        return null;
      }
      return parent.getTuple(offset < parent.lastOffset() ? offset + 1 : BtreePage.HIGH_KEY);
    }

    void advance() {
      if (parent == null || getSeparator() == null) {
        block = BtreePage.NONE;
      } else if (offset < parent.lastOffset()) {
        moveTo(parent, offset + 1);
      } else {
        BtreePage next = readPage(parent.rightSibling());
        while (isBeingDeleted(next)) {
          next = readPage(next.rightSibling());
        }
        moveTo(next, next.firstOffset());
      }
    }
  }
}

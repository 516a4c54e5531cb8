package walsim.primary.btree;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Page;
import walsim.engine.settings.Setting;

/**
 * Fills the pages of a new index from left to right, on all levels at once (_bt_load). The pages
 * and their block numbers are those of PostgreSQL with {@code deduplicate_items = off}.
 */
final class BtreeLoader {
  /** A page is complete once its free space is below that of the fill factor, 90 or 70 percent. */
  private static final int LEAF_FREE_BYTES = Page.SIZE * 10 / 100;

  private static final int INTERNAL_FREE_BYTES = Page.SIZE * 30 / 100;

  /** The free space of an empty page, without the line pointers of its high key and next tuple. */
  private static final int EMPTY_FREE_BYTES =
      Page.SIZE - Page.HEADER_SIZE - BtreePage.SPECIAL_SIZE - 2 * Page.POINTER_SIZE;

  private final Btree tree;
  private final IndexTupleCodec codec;
  private final long maxKeys;
  private int nextBlock = BtreePage.META_BLOCK + 1;

  BtreeLoader(Btree tree, IndexTupleCodec codec) {
    this.tree = tree;
    this.codec = codec;
    this.maxKeys = tree.engine().settings().get(Setting.MAX_KEYS_PER_PAGE);
  }

  /** Writes the pages for one or more sorted entries, and last the metapage. */
  void writeTree(List<byte[]> entries) {
    var level = new Level(0);
    for (byte[] entry : entries) {
      level.addTuple(entry);
    }
    for (; level.parent != null; level = level.parent) {
      level.completePage(null, BtreePage.NONE);
    }
    tree.writePage(
        level.block,
        BtreePage.createPage(BtreePage.NONE, BtreePage.NONE, level.number, level.tuples, null));
    tree.writePage(
        BtreePage.META_BLOCK,
        BtreePage.createMetapage(tree.createMetadata(level.block, level.number)));
  }

  /** The rightmost page of one level, which is not written yet (BTPageState). */
  private final class Level {
    final int number;
    final List<byte[]> tuples = new ArrayList<>();
    int block = nextBlock++;
    int leftSibling = BtreePage.NONE;
    int freeBytes = EMPTY_FREE_BYTES;

    /** The key of the page's downlink: the high key of its left sibling. */
    byte[] lowKey = IndexTuple.encodeKeylessPivot(0);

    @Nullable Level parent;

    Level(int number) {
      this.number = number;
    }

    /** The last tuple of a full page moves to the next, and the high key takes its space. */
    void addTuple(byte[] tuple) {
      if (isFull(tuple)) {
        byte[] moved = tuples.removeLast();
        byte[] highKey = number == 0 ? codec.encodeHighKey(tuples.getLast(), moved) : moved;
        int rightSibling = nextBlock++;
        completePage(highKey, rightSibling);
        leftSibling = block;
        block = rightSibling;
        lowKey = highKey;
        tuples.clear();
        freeBytes = EMPTY_FREE_BYTES;
        appendTuple(moved);
      }
      appendTuple(tuple);
    }

    private boolean isFull(byte[] tuple) {
      int requiredBytes = tuple.length + (number == 0 ? IndexTuple.PIVOT_TID_SIZE : 0);
      return freeBytes < requiredBytes
          || tuples.size() >= maxKeys
          || (tuples.size() > 1
              && freeBytes < (number == 0 ? LEAF_FREE_BYTES : INTERNAL_FREE_BYTES));
    }

    private void appendTuple(byte[] tuple) {
      byte[] stored =
          number > 0 && tuples.isEmpty()
              ? IndexTuple.encodeKeylessPivot(IndexTuple.of(tuple).link())
              : tuple;
      tuples.add(stored);
      freeBytes -= stored.length + Page.POINTER_SIZE;
    }

    /** Adds the page's downlink to the level above, and writes the page. */
    void completePage(byte @Nullable [] highKey, int rightSibling) {
      if (parent == null) {
        parent = new Level(number + 1);
      }
      parent.addTuple(IndexTuple.of(lowKey).copyWithLink(block));
      tree.writePage(
          block, BtreePage.createPage(leftSibling, rightSibling, number, tuples, highKey));
    }
  }
}

package walsim.engine.page;

import walsim.wal.BlockRef;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;
import walsim.wal.RecordType;
import walsim.wal.RedoRule;
import walsim.wal.WalRecord;
import walsim.wal.record.BtreeRecords;

/** What Btree records do to each page that they name (btree_xlog_*). */
final class BtreeEdits {
  private BtreeEdits() {}

  static void applyInsert(WalRecord record, BlockRef block, BtreePage tree) {
    switch (block.id()) {
      case BtreeRecords.Insert.PAGE -> addTuple(record, block.data(), tree.page());
      case BtreeRecords.Insert.CHILD -> tree.clearFlags(BtreePage.INCOMPLETE_SPLIT);
      default -> rewriteMeta(block, tree);
    }
  }

  private static void addTuple(WalRecord record, ByteReader data, Page page) {
    int offset = BtreeRecords.Insert.of(record).offset();
    if (record.type() == RecordType.BTREE_INSERT_POSTING) {
      int position = data.readUint16();
      byte[] entry = data.readBytes(Math.max(IndexTuple.HEADER_SIZE, data.remaining()));
      PostingLists.swapTid(page, offset - 1, position, entry);
      page.insertItem(offset, entry, 0, entry.length);
    } else {
      page.insertItem(offset, data.array(), data.position(), data.remaining());
    }
  }

  static void applySplit(WalRecord record, BlockRef block, BtreePage tree) {
    BtreeRecords.Split split = BtreeRecords.Split.of(record);
    int right = record.getBlock(BtreeRecords.Split.RIGHT).blockNumber();
    switch (block.id()) {
      case BtreeRecords.Split.LEFT ->
          keepLeftHalf(
              split, record.type() == RecordType.BTREE_SPLIT_LEFT, block.data(), tree, right);
      case BtreeRecords.Split.RIGHT -> {
        int next =
            record.hasBlock(BtreeRecords.Split.OLD_RIGHT)
                ? record.getBlock(BtreeRecords.Split.OLD_RIGHT).blockNumber()
                : BtreePage.NONE;
        tree.init(
            record.getBlock(BtreeRecords.Split.LEFT).blockNumber(),
            next,
            split.level(),
            getLeafFlag(split.level()));
        restoreTuples(tree.page(), block.data());
      }
      case BtreeRecords.Split.OLD_RIGHT -> tree.setLeftSibling(right);
      default -> tree.clearFlags(BtreePage.INCOMPLETE_SPLIT);
    }
  }

  private static void keepLeftHalf(
      BtreeRecords.Split split, boolean newOnLeft, ByteReader data, BtreePage tree, int right) {
    byte[] newTuple = newOnLeft || split.postingPosition() != 0 ? readTuple(data) : new byte[0];
    if (split.postingPosition() != 0) {
      PostingLists.swapTid(tree.page(), split.newOffset() - 1, split.postingPosition(), newTuple);
    }
    BtreePage old = copyToScratch(tree);
    tree.init(
        old.leftSibling(),
        right,
        split.level(),
        BtreePage.INCOMPLETE_SPLIT | getLeafFlag(split.level()));
    tree.page().appendItem(readTuple(data));
    int newOffset = newOnLeft ? split.newOffset() : split.firstRightOffset();
    copyTuples(old, old.firstOffset(), newOffset, tree);
    if (newOnLeft) {
      tree.page().appendItem(newTuple);
    }
    copyTuples(old, newOffset, split.firstRightOffset(), tree);
  }

  static void applyDedup(WalRecord record, BlockRef block, BtreePage tree) {
    ByteReader intervals = block.data();
    BtreePage old = copyToScratch(tree);
    tree.page().clearItems();
    tree.clearFlags(BtreePage.HAS_GARBAGE);
    int next = 1;
    for (int left = BtreeRecords.Dedup.of(record).intervalCount(); left > 0; left--) {
      int first = intervals.readUint16();
      int entries = intervals.readUint16();
      copyTuples(old, next, first, tree);
      IndexTuple merged = PostingLists.mergeEntries(old.page(), first, entries);
      tree.page().appendItem(merged.bytes(), 0, merged.size());
      next = first + entries;
    }
    copyTuples(old, next, old.lastOffset() + 1, tree);
  }

  static void applyDelete(WalRecord record, BlockRef block, BtreePage tree) {
    BtreeRecords.DeleteItems deleteItems = BtreeRecords.DeleteItems.of(record);
    Page page = tree.page();
    ByteReader data = block.data();
    int[] deleted = data.readUint16Array(deleteItems.deletedCount());
    for (int offset : data.readUint16Array(deleteItems.updatedCount())) {
      IndexTuple remaining =
          PostingLists.removeTids(
              IndexTuple.requireLeafEntry(page, offset), data.readUint16Array(data.readUint16()));
      page.overwriteItem(offset, remaining.bytes(), remaining.size());
    }
    page.deleteItems(deleted);
    if (record.type() == RecordType.BTREE_VACUUM
        && record.version().hasRule(RedoRule.BTREE_VACUUM_CLEARS_CYCLE_ID)) {
      tree.clearVacuumCycleId();
    }
    tree.clearFlags(BtreePage.HAS_GARBAGE);
  }

  static void markHalfDead(WalRecord record, BlockRef block, BtreePage tree) {
    BtreeRecords.HalfDead halfDead = BtreeRecords.HalfDead.of(record);
    if (block.id() == BtreeRecords.HalfDead.PARENT) {
      // The deleted subtree's pivot now points to the right sibling, which inherits the key range.
      int offset = halfDead.parentOffset();
      IndexTuple.requireTuple(tree.page(), offset)
          .setLink(IndexTuple.requireTuple(tree.page(), offset + 1).link());
      tree.page().deleteItem(offset + 1);
    } else {
      initHalfDead(tree, halfDead.left(), halfDead.right(), halfDead.topParent());
    }
  }

  static void applyUnlink(WalRecord record, BlockRef block, BtreePage tree) {
    BtreeRecords.Unlink unlink = BtreeRecords.Unlink.of(record);
    switch (block.id()) {
      case BtreeRecords.Unlink.TARGET -> tree.initDeleted(unlink);
      case BtreeRecords.Unlink.LEFT -> tree.setRightSibling(unlink.right());
      case BtreeRecords.Unlink.RIGHT -> tree.setLeftSibling(unlink.left());
      case BtreeRecords.Unlink.LEAF ->
          initHalfDead(tree, unlink.leafLeft(), unlink.leafRight(), unlink.leafTopParent());
      default -> rewriteMeta(block, tree);
    }
  }

  static void applyNewRoot(WalRecord record, BlockRef block, BtreePage tree) {
    switch (block.id()) {
      case BtreeRecords.NewRoot.ROOT -> {
        int level = BtreeRecords.NewRoot.of(record).level();
        tree.init(BtreePage.NONE, BtreePage.NONE, level, BtreePage.ROOT | getLeafFlag(level));
        restoreTuples(tree.page(), block.data());
      }
      case BtreeRecords.NewRoot.CHILD -> tree.clearFlags(BtreePage.INCOMPLETE_SPLIT);
      default -> rewriteMeta(block, tree);
    }
  }

  static void rewriteMeta(BlockRef block, BtreePage tree) {
    tree.initMeta(BtreeRecords.Metadata.read(block.data()));
  }

  private static void initHalfDead(BtreePage tree, int left, int right, int topParent) {
    tree.init(left, right, 0, BtreePage.HALF_DEAD | BtreePage.LEAF);
    tree.page().appendItem(IndexTuple.encodeKeylessPivot(topParent));
  }

  /** Fills an empty page from tuples in reverse order, as in a packed page (_bt_restore_page). */
  private static void restoreTuples(Page page, ByteReader tuples) {
    int length = tuples.remaining();
    int[] sizes = new int[length / 8];
    int count = 0;
    for (ByteReader reader = new ByteReader(tuples.array(), tuples.position(), length);
        reader.remaining() > 0;
        count++) {
      sizes[count] = peekTupleSize(reader);
      reader.skip(sizes[count]);
    }
    int end = tuples.position() + length;
    for (int i = count - 1; i >= 0; i--) {
      end -= sizes[i];
      page.appendItem(tuples.array(), end, sizes[i]);
    }
  }

  private static byte[] readTuple(ByteReader data) {
    return data.readBytes(peekTupleSize(data));
  }

  private static int peekTupleSize(ByteReader data) {
    int size =
        data.remaining() < IndexTuple.HEADER_SIZE
            ? 0
            : new IndexTuple(data.array(), data.position()).size();
    if (size < IndexTuple.HEADER_SIZE) {
      throw new MalformedWalException("an index tuple in the record is shorter than its header");
    }
    return Bytes.alignLength(size);
  }

  private static BtreePage copyToScratch(BtreePage tree) {
    return new BtreePage(new Page(ScratchBuffers.copyPage(tree.page().bytes())));
  }

  private static void copyTuples(BtreePage from, int first, int end, BtreePage to) {
    if (first < end) {
      from.page().requireOffset(first);
      from.page().requireOffset(end - 1);
    }
    for (int offset = first; offset < end; offset++) {
      int pointer = from.page().getLinePointer(offset);
      to.page()
          .appendItem(
              from.page().bytes(),
              Page.requireItemPosition(pointer, 0),
              LinePointer.getLength(pointer));
    }
  }

  private static int getLeafFlag(int level) {
    return level == 0 ? BtreePage.LEAF : 0;
  }
}

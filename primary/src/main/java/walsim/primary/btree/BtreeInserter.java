package walsim.primary.btree;

import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.error.SqlException;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Tid;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.IndexKey;
import walsim.engine.settings.Setting;
import walsim.engine.type.Datum;
import walsim.wal.ByteWriter;
import walsim.wal.record.BtreeRecords;

/**
 * Adds entries, splits pages, and completes the splits that a crash interrupted. For one thread. A
 * key has the values of the index's columns, with null for NULL. An entry that is too large causes
 * {@link SqlException} with 54000, before any page is locked.
 */
public final class BtreeInserter {
  /** A leaf that is pinned and locked exclusively, and the path to it. */
  record LeafSearchResult(Buffer leaf, @Nullable BtreeStack ancestors) {}

  /** A pinned and exclusively locked parent, the offset of a downlink in it, and its ancestors. */
  record Downlink(Buffer parent, int offset, @Nullable BtreeStack parentStack) {}

  private final Btree tree;
  private final IndexTupleCodec codec;
  private final long maxKeys;

  public BtreeInserter(Btree tree) {
    this.tree = tree;
    this.codec = tree.createCodec();
    this.maxKeys = tree.engine().settings().get(Setting.MAX_KEYS_PER_PAGE);
  }

  /** Inserts an entry without a uniqueness check. */
  public void insert(@Nullable Datum[] key, long tid) {
    byte[] entry = codec.encodeEntry(key, tid);
    var position = new IndexKey(tree.definition(), key, tid);
    insertFrom(descendToLeaf(position), position, entry);
  }

  /**
   * Inserts an entry unless {@code isLive} accepts a TID with the same key, and returns whether it
   * did. A key with a NULL is equal to no other. Every inserter of a key locks the first leaf that
   * could hold it, which serializes the checks (_bt_check_unique). So {@code isLive} runs under
   * that content lock, and must neither throw nor wait for a transaction.
   */
  public boolean insertUnique(@Nullable Datum[] key, long tid, LongPredicate isLive) {
    byte[] entry = codec.encodeEntry(key, tid);
    var position = new IndexKey(tree.definition(), key, tid);
    boolean hasNull = IndexTuple.of(entry).hasNullAmong(tree.definition().keys().size());
    IndexKey start = hasNull ? position : position.withHeapTid(Tid.MIN);
    LeafSearchResult descent = descendToLeaf(start);
    if (!hasNull && hasDuplicate(descent.leaf, start, isLive)) {
      descent.leaf.unlockExclusiveAndUnpin();
      return false;
    }
    insertFrom(descent, position, entry);
    return true;
  }

  private boolean hasDuplicate(Buffer first, IndexKey start, LongPredicate isLive) {
    IndexKey end = start.withHeapTid(IndexKey.AFTER_ALL);
    Buffer buffer = first;
    while (true) {
      BtreePage page = BtreeReader.asBtreePage(buffer);
      boolean duplicate = false;
      if (!page.isIgnored()) {
        for (int offset = page.binarySearch(start);
            !duplicate && offset <= page.lastOffset() && end.sortsAfter(page.getTuple(offset));
            offset++) {
          duplicate = isLive.test(page.getTuple(offset).heapTid());
        }
      }
      int next = !duplicate && page.endsBefore(end) ? page.rightSibling() : BtreePage.NONE;
      if (buffer != first) {
        buffer.unlockSharedAndUnpin();
      }
      if (next == BtreePage.NONE) {
        return duplicate;
      }
      buffer = tree.reader().pinAndLockShared(next);
    }
  }

  /** Moves right to the entry's leaf and inserts it. Locks each page before releasing the last. */
  private void insertFrom(LeafSearchResult descent, IndexKey position, byte[] entry) {
    Buffer leaf = descent.leaf;
    while (BtreeReader.asBtreePage(leaf).endsBefore(position)) {
      Buffer next =
          lockAndCompleteSplit(BtreeReader.asBtreePage(leaf).rightSibling(), descent.ancestors);
      leaf.unlockExclusiveAndUnpin();
      leaf = next;
    }
    int offset = BtreeReader.asBtreePage(leaf).binarySearch(position);
    insertOnPage(leaf, offset, entry, null, descent.ancestors);
  }

  /** Descends to the leaf whose high key is {@code pivot}, or that has inherited its key range. */
  LeafSearchResult descendToHighKey(byte[] pivot) {
    return descendToLeaf(
        new IndexKey(tree.definition(), codec.decodeKey(pivot), IndexTuple.of(pivot).heapTid()));
  }

  /** Descends to the leaf for {@code position}, and holds one content lock at a time. */
  private LeafSearchResult descendToLeaf(IndexKey position) {
    BtreeStack ancestors = null;
    int block = tree.reader().readRootBlock();
    boolean exclusive = false;
    while (true) {
      Buffer buffer =
          exclusive
              ? lockAndCompleteSplit(block, ancestors)
              : tree.reader().pinAndLockShared(block);
      BtreePage page = BtreeReader.asBtreePage(buffer);
      boolean nextExclusive = page.isLeaf();
      if (!exclusive && (page.isLeaf() || page.hasIncompleteSplit())) {
        nextExclusive = true;
      } else if (page.endsBefore(position)) {
        block = page.rightSibling();
      } else if (page.isLeaf()) {
        return new LeafSearchResult(buffer, ancestors);
      } else {
        ancestors = new BtreeStack(block, ancestors);
        block = page.getTuple(page.binarySearch(position) - 1).link();
        nextExclusive = page.level() == 1;
      }
      if (exclusive) {
        buffer.unlockExclusiveAndUnpin();
      } else {
        buffer.unlockSharedAndUnpin();
      }
      exclusive = nextExclusive;
    }
  }

  /** Pins and exclusively locks {@code block}, after completing its split if that is incomplete. */
  private Buffer lockAndCompleteSplit(int block, @Nullable BtreeStack ancestors) {
    Buffer buffer = tree.pinAndLockExclusive(block);
    while (BtreeReader.asBtreePage(buffer).hasIncompleteSplit()) {
      tree.engine().runtime().reachInjectionPoint(InjectionPoint.BTREE_SPLIT_LEFT_INCOMPLETE);
      insertIntoParent(
          buffer,
          tree.pinAndLockExclusive(BtreeReader.asBtreePage(buffer).rightSibling()),
          ancestors);
      buffer = tree.pinAndLockExclusive(block);
    }
    return buffer;
  }

  /**
   * Inserts {@code tuple} into {@code buffer}, and splits the page if necessary (_bt_insertonpg).
   * For a downlink, {@code child} is the page that split; the same record clears its
   * incomplete-split flag. On entry both are pinned and locked exclusively; on exit both are
   * released.
   */
  private void insertOnPage(
      Buffer buffer,
      int offset,
      byte[] tuple,
      @Nullable Buffer child,
      @Nullable BtreeStack ancestors) {
    BtreePage page = BtreeReader.asBtreePage(buffer);
    Buffer right = null;
    if (buffer.page().freeSpace() >= tuple.length
        && page.lastOffset() - page.firstOffset() + 1 < maxKeys) {
      tree.beginPageChange(new BtreeRecords.Insert(offset).toRecord(page.isLeaf()))
          .registerPage(BtreeRecords.Insert.PAGE, buffer, tuple)
          .registerPage(BtreeRecords.Insert.CHILD, child)
          .apply();
    } else {
      right = splitPage(buffer, SplitPlan.of(tree, page, offset, tuple), child);
    }
    if (child != null) {
      child.unlockExclusiveAndUnpin();
    }
    if (right == null) {
      buffer.unlockExclusiveAndUnpin();
    } else {
      insertIntoParent(buffer, right, ancestors);
    }
  }

  /**
   * Splits {@code left}, and returns the new right half, pinned and locked exclusively. {@code
   * left} stays locked, and keeps its incomplete-split flag until the parent has the new downlink.
   */
  private Buffer splitPage(Buffer left, SplitPlan plan, @Nullable Buffer child) {
    BtreePage page = BtreeReader.asBtreePage(left);
    Buffer right = tree.allocatePage();
    Buffer oldRight = page.isRightmost() ? null : tree.pinAndLockExclusive(page.rightSibling());
    tree.beginPageChange(plan.split().toRecord(plan.newOnLeft()))
        .registerPage(BtreeRecords.Split.LEFT, left, plan.leftData())
        .registerNewPage(BtreeRecords.Split.RIGHT, right, plan.rightData())
        .registerPage(BtreeRecords.Split.OLD_RIGHT, oldRight)
        .registerPage(BtreeRecords.Split.CHILD, child)
        .apply();
    if (oldRight != null) {
      oldRight.unlockExclusiveAndUnpin();
    }
    tree.engine().runtime().reachInjectionPoint(InjectionPoint.BTREE_SPLIT_INCOMPLETE);
    return right;
  }

  /**
   * The second step of a split (_bt_insert_parent). On entry both halves are pinned and locked
   * exclusively; on exit both are released.
   */
  private void insertIntoParent(Buffer left, Buffer right, @Nullable BtreeStack ancestors) {
    assert left.isPinnedAndLockedExclusively() && right.isPinnedAndLockedExclusively()
        : "both halves of the split of " + left + " must be pinned and locked exclusively";
    assert BtreeReader.asBtreePage(left).hasIncompleteSplit() : left + " has no incomplete split";
    BtreePage page = BtreeReader.asBtreePage(left);
    byte[] downlink = page.getTuple(BtreePage.HIGH_KEY).copyWithLink(right.block());
    if (ancestors == null && tree.reader().readRootBlock() == left.block()) {
      Buffer root = tree.allocatePage();
      Buffer meta = tree.pinAndLockExclusive(BtreePage.META_BLOCK);
      tree.logNewRoot(
          root,
          page.level() + 1,
          new ByteWriter()
              .writeBytes(downlink)
              .writeBytes(IndexTuple.encodeKeylessPivot(left.block()))
              .toArray(),
          left,
          meta);
      List.of(meta, root, right, left).forEach(Buffer::unlockExclusiveAndUnpin);
    } else {
      Downlink leftDownlink = findDownlink(left.block(), page.level(), ancestors);
      if (leftDownlink == null) {
        throw tree.createCorruptionError("failed to re-find parent key of block " + left.block());
      }
      right.unlockExclusiveAndUnpin();
      insertOnPage(
          leftDownlink.parent, leftDownlink.offset + 1, downlink, left, leftDownlink.parentStack);
    }
  }

  /**
   * Finds the downlink to {@code child} and locks its page exclusively (_bt_getstackbuf). Returns
   * null if there is none.
   */
  @Nullable Downlink findDownlink(int child, int childLevel, @Nullable BtreeStack ancestors) {
    BtreeStack parentStack = ancestors == null ? null : ancestors.parentStack();
    int block = ancestors == null ? tree.findLeftmostBlock(childLevel + 1) : ancestors.block();
    while (block != BtreePage.NONE) {
      Buffer buffer = lockAndCompleteSplit(block, parentStack);
      BtreePage page = BtreeReader.asBtreePage(buffer);
      for (int offset = page.firstOffset();
          !page.isIgnored() && offset <= page.lastOffset();
          offset++) {
        if (page.getTuple(offset).link() == child) {
          return new Downlink(buffer, offset, parentStack);
        }
      }
      block = page.rightSibling();
      buffer.unlockExclusiveAndUnpin();
    }
    return null;
  }
}

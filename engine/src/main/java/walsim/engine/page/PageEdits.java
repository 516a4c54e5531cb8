package walsim.engine.page;

import java.util.Arrays;
import walsim.wal.BlockRef;
import walsim.wal.ByteReader;
import walsim.wal.ForkNumber;
import walsim.wal.MalformedWalException;
import walsim.wal.WalRecord;

/** Dispatches each block reference of a record to the routine that modifies the page. */
public final class PageEdits {
  private PageEdits() {}

  /**
   * Applies {@code record} to {@code page}, except for the page LSN. The caller holds the exclusive
   * content lock.
   *
   * @return false for the edits after which PostgreSQL may leave the page LSN unchanged
   */
  public static boolean apply(WalRecord record, BlockRef block, Page page) {
    if (block.fork() == ForkNumber.VM) {
      return VisibilityMapEdits.apply(record, block, page);
    }
    page.requireValidHeader();
    switch (record.type()) {
      case HEAP_INSERT -> HeapEdits.applyInsert(record, block, page);
      case HEAP_MULTI_INSERT -> HeapEdits.applyMultiInsert(record, block, page);
      case HEAP_DELETE -> HeapEdits.applyDelete(record, block, page);
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> HeapEdits.applyUpdate(record, block, page);
      case HEAP_LOCK, HEAP_LOCK_UPDATED -> HeapEdits.applyLock(record, block, page);
      case HEAP_CONFIRM -> HeapEdits.applyConfirm(record, block, page);
      case HEAP_INPLACE -> HeapEdits.applyInplaceUpdate(record, block, page);
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> {
        return HeapEdits.applyPruneFreeze(record, page);
      }
      case HEAP_VISIBLE -> {
        page.setFlags(Page.ALL_VISIBLE, true);
        return false;
      }
      case BTREE_INSERT_LEAF, BTREE_INSERT_UPPER, BTREE_INSERT_META, BTREE_INSERT_POSTING ->
          BtreeEdits.applyInsert(record, block, new BtreePage(page));
      case BTREE_SPLIT_LEFT, BTREE_SPLIT_RIGHT ->
          BtreeEdits.applySplit(record, block, new BtreePage(page));
      case BTREE_DEDUP -> BtreeEdits.applyDedup(record, block, new BtreePage(page));
      case BTREE_DELETE, BTREE_VACUUM -> BtreeEdits.applyDelete(record, block, new BtreePage(page));
      case BTREE_HALF_DEAD -> BtreeEdits.markHalfDead(record, block, new BtreePage(page));
      case BTREE_UNLINK, BTREE_UNLINK_META ->
          BtreeEdits.applyUnlink(record, block, new BtreePage(page));
      case BTREE_NEW_ROOT -> BtreeEdits.applyNewRoot(record, block, new BtreePage(page));
      case BTREE_META_CLEANUP -> BtreeEdits.rewriteMeta(block, new BtreePage(page));
      case SEQUENCE_LOG -> rewriteSequence(record, page);
      default ->
          throw new MalformedWalException(
              "record type "
                  + record.kind()
                  + " has no redo routine, and block "
                  + block.id()
                  + " has no full-page image");
    }
    return true;
  }

  /** A sequence is one heap tuple, which its record carries whole after a locator. */
  private static void rewriteSequence(WalRecord record, Page page) {
    ByteReader tuple = record.main().skip(12);
    SequenceTuple.initPage(page);
    page.appendItem(tuple.array(), tuple.position(), tuple.remaining());
  }

  /**
   * The first byte at which two versions of a main-fork page differ, apart from what
   * wal_consistency_checking masks, or -1.
   */
  public static int findMaskedMismatch(Page a, Page b, int block) {
    return Arrays.mismatch(copyMasked(a, block), copyMasked(b, block));
  }

  private static byte[] copyMasked(Page original, int block) {
    original.requireValidHeader();
    Page page = original.copy();
    page.mask();
    if (page.special() == Page.SIZE) {
      HeapEdits.maskPage(page, block);
    } else if (page.special() == Page.SIZE - BtreePage.SPECIAL_SIZE) {
      new BtreePage(page).mask();
    }
    return page.bytes();
  }
}

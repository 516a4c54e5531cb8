package walsim.engine.page;

import java.util.Arrays;
import walsim.wal.BlockRef;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;
import walsim.wal.RecordType;
import walsim.wal.RedoRule;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.HeapPruneFreeze;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;

/** What Heap and Heap2 records do to a heap page (heap_xlog_*). */
final class HeapEdits {
  private static final int LOGGED_HEADER_SIZE = HeapTuple.HEADER_SIZE - HeapTuple.LOGGED_HEADER;
  private static final long MOVED_TO_PARTITION = Tid.of(-1, 0xFFFD);
  private static final int SPECULATIVE_TOKEN = 0xFFFE;

  /** Every bit that describes an xmax. */
  private static final int XMAX_BITS =
      HeapTuple.XMAX_COMMITTED
          | HeapTuple.XMAX_INVALID
          | HeapTuple.XMAX_IS_MULTI
          | HeapTuple.KEY_SHARE_LOCK
          | HeapTuple.EXCLUSIVE_LOCK
          | HeapTuple.LOCK_ONLY;

  private HeapEdits() {}

  static void applyInsert(WalRecord record, BlockRef block, Page page) {
    HeapRecords.Insert insert = HeapRecords.Insert.of(record);
    initIfFlagged(record, page);
    ByteReader data = block.data();
    addTuple(record, page, Tid.of(block.blockNumber(), insert.offset()), data, data.remaining());
    if (record.version().hasRule(RedoRule.INSERT_SETS_PRUNE_XID) && Xids.isNormal(record.xid())) {
      markPrunableUnlessFrozen(page, insert.offset(), record.xid());
    }
    clearAllVisible(page, insert.flags() & HeapRecords.ALL_VISIBLE_CLEARED);
  }

  static void applyMultiInsert(WalRecord record, BlockRef block, Page page) {
    HeapRecords.MultiInsert insert = HeapRecords.MultiInsert.of(record);
    if (insert.offsets().length == 0) {
      throw new MalformedWalException("the multi-insert has no tuples");
    }
    initIfFlagged(record, page);
    ByteReader data = block.data();
    for (int offset : insert.offsets()) {
      int length = data.align(2).readUint16() + LOGGED_HEADER_SIZE;
      addTuple(record, page, Tid.of(block.blockNumber(), offset), data, length);
    }
    clearAllVisible(page, insert.flags() & HeapRecords.ALL_VISIBLE_CLEARED);
    if (MapChange.getSetBits(record) != 0) {
      markAllVisible(page);
    } else if ((insert.flags() & HeapRecords.MultiInsert.ALL_FROZEN_SET) != 0) {
      page.setFlags(Page.ALL_VISIBLE, true);
    } else if (record.version().hasRule(RedoRule.INSERT_SETS_PRUNE_XID)) {
      markPrunableUnlessFrozen(page, insert.offsets()[0], record.xid());
    }
  }

  private static void addTuple(
      WalRecord record, Page page, long tid, ByteReader data, int loggedLength) {
    int position = page.allocateItem(Tid.offset(tid), HeapTuple.LOGGED_HEADER + loggedLength);
    System.arraycopy(
        data.array(),
        data.consumeBytes(loggedLength),
        page.bytes(),
        position + HeapTuple.LOGGED_HEADER,
        loggedLength);
    initTupleHeader(new HeapTuple(page.bytes(), position), record.xid(), Xids.NONE, tid);
  }

  private static void initTupleHeader(HeapTuple tuple, int xmin, int xmax, long tid) {
    tuple.setXmin(xmin);
    tuple.setXmax(xmax);
    tuple.resetCommandId();
    tuple.setNextVersionTid(tid);
  }

  static void applyDelete(WalRecord record, BlockRef block, Page page) {
    HeapRecords.SetXmax delete = HeapRecords.SetXmax.of(record);
    HeapTuple tuple = HeapTuple.of(page, delete.offset());
    setLockBits(tuple, delete.lockBits(), 0);
    if ((delete.flags() & HeapRecords.SetXmax.DELETE_IS_SPECULATIVE) != 0) {
      tuple.setXmin(Xids.NONE);
    } else {
      tuple.setXmax(delete.xmax());
    }
    tuple.resetCommandId();
    boolean moved = (delete.flags() & HeapRecords.SetXmax.DELETE_IS_PARTITION_MOVE) != 0;
    tuple.setNextVersionTid(
        moved ? MOVED_TO_PARTITION : Tid.of(block.blockNumber(), delete.offset()));
    markPrunable(page, record.xid());
    clearAllVisible(page, delete.flags() & HeapRecords.ALL_VISIBLE_CLEARED);
  }

  static void applyUpdate(WalRecord record, BlockRef block, Page page) {
    HeapRecords.Update update = HeapRecords.Update.of(record);
    long newTid =
        Tid.of(record.getBlock(HeapRecords.Update.NEW_PAGE).blockNumber(), update.newOffset());
    if (block.id() == HeapRecords.Update.OLD_PAGE
        || !record.hasBlock(HeapRecords.Update.OLD_PAGE)) {
      HeapTuple old = HeapTuple.of(page, update.oldOffset());
      setLockBits(
          old,
          update.oldLockBits(),
          record.type() == RecordType.HEAP_HOT_UPDATE ? HeapTuple.HOT_UPDATED : 0);
      old.setXmax(update.oldXmax());
      old.resetCommandId();
      old.setNextVersionTid(newTid);
      markPrunable(page, record.xid());
      clearAllVisible(page, update.flags() & HeapRecords.ALL_VISIBLE_CLEARED);
    } else {
      initIfFlagged(record, page);
    }
    if (block.id() == HeapRecords.Update.NEW_PAGE) {
      initTupleHeader(
          addVersion(update, block.data(), page), record.xid(), update.newXmax(), newTid);
      if (record.version().hasRule(RedoRule.INSERT_SETS_PRUNE_XID)) {
        markPrunable(page, record.xid());
      }
      clearAllVisible(page, update.flags() & HeapRecords.Update.NEW_ALL_VISIBLE_CLEARED);
    }
  }

  /**
   * Adds the new tuple version. The record omits the prefix and suffix shared with the old version.
   */
  private static HeapTuple addVersion(HeapRecords.Update update, ByteReader data, Page page) {
    int prefix = (update.flags() & HeapRecords.Update.PREFIX_FROM_OLD) != 0 ? data.readUint16() : 0;
    int suffix = (update.flags() & HeapRecords.Update.SUFFIX_FROM_OLD) != 0 ? data.readUint16() : 0;
    if (prefix + suffix > 0) {
      requireSharedBytes(page, update.oldOffset(), prefix + suffix, data);
    }
    int length = HeapTuple.LOGGED_HEADER + data.remaining() + prefix + suffix;
    byte[] bytes = page.bytes();
    int position = page.allocateItem(update.newOffset(), length);
    int to = position + HeapTuple.LOGGED_HEADER;
    if (prefix > 0) {
      int header =
          Bytes.getUint8(data.array(), data.position() + LOGGED_HEADER_SIZE - 1)
              - HeapTuple.LOGGED_HEADER;
      System.arraycopy(data.array(), data.consumeBytes(header), bytes, to, header);
      System.arraycopy(
          bytes,
          HeapTuple.of(page, update.oldOffset()).getDataPosition(),
          bytes,
          to + header,
          prefix);
      to += header + prefix;
    }
    System.arraycopy(data.array(), data.position(), bytes, to, data.remaining());
    if (suffix > 0) {
      int old = page.getLinePointer(update.oldOffset());
      System.arraycopy(
          bytes,
          LinePointer.getPosition(old) + LinePointer.getLength(old) - suffix,
          bytes,
          position + length - suffix,
          suffix);
    }
    return new HeapTuple(bytes, position);
  }

  /** Validates an update that copies {@code sharedLength} bytes from the old tuple's data. */
  private static void requireSharedBytes(
      Page page, int oldOffset, int sharedLength, ByteReader data) {
    HeapTuple old = HeapTuple.of(page, oldOffset);
    int oldEnd = old.position() + LinePointer.getLength(page.getLinePointer(oldOffset));
    if (sharedLength > oldEnd - old.getDataPosition() || data.remaining() < LOGGED_HEADER_SIZE) {
      throw new MalformedWalException(
          "the update's prefix and suffix of "
              + sharedLength
              + " bytes do not fit the tuple at offset "
              + oldOffset);
    }
  }

  static void applyLock(WalRecord record, BlockRef block, Page page) {
    HeapRecords.SetXmax lock = HeapRecords.SetXmax.of(record);
    HeapTuple tuple = HeapTuple.of(page, lock.offset());
    setLockBits(tuple, lock.lockBits(), tuple.infomask2() & HeapTuple.HOT_UPDATED);
    tuple.setXmax(lock.xmax());
    if (record.type() == RecordType.HEAP_LOCK) {
      tuple.resetCommandId();
      int mask = tuple.infomask();
      boolean onlyLocked =
          (mask & HeapTuple.LOCK_ONLY) != 0
              || (mask
                      & (HeapTuple.XMAX_IS_MULTI
                          | HeapTuple.KEY_SHARE_LOCK
                          | HeapTuple.EXCLUSIVE_LOCK))
                  == HeapTuple.EXCLUSIVE_LOCK;
      if (onlyLocked) {
        tuple.setInfomasks(mask, tuple.infomask2() & ~HeapTuple.HOT_UPDATED);
        tuple.setNextVersionTid(Tid.of(block.blockNumber(), lock.offset()));
      }
    }
  }

  /**
   * Replaces the xmax infomask bits with the five that a record packs (fix_infomask_from_infobits).
   */
  private static void setLockBits(HeapTuple tuple, int bits, int hotUpdated) {
    int infomask =
        ((bits & 1) != 0 ? HeapTuple.XMAX_IS_MULTI : 0)
            | ((bits & 2) != 0 ? HeapTuple.LOCK_ONLY : 0)
            | ((bits & 4) != 0 ? HeapTuple.EXCLUSIVE_LOCK : 0)
            | ((bits & 8) != 0 ? HeapTuple.KEY_SHARE_LOCK : 0);
    int infomask2 =
        ((bits & HeapRecords.SetXmax.KEYS_UPDATED) != 0 ? HeapTuple.KEYS_UPDATED : 0) | hotUpdated;
    tuple.setInfomasks(
        (tuple.infomask() & ~(XMAX_BITS | HeapTuple.MOVED)) | infomask,
        (tuple.infomask2() & ~(HeapTuple.KEYS_UPDATED | HeapTuple.HOT_UPDATED)) | infomask2);
  }

  static void applyConfirm(WalRecord record, BlockRef block, Page page) {
    int offset = HeapRecords.TupleOffset.of(record).offset();
    HeapTuple.of(page, offset).setNextVersionTid(Tid.of(block.blockNumber(), offset));
  }

  static void applyInplaceUpdate(WalRecord record, BlockRef block, Page page) {
    int offset = HeapRecords.TupleOffset.of(record).offset();
    HeapTuple tuple = HeapTuple.of(page, offset);
    int length =
        tuple.position()
            + LinePointer.getLength(page.getLinePointer(offset))
            - tuple.getDataPosition();
    ByteReader data = block.data();
    if (data.remaining() != length) {
      throw new MalformedWalException(
          "the in-place update has "
              + data.remaining()
              + " bytes of data, but the tuple on the page has "
              + length);
    }
    System.arraycopy(data.array(), data.position(), page.bytes(), tuple.getDataPosition(), length);
  }

  /** Returns false if it only marked the page all-visible (heap_xlog_prune_freeze). */
  static boolean applyPruneFreeze(WalRecord record, Page page) {
    HeapPruneFreeze pruneFreeze = HeapPruneFreeze.of(record);
    boolean changesTuples = pruneFreeze.changesPointers() || !pruneFreeze.frozen().isEmpty();
    pruneAndFreeze(pruneFreeze, page);
    if (MapChange.getSetBits(record) == 0) {
      return true;
    }
    markAllVisible(page);
    return changesTuples;
  }

  static void pruneAndFreeze(HeapPruneFreeze pruneFreeze, Page page) {
    if (pruneFreeze.changesPointers()) {
      for (ByteReader pairs = pruneFreeze.redirected(); pairs.remaining() > 0; ) {
        int offset = pairs.readUint16();
        page.requireOffset(offset);
        page.setLinePointer(offset, LinePointer.ofRedirect(pairs.readUint16()));
      }
      setPointers(page, pruneFreeze.dead(), LinePointer.DEAD);
      setPointers(page, pruneFreeze.unused(), LinePointer.UNUSED);
      trimPointers(page, pruneFreeze.minPointerCount());
      if (pruneFreeze.compacts()) {
        page.compact();
      }
    }
    for (HeapPruneFreeze.FrozenTuple frozen : pruneFreeze.frozen()) {
      HeapTuple tuple = HeapTuple.of(page, frozen.offset());
      tuple.setXmax(frozen.xmax());
      tuple.setInfomasks(frozen.infomask(), frozen.infomask2());
    }
  }

  private static void setPointers(Page page, ByteReader offsets, int pointer) {
    while (offsets.remaining() > 0) {
      int offset = offsets.readUint16();
      page.requireOffset(offset);
      page.setLinePointer(offset, pointer);
    }
  }

  /** Removes trailing unused line pointers, and sets the hint if other unused ones remain. */
  private static void trimPointers(Page page, int minPointerCount) {
    int max = page.maxOffset();
    while (max > minPointerCount && page.getLinePointer(max) == LinePointer.UNUSED) {
      max--;
    }
    page.setLower(Page.HEADER_SIZE + max * Page.POINTER_SIZE);
    while (max > 0 && page.getLinePointer(max) != LinePointer.UNUSED) {
      max--;
    }
    page.setFlags(Page.HAS_FREE_POINTERS, max > 0);
  }

  private static void initIfFlagged(WalRecord record, Page page) {
    if (record.hasInfoFlag()) {
      page.init(0);
    }
  }

  private static void markPrunable(Page page, int xid) {
    page.setPruneXid(Xids.getOlder(page.pruneXid(), xid));
  }

  private static void markPrunableUnlessFrozen(Page page, int offset, int xid) {
    if (!isFrozen(HeapTuple.of(page, offset))) {
      markPrunable(page, xid);
    }
  }

  private static boolean isFrozen(HeapTuple tuple) {
    return (tuple.infomask() & HeapTuple.XMIN_FROZEN) == HeapTuple.XMIN_FROZEN;
  }

  private static void markAllVisible(Page page) {
    page.setFlags(Page.ALL_VISIBLE, true);
    page.setPruneXid(Xids.NONE);
  }

  private static void clearAllVisible(Page page, int flag) {
    if (flag != 0) {
      page.setFlags(Page.ALL_VISIBLE, false);
    }
  }

  /** Masks unlogged changes: hint bits, command ids, speculative tokens and padding (heap_mask). */
  static void maskPage(Page page, int block) {
    for (int offset = page.maxOffset(); offset >= 1; offset--) {
      if (HeapTuple.existsAt(page, offset)) {
        HeapTuple tuple = HeapTuple.of(page, offset);
        int hints =
            isFrozen(tuple)
                ? HeapTuple.XMAX_INVALID | HeapTuple.XMAX_COMMITTED
                : HeapTuple.VISIBILITY_BITS;
        tuple.setInfomasks(tuple.infomask() & ~hints, tuple.infomask2());
        tuple.resetCommandId();
        if (Tid.offset(tuple.nextVersionTid()) == SPECULATIVE_TOKEN) {
          tuple.setNextVersionTid(Tid.of(block, offset));
        }
        int length = LinePointer.getLength(page.getLinePointer(offset));
        Arrays.fill(
            page.bytes(),
            tuple.position() + length,
            tuple.position() + Bytes.alignLength(length),
            (byte) 0);
      }
    }
  }
}

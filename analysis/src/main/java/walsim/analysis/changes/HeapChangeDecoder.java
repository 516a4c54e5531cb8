package walsim.analysis.changes;

import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;

/**
 * Finds the old and new tuples of a heap record on its pages, just after its redo. The record's own
 * data would not do: a full-page image replaces it, an update omits the bytes that it shares with
 * the old tuple, and no record has the old tuple. Not thread-safe.
 */
final class HeapChangeDecoder {
  private static final int INSERT_IS_SPECULATIVE = 0x04;

  private final BufferPool pool;
  private final byte[] tuples = new byte[2 * Page.SIZE];

  /** Receives a change. {@code tuples} has the old tuple and then the new one. */
  interface Visitor {
    void visitChange(ChangeOperation operation, byte[] tuples, int oldLength, int newLength);
  }

  HeapChangeDecoder(BufferPool pool) {
    this.pool = pool;
  }

  /**
   * Whether {@code record} changes rows. A speculative insert (ON CONFLICT) counts only at its
   * confirmation, so the delete that cancels one does not count either.
   */
  static boolean changesRows(WalRecord record) {
    return switch (record.type()) {
      case HEAP_INSERT -> (HeapRecords.Insert.of(record).flags() & INSERT_IS_SPECULATIVE) == 0;
      case HEAP_DELETE ->
          (HeapRecords.SetXmax.of(record).flags() & HeapRecords.SetXmax.DELETE_IS_SPECULATIVE) == 0;
      case HEAP_UPDATE, HEAP_HOT_UPDATE, HEAP_MULTI_INSERT, HEAP_CONFIRM -> true;
      default -> false;
    };
  }

  /** Visits the changes of a record for which {@link #changesRows} is true. */
  void decodeRecord(WalRecord record, Visitor visitor) {
    BlockRef block = record.getBlock(0);
    switch (record.type()) {
      case HEAP_INSERT -> decodeInsert(record, HeapRecords.Insert.of(record).offset(), visitor);
      case HEAP_CONFIRM ->
          decodeInsert(record, HeapRecords.TupleOffset.of(record).offset(), visitor);
      case HEAP_MULTI_INSERT -> {
        for (int offset : HeapRecords.MultiInsert.of(record).offsets()) {
          decodeInsert(record, offset, visitor);
        }
      }
      case HEAP_DELETE -> {
        int length = copyTuple(record, block, HeapRecords.SetXmax.of(record).offset(), 0);
        visitor.visitChange(ChangeOperation.DELETE, tuples, length, 0);
      }
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> {
        HeapRecords.Update update = HeapRecords.Update.of(record);
        int oldLength =
            copyTuple(record, HeapRecords.Update.getOldBlock(record), update.oldOffset(), 0);
        int newLength = copyTuple(record, block, update.newOffset(), oldLength);
        visitor.visitChange(ChangeOperation.UPDATE, tuples, oldLength, newLength);
      }
      default -> throw new IllegalArgumentException(record.kind() + " changes no rows");
    }
  }

  private void decodeInsert(WalRecord record, int offset, Visitor visitor) {
    visitor.visitChange(
        ChangeOperation.INSERT, tuples, 0, copyTuple(record, record.getBlock(0), offset, 0));
  }

  /** Copies a tuple to {@code position} of {@link #tuples}, and returns its length. */
  private int copyTuple(WalRecord record, BlockRef block, int offset, int position) {
    Buffer buffer =
        pool.pinIfPresent(pool.getFork(block.locator(), ForkNumber.MAIN), block.blockNumber());
    if (buffer == null) {
      throw createPageError(block, "is missing from the base");
    }
    try {
      Page page = buffer.page();
      if (page.lsn() != record.endLsn()) {
        throw createPageError(block, "has LSN " + Lsn.format(page.lsn()) + " after this record");
      }
      int source = HeapTuple.of(page, offset).position();
      int length = LinePointer.getLength(page.getLinePointer(offset));
      System.arraycopy(page.bytes(), source, tuples, position, length);
      return length;
    } finally {
      buffer.unpin();
    }
  }

  private static MalformedWalException createPageError(BlockRef block, String problem) {
    return new MalformedWalException(
        "the changed row is unknown, because block "
            + Integer.toUnsignedString(block.blockNumber())
            + " of relation "
            + block.locator()
            + " "
            + problem
            + "; use another base backup");
  }
}

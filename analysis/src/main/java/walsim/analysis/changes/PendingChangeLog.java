package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.wal.Bytes;
import walsim.wal.Xids;

/**
 * Keeps the changes of running transactions until they end. Not thread-safe.
 *
 * <p>At wal_level = replica, only a commit record says which subtransactions belong to a
 * transaction. So all changes go to one log in WAL order, and each xid lists the ranges of the log
 * that contain its entries. A block of the log is freed when no xid has a range in it.
 *
 * @param <T> the table of a change, which stays in memory
 */
final class PendingChangeLog<T> implements AutoCloseable {
  // An entry has this header, then the old tuple and then the new one.
  private static final int XID = 0;
  private static final int TABLE_INDEX = 4;
  private static final int OPERATION = 6;
  private static final int OLD_LENGTH = 8;
  private static final int NEW_LENGTH = 10;
  private static final int HEADER_SIZE = 12;

  private static final ChangeOperation[] OPERATIONS = ChangeOperation.values();

  private final SpillStore store;
  private final Map<Integer, Range> lastRanges = new HashMap<>();
  private LogBlock tail;
  private byte[] tailBytes;
  private int tailLength;

  /** The range of the latest entry, which saves a lookup while one xid writes. */
  private @Nullable Range currentRange;

  private int currentXid;

  /** Receives entries. The old tuple starts at {@code position}, and the new one follows it. */
  interface Visitor<T> {
    void visitEntry(
        T table,
        ChangeOperation operation,
        byte[] bytes,
        int position,
        int oldLength,
        int newLength);
  }

  private final class LogBlock {
    final long sequenceNumber;
    final SpillStore.Block contents = store.allocateBlock();
    final List<T> tables = new ArrayList<>();
    int rangeCount;

    LogBlock(long sequenceNumber) {
      this.sequenceNumber = sequenceNumber;
    }
  }

  /** The bytes of one block from the first to the last entry of an xid. */
  private final class Range {
    final LogBlock block;
    final int start;
    final @Nullable Range previous;
    int end;

    Range(LogBlock block, int start, @Nullable Range previous) {
      this.block = block;
      this.start = start;
      this.previous = previous;
      block.rangeCount++;
    }

    long getLogPosition() {
      return block.sequenceNumber * SpillStore.BLOCK_SIZE + start;
    }
  }

  PendingChangeLog(SpillStore store) {
    this.store = store;
    this.tail = new LogBlock(0);
    this.tailBytes = store.getBytes(tail.contents);
  }

  /**
   * Appends an entry. {@code tuples} has the old tuple and then the new one, each within a page.
   */
  @SuppressWarnings("EnumOrdinal") // Only this process reads the log.
  void appendEntry(
      int xid, T table, ChangeOperation operation, byte[] tuples, int oldLength, int newLength) {
    int length = HEADER_SIZE + oldLength + newLength;
    if (tailLength + length > SpillStore.BLOCK_SIZE) {
      startBlock();
    }
    int position = tailLength;
    tailLength += length;
    Range range = currentRange;
    if (range == null || xid != currentXid) {
      range = lastRanges.get(xid);
    }
    if (range == null || range.block != tail) {
      range = new Range(tail, position, range);
      lastRanges.put(xid, range);
    }
    range.end = tailLength;
    currentRange = range;
    currentXid = xid;
    int tableIndex = tail.tables.lastIndexOf(table);
    if (tableIndex < 0) {
      tableIndex = tail.tables.size();
      tail.tables.add(table);
    }
    Bytes.putInt32(tailBytes, position + XID, xid);
    Bytes.putInt16(tailBytes, position + TABLE_INDEX, tableIndex);
    Bytes.putInt16(tailBytes, position + OPERATION, operation.ordinal());
    Bytes.putInt16(tailBytes, position + OLD_LENGTH, oldLength);
    Bytes.putInt16(tailBytes, position + NEW_LENGTH, newLength);
    System.arraycopy(tuples, 0, tailBytes, position + HEADER_SIZE, oldLength + newLength);
  }

  private void startBlock() {
    if (tail.rangeCount == 0) {
      tail.tables.clear();
    } else {
      tail = new LogBlock(tail.sequenceNumber + 1);
      tailBytes = store.getBytes(tail.contents);
    }
    tailLength = 0;
  }

  /** Visits the entries of {@code sortedXids} in the order in which they were appended. */
  void forEachEntry(int[] sortedXids, Visitor<T> visitor) {
    var ranges = new ArrayList<Range>();
    for (int xid : sortedXids) {
      for (Range range = lastRanges.get(xid); range != null; range = range.previous) {
        ranges.add(range);
      }
    }
    if (ranges.size() > 1) {
      ranges.sort(Comparator.comparingLong(Range::getLogPosition));
    }
    LogBlock block = null;
    int position = 0;
    for (Range range : ranges) {
      // The ranges of a transaction and its subtransactions may overlap.
      position = range.block == block ? Math.max(position, range.start) : range.start;
      block = range.block;
      byte[] bytes = store.getBytes(block.contents);
      while (position < range.end) {
        int oldLength = Bytes.getUint16(bytes, position + OLD_LENGTH);
        int newLength = Bytes.getUint16(bytes, position + NEW_LENGTH);
        if (Arrays.binarySearch(sortedXids, Bytes.getInt32(bytes, position + XID)) >= 0) {
          visitor.visitEntry(
              block.tables.get(Bytes.getUint16(bytes, position + TABLE_INDEX)),
              OPERATIONS[Bytes.getUint16(bytes, position + OPERATION)],
              bytes,
              position + HEADER_SIZE,
              oldLength,
              newLength);
        }
        position += HEADER_SIZE + oldLength + newLength;
      }
    }
  }

  void discardEntries(int xid) {
    currentRange = null;
    for (Range range = lastRanges.remove(xid); range != null; range = range.previous) {
      if (--range.block.rangeCount == 0 && range.block != tail) {
        store.freeBlock(range.block.contents);
      }
    }
  }

  /** Discards the entries of older xids, which a crash ended without an abort record. */
  void discardEntriesBefore(int oldestRunningXid) {
    for (int xid : List.copyOf(lastRanges.keySet())) {
      if (Xids.precedes(xid, oldestRunningXid)) {
        discardEntries(xid);
      }
    }
  }

  @Override
  public void close() {
    store.close();
  }
}

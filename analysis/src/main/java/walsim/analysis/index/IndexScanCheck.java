package walsim.analysis.index;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Tid;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.Datum;

/**
 * Checks that a whole index scan returns the rows of a heap scan under the same snapshot, once each
 * and in key order. To bound its memory, one instance compares the rows of {@link #BLOCK_COUNT}
 * heap blocks. It receives the heap scan's rows first.
 */
final class IndexScanCheck {
  /** The blocks of 1 GB, for which the set of TIDs has 8 MB. */
  static final int BLOCK_COUNT = 1 << 17;

  /** A heap page has at most 291 line pointers. */
  private static final int OFFSET_BITS = 9;

  private final IndexDefinition index;
  private final EntryKey.Order wrongOrder;
  private final TupleDecoder decoder;
  private final int firstBlock;

  /** The number of key columns before the first expression. */
  private final int keyCount;

  /** The rows of the heap scan that the index scan has not returned yet. */
  private final BitSet pendingRows = new BitSet();

  private @Nullable EntryKey previousKey;
  private long previousTid;
  private @Nullable String failure;

  IndexScanCheck(
      IndexDefinition index, TupleDescriptor tableColumns, Direction direction, int firstBlock) {
    this.index = index;
    this.wrongOrder = direction == Direction.FORWARD ? EntryKey.Order.AFTER : EntryKey.Order.BEFORE;
    this.decoder = new TupleDecoder(tableColumns, ToastReader.NONE);
    this.firstBlock = firstBlock;
    this.keyCount =
        (int)
            index.keys().stream()
                .takeWhile(key -> key.tableColumn() != KeyColumn.EXPRESSION)
                .count();
  }

  void addHeapRow(long tid) {
    if (coversRow(tid)) {
      pendingRows.set(getBitIndex(tid));
    }
  }

  void addIndexRow(HeapTuple tuple, long tid) {
    if (failure != null) {
      return;
    }
    if (coversRow(tid)) {
      if (!pendingRows.get(getBitIndex(tid))) {
        failure = "returns row " + Tid.format(tid) + " more often than a heap scan does";
      }
      pendingRows.clear(getBitIndex(tid));
    }
    EntryKey key = readKey(tuple, tid);
    if (key != null) {
      if (previousKey != null && previousKey.compare(key, index) == wrongOrder) {
        failure =
            "returns row "
                + Tid.format(tid)
                + " after row "
                + Tid.format(previousTid)
                + ", against the order of their keys";
      }
      previousKey = key;
      previousTid = tid;
    }
  }

  /** After both scans, returns the first difference as a predicate of the index scan, or null. */
  @Nullable String findFailure() {
    if (failure != null || index.isPartial() || pendingRows.isEmpty()) {
      return failure;
    }
    int bit = pendingRows.nextSetBit(0);
    long tid = Tid.of(firstBlock + (bit >>> OFFSET_BITS), bit & ((1 << OFFSET_BITS) - 1));
    return "lacks "
        + pendingRows.cardinality()
        + " of the rows that a heap scan returns, such as "
        + Tid.format(tid);
  }

  /** Returns a copy of the row's key, or null if a part of it is stored out of line. */
  private @Nullable EntryKey readKey(HeapTuple tuple, long tid) {
    decoder.setHeapTuple(tuple.bytes(), tuple.position(), tuple.getLength(tid));
    @Nullable Datum[] values = new Datum[keyCount];
    for (int column = 0; column < keyCount; column++) {
      int tableColumn = index.keys().get(column).tableColumn();
      if (decoder.findToastPointer(tableColumn) != null) {
        return null;
      }
      Datum value = decoder.getValue(tableColumn);
      values[column] = value == null ? null : value.copy();
    }
    return new EntryKey(values);
  }

  private boolean coversRow(long tid) {
    return Integer.compareUnsigned(Tid.block(tid) - firstBlock, BLOCK_COUNT) < 0;
  }

  private int getBitIndex(long tid) {
    return (Tid.block(tid) - firstBlock) << OFFSET_BITS | Tid.offset(tid);
  }
}

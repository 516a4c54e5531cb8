package walsim.analysis.index;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.EntryKey.Order;
import walsim.analysis.index.IndexProblem.Kind;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Tid;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/**
 * Checks the tuples of the live pages of one B-tree level, from left to right
 * (bt_target_page_check). The sequence of all tuples and high keys must ascend.
 */
final class BtreePageCheck {
  private static final List<DataType> INTEGER_TYPES =
      List.of(
          DataTypes.INT4,
          DataTypes.INT8,
          DataTypes.DATE,
          DataTypes.TIMESTAMP,
          DataTypes.TIMESTAMPTZ);

  private final IndexDefinition index;
  private final boolean hasHeapTidKey;
  private final long heapBlockCount;
  private final @Nullable HeapAgreementCheck rowCheck;
  private final TupleDecoder decoder;

  /** The size of the first key column if it is ordered as a signed integer, and otherwise 0. */
  private final int integerSize;

  private @Nullable IndexTuple previousTuple;

  /** The key of {@link #previousTuple}, or null if it was not decoded. */
  private @Nullable EntryKey previousKey;

  private long previousTid;

  /** {@code rowCheck}, unless it is null, receives each leaf entry. */
  BtreePageCheck(
      IndexDefinition index,
      boolean hasHeapTidKey,
      long heapBlockCount,
      @Nullable HeapAgreementCheck rowCheck) {
    this.index = index;
    this.hasHeapTidKey = hasHeapTidKey;
    this.heapBlockCount = heapBlockCount;
    this.rowCheck = rowCheck;
    this.decoder = new TupleDecoder(index.descriptor(), ToastReader.NONE);
    DataType type = index.descriptor().getAttribute(0).type().getBaseType();
    this.integerSize =
        index.keys().getFirst().isComparable() && INTEGER_TYPES.contains(type)
            ? type.layout().length()
            : 0;
  }

  /** Checks the level's next page, whose bytes must not change afterwards. */
  void checkPage(int block, BtreePage page) {
    try {
      for (int offset = page.firstOffset(); offset <= page.lastOffset(); offset++) {
        IndexTuple tuple = requireTuple(block, page, offset);
        if (page.isLeaf()) {
          checkEntry(block, offset, tuple);
        } else if (offset > page.firstOffset()) {
          checkPivot(block, offset, tuple, false);
        }
      }
      if (!page.isRightmost()) {
        IndexTuple highKey = requireTuple(block, page, BtreePage.HIGH_KEY);
        checkPivot(block, BtreePage.HIGH_KEY, highKey, page.isLeaf());
      }
    } catch (CorruptDataException e) {
      throw new IndexCorruptionException(
          Kind.TUPLE, block, "has an invalid key: " + e.getMessage());
    }
  }

  /**
   * Returns the tuple at {@code offset}, if its line pointer and its header agree on its extent.
   */
  static IndexTuple requireTuple(int block, BtreePage page, int offset) {
    int pointer = offset <= page.lastOffset() ? page.page().getLinePointer(offset) : 0;
    int position = LinePointer.getPosition(pointer);
    int length = LinePointer.getLength(pointer);
    if (!LinePointer.hasStorage(pointer)
        || position < page.page().upper()
        || length < IndexTuple.HEADER_SIZE
        || position + length > page.page().special()
        || page.getTuple(offset).size() != length) {
      throw createTupleError(block, "a line pointer that does not match its tuple", offset);
    }
    return page.getTuple(offset);
  }

  private void checkEntry(int block, int offset, IndexTuple entry) {
    if (entry.isPivot() || !entry.isValidLeafEntry() || entry.tidCount() == 0) {
      throw createTupleError(block, "a leaf entry with an invalid header", offset);
    }
    requireAscending(block, offset, entry, entry.heapTid(), false);
    long lastTid = Tid.NONE;
    for (int i = 0, count = entry.tidCount(); i < count; i++) {
      long tid = entry.getHeapTid(i);
      if (tid <= lastTid || Tid.offset(tid) == 0) {
        throw createTupleError(block, "a heap TID that is invalid or out of order", offset);
      }
      if (rowCheck != null) {
        rowCheck.addEntry(getPreviousKey(), tid);
      }
      lastTid = tid;
    }
    if (Integer.toUnsignedLong(Tid.block(lastTid)) >= heapBlockCount) {
      throw new IndexCorruptionException(
          Kind.HEAP,
          block,
          "has an entry for row "
              + Tid.format(lastTid)
              + ", but the table has only "
              + heapBlockCount
              + " pages");
    }
    previousTid = lastTid;
  }

  /** {@code mayEqual} is for a leaf's high key, which may be a copy of the last entry. */
  private void checkPivot(int block, int offset, IndexTuple pivot, boolean mayEqual) {
    int columnCount = pivot.getColumnCount(Integer.MAX_VALUE);
    if (hasHeapTidKey && (columnCount < 1 || columnCount > index.keys().size())) {
      throw createTupleError(block, "a pivot with a wrong number of columns", offset);
    }
    requireAscending(block, offset, pivot, hasHeapTidKey ? pivot.heapTid() : 0, mayEqual);
  }

  private void requireAscending(
      int block, int offset, IndexTuple tuple, long tid, boolean mayEqual) {
    Order order = advanceTo(tuple);
    if (order == Order.EQUAL) {
      order = hasHeapTidKey ? EntryKey.toOrder(Long.compare(previousTid, tid)) : Order.BEFORE;
    }
    if (order == Order.AFTER || (order == Order.EQUAL && !mayEqual)) {
      throw new IndexCorruptionException(
          Kind.KEY_ORDER,
          block,
          "has a key at offset " + offset + " that does not sort after the key before it");
    }
    previousTid = tid;
  }

  /**
   * Makes {@code tuple} the previous tuple, and returns the position of the former one's key
   * relative to its key. Most keys differ in a leading integer, which is compared in place.
   */
  private Order advanceTo(IndexTuple tuple) {
    IndexTuple previous = previousTuple;
    Order order = Order.BEFORE;
    EntryKey key = null;
    if (previous != null) {
      boolean hasIntegers =
          integerSize > 0
              && previous.hasLeadingValue(integerSize)
              && tuple.hasLeadingValue(integerSize);
      int comparison =
          hasIntegers
              ? Long.compare(
                  previous.getLeadingInteger(integerSize), tuple.getLeadingInteger(integerSize))
              : 0;
      if (comparison != 0 || (hasIntegers && index.keys().size() == 1)) {
        order = EntryKey.toOrder(index.keys().getFirst().isDescending() ? -comparison : comparison);
      } else {
        key = decodeKey(tuple);
        order = getPreviousKey().compare(key, index);
      }
    }
    previousTuple = tuple;
    previousKey = key;
    return order;
  }

  private EntryKey getPreviousKey() {
    if (previousKey == null) {
      previousKey = decodeKey(requireNonNull(previousTuple));
    }
    return previousKey;
  }

  private EntryKey decodeKey(IndexTuple tuple) {
    @Nullable Datum[] values = new Datum[index.selectTuple(decoder, tuple)];
    for (int column = 0; column < values.length; column++) {
      values[column] = decoder.getValue(column);
      if (!tuple.hasVariableWidthValue()
          && values[column] != null
          && index.descriptor().getAttribute(column).type().layout().length() < 0) {
        throw new CorruptDataException("the header does not flag its value of variable length");
      }
    }
    return new EntryKey(values);
  }

  private static IndexCorruptionException createTupleError(int block, String defect, int offset) {
    return new IndexCorruptionException(
        Kind.TUPLE, block, "has " + defect + " at offset " + offset);
  }
}

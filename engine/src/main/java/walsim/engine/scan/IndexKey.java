package walsim.engine.scan;

import org.jspecify.annotations.Nullable;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.SearchKey;
import walsim.engine.page.Tid;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/**
 * A position in any B-tree: the values of leading key columns, and a heap TID that breaks a tie
 * between them and a tuple (BTScanInsert). For one thread.
 */
public final class IndexKey implements SearchKey {
  /** The heap TID of the position before all tuples that begin with the values. */
  public static final long BEFORE_ALL = Tid.NONE;

  /** The heap TID of the position after all tuples that begin with the values. */
  public static final long AFTER_ALL = Long.MAX_VALUE;

  private final IndexDefinition index;
  private final @Nullable Datum[] values;
  private final int valueCount;
  private final long heapTid;

  /** The stored size of the first column if {@link #leadingInteger} is its value, or else 0. */
  private final int leadingSize;

  private final long leadingInteger;
  private final boolean isLeadingDescending;
  private @Nullable IndexColumnReader reader;

  /**
   * Creates a position.
   *
   * @param values in the order of the index's columns, with null for NULL. They are not copied, and
   *     those of INCLUDE columns are ignored
   * @param heapTid {@link #BEFORE_ALL} or {@link #AFTER_ALL}, unless every key column has a value
   */
  public IndexKey(IndexDefinition index, @Nullable Datum[] values, long heapTid) {
    this.index = index;
    this.values = values;
    this.valueCount = Math.min(values.length, index.keys().size());
    this.heapTid = heapTid;
    Datum first = valueCount == 0 ? null : values[0];
    DataType type = index.descriptor().getAttribute(0).type();
    if (first != null && IndexColumnReader.hasIntegerOrder(type)) {
      leadingSize = type.layout().length();
      leadingInteger = first.toLong();
    } else {
      leadingSize = 0;
      leadingInteger = 0;
    }
    isLeadingDescending = index.keys().getFirst().isDescending();
  }

  /** Returns the position with the same values and another heap TID. */
  public IndexKey withHeapTid(long tid) {
    return new IndexKey(index, values, tid);
  }

  @Override
  public boolean sortsAfter(IndexTuple tuple) {
    int order = compareValues(tuple);
    return order == 0 ? heapTid > tuple.heapTid() : order > 0;
  }

  /**
   * Returns a positive number if the values sort after the same columns of {@code tuple}, and zero
   * if they are equal. A column that suffix truncation removed sorts before every value
   * (_bt_compare).
   */
  public int compareValues(IndexTuple tuple) {
    if (leadingSize > 0 && tuple.hasLeadingValue(leadingSize)) {
      int order = Long.compare(leadingInteger, tuple.getLeadingInteger(leadingSize));
      if (order != 0 || valueCount == 1) {
        return isLeadingDescending ? -order : order;
      }
    }
    return valueCount == 0 ? 0 : compareColumns(tuple);
  }

  private int compareColumns(IndexTuple tuple) {
    if (reader == null) {
      reader = new IndexColumnReader(index);
    }
    reader.selectTuple(tuple);
    int storedCount = tuple.getColumnCount(valueCount);
    for (int column = 0; column < storedCount; column++) {
      reader.readNextColumn();
      int order = reader.compareWithValue(values[column]);
      if (order != 0) {
        return -order;
      }
    }
    return valueCount - storedCount;
  }
}

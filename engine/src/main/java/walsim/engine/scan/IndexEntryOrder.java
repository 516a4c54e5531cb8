package walsim.engine.scan;

import java.util.Comparator;
import walsim.engine.page.IndexTuple;
import walsim.engine.type.DataType;

/** The order of an index's encoded leaf entries: by key, and then by heap TID. For one thread. */
public final class IndexEntryOrder implements Comparator<byte[]> {
  private final int keyCount;
  private final IndexColumnReader leftReader;
  private final IndexColumnReader rightReader;

  /** The stored size of the first column if it is ordered as an integer, or else 0. */
  private final int leadingSize;

  private final boolean isLeadingDescending;

  public IndexEntryOrder(IndexDefinition index) {
    keyCount = index.keys().size();
    leftReader = new IndexColumnReader(index);
    rightReader = new IndexColumnReader(index);
    DataType type = index.descriptor().getAttribute(0).type();
    leadingSize = IndexColumnReader.hasIntegerOrder(type) ? type.layout().length() : 0;
    isLeadingDescending = index.keys().getFirst().isDescending();
  }

  @Override
  public int compare(byte[] left, byte[] right) {
    int order = compareKeys(left, right);
    return order != 0
        ? order
        : Long.compare(IndexTuple.of(left).heapTid(), IndexTuple.of(right).heapTid());
  }

  /** Returns how many leading key columns are equal in two entries. NULL is equal to NULL. */
  public int countEqualColumns(byte[] left, byte[] right) {
    int order = compareKeys(left, right);
    return order == 0 ? keyCount : Math.abs(order) - 1;
  }

  /**
   * Returns zero for equal keys. Otherwise the sign is their order, and the magnitude is the
   * one-based number of the first column that differs.
   */
  private int compareKeys(byte[] leftBytes, byte[] rightBytes) {
    IndexTuple left = IndexTuple.of(leftBytes);
    IndexTuple right = IndexTuple.of(rightBytes);
    if (leadingSize > 0
        && left.hasLeadingValue(leadingSize)
        && right.hasLeadingValue(leadingSize)) {
      int order =
          Long.compare(left.getLeadingInteger(leadingSize), right.getLeadingInteger(leadingSize));
      if (order != 0 || keyCount == 1) {
        return Integer.signum(isLeadingDescending ? -order : order);
      }
    }
    leftReader.selectTuple(left);
    rightReader.selectTuple(right);
    for (int number = 1; number <= keyCount; number++) {
      leftReader.readNextColumn();
      rightReader.readNextColumn();
      int order = leftReader.compareWithColumn(rightReader);
      if (order != 0) {
        return Integer.signum(order) * number;
      }
    }
    return 0;
  }
}

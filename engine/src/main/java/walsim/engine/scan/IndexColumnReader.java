package walsim.engine.scan;

import org.jspecify.annotations.Nullable;
import walsim.engine.page.IndexTuple;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeCategory;
import walsim.engine.type.TypeLayout;
import walsim.wal.Bytes;

/**
 * Steps through the key columns of one index tuple at a time, and compares each in the order of the
 * index. A column that is ordered as an integer is compared without allocation. For one thread.
 */
final class IndexColumnReader {
  private static final byte[] NO_BYTES = {};

  private final IndexDefinition index;
  private byte[] bytes = NO_BYTES;
  private int tupleStart;
  private int tupleSize;

  /** The end of the current column, from the start of the tuple. */
  private int position;

  private int column;
  private boolean isInteger;
  private long integer;

  /** The current column's value, or null if that is NULL or is in {@link #integer}. */
  private @Nullable Datum value;

  IndexColumnReader(IndexDefinition index) {
    this.index = index;
  }

  /** Whether the order of {@code type} is that of its stored bytes as a signed integer. */
  static boolean hasIntegerOrder(DataType type) {
    return type.category() == TypeCategory.INTEGER || type.category() == TypeCategory.DATETIME;
  }

  /** Moves before the first column of {@code tuple}. */
  void selectTuple(IndexTuple tuple) {
    bytes = tuple.bytes();
    tupleStart = tuple.position();
    tupleSize = tuple.size();
    position = tuple.getDataOffset();
    column = -1;
    if (tupleSize > bytes.length - tupleStart || position > tupleSize) {
      throw new CorruptDataException("the index tuple size " + tupleSize + " is invalid");
    }
  }

  /** Moves to the next column, which the tuple must have. */
  void readNextColumn() {
    column++;
    isInteger = false;
    value = null;
    if (new IndexTuple(bytes, tupleStart).isNull(column)) {
      return;
    }
    DataType type = index.descriptor().getAttribute(column).type();
    TypeLayout layout = type.layout();
    if (hasIntegerOrder(type)) {
      int start = (position + layout.alignment() - 1) & -layout.alignment();
      position = start + layout.length();
      if (position > tupleSize) {
        throw new CorruptDataException("column " + column + " is outside its index tuple");
      }
      isInteger = true;
      integer =
          switch (layout.length()) {
            case Short.BYTES -> (short) Bytes.getUint16(bytes, tupleStart + start);
            case Integer.BYTES -> Bytes.getInt32(bytes, tupleStart + start);
            default -> Bytes.getInt64(bytes, tupleStart + start);
          };
    } else {
      var data = new Datum(bytes, tupleStart, tupleSize);
      int start = layout.findStart(data, position, 0);
      position = layout.findEnd(data, start);
      value = layout.readValue(data, start, position);
    }
  }

  /** Returns a positive number if the current column sorts after {@code other}. */
  int compareWithValue(@Nullable Datum other) {
    if (!isInteger) {
      return index.compareValues(column, value, other);
    }
    return other == null ? compareWithNull() : compareWithInteger(other.toLong());
  }

  /** Returns a positive number if the current column sorts after that of {@code other}. */
  int compareWithColumn(IndexColumnReader other) {
    if (!other.isInteger) {
      return compareWithValue(other.value);
    }
    return isInteger ? compareWithInteger(other.integer) : -compareWithNull();
  }

  /** Returns the order of any value of the current column relative to NULL. */
  private int compareWithNull() {
    return index.keys().get(column).sortsNullsFirst() ? 1 : -1;
  }

  private int compareWithInteger(long other) {
    int order = Long.compare(integer, other);
    return index.keys().get(column).isDescending() ? -order : order;
  }
}

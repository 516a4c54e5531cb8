package walsim.logical.protocol;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.TypeCategory;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;

/**
 * Converts one table's tuples, in the form that WAL records carry, to {@link TupleData}. Not
 * thread-safe.
 *
 * <p>A row of integers is formatted without a datum for each value.
 */
public final class LoggedTupleEncoder {
  /** The fields of a logged tuple's header. */
  private static final int INFOMASK = 2;

  private static final int DATA_OFFSET = 4;
  private static final int NULL_BITMAP = 5;
  private static final int HAS_NULLS = 0x01;
  private static final int COLUMN_COUNT_BITS = 0x07FF;

  /** A tag, a length, a sign and 19 digits. */
  private static final int MAX_INTEGER_BYTES = 25;

  private final TupleDecoder decoder;
  private final TupleDataEncoder encoder;

  /** The size of each column, or null unless all columns are integers. */
  private final int @Nullable [] integerSizes;

  private final byte[] buffer;

  /** Several tables can share {@code encoder}. */
  public LoggedTupleEncoder(TupleDescriptor descriptor, TupleDataEncoder encoder) {
    this.decoder = new TupleDecoder(descriptor, ToastReader.NONE);
    this.encoder = encoder;
    this.integerSizes = findIntegerSizes(descriptor);
    int columnCount = integerSizes == null ? 0 : integerSizes.length;
    this.buffer = new byte[Short.BYTES + columnCount * MAX_INTEGER_BYTES];
    buffer[0] = (byte) (columnCount >> Byte.SIZE);
    buffer[1] = (byte) columnCount;
  }

  private static int @Nullable [] findIntegerSizes(TupleDescriptor descriptor) {
    int[] sizes = new int[descriptor.getColumnCount()];
    for (int column = 0; column < sizes.length; column++) {
      DataType type = descriptor.getAttribute(column).type();
      if (type.category() != TypeCategory.INTEGER) {
        return null;
      }
      sizes[column] = type.layout().length();
    }
    return sizes;
  }

  /** Encodes the {@code length} bytes at {@code offset}, or returns null if there are none. */
  public @Nullable TupleData encode(byte[] bytes, int offset, int length) {
    if (length == 0) {
      return null;
    }
    // A tuple that is older than a column needs that column's missing value.
    return integerSizes != null
            && (Bytes.getUint16(bytes, offset) & COLUMN_COUNT_BITS) == integerSizes.length
        ? encodeIntegers(bytes, offset, integerSizes)
        : encoder.encode(decoder.setLoggedTuple(new ByteReader(bytes, offset, length)));
  }

  private TupleData encodeIntegers(byte[] bytes, int offset, int[] sizes) {
    boolean hasNulls = (bytes[offset + INFOMASK] & HAS_NULLS) != 0;
    int dataStart = offset - HeapTuple.LOGGED_HEADER + Bytes.getUint8(bytes, offset + DATA_OFFSET);
    int position = 0;
    int length = Short.BYTES;
    for (int column = 0; column < sizes.length; column++) {
      if (hasNulls && (bytes[offset + NULL_BITMAP + (column >> 3)] >> (column & 7) & 1) == 0) {
        buffer[length++] = TupleData.NULL_TAG;
      } else {
        // Each integer type is aligned to its size.
        int size = sizes[column];
        position = (position + size - 1) & -size;
        length = appendInteger(length, readInteger(bytes, dataStart + position, size));
        position += size;
      }
    }
    return new TupleData(Arrays.copyOf(buffer, length));
  }

  private static long readInteger(byte[] bytes, int offset, int size) {
    if (size == Long.BYTES) {
      return Bytes.getInt64(bytes, offset);
    }
    return size == Integer.BYTES
        ? Bytes.getInt32(bytes, offset)
        : (short) Bytes.getUint16(bytes, offset);
  }

  /** Writes a column at {@code start} of the buffer, and returns its end. */
  private int appendInteger(int start, long value) {
    int textStart = start + 1 + Integer.BYTES;
    int end = textStart;
    // The digits are written from the last to the first, and then reversed.
    long rest = value;
    do {
      long quotient = rest / 10;
      buffer[end++] = (byte) ('0' + Math.abs(rest - 10 * quotient));
      rest = quotient;
    } while (rest != 0);
    if (value < 0) {
      buffer[end++] = '-';
    }
    for (int left = textStart, right = end - 1; left < right; left++, right--) {
      byte digit = buffer[left];
      buffer[left] = buffer[right];
      buffer[right] = digit;
    }
    buffer[start] = TupleData.TEXT_TAG;
    Bytes.putInt32(buffer, start + 1, Integer.reverseBytes(end - textStart));
    return end;
  }
}

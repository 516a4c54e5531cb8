package walsim.engine.tuple;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeLayout;
import walsim.engine.type.Varlena;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;

/**
 * Reads the columns of one tuple at a time (heap_deform_tuple, index_deform_tuple). It locates
 * columns only up to the last one requested, and decompresses or fetches only those requested.
 * Columns are zero-based indexes into the descriptor. One thread reuses it for many tuples; the
 * tuple's bytes must not change while it is read. Invalid bytes cause {@link CorruptDataException}.
 */
public final class TupleDecoder {
  private static final int INDEX_INFO = 6;
  private static final int INDEX_HEADER_SIZE = 8;
  private static final int INDEX_BITMAP_SIZE = 4;
  private static final int INDEX_SIZE_BITS = 0x1FFF;
  private static final int INDEX_HAS_NULLS = 0x8000;

  private static final int NULL = -1;

  private final TupleDescriptor descriptor;
  private final ToastReader toastReader;
  private final TypeLayout[] layouts;

  /** The range in {@link #data} of each located column. The start of a null column is NULL. */
  private final int[] starts;

  private final int[] ends;

  private Datum data = Datum.of(new byte[0]);

  /** The range of the null bitmap in the tuple's array. Its size is 0 if there is none. */
  private int bitmapOffset;

  private int bitmapSize;
  private int storedColumnCount;
  private int locatedColumnCount;
  private int position;

  public TupleDecoder(TupleDescriptor descriptor, ToastReader toastReader) {
    this.descriptor = descriptor;
    this.toastReader = toastReader;
    layouts = new TypeLayout[descriptor.getColumnCount()];
    for (int column = 0; column < layouts.length; column++) {
      layouts[column] = descriptor.getAttribute(column).type().layout();
    }
    starts = new int[layouts.length];
    ends = new int[layouts.length];
  }

  public TupleDescriptor descriptor() {
    return descriptor;
  }

  /** Selects the heap tuple at {@code offset}, with the {@code length} of its line pointer. */
  public TupleDecoder setHeapTuple(byte[] bytes, int offset, int length) {
    requireRange(bytes, offset, length);
    return readHeapHeader(bytes, offset, length);
  }

  /** Selects the remaining bytes of {@code logged}: a tuple in the form that a record carries. */
  public TupleDecoder setLoggedTuple(ByteReader logged) {
    return readHeapHeader(
        logged.array(),
        logged.position() - HeapTuple.LOGGED_HEADER,
        logged.remaining() + HeapTuple.LOGGED_HEADER);
  }

  /** Selects a composite value, which is a heap tuple without the bytes of its varlena header. */
  TupleDecoder setComposite(Datum value) {
    return readHeapHeader(
        value.bytes(), value.offset() - Varlena.HEADER_SIZE, value.length() + Varlena.HEADER_SIZE);
  }

  private TupleDecoder readHeapHeader(byte[] bytes, int offset, int length) {
    if (length < HeapTuple.HEADER_SIZE) {
      throw new CorruptDataException("a tuple of " + length + " bytes is shorter than its header");
    }
    var tuple = new HeapTuple(bytes, offset);
    int columnCount = tuple.getColumnCount();
    int dataOffset = tuple.getDataPosition() - offset;
    bitmapOffset = offset + HeapTuple.HEADER_SIZE;
    bitmapSize = tuple.hasNulls() ? Math.ceilDiv(columnCount, Byte.SIZE) : 0;
    return setData(bytes, offset, length, HeapTuple.HEADER_SIZE, dataOffset, columnCount);
  }

  /**
   * Selects the index tuple at {@code offset}, which stores {@code columnCount} columns. The
   * columns that a pivot has lost to suffix truncation read as null.
   */
  public TupleDecoder setIndexTuple(byte[] bytes, int offset, int columnCount) {
    requireRange(bytes, offset, INDEX_HEADER_SIZE);
    int info = Bytes.getUint16(bytes, offset + INDEX_INFO);
    requireRange(bytes, offset, info & INDEX_SIZE_BITS);
    if (columnCount > INDEX_BITMAP_SIZE * Byte.SIZE) {
      throw new CorruptDataException("an index tuple has " + columnCount + " columns");
    }
    bitmapOffset = offset + INDEX_HEADER_SIZE;
    bitmapSize = (info & INDEX_HAS_NULLS) != 0 ? INDEX_BITMAP_SIZE : 0;
    int dataOffset = Bytes.alignLength(INDEX_HEADER_SIZE + bitmapSize);
    return setData(
        bytes, offset, info & INDEX_SIZE_BITS, INDEX_HEADER_SIZE, dataOffset, columnCount);
  }

  private static void requireRange(byte[] bytes, int offset, int length) {
    if (offset < 0 || length > bytes.length - offset) {
      throw new CorruptDataException(
          "a tuple of " + length + " bytes at offset " + offset + " is outside its page");
    }
  }

  private TupleDecoder setData(
      byte[] bytes, int offset, int length, int headerSize, int dataOffset, int columnCount) {
    if (dataOffset < headerSize + bitmapSize
        || dataOffset > length
        || dataOffset != Bytes.alignLength(dataOffset)) {
      throw new CorruptDataException(
          "the data offset %s is invalid for a tuple of %s bytes and %s columns"
              .formatted(dataOffset, length, columnCount));
    }
    data = new Datum(bytes, offset + dataOffset, length - dataOffset);
    storedColumnCount = columnCount;
    locatedColumnCount = 0;
    position = 0;
    return this;
  }

  /** Whether the heap tuple has a TOAST pointer (HeapTupleHasExternal). */
  public boolean hasExternalValue() {
    return new HeapTuple(data.bytes(), bitmapOffset - HeapTuple.HEADER_SIZE).hasExternalValue();
  }

  /** Copies the heap tuple to {@code destination}, and returns its length. */
  public int copyHeapTuple(byte[] destination, int destinationOffset) {
    int offset = bitmapOffset - HeapTuple.HEADER_SIZE;
    int length = data.offset() + data.length() - offset;
    System.arraycopy(data.bytes(), offset, destination, destinationOffset, length);
    return length;
  }

  /** The tuple's own column count, which may be less or more than the descriptor's. */
  public int storedColumnCount() {
    return storedColumnCount;
  }

  public boolean isNull(int column) {
    if (column >= storedColumnCount) {
      return descriptor.getAttribute(column).missingValue() == null;
    }
    return bitmapSize > 0 && (data.bytes()[bitmapOffset + (column >> 3)] >> (column & 7) & 1) == 0;
  }

  /**
   * Returns the value, fetched and decompressed, or null for NULL. It may be a view of the tuple.
   */
  public @Nullable Datum getValue(int column) {
    if (column >= storedColumnCount) {
      return descriptor.getAttribute(column).missingValue();
    }
    int start = locateColumn(column);
    if (start == NULL) {
      return null;
    }
    if (isExternal(column, start)) {
      ToastPointer pointer = ToastPointer.read(data, start);
      return pointer.decodeChunks(toastReader.readChunks(pointer));
    }
    return layouts[column].readValue(data, start, ends[column]);
  }

  /** Returns the {@linkplain #getValue value} of each column. */
  public @Nullable Datum[] getValues() {
    @Nullable Datum[] values = new Datum[layouts.length];
    for (int column = 0; column < values.length; column++) {
      values[column] = getValue(column);
    }
    return values;
  }

  /** Returns the value of a column that cannot be null. */
  public Datum requireValue(int column) {
    Datum value = getValue(column);
    if (value == null) {
      throw new CorruptDataException(
          "column \"" + descriptor.getAttribute(column).name() + "\" is null");
    }
    return value;
  }

  /** Returns the column's TOAST pointer, or null if its value is inline or NULL. */
  public @Nullable ToastPointer findToastPointer(int column) {
    int start = column < storedColumnCount ? locateColumn(column) : NULL;
    return start != NULL && isExternal(column, start) ? ToastPointer.read(data, start) : null;
  }

  /**
   * Whether {@code other}, which has the same descriptor, stores the same bytes in this column. It
   * neither fetches nor decompresses, so false does not mean that the values differ.
   */
  public boolean hasSameStoredValue(TupleDecoder other, int column) {
    if (isNull(column) || other.isNull(column)) {
      return isNull(column) == other.isNull(column);
    }
    if (column >= storedColumnCount || column >= other.storedColumnCount) {
      return column >= storedColumnCount && column >= other.storedColumnCount;
    }
    int start = data.offset() + locateColumn(column);
    int otherStart = other.data.offset() + other.locateColumn(column);
    return Arrays.equals(
        data.bytes(),
        start,
        data.offset() + ends[column],
        other.data.bytes(),
        otherStart,
        other.data.offset() + other.ends[column]);
  }

  private boolean isExternal(int column, int start) {
    return layouts[column].length() == TypeLayout.VARLENA && Varlena.isExternal(data, start);
  }

  private int locateColumn(int column) {
    for (; locatedColumnCount <= column; locatedColumnCount++) {
      int next = locatedColumnCount;
      if (isNull(next)) {
        starts[next] = NULL;
      } else {
        starts[next] = layouts[next].findStart(data, position, 0);
        position = layouts[next].findEnd(data, starts[next]);
        ends[next] = position;
      }
    }
    return starts[column];
  }
}

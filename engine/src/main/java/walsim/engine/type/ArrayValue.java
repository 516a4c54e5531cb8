package walsim.engine.type;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * The dimensions and the elements of an array, an int2vector or an oidvector (ArrayType in
 * array.h).
 */
public final class ArrayValue {
  static final int MAX_DIMENSIONS = 6;

  private static final int DATA_OFFSET = 4;

  private static final int DIMENSIONS = 12;

  private final Datum array;
  private final TypeLayout elementLayout;
  private final int dimensionCount;
  private final int elementCount;
  private final boolean hasNullBitmap;

  /** The next element, and the end of the previous one. */
  private int nextIndex;

  private int position;

  /** Validates the header, and positions the reader before the first element. */
  ArrayValue(Datum array, TypeLayout elementLayout) {
    this.array = array;
    this.elementLayout = elementLayout;
    dimensionCount = array.getInt32(0);
    if (dimensionCount < 0 || dimensionCount > MAX_DIMENSIONS) {
      throw new CorruptDataException("an array has " + dimensionCount + " dimensions");
    }
    long count = dimensionCount == 0 ? 0 : 1;
    for (int dimension = 0; dimension < dimensionCount; dimension++) {
      count *= getLength(dimension);
      // Each element takes at least one bit.
      if (count < 0 || count > Math.min(Integer.MAX_VALUE, (long) array.length() * Byte.SIZE)) {
        throw new CorruptDataException(
            "an array of " + array.length() + " bytes has " + count + " elements");
      }
    }
    elementCount = (int) count;
    int dataOffset = array.getInt32(DATA_OFFSET);
    hasNullBitmap = dataOffset != 0;
    position =
        hasNullBitmap
            ? dataOffset - Varlena.HEADER_SIZE
            : alignData(getBitmapStart(dimensionCount));
  }

  /**
   * Returns all elements in storage order, with null for NULL. It also reads an anyarray, such as
   * pg_attribute.attmissingval.
   */
  public static List<@Nullable Datum> readElements(Datum array, TypeLayout elementLayout) {
    var reader = new ArrayValue(array, elementLayout);
    var elements = new ArrayList<@Nullable Datum>();
    for (int index = 0; index < reader.elementCount; index++) {
      elements.add(reader.readNextElement());
    }
    return elements;
  }

  /** Encodes a one-dimensional array whose first index is 1. */
  public static Datum encodeList(DataType elementType, List<@Nullable Datum> elements) {
    return elements.isEmpty()
        ? encodeArray(elementType, new int[0], new int[0], elements)
        : encodeArray(elementType, new int[] {elements.size()}, new int[] {1}, elements);
  }

  /** Encodes an array with the given length and lower bound for each dimension. */
  static Datum encodeArray(
      DataType elementType, int[] lengths, int[] lowerBounds, List<@Nullable Datum> elements) {
    byte[] bitmap = new byte[Math.ceilDiv(elements.size(), Byte.SIZE)];
    boolean hasNulls = false;
    for (int index = 0; index < elements.size(); index++) {
      if (elements.get(index) == null) {
        hasNulls = true;
      } else {
        bitmap[index >> 3] |= (byte) (1 << (index & 7));
      }
    }
    int dataStart = alignData(getBitmapStart(lengths.length) + (hasNulls ? bitmap.length : 0));
    var out = new ByteWriter().writeInt32(lengths.length);
    out.writeInt32(hasNulls ? dataStart + Varlena.HEADER_SIZE : 0).writeInt32(elementType.oid());
    out.writeInt32Array(lengths).writeInt32Array(lowerBounds);
    out.writeBytes(bitmap, 0, hasNulls ? bitmap.length : 0).writeZeros(dataStart - out.length());
    for (Datum element : elements) {
      if (element != null) {
        elementType.layout().writeValue(element, Varlena.HEADER_SIZE, out);
      }
    }
    return Datum.of(out.toArray());
  }

  /** Compares the elements, and then the shapes (array_cmp). */
  static int compareArrays(Datum leftArray, Datum rightArray, DataType elementType) {
    var left = new ArrayValue(leftArray, elementType.layout());
    var right = new ArrayValue(rightArray, elementType.layout());
    int order = 0;
    for (int index = 0;
        order == 0 && index < Math.min(left.elementCount, right.elementCount);
        index++) {
      order = elementType.compareNullsLast(left.readNextElement(), right.readNextElement());
    }
    order = order != 0 ? order : Integer.compare(left.elementCount, right.elementCount);
    order = order != 0 ? order : Integer.compare(left.dimensionCount, right.dimensionCount);
    // The lower bounds follow the lengths.
    for (int index = 0; order == 0 && index < 2 * left.dimensionCount; index++) {
      order = Integer.compare(left.getLength(index), right.getLength(index));
    }
    return order;
  }

  private static int getBitmapStart(int dimensionCount) {
    return DIMENSIONS + 2 * Integer.BYTES * dimensionCount;
  }

  private static int alignData(int index) {
    return Bytes.alignLength(index + Varlena.HEADER_SIZE) - Varlena.HEADER_SIZE;
  }

  int dimensionCount() {
    return dimensionCount;
  }

  int elementCount() {
    return elementCount;
  }

  int getLength(int dimension) {
    return array.getInt32(DIMENSIONS + Integer.BYTES * dimension);
  }

  int getLowerBound(int dimension) {
    return getLength(dimensionCount + dimension);
  }

  @Nullable Datum readNextElement() {
    int index = nextIndex++;
    if (hasNullBitmap
        && (array.getUint8(getBitmapStart(dimensionCount) + (index >> 3)) >> (index & 7) & 1)
            == 0) {
      return null;
    }
    int start = elementLayout.alignIndex(position, Varlena.HEADER_SIZE);
    position = elementLayout.findEnd(array, start);
    return elementLayout.readValue(array, start, position);
  }
}

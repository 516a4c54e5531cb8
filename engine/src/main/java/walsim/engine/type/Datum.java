package walsim.engine.type;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * The stored bytes of one non-null value: decompressed, and without a varlena header. It is a view
 * of an array such as a page, so {@link #copy} it to keep it after that array changes. Every read
 * is checked against its length, and throws {@link CorruptDataException} outside it. Two datums are
 * equal if their bytes are; SQL equality is {@link DataType#compare}.
 */
public final class Datum {
  private final byte[] bytes;
  private final int offset;
  private final int length;

  public Datum(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
  }

  public static Datum of(byte[] bytes) {
    return new Datum(bytes, 0, bytes.length);
  }

  /** The low {@code size} bytes of {@code value}: an integer, OID, date, time or timestamp. */
  public static Datum ofLong(long value, int size) {
    byte[] bytes = new byte[Long.BYTES];
    Bytes.putInt64(bytes, 0, value);
    return new Datum(bytes, 0, size);
  }

  public static Datum ofBoolean(boolean value) {
    return ofLong(value ? 1 : 0, 1);
  }

  public static Datum ofFloat(float value) {
    return ofLong(Float.floatToRawIntBits(value), Float.BYTES);
  }

  public static Datum ofDouble(double value) {
    return ofLong(Double.doubleToRawLongBits(value), Double.BYTES);
  }

  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /** The signed value of a datum of 1, 2, 4 or 8 bytes. Cast it to {@code int} for an OID. */
  public long toLong() {
    return switch (length) {
      case 1 -> bytes[offset];
      case 2 -> (short) Bytes.getUint16(bytes, offset);
      case 4 -> Bytes.getInt32(bytes, offset);
      default -> getInt64(0);
    };
  }

  public boolean toBoolean() {
    return getUint8(0) != 0;
  }

  /** The value of a real or a double precision datum. */
  public double toDouble() {
    return length == Float.BYTES ? Float.intBitsToFloat(getInt32(0)) : getDouble(0);
  }

  public int getUint8(int index) {
    return Bytes.getUint8(bytes, requireRange(index, 1));
  }

  public int getUint16(int index) {
    return Bytes.getUint16(bytes, requireRange(index, Short.BYTES));
  }

  public int getInt32(int index) {
    return Bytes.getInt32(bytes, requireRange(index, Integer.BYTES));
  }

  public long getInt64(int index) {
    return Bytes.getInt64(bytes, requireRange(index, Long.BYTES));
  }

  double getDouble(int index) {
    return Double.longBitsToDouble(getInt64(index));
  }

  public Datum slice(int index, int count) {
    return new Datum(bytes, requireRange(index, count), count);
  }

  public Datum sliceFrom(int index) {
    return slice(index, length - index);
  }

  /** The bytes before the first zero byte, or all bytes if there is none. */
  public Datum sliceCString() {
    int count = 0;
    while (count < length && bytes[offset + count] != 0) {
      count++;
    }
    return new Datum(bytes, offset, count);
  }

  /** Returns an equal datum with its own array. */
  public Datum copy() {
    return of(toArray());
  }

  public byte[] toArray() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  /** Compares as memcmp does; a prefix is less. */
  int compareBytes(Datum other) {
    return Arrays.compareUnsigned(
        bytes, offset, offset + length, other.bytes, other.offset, other.offset + other.length);
  }

  void writeTo(ByteWriter out) {
    out.writeBytes(bytes, offset, length);
  }

  /** Returns the array offset of {@code index}, if {@code count} bytes from there are in range. */
  int requireRange(int index, long count) {
    if (index < 0 || count < 0 || count > length - index) {
      throw createRangeError(index, count);
    }
    return offset + index;
  }

  private CorruptDataException createRangeError(int index, long count) {
    return new CorruptDataException(
        "a field of "
            + count
            + " bytes at offset "
            + index
            + " is outside its "
            + length
            + "-byte value");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Datum datum && length == datum.length && compareBytes(datum) == 0;
  }

  @Override
  public int hashCode() {
    return Bytes.computeCrc(bytes, offset, length);
  }

  @Override
  public String toString() {
    return "\\x" + HexFormat.of().formatHex(bytes, offset, offset + length);
  }
}

package walsim.engine.type;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;

/**
 * The binary form of values in the wire protocol and in COPY: each type's typsend and typreceive.
 * Numbers are big-endian, and text is UTF-8.
 */
public final class BinaryFormat {
  private BinaryFormat() {}

  /**
   * Appends the binary form of {@code value}, without a length.
   *
   * @throws SqlException with 0A000 if walsim has no binary form of {@code type}
   */
  public static void send(DataType type, Datum value, TextFormat format, ByteTextBuilder out) {
    BinarySender.sendValue(type.getBaseType(), value, format, out);
  }

  /**
   * Parses the binary form in {@code input}. The result shares no bytes with it. No type modifier
   * or domain constraint is applied.
   *
   * @throws SqlException with 08P01 if {@code input} is too short, with 22P03 if it is too long,
   *     with another class 22 SQLSTATE if it is no value of {@code type}, or with 0A000 if walsim
   *     has no binary form of {@code type}
   */
  public static Datum receive(DataType type, Datum input, TextFormat format) {
    return receiveValue(type, input, format, 0);
  }

  /** {@link #receive} for a parameter of a Bind message. {@code number} counts from 1. */
  public static Datum receiveParameter(DataType type, Datum input, TextFormat format, int number) {
    return receiveValue(type, input, format, number);
  }

  private static Datum receiveValue(
      DataType type, Datum input, TextFormat format, int parameterNumber) {
    ByteBuffer buffer = ByteBuffer.wrap(input.bytes(), input.offset(), input.length());
    try {
      Datum value = BinaryReceiver.receiveValue(type.getBaseType(), buffer, format);
      if (buffer.hasRemaining()) {
        throw createFormatError(
            "incorrect binary data format"
                + (parameterNumber == 0 ? "" : " in bind parameter " + parameterNumber));
      }
      return value;
    } catch (BufferUnderflowException _) {
      throw new SqlException(SqlState.PROTOCOL_VIOLATION, "insufficient data left in message");
    }
  }

  /** Appends the low {@code size} bytes of {@code value} in network byte order. */
  public static void appendInteger(long value, int size, ByteTextBuilder out) {
    int start = out.extendLength(size);
    putInteger(value, size, out.array(), start);
  }

  /** Reserves a 32-bit length, and returns its index for {@link #endLength}. */
  public static int beginLength(ByteTextBuilder out) {
    return out.extendLength(Integer.BYTES);
  }

  /** Sets the length at {@code index} to the count of bytes after it, plus {@code extraCount}. */
  public static void endLength(int index, int extraCount, ByteTextBuilder out) {
    putInteger(
        out.length() - index - Integer.BYTES + extraCount, Integer.BYTES, out.array(), index);
  }

  private static void putInteger(long value, int size, byte[] bytes, int start) {
    for (int index = 0; index < size; index++) {
      bytes[start + index] = (byte) (value >> (Byte.SIZE * (size - 1 - index)));
    }
  }

  static SqlException createFormatError(String message) {
    return new SqlException(SqlState.INVALID_BINARY_REPRESENTATION, message);
  }

  static SqlException createUnsupportedError(String direction, DataType type) {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED,
        "binary " + direction + " of type " + type.name() + " is not supported");
  }
}

package walsim.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Appends little-endian fields to a growing array. */
public final class ByteWriter {
  private byte[] bytes;
  private int length;

  public ByteWriter() {
    this(64);
  }

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public ByteWriter writeUint8(int value) {
    int index = reserveBytes(1);
    bytes[index] = (byte) value;
    return this;
  }

  public ByteWriter writeBoolean(boolean value) {
    return writeUint8(value ? 1 : 0);
  }

  public ByteWriter writeUint16(int value) {
    int index = reserveBytes(2);
    Bytes.putInt16(bytes, index, value);
    return this;
  }

  public ByteWriter writeInt32(int value) {
    int index = reserveBytes(4);
    Bytes.putInt32(bytes, index, value);
    return this;
  }

  public ByteWriter writeInt64(long value) {
    int index = reserveBytes(8);
    Bytes.putInt64(bytes, index, value);
    return this;
  }

  public ByteWriter writeUint16Array(int[] values) {
    for (int value : values) {
      writeUint16(value);
    }
    return this;
  }

  public ByteWriter writeInt32Array(int[] values) {
    for (int value : values) {
      writeInt32(value);
    }
    return this;
  }

  public ByteWriter writeBytes(byte[] source) {
    return writeBytes(source, 0, source.length);
  }

  public ByteWriter writeBytes(byte[] source, int from, int count) {
    int index = reserveBytes(count);
    System.arraycopy(source, from, bytes, index, count);
    return this;
  }

  /** Writes a NUL-terminated UTF-8 string. */
  public ByteWriter writeString(String text) {
    return writeBytes(text.getBytes(UTF_8)).writeUint8(0);
  }

  public ByteWriter writeZeros(int count) {
    int index = reserveBytes(count);
    Arrays.fill(bytes, index, length, (byte) 0);
    return this;
  }

  /** Pads with zeros to a multiple of eight. */
  public ByteWriter align() {
    return writeZeros(Bytes.alignLength(length) - length);
  }

  public int length() {
    return length;
  }

  /** The backing array, valid up to {@link #length} and until the next write. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, length);
  }

  public void clear() {
    length = 0;
  }

  private int reserveBytes(int count) {
    int index = length;
    length += count;
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length, bytes.length * 2));
    }
    return index;
  }
}

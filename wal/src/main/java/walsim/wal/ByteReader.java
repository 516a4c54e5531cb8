package walsim.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Reads little-endian fields sequentially from a range of an array. A read past the end of the
 * range throws {@link MalformedWalException}.
 */
public final class ByteReader {
  private static final int[] EMPTY_INTS = {};

  private final byte[] bytes;
  private final int start;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ByteReader(byte[] bytes, int start, int length) {
    this.bytes = bytes;
    this.start = start;
    this.end = start + length;
    this.position = start;
  }

  public int readUint8() {
    return Bytes.getUint8(bytes, consumeBytes(1));
  }

  public boolean readBoolean() {
    return readUint8() != 0;
  }

  public int readUint16() {
    return Bytes.getUint16(bytes, consumeBytes(2));
  }

  public int readInt32() {
    return Bytes.getInt32(bytes, consumeBytes(4));
  }

  public long readInt64() {
    return Bytes.getInt64(bytes, consumeBytes(8));
  }

  public int[] readUint16Array(int count) {
    int startIndex = consumeBytes(2L * count);
    int[] values = count == 0 ? EMPTY_INTS : new int[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.getUint16(bytes, startIndex + 2 * i);
    }
    return values;
  }

  public int[] readInt32Array(int count) {
    int startIndex = consumeBytes(4L * count);
    int[] values = count == 0 ? EMPTY_INTS : new int[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.getInt32(bytes, startIndex + 4 * i);
    }
    return values;
  }

  public byte[] readBytes(int count) {
    int startIndex = consumeBytes(count);
    return Arrays.copyOfRange(bytes, startIndex, position);
  }

  /** Reads a NUL-terminated UTF-8 string. */
  public String readString() {
    int from = position;
    while (readUint8() != 0) {}
    return new String(bytes, from, position - from - 1, UTF_8);
  }

  public <T> List<T> readList(int count, Function<ByteReader, T> element) {
    // Each element occupies at least one byte, which bounds count.
    requireRemaining(count);
    var values = new ArrayList<T>();
    for (int i = 0; i < count; i++) {
      values.add(element.apply(this));
    }
    return values;
  }

  public ByteReader skip(long count) {
    consumeBytes(count);
    return this;
  }

  /** Consumes {@code count} bytes and returns a reader over them. */
  public ByteReader slice(int count) {
    return new ByteReader(bytes, consumeBytes(count), count);
  }

  /** Skips the padding up to a multiple of {@code size} bytes from the start. */
  public ByteReader align(int size) {
    return skip((start - position) & (size - 1));
  }

  /** Consumes {@code count} bytes and returns their start index in {@link #array}. */
  public int consumeBytes(long count) {
    requireRemaining(count);
    int startIndex = position;
    position += (int) count;
    return startIndex;
  }

  private void requireRemaining(long count) {
    if (count < 0 || count > end - position) {
      throw new MalformedWalException("a field extends past the end of the data");
    }
  }

  public byte[] array() {
    return bytes;
  }

  /** The index in {@link #array} of the next byte. */
  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }
}

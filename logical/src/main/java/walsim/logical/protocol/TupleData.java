package walsim.logical.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.MalformedWalException;

/**
 * One row in pgoutput's TupleData format: a column count, and each value as text or NULL.
 * Immutable. {@link TupleDataEncoder} creates it from stored values.
 */
public final class TupleData {
  static final char NULL_TAG = 'n';
  static final char TEXT_TAG = 't';

  private final byte[] bytes;

  /** Takes ownership of {@code bytes}. */
  TupleData(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Reads one row, and validates its tags and lengths. */
  static TupleData read(ByteReader in) {
    int start = in.position();
    for (int remaining = readColumnCount(in); remaining > 0; remaining--) {
      in.skip(Math.max(readValueLength(in), 0));
    }
    return new TupleData(Arrays.copyOfRange(in.array(), start, in.position()));
  }

  void writeTo(ByteWriter out) {
    out.writeBytes(bytes);
  }

  /** Returns the text of each column, or null for NULL. */
  public List<@Nullable String> toValues() {
    var in = new ByteReader(bytes);
    int columnCount = readColumnCount(in);
    List<@Nullable String> values = new ArrayList<>(columnCount);
    for (int column = 0; column < columnCount; column++) {
      int length = readValueLength(in);
      values.add(length < 0 ? null : new String(bytes, in.consumeBytes(length), length, UTF_8));
    }
    return values;
  }

  static int readColumnCount(ByteReader in) {
    return in.readUint8() << Byte.SIZE | in.readUint8();
  }

  /** Returns -1 for NULL. */
  private static int readValueLength(ByteReader in) {
    int tag = in.readUint8();
    if (tag == NULL_TAG) {
      return -1;
    }
    if (tag != TEXT_TAG) {
      throw new MalformedWalException("unknown logical replication column format " + tag);
    }
    int length = Integer.reverseBytes(in.readInt32());
    if (length < 0) {
      throw new MalformedWalException("negative logical replication column length " + length);
    }
    return length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TupleData row && Arrays.equals(bytes, row.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return toValues().toString();
  }
}

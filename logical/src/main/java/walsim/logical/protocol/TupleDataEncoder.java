package walsim.logical.protocol;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.wal.ByteTextBuilder;
import walsim.wal.Bytes;

/**
 * Converts rows to {@link TupleData} with their types' output functions (logicalrep_write_tuple).
 * Not thread-safe.
 */
public final class TupleDataEncoder {
  /** The limit on a row's text, so that an update with two rows fits into one transport frame. */
  private static final int MAX_ROW_BYTES = 200 << 10;

  private final ByteTextBuilder out = new ByteTextBuilder();

  /** Encodes the tuple that {@code tuple} has selected. */
  TupleData encode(TupleDecoder tuple) {
    TupleDescriptor descriptor = tuple.descriptor();
    int columnCount = beginRow(descriptor);
    for (int column = 0; column < columnCount; column++) {
      appendValue(descriptor.getAttribute(column).type(), tuple.getValue(column));
    }
    return finishRow();
  }

  public TupleData encode(TupleDescriptor descriptor, @Nullable Datum[] values) {
    int columnCount = beginRow(descriptor);
    for (int column = 0; column < columnCount; column++) {
      appendValue(descriptor.getAttribute(column).type(), values[column]);
    }
    return finishRow();
  }

  private int beginRow(TupleDescriptor descriptor) {
    int columnCount = descriptor.getColumnCount();
    out.truncate(0);
    out.appendByte(columnCount >> Byte.SIZE).appendByte(columnCount);
    return columnCount;
  }

  private void appendValue(DataType type, @Nullable Datum value) {
    if (value == null) {
      out.append(TupleData.NULL_TAG);
      return;
    }
    int lengthOffset = out.append(TupleData.TEXT_TAG).extendLength(Integer.BYTES);
    type.appendText(value, TextFormat.DEFAULT, out);
    int length = out.length() - lengthOffset - Integer.BYTES;
    Bytes.putInt32(out.array(), lengthOffset, Integer.reverseBytes(length));
    if (out.length() > MAX_ROW_BYTES) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "the text of a replicated row exceeds the limit of " + MAX_ROW_BYTES + " bytes");
    }
  }

  private TupleData finishRow() {
    return new TupleData(Arrays.copyOf(out.array(), out.length()));
  }
}

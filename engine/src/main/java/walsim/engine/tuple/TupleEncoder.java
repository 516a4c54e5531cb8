package walsim.engine.tuple;

import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeLayout;
import walsim.wal.ByteWriter;

/** Forms heap tuples (heap_form_tuple), with neither compression nor TOAST. For one thread. */
public final class TupleEncoder {
  private final TupleDescriptor descriptor;
  private final ByteWriter out = new ByteWriter(128);

  public TupleEncoder(TupleDescriptor descriptor) {
    this.descriptor = descriptor;
  }

  /**
   * Returns a tuple in the form that a WAL record carries, which begins at t_infomask2.
   *
   * @param values one for each column, with null for NULL
   */
  public byte[] encodeForWal(@Nullable Datum[] values) {
    if (values.length != descriptor.getColumnCount()) {
      throw new IllegalArgumentException(
          values.length + " values for " + descriptor.getColumnCount() + " columns");
    }
    byte[] nullBitmap = null;
    boolean hasVariableWidth = false;
    for (int column = 0; column < values.length; column++) {
      if (values[column] != null) {
        hasVariableWidth |= getLayout(column).length() < 0;
      } else if (nullBitmap == null) {
        nullBitmap = createNullBitmap(values);
      }
    }
    out.clear();
    HeapTuple.writeLoggedHeader(values.length, nullBitmap, hasVariableWidth, out);
    for (int column = 0; column < values.length; column++) {
      Datum value = values[column];
      if (value != null) {
        TypeLayout layout = getLayout(column);
        if (layout.length() > 0 && layout.length() != value.length()) {
          throw new IllegalArgumentException(
              "a value of " + value.length() + " bytes for " + descriptor.getAttribute(column));
        }
        layout.writeTupleValue(value, HeapTuple.LOGGED_HEADER, out);
      }
    }
    return out.toArray();
  }

  private TypeLayout getLayout(int column) {
    return descriptor.getAttribute(column).type().layout();
  }

  /** Returns a bitmap in which the bit of each value that is not NULL is set. */
  static byte[] createNullBitmap(@Nullable Datum[] values) {
    byte[] bitmap = new byte[Math.ceilDiv(values.length, Byte.SIZE)];
    for (int column = 0; column < values.length; column++) {
      if (values[column] != null) {
        bitmap[column >> 3] |= (byte) (1 << (column & 7));
      }
    }
    return bitmap;
  }
}

package walsim.engine.type;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;

/** A range's flags and bounds. A bound is null if it is infinite, or if the range is empty. */
record RangeValue(int flags, @Nullable Datum lower, @Nullable Datum upper) {
  private static final int EMPTY_FLAG = 0x01;
  private static final int LOWER_INCLUSIVE = 0x02;
  private static final int UPPER_INCLUSIVE = 0x04;
  private static final int LOWER_INFINITE = 0x08;
  private static final int UPPER_INFINITE = 0x10;

  static final RangeValue EMPTY = new RangeValue(EMPTY_FLAG, null, null);

  static RangeValue of(
      @Nullable Datum lower, boolean includesLower, @Nullable Datum upper, boolean includesUpper) {
    int lowerFlag = lower == null ? LOWER_INFINITE : includesLower ? LOWER_INCLUSIVE : 0;
    int upperFlag = upper == null ? UPPER_INFINITE : includesUpper ? UPPER_INCLUSIVE : 0;
    return new RangeValue(lowerFlag | upperFlag, lower, upper);
  }

  boolean isEmpty() {
    return (flags & EMPTY_FLAG) != 0;
  }

  boolean includesLower() {
    return (flags & LOWER_INCLUSIVE) != 0;
  }

  boolean includesUpper() {
    return (flags & UPPER_INCLUSIVE) != 0;
  }

  /** Writes the bounds to the contents of a range or a multirange. */
  void writeBounds(TypeLayout layout, ByteWriter out) {
    if (lower != null) {
      layout.writeValue(lower, Varlena.HEADER_SIZE, out);
    }
    if (upper != null) {
      layout.writeValue(upper, Varlena.HEADER_SIZE, out);
    }
  }

  /** Reads consecutive ranges from the contents of a range or a multirange. */
  static final class Reader {
    private final Datum data;
    private final TypeLayout layout;
    private int position;

    Reader(Datum data, int position, TypeLayout layout) {
      this.data = data;
      this.position = position;
      this.layout = layout;
    }

    RangeValue readRange(int flags) {
      if ((flags & EMPTY_FLAG) != 0) {
        return EMPTY;
      }
      position = layout.alignIndex(position, Varlena.HEADER_SIZE);
      Datum lower = (flags & LOWER_INFINITE) == 0 ? readBound() : null;
      return new RangeValue(flags, lower, (flags & UPPER_INFINITE) == 0 ? readBound() : null);
    }

    private Datum readBound() {
      int start = layout.findStart(data, position, Varlena.HEADER_SIZE);
      position = layout.findEnd(data, start);
      return layout.readValue(data, start, position);
    }
  }
}

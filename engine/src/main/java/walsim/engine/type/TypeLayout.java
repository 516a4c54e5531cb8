package walsim.engine.type;

import walsim.wal.ByteWriter;

/**
 * How the values of a type are placed in a tuple, an array or a range.
 *
 * @param length pg_type.typlen: a byte count, {@link #VARLENA} or {@link #CSTRING}
 * @param alignment 1, 2, 4 or 8 bytes
 */
public record TypeLayout(int length, int alignment) {
  public static final int VARLENA = -1;
  public static final int CSTRING = -2;

  static final TypeLayout INT_ALIGNED_VARLENA = new TypeLayout(VARLENA, 4);

  public TypeLayout {
    if (length == 0 || length < CSTRING) {
      throw new CorruptDataException("the type length " + length + " is invalid");
    }
  }

  /** Takes the alignment as pg_type.typalign has it: c, s, i or d. */
  public static TypeLayout of(int length, char alignmentCode) {
    int index = "csid".indexOf(alignmentCode);
    if (index < 0) {
      throw new CorruptDataException("the alignment code " + (int) alignmentCode + " is invalid");
    }
    return new TypeLayout(length, 1 << index);
  }

  /** The layout of an array or a range of values with this layout. */
  TypeLayout getContainerLayout() {
    return new TypeLayout(VARLENA, Math.max(Integer.BYTES, alignment));
  }

  /** Rounds up an index into data that starts {@code headerSize} bytes after an aligned address. */
  int alignIndex(int index, int headerSize) {
    return ((index + headerSize + alignment - 1) & -alignment) - headerSize;
  }

  void writePadding(int headerSize, ByteWriter out) {
    out.writeZeros(alignIndex(out.length(), headerSize) - out.length());
  }

  /**
   * Returns the start of the value that follows {@code index} of {@code data} (att_align_pointer).
   * A varlena with a 1-byte header has no padding, and that header is never zero.
   *
   * @param headerSize the distance from the aligned origin to the start of {@code data}
   */
  public int findStart(Datum data, int index, int headerSize) {
    return length == VARLENA && data.getUint8(index) != 0 ? index : alignIndex(index, headerSize);
  }

  /**
   * Returns the end of the value that starts at {@code start} of {@code data}, within its range.
   */
  public int findEnd(Datum data, int start) {
    int size =
        switch (length) {
          case VARLENA -> Varlena.getStoredSize(data, start);
          case CSTRING -> data.sliceFrom(start).sliceCString().length() + 1;
          default -> length;
        };
    data.requireRange(start, size);
    return start + size;
  }

  /** Returns the inline value from {@code start} to {@code end} of {@code data}, decompressed. */
  public Datum readValue(Datum data, int start, int end) {
    return switch (length) {
      case VARLENA -> Varlena.readInline(data, start, end);
      case CSTRING -> data.slice(start, end - start - 1);
      default -> data.slice(start, length);
    };
  }

  /**
   * Writes {@code value} as a column of a heap or index tuple (fill_val): a varlena that is short
   * enough gets a 1-byte header and no padding.
   */
  public void writeTupleValue(Datum value, int headerSize, ByteWriter out) {
    if (length == VARLENA && value.length() <= Varlena.MAX_SHORT_CONTENT_SIZE) {
      out.writeUint8(Varlena.encodeShortHeader(value.length()));
      value.writeTo(out);
    } else {
      writeValue(value, headerSize, out);
    }
  }

  /** Writes padding and then {@code value}, with a 4-byte header if it is a varlena. */
  public void writeValue(Datum value, int headerSize, ByteWriter out) {
    writePadding(headerSize, out);
    if (length == VARLENA) {
      out.writeInt32(Varlena.encodeHeader(value.length()));
    }
    value.writeTo(out);
    if (length == CSTRING) {
      out.writeUint8(0);
    }
  }
}

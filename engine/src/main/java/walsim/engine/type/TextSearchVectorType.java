package walsim.engine.type;

import java.util.List;
import walsim.wal.ByteTextBuilder;

/**
 * tsvector. A value has the lexeme count, an entry for each lexeme, and then each lexeme's
 * characters and positions.
 */
final class TextSearchVectorType extends OutputOnlyType {
  private static final int HAS_POSITIONS = 1;
  private static final int LENGTH_BITS = 0x7FF;
  private static final int OFFSET_SHIFT = 12;
  private static final int POSITION_BITS = 0x3FFF;
  private static final int WEIGHT_SHIFT = 14;
  private static final List<String> WEIGHTS = List.of("", "C", "B", "A");

  TextSearchVectorType(int oid) {
    super(oid, "tsvector", TypeLayout.INT_ALIGNED_VARLENA);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int outputStart = out.length();
    int count = value.getInt32(0);
    value.requireRange(Integer.BYTES, (long) Integer.BYTES * count);
    Datum data = value.sliceFrom(Integer.BYTES * (count + 1));
    int end = 0;
    for (int index = 0; index < count; index++) {
      int entry = value.getInt32(Integer.BYTES * (index + 1));
      int start = entry >>> OFFSET_SHIFT;
      if (start < end) {
        throw createCorruptionError("lexeme " + index + " overlaps the previous one");
      }
      end = start + (entry >> 1 & LENGTH_BITS);
      if (!appendLexeme(data.slice(start, end - start), format, out.appendIf(index > 0, " "))) {
        out.truncate(outputStart);
        return appendMarkedBytes(value, out);
      }
      if ((entry & HAS_POSITIONS) != 0) {
        end = appendPositions(data, end + end % Short.BYTES, out);
      }
    }
    return true;
  }

  /** Appends a quoted lexeme. Returns false if it has no UTF-8 form. */
  static boolean appendLexeme(Datum lexeme, TextFormat format, ByteTextBuilder out) {
    String text = format.encoding().decodeText(lexeme);
    if (text != null) {
      out.append('\'').appendUtf8(text.replace("\\", "\\\\").replace("'", "''")).append('\'');
    }
    return text != null;
  }

  /** Returns the end of the positions, whose count is at {@code start}. */
  private static int appendPositions(Datum data, int start, ByteTextBuilder out) {
    int count = data.getUint16(start);
    for (int index = 1; index <= count; index++) {
      int position = data.getUint16(start + Short.BYTES * index);
      out.append(index == 1 ? ':' : ',')
          .appendLong(position & POSITION_BITS)
          .append(WEIGHTS.get(position >> WEIGHT_SHIFT));
    }
    return start + Short.BYTES * (count + 1);
  }
}

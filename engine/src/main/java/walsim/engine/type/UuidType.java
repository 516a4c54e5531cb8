package walsim.engine.type;

import java.util.HexFormat;
import walsim.wal.ByteTextBuilder;

/** uuid. */
final class UuidType extends DataType {
  private static final int SIZE = 16;
  private static final int[] GROUP_SIZES = {4, 2, 2, 2, 6};

  UuidType(int oid) {
    super(oid, "uuid", new TypeLayout(SIZE, 1), TypeCategory.OTHER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int offset = value.requireRange(0, SIZE);
    for (int size : GROUP_SIZES) {
      out.appendHexBytes(value.bytes(), offset, size).append('-');
      offset += size;
    }
    out.truncate(out.length() - 1);
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    String digits =
        text.startsWith("{") && text.endsWith("}") ? text.substring(1, text.length() - 1) : text;
    if (!digits.matches("\\p{XDigit}{4}(?:-?\\p{XDigit}{4}){7}")) {
      throw createSyntaxError(text);
    }
    return Datum.of(HexFormat.of().parseHex(digits.replace("-", "")));
  }

  @Override
  public int compare(Datum left, Datum right) {
    return left.compareBytes(right);
  }
}

package walsim.engine.type;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** tid: the high and low halves of a block number, and an offset. */
final class TidType extends DataType {
  private static final long MAX_BLOCK = 0xFFFFFFFFL;
  private static final int MAX_OFFSET = 0xFFFF;

  TidType(int oid) {
    super(oid, "tid", new TypeLayout(6, 2), TypeCategory.OTHER);
  }

  private static long getBlock(Datum value) {
    return (long) value.getUint16(0) << Short.SIZE | value.getUint16(2);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    out.append('(')
        .appendLong(getBlock(value))
        .append(',')
        .appendLong(value.getUint16(4))
        .append(')');
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    Matcher fields = Pattern.compile("\\s*\\(\\s*(\\d{1,18}),\\s*(\\d{1,9})\\)\\s*").matcher(text);
    if (!fields.matches()) {
      throw createSyntaxError(text);
    }
    long block = Long.parseLong(fields.group(1));
    int offset = Integer.parseInt(fields.group(2));
    if (block > MAX_BLOCK || offset > MAX_OFFSET) {
      throw createSyntaxError(text);
    }
    return Datum.of(
        new ByteWriter()
            .writeUint16((int) (block >> Short.SIZE))
            .writeUint16((int) block)
            .writeUint16(offset)
            .toArray());
  }

  @Override
  public int compare(Datum left, Datum right) {
    int order = Long.compare(getBlock(left), getBlock(right));
    return order != 0 ? order : Integer.compare(left.getUint16(4), right.getUint16(4));
  }
}

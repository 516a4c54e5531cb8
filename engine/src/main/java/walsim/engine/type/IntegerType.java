package walsim.engine.type;

import java.math.BigInteger;
import walsim.wal.ByteTextBuilder;

/** smallint, integer and bigint. */
final class IntegerType extends DataType {
  IntegerType(int oid, String name, int size) {
    super(oid, name, new TypeLayout(size, size), TypeCategory.INTEGER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    out.appendLong(value.toLong());
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    BigInteger value = Literals.parseInteger(Literals.stripSpaces(text), format);
    if (value == null) {
      // PostgreSQL detects an overflow before it reaches a stray character.
      String digits = text.replaceFirst("(?s)\\s*([-+]?\\d+).*", "$1");
      value = Literals.parseInteger(digits, format);
      if (value == null || value.bitLength() < Byte.SIZE * layout().length()) {
        throw createSyntaxError(text);
      }
    }
    if (value.bitLength() >= Byte.SIZE * layout().length()) {
      throw createOutOfRangeError(text);
    }
    return Datum.ofLong(value.longValue(), layout().length());
  }

  @Override
  public int compare(Datum left, Datum right) {
    return Long.compare(left.toLong(), right.toLong());
  }
}

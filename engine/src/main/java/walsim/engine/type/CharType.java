package walsim.engine.type;

import java.util.Arrays;
import walsim.wal.ByteTextBuilder;

/** "char", which is one byte. */
final class CharType extends DataType {
  CharType(int oid) {
    super(oid, "\"char\"", new TypeLayout(1, 1), TypeCategory.OTHER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int code = value.getUint8(0);
    if (code > Byte.MAX_VALUE && format.hasRule(TextRule.OCTAL_CHAR)) {
      out.append('\\').append(Integer.toOctalString(code));
      return true;
    }
    return format.encoding().appendUtf8(value.sliceCString(), out) || appendMarkedBytes(value, out);
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    if (format.hasRule(TextRule.OCTAL_CHAR) && text.matches("\\\\[0-7]{3}")) {
      return Datum.ofLong(Integer.parseInt(text.substring(1), 8), 1);
    }
    return Datum.of(Arrays.copyOf(format.encoding().encodeText(text), 1));
  }

  @Override
  public int compare(Datum left, Datum right) {
    return left.compareBytes(right);
  }
}

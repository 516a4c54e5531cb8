package walsim.engine.type;

import java.util.HexFormat;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** bit and bit varying: a bit count, and then bytes whose highest bit is first. */
final class BitStringType extends DataType {
  BitStringType(int oid, String name) {
    super(oid, name, TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.OTHER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int bitCount = value.getInt32(0);
    if (bitCount < 0 || Math.ceilDiv(bitCount, Byte.SIZE) != value.length() - Integer.BYTES) {
      throw createCorruptionError(bitCount + " bits are stored in " + value.length() + " bytes");
    }
    for (int index = 0; index < bitCount; index++) {
      out.appendByte('0' + (value.getUint8(Integer.BYTES + (index >> 3)) >> (~index & 7) & 1));
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    boolean isHex = text.regionMatches(true, 0, "x", 0, 1);
    int digitSize = isHex ? 4 : 1;
    int[] digits =
        text.substring(isHex || text.regionMatches(true, 0, "b", 0, 1) ? 1 : 0)
            .codePoints()
            .toArray();
    byte[] bytes = new byte[Math.ceilDiv(digits.length * digitSize, Byte.SIZE)];
    for (int index = 0; index < digits.length; index++) {
      if (!HexFormat.isHexDigit(digits[index])
          || HexFormat.fromHexDigit(digits[index]) >> digitSize != 0) {
        throw new SqlException(
            SqlState.INVALID_TEXT_REPRESENTATION,
            "\"%c\" is not a valid %s digit"
                .formatted(digits[index], isHex ? "hexadecimal" : "binary"));
      }
      int bit = index * digitSize;
      bytes[bit >> 3] |=
          (byte) (HexFormat.fromHexDigit(digits[index]) << (Byte.SIZE - digitSize - (bit & 7)));
    }
    return Datum.of(
        new ByteWriter().writeInt32(digits.length * digitSize).writeBytes(bytes).toArray());
  }

  @Override
  public int compare(Datum left, Datum right) {
    int order = left.sliceFrom(Integer.BYTES).compareBytes(right.sliceFrom(Integer.BYTES));
    return order != 0 ? order : Integer.compare(left.getInt32(0), right.getInt32(0));
  }
}

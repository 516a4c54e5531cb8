package walsim.engine.type;

import java.math.BigInteger;
import walsim.wal.ByteTextBuilder;

/** oid, xid, cid and their 64-bit forms. */
class UnsignedType extends DataType {
  private final boolean isOrdered;

  /** xid and cid have equality, which is that of their bytes, but no order. */
  UnsignedType(int oid, String name, int size, boolean isOrdered) {
    super(oid, name, new TypeLayout(size, size), TypeCategory.OTHER);
    this.isOrdered = isOrdered;
  }

  @Override
  public final boolean isComparable() {
    return isOrdered;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    if (layout().length() == Long.BYTES) {
      out.append(Long.toUnsignedString(value.getInt64(0)));
    } else {
      out.appendLong(Integer.toUnsignedLong(value.getInt32(0)));
    }
    return true;
  }

  /** A negative number wraps around. A leading zero means octal in some types and versions. */
  @Override
  public Datum parseText(String text, TextFormat format) {
    String number = Literals.stripSpaces(text);
    if (!number.matches("[+-]?(?:0|[1-9]\\d*+)")) {
      throw oid() == DataTypes.OID.oid() && !number.matches("(?s)[+-]?0.*")
          ? createSyntaxError(text)
          : Literals.createUnsupportedError(text, name(), "a decimal number without leading zeros");
    }
    // A longer number is out of range, and so is its prefix.
    var value = new BigInteger(number.substring(0, Math.min(number.length(), Long.SIZE)));
    if (value.bitLength() + (value.signum() < 0 ? 1 : 0) > Byte.SIZE * layout().length()) {
      throw createOutOfRangeError(text);
    }
    return Datum.ofLong(value.longValue(), layout().length());
  }

  @Override
  public final int compare(Datum left, Datum right) {
    // Sign extension preserves the unsigned order.
    return isOrdered
        ? Long.compareUnsigned(left.toLong(), right.toLong())
        : super.compare(left, right);
  }
}

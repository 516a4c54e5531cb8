package walsim.engine.type;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** inet and cidr: a family, a prefix length and an address. */
final class NetworkType extends DataType {
  private static final int PREFIX_LENGTH = 1;
  private static final int ADDRESS = 2;
  private static final int IPV4_FAMILY = 2;
  private static final int IPV6_FAMILY = 3;

  final boolean isCidr;

  NetworkType(int oid, boolean isCidr) {
    super(oid, isCidr ? "cidr" : "inet", TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.OTHER);
    this.isCidr = isCidr;
  }

  private Datum getAddress(Datum value) {
    int family = value.getUint8(0);
    int size = family == IPV4_FAMILY ? IpAddresses.IPV4_SIZE : IpAddresses.IPV6_SIZE;
    if ((family != IPV4_FAMILY && family != IPV6_FAMILY)
        || value.getUint8(PREFIX_LENGTH) > Byte.SIZE * size) {
      throw createCorruptionError(
          "the family is " + family + " and the prefix length " + value.getUint8(PREFIX_LENGTH));
    }
    return value.slice(ADDRESS, size);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    Datum address = getAddress(value);
    IpAddresses.appendAddress(address, out);
    if (isCidr || value.getUint8(PREFIX_LENGTH) != Byte.SIZE * address.length()) {
      out.append('/').appendLong(value.getUint8(PREFIX_LENGTH));
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    Matcher fields = Pattern.compile("([^/]*+)(?:/(\\d{1,3}))?").matcher(text);
    boolean isIpv6 = text.contains(":");
    byte[] parsed = fields.matches() ? IpAddresses.parseAddress(fields.group(1)) : null;
    int size = isIpv6 ? IpAddresses.IPV6_SIZE : IpAddresses.IPV4_SIZE;
    if (isCidr
        && (text.startsWith("0x")
            || (parsed != null && parsed.length < size && fields.group(2) == null))) {
      throw Literals.createUnsupportedError(
          text, name(), "an address and a prefix length, such as 10.1.0.0/16");
    }
    if (parsed == null || (isIpv6 && text.matches(".*/0\\d+"))) {
      throw createSyntaxError(text);
    }
    int prefixLength =
        fields.group(2) == null ? Byte.SIZE * size : Integer.parseInt(fields.group(2));
    if (prefixLength > Byte.SIZE * size || (!isCidr && prefixLength / Byte.SIZE > parsed.length)) {
      throw createSyntaxError(text);
    }
    byte[] address = Arrays.copyOf(parsed, size);
    int lowestSetBit = new BigInteger(1, address).getLowestSetBit();
    if (isCidr && lowestSetBit >= 0 && lowestSetBit < Byte.SIZE * size - prefixLength) {
      throw new SqlException(
          SqlState.INVALID_TEXT_REPRESENTATION,
          "invalid cidr value: \"" + text + "\"",
          "Value has bits set to right of mask.",
          false);
    }
    var out =
        new ByteWriter().writeUint8(isIpv6 ? IPV6_FAMILY : IPV4_FAMILY).writeUint8(prefixLength);
    return Datum.of(out.writeBytes(address).toArray());
  }

  /** Compares the families, the common network bits, the prefix lengths, and then all bits. */
  @Override
  public int compare(Datum left, Datum right) {
    Datum leftAddress = getAddress(left);
    Datum rightAddress = getAddress(right);
    int order = Integer.compare(leftAddress.length(), rightAddress.length());
    int bitCount = Math.min(left.getUint8(PREFIX_LENGTH), right.getUint8(PREFIX_LENGTH));
    for (int index = 0; order == 0 && bitCount > 0; index++, bitCount -= Byte.SIZE) {
      int shift = Math.max(0, Byte.SIZE - bitCount);
      order =
          Integer.compare(
              leftAddress.getUint8(index) >> shift, rightAddress.getUint8(index) >> shift);
    }
    return order != 0 ? order : left.compareBytes(right);
  }
}

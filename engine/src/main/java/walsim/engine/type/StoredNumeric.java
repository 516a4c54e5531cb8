package walsim.engine.type;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** A view of a numeric's stored form: a header, then digits in base 10000 (NumericData). */
final class StoredNumeric {
  static final int NAN = 0xC000;
  static final int POSITIVE_INFINITY = 0xD000;
  static final int NEGATIVE_INFINITY = 0xF000;
  static final int MAX_SCALE = 0x3FFF;

  /** The count of decimal digits in one stored digit. */
  static final int GROUP_SIZE = 4;

  private static final int BASE = 10_000;
  private static final int KIND_BITS = 0xC000;
  private static final int LONG_NEGATIVE = 0x4000;
  private static final int SHORT = 0x8000;
  private static final int SHORT_NEGATIVE = 0x2000;
  private static final int SHORT_SCALE_SHIFT = 7;
  private static final int SHORT_MAX = 0x3F;
  private static final int SHORT_WEIGHT_BITS = 0x7F;

  private final Datum value;
  private final int header;
  private final int digitsStart;
  private final int digitCount;
  private final boolean isNegative;
  private final int scale;

  /** The exponent, in base 10000, of the first digit. */
  private final int weight;

  StoredNumeric(Datum value) {
    this.value = value;
    header = value.getUint16(0);
    if ((header & SHORT) != 0) {
      isNegative = (header & SHORT_NEGATIVE) != 0;
      scale = header >> SHORT_SCALE_SHIFT & SHORT_MAX;
      weight = (byte) (header << 1) >> 1;
      digitsStart = Short.BYTES;
    } else {
      isNegative = (header & LONG_NEGATIVE) != 0;
      scale = header & MAX_SCALE;
      weight = (short) value.getUint16(Short.BYTES);
      digitsStart = 2 * Short.BYTES;
    }
    digitCount = (value.length() - digitsStart) / Short.BYTES;
  }

  /** Encodes a number whose scale is from 0 to {@link #MAX_SCALE}. */
  static Datum encodeDecimal(BigDecimal number) {
    int scale = number.scale();
    String digits = number.unscaledValue().abs() + "0".repeat(Math.floorMod(-scale, GROUP_SIZE));
    digits = "0".repeat(Math.floorMod(-digits.length(), GROUP_SIZE)) + digits;
    int[] groups = new int[digits.length() / GROUP_SIZE];
    int count = 0;
    for (int index = 0; index < groups.length; index++) {
      groups[index] = Integer.parseInt(digits, index * GROUP_SIZE, (index + 1) * GROUP_SIZE, 10);
      count = groups[index] == 0 ? count : index + 1;
    }
    int weight = count == 0 ? 0 : groups.length - 1 - Math.ceilDiv(scale, GROUP_SIZE);
    boolean isNegative = number.signum() < 0;
    var out = new ByteWriter();
    if (scale <= SHORT_MAX && weight <= SHORT_MAX && weight >= ~SHORT_MAX) {
      out.writeUint16(
          SHORT
              | (isNegative ? SHORT_NEGATIVE : 0)
              | scale << SHORT_SCALE_SHIFT
              | (weight & SHORT_WEIGHT_BITS));
    } else {
      out.writeUint16((isNegative ? LONG_NEGATIVE : 0) | scale).writeUint16(weight);
    }
    return Datum.of(out.writeUint16Array(Arrays.copyOf(groups, count)).toArray());
  }

  boolean isFinite() {
    return (header & KIND_BITS) != KIND_BITS;
  }

  /** Returns the NaN or infinity of a value that is not finite. */
  double getSpecialValue() {
    return switch (header) {
      case NAN -> Double.NaN;
      case POSITIVE_INFINITY -> Double.POSITIVE_INFINITY;
      case NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> throw new CorruptDataException("the numeric header " + header + " is invalid");
    };
  }

  /** Returns the digit that is multiplied by 10000 to the power of {@code exponent}. */
  private int getDigit(int exponent) {
    int index = weight - exponent;
    if (index < 0 || index >= digitCount) {
      return 0;
    }
    int digit = value.getUint16(digitsStart + Short.BYTES * index);
    if (digit >= BASE) {
      throw new CorruptDataException("the numeric digit " + digit + " exceeds " + (BASE - 1));
    }
    return digit;
  }

  void appendText(ByteTextBuilder out) {
    if (!isFinite()) {
      out.append(Double.toString(getSpecialValue()));
      return;
    }
    if (isNegative) {
      out.append('-');
    }
    out.appendLong(getDigit(Math.max(0, weight)));
    for (int exponent = weight - 1; exponent >= 0; exponent--) {
      out.appendPadded(getDigit(exponent), GROUP_SIZE, '0');
    }
    if (scale > 0) {
      int end = out.append('.').length() + scale;
      for (int exponent = -1; out.length() < end; exponent--) {
        out.appendPadded(getDigit(exponent), GROUP_SIZE, '0');
      }
      out.truncate(end);
    }
  }

  /** Appends the digit count, weight, sign, scale and digits (numeric_send). */
  void appendBinary(ByteTextBuilder out) {
    int sign = !isFinite() ? header : isNegative ? LONG_NEGATIVE : 0;
    for (int field : new int[] {digitCount, weight, sign, scale}) {
      BinaryFormat.appendInteger(field, Short.BYTES, out);
    }
    for (int index = 0; index < digitCount; index++) {
      BinaryFormat.appendInteger(getDigit(weight - index), Short.BYTES, out);
    }
  }

  /** Reads the form of {@link #appendBinary}, and drops the digits that its scale hides. */
  static Datum parseBinary(ByteBuffer input) {
    int digitCount = input.getChar();
    int weight = input.getShort();
    int sign = input.getChar();
    int scale = input.getChar();
    boolean isSpecial = sign == NAN || sign == POSITIVE_INFINITY || sign == NEGATIVE_INFINITY;
    if (!isSpecial && sign != 0 && sign != LONG_NEGATIVE) {
      throw BinaryFormat.createFormatError("invalid sign in external \"numeric\" value");
    }
    if (scale > MAX_SCALE) {
      throw BinaryFormat.createFormatError("invalid scale in external \"numeric\" value");
    }
    var stored = new ByteWriter().writeUint16(sign | scale).writeUint16(weight);
    for (int index = 0; index < digitCount; index++) {
      int digit = input.getChar();
      if (digit >= BASE) {
        throw BinaryFormat.createFormatError("invalid digit in external \"numeric\" value");
      }
      stored.writeUint16(digit);
    }
    return isSpecial
        ? Datum.ofLong(sign, Short.BYTES)
        : encodeDecimal(new StoredNumeric(Datum.of(stored.toArray())).toDecimal());
  }

  BigDecimal toDecimal() {
    int lowest = -Math.ceilDiv(scale, GROUP_SIZE);
    if (weight - lowest < Long.BYTES / Short.BYTES) {
      long unscaled = 0;
      for (int exponent = weight; exponent >= lowest; exponent--) {
        unscaled = unscaled * BASE + getDigit(exponent);
      }
      return BigDecimal.valueOf(isNegative ? -unscaled : unscaled, -lowest * GROUP_SIZE)
          .setScale(scale, RoundingMode.DOWN);
    }
    var text = new ByteTextBuilder();
    appendText(text);
    return new BigDecimal(text.toString());
  }

  int compareTo(StoredNumeric other) {
    int order = Double.compare(getRank(), other.getRank());
    if (order != 0 || !isFinite() || digitCount == 0) {
      return order;
    }
    order = Integer.compare(weight, other.weight);
    for (int index = 0; order == 0 && index < Math.max(digitCount, other.digitCount); index++) {
      order = Integer.compare(getDigit(weight - index), other.getDigit(weight - index));
    }
    return isNegative ? -order : order;
  }

  /** The sign of a finite value, or else the value. */
  private double getRank() {
    if (!isFinite()) {
      return getSpecialValue();
    }
    return digitCount == 0 ? 0 : isNegative ? -1 : 1;
  }
}

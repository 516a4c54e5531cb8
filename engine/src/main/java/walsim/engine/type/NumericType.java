package walsim.engine.type;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import walsim.wal.ByteTextBuilder;

/** numeric. */
final class NumericType extends DataType {

  NumericType(int oid) {
    super(oid, "numeric", TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.NUMERIC);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    new StoredNumeric(value).appendText(out);
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    String number = Literals.stripSpaces(text).toLowerCase(Locale.ROOT);
    return switch (number) {
      case "nan" -> NumericValue.ofDouble(Double.NaN).toDatum();
      case "inf", "+inf", "infinity", "+infinity" ->
          NumericValue.ofDouble(Double.POSITIVE_INFINITY).toDatum();
      case "-inf", "-infinity" -> NumericValue.ofDouble(Double.NEGATIVE_INFINITY).toDatum();
      default -> NumericValue.of(parseFinite(number, text, format)).toDatum();
    };
  }

  private BigDecimal parseFinite(String number, String text, TextFormat format) {
    if (number.length() > Literals.MAX_NUMBER_LENGTH) {
      throw NumericValue.createOverflowError();
    }
    BigInteger integer = Literals.parseInteger(number, format);
    if (integer != null) {
      return new BigDecimal(integer);
    }
    String digits =
        format.hasRule(TextRule.NON_DECIMAL_INPUT)
            ? Literals.removeDigitSeparators(number)
            : number;
    if (!Literals.isDecimal(digits)) {
      throw createSyntaxError(text);
    }
    try {
      return new BigDecimal(digits);
    } catch (NumberFormatException _) {
      throw NumericValue.createOverflowError();
    }
  }

  @Override
  public int compare(Datum left, Datum right) {
    return new StoredNumeric(left).compareTo(new StoredNumeric(right));
  }
}

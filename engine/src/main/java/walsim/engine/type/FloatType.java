package walsim.engine.type;

import java.util.Locale;
import java.util.regex.Pattern;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;

/** real and double precision. */
final class FloatType extends DataType {
  FloatType(int oid, String name, int size) {
    super(oid, name, new TypeLayout(size, size), TypeCategory.FLOAT);
  }

  private boolean isSingle() {
    return layout().length() == Float.BYTES;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    FloatText.appendFloat(value.toDouble(), isSingle(), out);
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    String number = Literals.stripSpaces(text).toLowerCase(Locale.ROOT);
    double value =
        switch (number) {
          case "nan", "+nan", "-nan" -> Double.NaN;
          case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
          case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
          default -> parseFinite(number, text);
        };
    return isSingle() ? Datum.ofFloat((float) value) : Datum.ofDouble(value);
  }

  private double parseFinite(String number, String text) {
    boolean isHex = Patterns.HEX.matcher(number).matches();
    if (!isHex && !Literals.isDecimal(number)) {
      throw createSyntaxError(text);
    }
    String literal = isHex && !number.contains("p") ? number + "p0" : number;
    double value = isSingle() ? Float.parseFloat(literal) : Double.parseDouble(literal);
    if (Double.isInfinite(value) || (value == 0 && !Patterns.ZERO.matcher(number).matches())) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
          "\"" + Literals.stripSpaces(text) + "\" is out of range for type " + name());
    }
    return value;
  }

  /** NaN equals itself and is greater than every number; the two zeros are equal. */
  @Override
  public int compare(Datum left, Datum right) {
    return Double.compare(left.toDouble() + 0.0, right.toDouble() + 0.0);
  }

  /** A holder class, so that output alone compiles no pattern. */
  private static final class Patterns {
    static final Pattern HEX =
        Pattern.compile("[+-]?0x(?:[\\da-f]++\\.?[\\da-f]*+|\\.[\\da-f]++)(?:p[+-]?\\d++)?");
    static final Pattern ZERO = Pattern.compile("[+-]?(?:[0.]++(?:e.*)?|0x[0.]++(?:p.*)?)");
  }
}

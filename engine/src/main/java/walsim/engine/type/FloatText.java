package walsim.engine.type;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import walsim.wal.ByteTextBuilder;

/** Prints a float with the fewest digits that identify it (float_to_shortest_decimal). */
final class FloatText {
  private static final int MIN_FIXED_EXPONENT = -4;
  private static final int MAX_FIXED_DOUBLE_EXPONENT = 14;
  private static final int MAX_FIXED_FLOAT_EXPONENT = 5;

  /** Above this, no short decimal is exactly halfway between two floats. */
  private static final double MAX_MIDPOINT = 1e41;

  private FloatText() {}

  /** {@code isSingle} says that {@code value} is a widened real. */
  static void appendFloat(double value, boolean isSingle, ByteTextBuilder out) {
    if (!Double.isFinite(value)) {
      out.append(Double.toString(value));
      return;
    }
    if (Double.doubleToRawLongBits(value) < 0) {
      out.append('-');
    }
    double magnitude = Math.abs(value);
    if (magnitude == 0) {
      out.append('0');
      return;
    }
    String text = isSingle ? Float.toString((float) magnitude) : Double.toString(magnitude);
    // The JDK may choose a midpoint between floats, and prints two digits where one is enough.
    if (magnitude < (isSingle ? Float.MIN_NORMAL : Double.MIN_NORMAL)
        || (magnitude >= (isSingle ? 0x1p24 : 0x1p53) && magnitude < MAX_MIDPOINT)) {
      text = findShortestDecimal(magnitude, isSingle, new BigDecimal(text)).toString();
    }
    appendDecimal(text, isSingle ? MAX_FIXED_FLOAT_EXPONENT : MAX_FIXED_DOUBLE_EXPONENT, out);
  }

  /** Returns the shortest decimal strictly between the midpoints to the neighbouring floats. */
  private static BigDecimal findShortestDecimal(
      double value, boolean isSingle, BigDecimal estimate) {
    var exact = new BigDecimal(value);
    BigDecimal twiceLow =
        exact.add(new BigDecimal(isSingle ? Math.nextDown((float) value) : Math.nextDown(value)));
    BigDecimal twiceHigh =
        exact.add(exact).add(new BigDecimal(isSingle ? Math.ulp((float) value) : Math.ulp(value)));
    for (int precision = Math.max(1, estimate.stripTrailingZeros().precision() - 1);
        ;
        precision++) {
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal candidate = exact.round(new MathContext(precision, mode));
        BigDecimal twice = candidate.add(candidate);
        if (twice.compareTo(twiceLow) > 0 && twice.compareTo(twiceHigh) < 0) {
          return candidate;
        }
      }
    }
  }

  /** Converts a positive number from Java's notation to PostgreSQL's. */
  private static void appendDecimal(String text, int maxFixedExponent, ByteTextBuilder out) {
    int marker = text.indexOf('E');
    int end = marker < 0 ? text.length() : marker;
    int point = text.indexOf('.') < 0 ? end : text.indexOf('.');
    int first = 0;
    while (text.charAt(first) <= '0') {
      first++;
    }
    int last = end - 1;
    while (text.charAt(last) <= '0') {
      last--;
    }
    int exponent = first < point ? point - first - 1 : point - first;
    exponent += marker < 0 ? 0 : Integer.parseInt(text, marker + 1, text.length(), 10);
    boolean isFixed = exponent >= MIN_FIXED_EXPONENT && exponent <= maxFixedExponent;
    int integerDigitCount = isFixed ? exponent + 1 : 1;
    if (integerDigitCount <= 0) {
      out.append("0.").append("0".repeat(-integerDigitCount));
    }
    int digitCount = 0;
    for (int index = first; index <= last || digitCount < integerDigitCount; index++) {
      if (index != point) {
        if (digitCount == integerDigitCount && digitCount > 0) {
          out.append('.');
        }
        out.append(index <= last ? text.charAt(index) : '0');
        digitCount++;
      }
    }
    if (!isFixed) {
      out.append(exponent < 0 ? "e-" : "e+").appendPadded(Math.abs(exponent), 2, '0');
    }
  }
}

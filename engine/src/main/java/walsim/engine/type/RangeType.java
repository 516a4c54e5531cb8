package walsim.engine.type;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** A range type. A value has the type's OID, the finite bounds, and a byte of flags. */
final class RangeType extends DerivedType {
  /** Whether values are stored in the form [lower,upper), as those of integers and dates are. */
  private final boolean isDiscrete;

  RangeType(int oid, String name, DataType subtype, boolean isDiscrete) {
    super(oid, name, subtype.layout().getContainerLayout(), TypeCategory.OTHER, subtype);
    this.isDiscrete = isDiscrete;
  }

  private RangeValue readRange(Datum value) {
    return new RangeValue.Reader(value, Integer.BYTES, component.layout())
        .readRange(value.getUint8(value.length() - 1));
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    return appendRange(readRange(value), format, out);
  }

  boolean appendRange(RangeValue range, TextFormat format, ByteTextBuilder out) {
    if (range.isEmpty()) {
      out.append("empty");
      return true;
    }
    boolean isExact =
        appendBound(range.lower(), format, out.append(range.includesLower() ? '[' : '('));
    isExact &= appendBound(range.upper(), format, out.append(','));
    out.append(range.includesUpper() ? ']' : ')');
    return isExact;
  }

  private boolean appendBound(@Nullable Datum bound, TextFormat format, ByteTextBuilder out) {
    return bound == null || ElementQuoting.RANGE_BOUND.appendValue(component, bound, format, out);
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var scanner = new LiteralScanner(text, "range");
    RangeValue range = parseRange(scanner, format);
    scanner.requireEnd();
    var out = new ByteWriter().writeInt32(oid());
    range.writeBounds(component.layout(), out);
    return Datum.of(out.writeUint8(range.flags()).toArray());
  }

  RangeValue parseRange(LiteralScanner scanner, TextFormat format) {
    if (scanner.skipSpaces().acceptToken("empty")) {
      return RangeValue.EMPTY;
    }
    boolean includesLower = scanner.acceptToken("[");
    if (!includesLower) {
      scanner.requireToken("(");
    }
    String lowerText = scanner.readField(",)]");
    scanner.requireToken(",");
    String upperText = scanner.readField(",)]");
    boolean includesUpper = scanner.acceptToken("]");
    if (!includesUpper) {
      scanner.requireToken(")");
    }
    Datum lower = lowerText == null ? null : component.parseText(lowerText, format);
    Datum upper = upperText == null ? null : component.parseText(upperText, format);
    RangeValue range = createRange(lower, includesLower, upper, includesUpper);
    if (!isDiscrete || range.isEmpty()) {
      return range;
    }
    boolean movesLower = !includesLower && isFinite(lower);
    boolean movesUpper = includesUpper && isFinite(upper);
    return createRange(
        lower != null && movesLower ? increment(lower) : lower,
        includesLower || movesLower,
        upper != null && movesUpper ? increment(upper) : upper,
        includesUpper && !movesUpper);
  }

  private RangeValue createRange(
      @Nullable Datum lower, boolean includesLower, @Nullable Datum upper, boolean includesUpper) {
    int order = lower == null || upper == null ? -1 : component.compare(lower, upper);
    if (order > 0) {
      throw new SqlException(
          SqlState.DATA_EXCEPTION,
          "range lower bound must be less than or equal to range upper bound");
    }
    return order == 0 && !(includesLower && includesUpper)
        ? RangeValue.EMPTY
        : RangeValue.of(lower, includesLower, upper, includesUpper);
  }

  private boolean isFinite(@Nullable Datum bound) {
    return bound != null
        && !(component instanceof DateType && DateTimes.isInfiniteDate(bound.getInt32(0)));
  }

  private Datum increment(Datum bound) {
    long value = bound.toLong();
    Datum next =
        Datum.ofLong(
            component instanceof DateType ? DateTimes.addDays((int) value, 1) : value + 1,
            bound.length());
    if (next.toLong() < value) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE, component.name() + " out of range");
    }
    return next;
  }

  @Override
  public int compare(Datum left, Datum right) {
    return compareRanges(readRange(left), readRange(right));
  }

  int compareRanges(RangeValue left, RangeValue right) {
    if (left.isEmpty() || right.isEmpty()) {
      return Boolean.compare(right.isEmpty(), left.isEmpty());
    }
    Datum leftLower = left.lower();
    Datum rightLower = right.lower();
    int order =
        leftLower == null || rightLower == null
            ? Boolean.compare(rightLower == null, leftLower == null)
            : component.compare(leftLower, rightLower);
    order = order != 0 ? order : Boolean.compare(right.includesLower(), left.includesLower());
    return order != 0 ? order : compareUpperBounds(left, right);
  }

  private int compareUpperBounds(RangeValue left, RangeValue right) {
    int order = component.compareNullsLast(left.upper(), right.upper());
    return order != 0 ? order : Boolean.compare(left.includesUpper(), right.includesUpper());
  }

  /** Returns the union of two sorted, non-empty ranges, or null if there is a gap between them. */
  @Nullable RangeValue mergeRanges(RangeValue first, RangeValue second) {
    Datum end = first.upper();
    Datum start = second.lower();
    int order = end == null || start == null ? 1 : component.compare(end, start);
    if (order < 0 || (order == 0 && !first.includesUpper() && !second.includesLower())) {
      return null;
    }
    RangeValue last = compareUpperBounds(first, second) > 0 ? first : second;
    return RangeValue.of(first.lower(), first.includesLower(), last.upper(), last.includesUpper());
  }
}

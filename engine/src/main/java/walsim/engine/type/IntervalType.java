package walsim.engine.type;

import static walsim.engine.type.IntervalValue.MONTHS_PER_YEAR;

import walsim.wal.ByteTextBuilder;

/** interval, in the output style postgres. */
final class IntervalType extends DataType {
  IntervalType(int oid) {
    super(oid, "interval", new TypeLayout(16, 8), TypeCategory.INTERVAL);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    var interval = IntervalValue.of(value);
    if (!interval.isFinite() && format.hasRule(TextRule.INFINITE_INTERVALS)) {
      DateTimeText.appendInfinity(interval.micros(), out);
      return true;
    }
    int previous = appendField(interval.months() / MONTHS_PER_YEAR, " year", 0, out);
    previous = appendField(interval.months() % MONTHS_PER_YEAR, " mon", previous, out);
    previous = appendField(interval.days(), " day", previous, out);
    if (previous == 0 || interval.micros() != 0) {
      appendSeparator(previous, interval.micros(), out);
      DateTimeText.appendTime(interval.micros(), out.appendIf(interval.micros() < 0, "-"));
    }
    return true;
  }

  /** Appends a field unless it is zero. Returns the last field that was appended, or 0. */
  private static int appendField(int field, String unit, int previous, ByteTextBuilder out) {
    if (field == 0) {
      return previous;
    }
    appendSeparator(previous, field, out);
    out.appendLong(field).append(unit).appendIf(field != 1, "s");
    return field;
  }

  private static void appendSeparator(int previous, long field, ByteTextBuilder out) {
    out.appendIf(previous != 0, " ").appendIf(previous < 0 && field > 0, "+");
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    return new IntervalParser(text, format).parseInterval().toDatum();
  }

  @Override
  public int compare(Datum left, Datum right) {
    return IntervalValue.of(left).compareTo(IntervalValue.of(right));
  }
}

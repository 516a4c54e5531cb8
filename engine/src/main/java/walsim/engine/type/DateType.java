package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** date. */
final class DateType extends DataType {
  DateType(int oid) {
    super(oid, "date", new TypeLayout(4, 4), TypeCategory.DATETIME);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int date = value.getInt32(0);
    if (DateTimes.isInfiniteDate(date)) {
      DateTimeText.appendInfinity(date, out);
    } else if (DateTimes.isValidDate(date)) {
      out.appendIf(DateTimeText.appendDate(date, out), " BC");
    } else {
      throw createCorruptionError("day " + date + " is out of range");
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var literal = new DateTimeLiteral(text, name());
    if (literal.getInfinitySign() != 0) {
      return Datum.ofLong(
          literal.getInfinitySign() < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE, Integer.BYTES);
    }
    if (!DateTimes.isValidDate(literal.requireDate())) {
      throw DateTimes.createOverflowError("date out of range: \"" + text + "\"");
    }
    return Datum.ofLong(literal.requireDate(), Integer.BYTES);
  }

  @Override
  public int compare(Datum left, Datum right) {
    return Integer.compare(left.getInt32(0), right.getInt32(0));
  }
}

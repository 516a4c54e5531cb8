package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_DAY;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;

import walsim.wal.ByteTextBuilder;

/** timestamp and timestamptz. */
final class TimestampType extends DataType {
  private final boolean hasZone;

  TimestampType(int oid, boolean hasZone) {
    super(
        oid,
        hasZone ? "timestamp with time zone" : "timestamp without time zone",
        new TypeLayout(8, 8),
        TypeCategory.DATETIME);
    this.hasZone = hasZone;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    long timestamp = value.getInt64(0);
    if (DateTimes.isInfiniteTimestamp(timestamp)) {
      DateTimeText.appendInfinity(timestamp, out);
      return true;
    }
    if (!DateTimes.isValidTimestamp(timestamp)) {
      throw createCorruptionError("microsecond " + timestamp + " is out of range");
    }
    int offset = hasZone ? DateTimes.getOffsetAtInstant(timestamp, format.timeZone()) : 0;
    long local = timestamp + offset * MICROS_PER_SECOND;
    boolean isBc = DateTimeText.appendDate(Math.floorDiv(local, MICROS_PER_DAY), out);
    DateTimeText.appendTime(Math.floorMod(local, MICROS_PER_DAY), out.append(' '));
    if (hasZone) {
      DateTimeText.appendOffset(offset, out);
    }
    out.appendIf(isBc, " BC");
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var literal = new DateTimeLiteral(text, hasZone ? name() : "timestamp");
    if (literal.getInfinitySign() != 0) {
      return Datum.ofLong(
          literal.getInfinitySign() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE, Long.BYTES);
    }
    // The limit only prevents an overflow: it is beyond the last timestamp.
    long limit = Long.MAX_VALUE / MICROS_PER_DAY - 2;
    long timestamp =
        Math.clamp(literal.requireDate(), -limit, limit) * MICROS_PER_DAY + literal.getTime();
    if (hasZone) {
      timestamp -=
          DateTimes.getOffsetAtLocalTime(timestamp, literal.getZone(format)) * MICROS_PER_SECOND;
    }
    if (!DateTimes.isValidTimestamp(timestamp)) {
      throw DateTimes.createOverflowError("timestamp out of range: \"" + text + "\"");
    }
    return Datum.ofLong(timestamp, Long.BYTES);
  }

  @Override
  public int compare(Datum left, Datum right) {
    return Long.compare(left.getInt64(0), right.getInt64(0));
  }
}

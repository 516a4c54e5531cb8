package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_DAY;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;

import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** time, and timetz, which also stores its offset in seconds west of UTC. */
final class TimeType extends DataType {
  private final boolean hasZone;

  TimeType(int oid, boolean hasZone) {
    super(
        oid,
        hasZone ? "time with time zone" : "time without time zone",
        new TypeLayout(hasZone ? 12 : 8, 8),
        TypeCategory.OTHER);
    this.hasZone = hasZone;
  }

  private int getSecondsWest(Datum value) {
    return hasZone ? value.getInt32(Long.BYTES) : 0;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    long micros = value.getInt64(0);
    int secondsWest = getSecondsWest(value);
    if (micros < 0
        || micros > MICROS_PER_DAY
        || Math.abs((long) secondsWest) > 4 * DateTimes.SECONDS_PER_DAY) {
      throw createCorruptionError(
          "microsecond " + micros + " or offset " + secondsWest + " is out of range");
    }
    DateTimeText.appendTime(micros, out);
    if (hasZone) {
      DateTimeText.appendOffset(-secondsWest, out);
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var literal = new DateTimeLiteral(text, hasZone ? name() : "time");
    var out = new ByteWriter().writeInt64(literal.requireTime());
    if (hasZone) {
      out.writeInt32(-literal.requireFixedOffset(format));
    }
    return Datum.of(out.toArray());
  }

  @Override
  public int compare(Datum left, Datum right) {
    int order =
        Long.compare(
            left.getInt64(0) + getSecondsWest(left) * MICROS_PER_SECOND,
            right.getInt64(0) + getSecondsWest(right) * MICROS_PER_SECOND);
    return order != 0 ? order : Integer.compare(getSecondsWest(left), getSecondsWest(right));
  }
}

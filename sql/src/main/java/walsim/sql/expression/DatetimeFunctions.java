package walsim.sql.expression;

import static walsim.engine.type.DataTypes.DATE;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.INTERVAL;
import static walsim.engine.type.DataTypes.NUMERIC;
import static walsim.engine.type.DataTypes.TEXT;
import static walsim.engine.type.DataTypes.TIMESTAMP;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DateTimes;
import walsim.engine.type.Datum;
import walsim.engine.type.IntervalValue;

/** The casts, functions and operators of dates, timestamps and intervals. */
public final class DatetimeFunctions {
  private static final List<DataType> DATETIMES = List.of(DATE, TIMESTAMP, TIMESTAMPTZ);

  private DatetimeFunctions() {}

  /** Casts among date, timestamp and timestamptz. */
  public static Datum convertDatetime(Datum value, DataType source, DataType target, ZoneId zone) {
    if (source.equals(target)) {
      return value;
    }
    long local = value.toLong();
    if (!source.equals(TIMESTAMP)) {
      local =
          source.equals(DATE)
              ? DateTimes.convertDateToTimestamp((int) local)
              : DateTimes.convertToLocal(local, zone);
    }
    if (target.equals(DATE)) {
      return Datum.ofLong(DateTimes.convertTimestampToDate(local), Integer.BYTES);
    }
    return Datum.ofLong(
        target.equals(TIMESTAMP) ? local : DateTimes.convertToInstant(local, zone), Long.BYTES);
  }

  static List<Overload> listOverloads(String name) {
    return switch (name) {
      case "+" -> listAdditions();
      case "-" -> listSubtractions();
      case "*" ->
          withCommutator(
              Overload.of(
                  INTERVAL,
                  FLOAT8,
                  INTERVAL,
                  (values, _) -> getInterval(values, 0).multiply(getFactor(values[1])).toDatum()));
      case "/" ->
          List.of(
              Overload.of(
                  INTERVAL,
                  FLOAT8,
                  INTERVAL,
                  (values, _) -> getInterval(values, 0).divide(values[1].toDouble()).toDatum()));
      case "timezone" ->
          List.of(createZoneShift(TIMESTAMP, TIMESTAMPTZ), createZoneShift(TIMESTAMPTZ, TIMESTAMP));
      case "date_trunc" ->
          List.of(
              createTruncation(TIMESTAMP),
              createTruncation(TIMESTAMPTZ),
              Overload.ofUnsupported("date_trunc of an interval", INTERVAL, TEXT, INTERVAL));
      case "extract" ->
          List.of(
              createExtraction(DATE),
              createExtraction(TIMESTAMP),
              createExtraction(TIMESTAMPTZ),
              Overload.of(
                  TEXT,
                  INTERVAL,
                  NUMERIC,
                  (values, context) ->
                      DatetimeFields.extractEpoch(
                              context.decodeText(values[0]), getInterval(values, 1))
                          .toDatum()));
      default -> List.of();
    };
  }

  private static List<Overload> listAdditions() {
    var overloads = new ArrayList<>(withCommutator(createDayShift(1)));
    for (DataType type : DATETIMES) {
      overloads.addAll(withCommutator(createIntervalShift(type, false)));
    }
    overloads.add(
        Overload.of(
            INTERVAL,
            INTERVAL,
            INTERVAL,
            (values, _) -> getInterval(values, 0).add(getInterval(values, 1)).toDatum()));
    return overloads;
  }

  private static List<Overload> listSubtractions() {
    var overloads = new ArrayList<>(List.of(createDayShift(-1)));
    for (DataType type : DATETIMES) {
      overloads.add(createIntervalShift(type, true));
      overloads.add(
          type.equals(DATE)
              ? Overload.of(DATE, DATE, INT4, DatetimeFunctions::subtractDates)
              : Overload.of(type, type, INTERVAL, DatetimeFunctions::subtractTimestamps));
    }
    overloads.add(
        Overload.of(
            INTERVAL,
            INTERVAL,
            INTERVAL,
            (values, _) -> getInterval(values, 0).subtract(getInterval(values, 1)).toDatum()));
    overloads.add(
        Overload.of(INTERVAL, INTERVAL, (values, _) -> getInterval(values, 0).negate().toDatum()));
    return overloads;
  }

  private static List<Overload> withCommutator(Overload overload) {
    return List.of(
        overload,
        new Overload(
            overload.parameters().reversed(),
            overload.result(),
            (values, context) ->
                overload.body().apply(new Datum[] {values[1], values[0]}, context)));
  }

  /** An infinite factor is an error before PostgreSQL 17, and gives an infinite interval since. */
  private static double getFactor(Datum value) {
    if (Double.isInfinite(value.toDouble())) {
      throw createUnsupportedError("multiplying an interval by infinity");
    }
    return value.toDouble();
  }

  private static IntervalValue getInterval(Datum[] values, int index) {
    return IntervalValue.of(values[index]);
  }

  private static Overload createDayShift(int sign) {
    return Overload.of(
        DATE,
        INT4,
        DATE,
        (values, _) ->
            Datum.ofLong(
                DateTimes.addDays((int) values[0].toLong(), sign * values[1].toLong()),
                Integer.BYTES));
  }

  private static Overload createIntervalShift(DataType type, boolean isSubtraction) {
    DataType result = type.equals(DATE) ? TIMESTAMP : type;
    return Overload.of(
        type,
        INTERVAL,
        result,
        (values, context) -> {
          ZoneId zone = type.equals(TIMESTAMPTZ) ? context.format().timeZone() : ZoneOffset.UTC;
          long timestamp = convertDatetime(values[0], type, result, zone).toLong();
          IntervalValue interval = getInterval(values, 1);
          return Datum.ofLong(
              DateTimes.addInterval(timestamp, isSubtraction ? interval.negate() : interval, zone),
              Long.BYTES);
        });
  }

  /**
   * With an infinite operand it is an error before PostgreSQL 17, and an infinite interval since.
   */
  private static Datum subtractTimestamps(Datum[] values, CallContext context) {
    if (DateTimes.isInfiniteTimestamp(values[0].toLong())
        || DateTimes.isInfiniteTimestamp(values[1].toLong())) {
      throw createUnsupportedError("subtracting infinite timestamps");
    }
    return DateTimes.subtractTimestamps(values[0].toLong(), values[1].toLong()).toDatum();
  }

  private static Datum subtractDates(Datum[] values, CallContext context) {
    if (DateTimes.isInfiniteDate((int) values[0].toLong())
        || DateTimes.isInfiniteDate((int) values[1].toLong())) {
      throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "cannot subtract infinite dates");
    }
    return Datum.ofLong(values[0].toLong() - values[1].toLong(), Integer.BYTES);
  }

  /** AT TIME ZONE. Abbreviations and offsets mean something else to PostgreSQL than to Java. */
  private static Overload createZoneShift(DataType source, DataType target) {
    var regions = ZoneId.getAvailableZoneIds();
    return Overload.of(
        TEXT,
        source,
        target,
        (values, context) -> {
          String name = context.decodeText(values[0]);
          boolean isUtc = name.equalsIgnoreCase("UTC");
          if (!isUtc && !(name.contains("/") && regions.contains(name))) {
            throw createUnsupportedError(
                "the time zone \"" + name + "\"", "use UTC or a name such as Europe/Paris");
          }
          return convertDatetime(
              values[1], source, target, isUtc ? ZoneOffset.UTC : ZoneId.of(name));
        });
  }

  private static Overload createTruncation(DataType type) {
    return Overload.of(
        TEXT,
        type,
        type,
        (values, context) -> {
          ZoneId zone = type.equals(TIMESTAMPTZ) ? context.format().timeZone() : ZoneOffset.UTC;
          String unit = context.decodeText(values[0]);
          return Datum.ofLong(
              DatetimeFields.truncateTimestamp(unit, values[1].toLong(), zone), Long.BYTES);
        });
  }

  private static Overload createExtraction(DataType type) {
    return Overload.of(
        TEXT,
        type,
        NUMERIC,
        (values, context) -> {
          ZoneId zone = type.equals(TIMESTAMPTZ) ? context.format().timeZone() : ZoneOffset.UTC;
          long timestamp =
              type.equals(DATE)
                  ? DateTimes.convertDateToTimestamp((int) values[1].toLong())
                  : values[1].toLong();
          return DatetimeFields.extractField(
                  context.decodeText(values[0]), timestamp, zone, !type.equals(DATE))
              .toDatum();
        });
  }
}

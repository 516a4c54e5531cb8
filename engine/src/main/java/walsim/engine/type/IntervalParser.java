package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_DAY;
import static walsim.engine.type.DateTimes.MICROS_PER_HOUR;
import static walsim.engine.type.DateTimes.MICROS_PER_MINUTE;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;

import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * Parses one interval literal: quantities with units and a time (DecodeInterval), or ISO 8601 with
 * designators. It refuses the other forms with 0A000.
 */
final class IntervalParser {
  private static final String NUMBER = "([+-]?\\d{1,30}(?:\\.\\d{1,30})?)";
  private static final Pattern QUANTITY =
      Pattern.compile(NUMBER + "(?: *([a-z]++)|$| (?=[+-]?\\d+:))(?: +|$|(?<![a-z]{2})(?=\\d))");
  private static final Pattern TIME =
      Pattern.compile("([+-]?)(\\d{1,30}):(\\d\\d?)(?::(\\d\\d?)(\\.\\d{1,30})?)?(?: +|$)");
  private static final Pattern ISO_8601 =
      Pattern.compile(
          "P(?=.)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?"
              .replace("#", NUMBER.replace("+-", "-")));
  private static final List<Unit> ISO_8601_UNITS =
      List.of(Unit.YEAR, Unit.MONTH, Unit.WEEK, Unit.DAY, Unit.HOUR, Unit.MINUTE, Unit.SECOND);

  private enum Unit {
    MICROSECOND(0, 0, 1, "us|usecs?|useconds?|microseconds?"),
    MILLISECOND(0, 0, 1000, "ms|msecs?|mseconds?|milliseconds?"),
    SECOND(0, 0, MICROS_PER_SECOND, "s|secs?|seconds?"),
    MINUTE(0, 0, MICROS_PER_MINUTE, "m|mins?|minutes?"),
    HOUR(0, 0, MICROS_PER_HOUR, "h|hrs?|hours?"),
    DAY(0, 1, 0, "d|days?"),
    WEEK(0, 7, 0, "w|weeks?"),
    MONTH(1, 0, 0, "mons?|months?"),
    YEAR(12, 0, 0, "y|yrs?|years?"),
    DECADE(120, 0, 0, "decs?|decades?"),
    CENTURY(1200, 0, 0, "c|cent|century|centuries"),
    MILLENNIUM(12_000, 0, 0, "mils?|millennium|millennia");

    final int months;
    final int days;
    final long micros;
    final String namePattern;

    Unit(int months, int days, long micros, String namePattern) {
      this.months = months;
      this.days = days;
      this.micros = micros;
      this.namePattern = namePattern;
    }
  }

  private final String text;
  private final TextFormat format;
  private final Set<Unit> usedUnits = EnumSet.noneOf(Unit.class);
  private long months;
  private int days;
  private long micros;

  IntervalParser(String text, TextFormat format) {
    this.text = text;
    this.format = format;
  }

  IntervalValue parseInterval() {
    String fields = Literals.stripSpaces(text).toLowerCase(Locale.ROOT);
    if (fields.matches("[+-]?infinity") && format.hasRule(TextRule.INFINITE_INTERVALS)) {
      return fields.startsWith("-")
          ? IntervalValue.NEGATIVE_INFINITY
          : IntervalValue.POSITIVE_INFINITY;
    }
    boolean isAgo = fields.endsWith(" ago");
    try {
      Matcher designators = ISO_8601.matcher(text);
      if (designators.matches()) {
        addDesignators(designators);
      } else {
        addFields(fields.replaceAll("^@ *| ago$", ""));
      }
    } catch (ArithmeticException _) {
      throw createFieldOverflowError();
    }
    var interval = IntervalValue.createFinite(months, days, micros);
    return isAgo ? interval.negate() : interval;
  }

  private void addDesignators(Matcher designators) {
    for (int index = 0; index < ISO_8601_UNITS.size(); index++) {
      if (designators.group(index + 1) != null) {
        // PostgreSQL reads these numbers as doubles.
        addQuantity(
            new BigDecimal(Double.parseDouble(designators.group(index + 1))).toString(),
            ISO_8601_UNITS.get(index));
      }
    }
  }

  private void addFields(String fields) {
    if (fields.chars().noneMatch(Character::isDigit)) {
      throw DateTimeLiteral.createSyntaxError(text, "interval");
    }
    Matcher time = TIME.matcher(fields);
    Matcher quantity = QUANTITY.matcher(fields);
    int index = 0;
    while (index < fields.length()) {
      if (time.region(index, fields.length()).lookingAt()) {
        addTime(time);
        index = time.end();
      } else if (quantity.region(index, fields.length()).lookingAt()) {
        index = quantity.end();
        Unit defaultUnit = index == fields.length() ? Unit.SECOND : Unit.DAY;
        addQuantity(
            quantity.group(1),
            quantity.group(2) == null ? defaultUnit : findUnit(quantity.group(2)));
      } else {
        throw createUnsupportedError();
      }
    }
  }

  private Unit findUnit(String name) {
    return Stream.of(Unit.values())
        .filter(unit -> name.matches(unit.namePattern))
        .findFirst()
        .orElseThrow(this::createUnsupportedError);
  }

  private void addTime(Matcher time) {
    String seconds = time.group(4) == null ? "0" : time.group(4);
    if (Integer.parseInt(time.group(3)) > 59 || Integer.parseInt(seconds) > 60) {
      throw createFieldOverflowError();
    }
    addQuantity(time.group(1) + time.group(2), Unit.HOUR);
    addQuantity(time.group(1) + time.group(3), Unit.MINUTE);
    addQuantity(time.group(1) + seconds, Unit.SECOND);
    if (time.group(5) != null) {
      addMicros(
          (long) Math.rint(Double.parseDouble(time.group(1) + time.group(5)) * MICROS_PER_SECOND),
          0);
    }
  }

  private void addQuantity(String number, Unit unit) {
    if (!usedUnits.add(unit)) {
      throw DateTimeLiteral.createSyntaxError(text, "interval");
    }
    var quantity = new BigDecimal(number);
    long whole = quantity.toBigInteger().longValueExact();
    double fraction = quantity.subtract(BigDecimal.valueOf(whole)).doubleValue();
    if (unit.micros != 0) {
      addMicros(Math.multiplyExact(whole, unit.micros), fraction * unit.micros);
    } else if (unit.months > 1) {
      double extraMonths = fraction * unit.months;
      months += (long) Math.toIntExact(whole) * unit.months;
      if (extraMonths % 1 != 0 && !format.hasRule(TextRule.ROUNDED_YEAR_FRACTION)) {
        throw createUnsupportedError();
      }
      months += (long) Math.rint(extraMonths);
    } else {
      months += (long) Math.toIntExact(whole) * unit.months;
      double extraDays = fraction * (unit == Unit.MONTH ? IntervalValue.DAYS_PER_MONTH : unit.days);
      days = Math.toIntExact(days + whole * unit.days + (long) extraDays);
      addMicros(0, extraDays % 1 * MICROS_PER_DAY);
    }
  }

  private void addMicros(long whole, double fraction) {
    micros =
        Math.addExact(
            Math.addExact(micros, whole), (long) fraction + (long) Math.rint(fraction % 1));
  }

  private SqlException createFieldOverflowError() {
    return new SqlException(
        SqlState.INTERVAL_FIELD_OVERFLOW, "interval field value out of range: \"" + text + "\"");
  }

  private SqlException createUnsupportedError() {
    return Literals.createUnsupportedError(text, "interval", "units, such as 1 day 02:30:00");
  }
}

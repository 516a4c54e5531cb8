package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_DAY;
import static walsim.engine.type.DateTimes.MICROS_PER_HOUR;
import static walsim.engine.type.DateTimes.MICROS_PER_MINUTE;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;
import static walsim.wal.time.RegexGroups.parseGroup;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.InputException;
import walsim.wal.time.TimeZones;

/**
 * The fields of a date or time literal: a date, a time, a zone and an era, in that order. It reads
 * the common forms of DecodeDateTime with DateStyle MDY, and refuses the others with 0A000.
 */
final class DateTimeLiteral {
  private static final List<String> MONTHS =
      List.of(
          "january",
          "february",
          "march",
          "april",
          "may",
          "june",
          "july",
          "august",
          "september",
          "october",
          "november",
          "december");
  private static final List<Pattern> DATE_FORMS =
      Stream.of(
              "(?<year>\\d{4,9})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)",
              "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)",
              "(?<month>\\d\\d?)([-/.])(?<day>\\d\\d?)\\2(?<year>\\d{4})",
              "(?<month>[a-z]{3,9}) (?<day>\\d\\d?),? (?<year>\\d{4})",
              "(?<day>\\d\\d?)([ -])(?<month>[a-z]{3,9})\\2(?<year>\\d{4})")
          .map(form -> Pattern.compile(form + "(?:$| +|t(?=\\d))"))
          .toList();
  private static final Pattern TIME =
      Pattern.compile("(\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(\\.\\d{1,30})?)?(?: *([ap])m\\b)? *");
  private static final Pattern ZONE_AND_ERA =
      Pattern.compile("(?:(?!bc$|ad$)([a-z+-]\\S*+) *+)?(bc|ad)?");
  private static final Pattern OFFSET =
      Pattern.compile("([+-])(\\d\\d?)(?::(\\d\\d)(?::(\\d\\d))?|(\\d\\d))?");
  private static final int MAX_OFFSET_HOURS = 15;

  private final String text;
  private final String typeName;
  private int infinitySign;
  private @Nullable LocalDate date;
  private long time = -1;
  private @Nullable ZoneId zone;

  /** {@code typeName} is for error messages. */
  DateTimeLiteral(String text, String typeName) {
    this.text = text;
    this.typeName = typeName;
    String fields = Literals.stripSpaces(text).toLowerCase(Locale.ROOT);
    switch (fields) {
      case "infinity", "+infinity" -> infinitySign = 1;
      case "-infinity" -> infinitySign = -1;
      case "epoch" -> {
        date = LocalDate.EPOCH;
        zone = ZoneOffset.UTC;
      }
      default -> parseFields(fields);
    }
  }

  private void parseFields(String fields) {
    Matcher dateFields =
        DATE_FORMS.stream()
            .map(form -> form.matcher(fields))
            .filter(Matcher::lookingAt)
            .findFirst()
            .orElse(null);
    int index = dateFields == null ? 0 : dateFields.end();
    Matcher timeFields = TIME.matcher(fields).region(index, fields.length());
    boolean hasTime = timeFields.lookingAt();
    Matcher rest = ZONE_AND_ERA.matcher(fields.substring(hasTime ? timeFields.end() : index));
    if ((dateFields == null && !hasTime) || !rest.matches()) {
      throw fields.matches("(?s).*(\\d|now|today|tomorrow|yesterday|allballs|epoch|infinity).*")
          ? createUnsupportedError()
          : createSyntaxError();
    }
    if (hasTime) {
      time = parseTime(timeFields);
    }
    if (rest.group(1) != null) {
      zone = parseZone(rest.group(1));
    }
    if (dateFields != null) {
      date = parseDate(dateFields, "bc".equals(rest.group(2)));
    }
  }

  private LocalDate parseDate(Matcher fields, boolean isBc) {
    int year = Integer.parseInt(fields.group("year"));
    int month = parseMonth(fields.group("month"));
    if (year == 0) {
      throw createFieldOverflowError();
    }
    try {
      return LocalDate.of(isBc ? 1 - year : year, month, Integer.parseInt(fields.group("day")));
    } catch (DateTimeException _) {
      throw createFieldOverflowError();
    }
  }

  private int parseMonth(String month) {
    if (Character.isDigit(month.charAt(0))) {
      return Integer.parseInt(month);
    }
    for (int index = 0; index < MONTHS.size(); index++) {
      if (month.equals(MONTHS.get(index)) || month.equals(MONTHS.get(index).substring(0, 3))) {
        return index + 1;
      }
    }
    throw createUnsupportedError();
  }

  private long parseTime(Matcher fields) {
    int hour = parseGroup(fields, 1);
    int minute = parseGroup(fields, 2);
    int second = parseGroup(fields, 3);
    if (fields.group(5) != null) {
      if (hour > 12) {
        throw createFieldOverflowError();
      }
      hour = hour % 12 + (fields.group(5).equals("p") ? 12 : 0);
    }
    long micros = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + second * MICROS_PER_SECOND;
    micros +=
        fields.group(4) == null
            ? 0
            : (long) Math.rint(Double.parseDouble(fields.group(4)) * MICROS_PER_SECOND);
    if (minute > 59 || second > 60 || micros > MICROS_PER_DAY) {
      throw createFieldOverflowError();
    }
    return micros;
  }

  private ZoneId parseZone(String name) {
    Matcher fields = OFFSET.matcher(name);
    if (!fields.matches()) {
      return parseZoneName(name);
    }
    int hours = parseGroup(fields, 2);
    int minutes = parseGroup(fields, 3) + parseGroup(fields, 5);
    int seconds = parseGroup(fields, 4);
    if (hours > MAX_OFFSET_HOURS || minutes > 59 || seconds > 59) {
      throw new SqlException(
          SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
          "time zone displacement out of range: \"" + text + "\"");
    }
    int total = (hours * 60 + minutes) * 60 + seconds;
    return ZoneOffset.ofTotalSeconds(fields.group(1).equals("-") ? -total : total);
  }

  private ZoneId parseZoneName(String name) {
    // PostgreSQL gives MSK the offset that it had at the date.
    if (!Character.isLetter(name.charAt(0)) || name.equals("msk")) {
      throw createUnsupportedError();
    }
    try {
      return TimeZones.parseSuffix(name, LocalDateTime.MIN, null);
    } catch (InputException _) {
      throw createUnsupportedError();
    }
  }

  /** Returns 1 for infinity, -1 for -infinity, and otherwise 0. */
  int getInfinitySign() {
    return infinitySign;
  }

  /** Returns the days since 2000-01-01. */
  long requireDate() {
    if (date == null) {
      throw createSyntaxError();
    }
    return date.toEpochDay() - DateTimes.EPOCH_DAY;
  }

  /** Returns the microseconds since midnight, which are 0 if the literal has no time. */
  long getTime() {
    return Math.max(0, time);
  }

  long requireTime() {
    if (time < 0) {
      throw date == null ? createSyntaxError() : createUnsupportedError();
    }
    return time;
  }

  ZoneId getZone(TextFormat format) {
    return zone == null ? format.timeZone() : zone;
  }

  /**
   * Returns the seconds east of UTC. Refuses a region, whose offset depends on the current date.
   */
  int requireFixedOffset(TextFormat format) {
    if (getZone(format).normalized() instanceof ZoneOffset offset) {
      return offset.getTotalSeconds();
    }
    throw createUnsupportedError();
  }

  private SqlException createSyntaxError() {
    return createSyntaxError(text, typeName);
  }

  static SqlException createSyntaxError(String text, String typeName) {
    return new SqlException(
        SqlState.INVALID_DATETIME_FORMAT,
        "invalid input syntax for type " + typeName + ": \"" + text + "\"");
  }

  private SqlException createFieldOverflowError() {
    return DateTimes.createOverflowError("date/time field value out of range: \"" + text + "\"");
  }

  private SqlException createUnsupportedError() {
    return Literals.createUnsupportedError(
        text, typeName, "ISO 8601, such as 2026-03-01 14:30:00+01");
  }
}

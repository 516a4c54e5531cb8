package walsim.wal.time;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;

/**
 * Parses a time as ISO 8601 has it, as PostgreSQL prints or logs it, or with the month's English
 * name. A date whose day and month could be swapped is refused.
 */
public final class TimestampParser {
  private static final int MAX_LENGTH = 100;
  private static final String YEAR = "(?<year>\\d{4})";
  private static final String DAY = "(?<day>\\d\\d?)";
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
  private static final String MONTH_NAME = "(?<month>[a-z]{3,9})";
  private static final String FRACTION = "(?:[.,](?<fraction>\\d{1,9}))?";
  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)"
          + FRACTION
          + ")?(?: ?(?<meridiem>[ap])m\\b)?";
  private static final String ZONE = " ?(?<zone>[a-z+-].*)?";

  /** The accepted forms, the usual one first. Each has the same named groups. */
  private static final List<String> FORMS =
      List.of(
          YEAR + "[-/.](?<month>\\d\\d?)[-/.]" + DAY + "(?:T|_|,? )" + CLOCK + ZONE,
          YEAR
              + "(?<month>\\d\\d)(?<day>\\d\\d)[T ](?<hour>\\d\\d):?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)"
              + FRACTION
              + ")?(?<meridiem>(?!))?"
              + ZONE,
          WEEKDAY + DAY + "[ -]" + MONTH_NAME + "[ -]" + YEAR + ",? " + CLOCK + ZONE,
          WEEKDAY + MONTH_NAME + " " + DAY + ",? " + YEAR + ",? " + CLOCK + ZONE,
          // DateStyle = Postgres, and pg_controldata.
          WEEKDAY + MONTH_NAME + " " + DAY + " " + CLOCK + " " + YEAR + ZONE,
          // date(1).
          WEEKDAY + MONTH_NAME + " " + DAY + " " + CLOCK + " (?<zone>\\S+) " + YEAR);

  private static final Pattern USUAL_FORM = compileForm(FORMS.getFirst());

  private TimestampParser() {}

  /**
   * Returns the time in microseconds since 2000-01-01 UTC (TimestampTz).
   *
   * @param defaultZone the zone of a time without one; null to refuse such a time
   * @throws InputException with a message that starts with the quoted {@code text}
   */
  public static long parseTimestamp(String text, @Nullable ZoneId defaultZone) {
    String subject = "\"" + text + "\" ";
    Matcher parts = text.length() > MAX_LENGTH ? null : matchForm(text);
    if (parts == null) {
      throw new InputException(subject + describeMismatch(text.strip()));
    }
    LocalDateTime local;
    ZoneId zone;
    try {
      local = toLocalDateTime(parts);
      String suffix = parts.group("zone");
      zone = suffix == null ? defaultZone : TimeZones.parseSuffix(suffix, local, defaultZone);
    } catch (DateTimeException | InputException e) {
      throw new InputException(subject + "is not a valid time: " + e.getMessage(), e);
    }
    if (zone == null) {
      throw new InputException(
          subject + "has no offset: add one such as Z or +01:00, or specify --time-zone");
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new InputException(
          subject + "is within a daylight saving time transition in " + zone + ": add its offset");
    }
    // PostgreSQL rounds the fraction in the same way (ParseFractionalSecond).
    String fraction = parts.group("fraction");
    long micros = fraction == null ? 0 : (long) Math.rint(Double.parseDouble("." + fraction) * 1e6);
    return XlogRecords.toTimestamp(local.toInstant(offsets.getFirst())) + micros;
  }

  private static Pattern compileForm(String form) {
    return Pattern.compile(form, Pattern.CASE_INSENSITIVE);
  }

  private static @Nullable Matcher matchForm(String text) {
    Matcher usual = USUAL_FORM.matcher(text);
    if (usual.matches()) {
      return usual;
    }
    // Quotes, no-break spaces and minus signs come with text that was copied from elsewhere.
    String normalized =
        text.replaceAll("[\\h\\v]+", " ")
            .replace('\u2212', '-')
            .strip()
            .replaceFirst("^(['\"])(.*)\\1$", "$2");
    for (String form : FORMS) {
      Matcher parts = compileForm(form).matcher(normalized);
      if (parts.matches()) {
        return parts;
      }
    }
    return null;
  }

  private static String describeMismatch(String text) {
    if (text.matches("\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?")) {
      return "has no time of day: add one, as in 2026-03-01T02:30:00Z";
    }
    return "is not a time such as 2026-03-01T02:30:00Z, with the year first";
  }

  private static LocalDateTime toLocalDateTime(Matcher parts) {
    int hour = Integer.parseInt(parts.group("hour"));
    String meridiem = parts.group("meridiem");
    if (meridiem != null) {
      if (hour < 1 || hour > 12) {
        throw new DateTimeException("an hour with AM or PM must be from 1 to 12");
      }
      hour = hour % 12 + (meridiem.equalsIgnoreCase("p") ? 12 : 0);
    }
    String second = parts.group("second");
    return LocalDateTime.of(
        Integer.parseInt(parts.group("year")),
        parseMonth(parts.group("month")),
        Integer.parseInt(parts.group("day")),
        hour,
        Integer.parseInt(parts.group("minute")),
        second == null ? 0 : Integer.parseInt(second));
  }

  private static Month parseMonth(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Month.of(Integer.parseInt(text));
    }
    for (Month month : Month.values()) {
      if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
        return month;
      }
    }
    throw new DateTimeException("\"" + text + "\" is not the English name of a month");
  }
}

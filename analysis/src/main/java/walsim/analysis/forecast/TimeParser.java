package walsim.analysis.forecast;

import static walsim.wal.time.RegexGroups.parseGroup;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Unit;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimestampParser;

/**
 * Parses the timestamps and durations of a CSV file, in the formats of psql, spreadsheets and ISO
 * 8601.
 */
final class TimeParser {
  private static final Pattern INTERVAL =
      Pattern.compile("(?:(\\d{1,4}) days? )?(\\d{1,4}):(\\d\\d):(\\d\\d(?:\\.\\d{1,9})?)");
  private static final Pattern UNIT_NAME =
      Pattern.compile("(?<=[\\d ])(?:(s)ec(?:ond)?|(min)(?:ute)?|(h)(?:ou)?r|(d)ay)s?$");
  private static final Duration MAX_DURATION = Duration.ofDays(366);

  private TimeParser() {}

  /**
   * Returns a time as in {@link Interval}. {@code zone} applies to a timestamp without an offset.
   */
  static long parseTimestamp(CsvTable.Row row, String column, @Nullable ZoneId zone) {
    String text = row.get(column);
    Instant time;
    try {
      time = XlogRecords.toInstant(TimestampParser.parseTimestamp(text, zone));
    } catch (InputException e) {
      throw row.createInputError(column + " " + e.getMessage());
    }
    int year = time.atOffset(ZoneOffset.UTC).getYear();
    if (year < 2000 || year > 2075) {
      throw row.createInputError(
          column + " \"" + text + "\" is not between the years 2000 and 2075");
    }
    return Interval.toNanos(time);
  }

  /**
   * Parses a number with a unit, an interval such as 00:05:00, or an ISO 8601 duration, into
   * nanoseconds.
   */
  static long parseDuration(CsvTable.Row row, String column) {
    String text = row.requireCell(column).toLowerCase(Locale.ROOT);
    String subject = column + " \"" + row.get(column) + "\" ";
    if (text.matches("[\\d.,]+")) {
      throw row.createInputError(subject + "needs a unit, such as ms, s or min");
    }
    if (text.matches("[1-9]\\d{0,2},\\d{3}\\D.*")) {
      throw row.createInputError(
          subject + "has an ambiguous comma: use a decimal point, and no digit grouping");
    }
    String plain = text.replace(',', '.');
    Matcher interval = INTERVAL.matcher(plain);
    Duration duration;
    try {
      if (interval.matches()) {
        duration =
            Duration.parse(
                "P"
                    + parseGroup(interval, 1)
                    + "DT"
                    + interval.group(2)
                    + "H"
                    + interval.group(3)
                    + "M"
                    + interval.group(4)
                    + "S");
      } else {
        duration =
            plain.startsWith("p")
                ? Duration.parse(plain)
                : Duration.ofNanos(
                    Unit.SECONDS.parse(
                        UNIT_NAME.matcher(plain).replaceFirst("$1$2$3$4"), 0, column));
      }
    } catch (DateTimeException | InputException _) {
      throw row.createInputError(
          subject + "is not a duration such as 500ms, 90s, 5min or 01:30:00");
    }
    if (duration.compareTo(Duration.ZERO) <= 0 || duration.compareTo(MAX_DURATION) > 0) {
      throw row.createInputError(
          subject + "must be greater than 0 and at most " + MAX_DURATION.toDays() + " days");
    }
    return duration.toNanos();
  }
}

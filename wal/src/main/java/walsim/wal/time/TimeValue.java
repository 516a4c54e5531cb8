package walsim.wal.time;

import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import walsim.wal.record.XlogRecords;

/**
 * A time in a result, with the zone in which it is shown. JSON has {@link #formatIso} and text has
 * {@link #toString}. {@link TimestampParser} reads both back to the same microsecond.
 *
 * @param timestamp microseconds since 2000-01-01 UTC, as in WAL records (TimestampTz)
 */
public record TimeValue(long timestamp, ZoneId zone) {
  /** Such as {@code 2027-01-07T21:04:36.138200Z} or {@code 2027-01-07T22:04:36.138200+01:00}. */
  public String formatIso() {
    OffsetDateTime time = toDateTime();
    return appendSeconds(formatDateAndMinute(time, 'T'), time, true)
        .append(time.getOffset().getId())
        .toString();
  }

  /** Such as {@code 2027-01-07 21:04:36 UTC}: truncated, so not for use as a recovery target. */
  public String formatToSecond() {
    OffsetDateTime time = toDateTime();
    return appendZone(appendSeconds(formatDateAndMinute(time, ' '), time, false), time);
  }

  /** Such as {@code 2027-01-07 21:04 UTC}. */
  public String formatToMinute() {
    OffsetDateTime time = toDateTime();
    return appendZone(formatDateAndMinute(time, ' '), time);
  }

  /**
   * Such as {@code 2027-01-07 21:04:36.138200 UTC} or {@code 2027-01-07 22:04:36.138200+01}, which
   * are also valid values of recovery_target_time.
   */
  @Override
  public String toString() {
    OffsetDateTime time = toDateTime();
    return appendZone(appendSeconds(formatDateAndMinute(time, ' '), time, true), time);
  }

  private OffsetDateTime toDateTime() {
    return OffsetDateTime.ofInstant(XlogRecords.toInstant(timestamp), zone);
  }

  // DateTimeFormatter is avoided because it loads locale data, which slows every start.
  private static StringBuilder formatDateAndMinute(OffsetDateTime time, char separator) {
    var text = new StringBuilder(36).append(time.toLocalDate()).append(separator);
    return appendPadded(appendPadded(text, time.getHour(), 2).append(':'), time.getMinute(), 2);
  }

  private static StringBuilder appendSeconds(
      StringBuilder text, OffsetDateTime time, boolean withFraction) {
    appendPadded(text.append(':'), time.getSecond(), 2);
    return withFraction ? appendPadded(text.append('.'), time.getNano() / 1000, 6) : text;
  }

  private static StringBuilder appendPadded(StringBuilder text, int value, int width) {
    String digits = Integer.toString(value);
    return text.repeat('0', width - digits.length()).append(digits);
  }

  /** Appends an offset instead of an abbreviation, since some abbreviations are ambiguous. */
  private static String appendZone(StringBuilder text, OffsetDateTime time) {
    ZoneOffset offset = time.getOffset();
    if (offset.equals(ZoneOffset.UTC)) {
      return text.append(" UTC").toString();
    }
    String id = offset.getId();
    return text.append(id, 0, offset.getTotalSeconds() % 3600 == 0 ? 3 : id.length()).toString();
  }
}

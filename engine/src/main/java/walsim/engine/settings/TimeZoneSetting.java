package walsim.engine.settings;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of TimeZone: a region, a number of hours east of UTC, or a fixed POSIX offset. */
final class TimeZoneSetting {
  /** Holds the patterns, so that the default value does not compile them. */
  private static final class Patterns {
    static final Pattern HOURS = Pattern.compile("[+-]?\\d{1,2}(\\.\\d+)?");
    static final Pattern POSIX =
        Pattern.compile("(?:[A-Za-z]{3,}|<[^>]+>)?([+-]?)(\\d{1,2})(?::([0-5]\\d))?");
  }

  private static final String UTC = "UTC";

  private TimeZoneSetting() {}

  static String normalize(String text, String name) {
    if (text.equalsIgnoreCase(UTC)) {
      return UTC;
    }
    for (String region : ZoneId.getAvailableZoneIds()) {
      if (region.equalsIgnoreCase(text)) {
        return region;
      }
    }
    String value =
        Patterns.HOURS.matcher(text).matches()
            ? formatOffset((int) (Double.parseDouble(text) * 60))
            : text.toUpperCase(Locale.ROOT);
    try {
      if (Patterns.POSIX.matcher(value).matches() && toZone(value) instanceof ZoneOffset) {
        return value;
      }
    } catch (DateTimeException _) {
      throw InvalidSettingException.ofUnsupportedValue(name, text, "offsets of up to 18 hours");
    }
    throw InvalidSettingException.ofInvalidValue(name, text);
  }

  /** Names an offset as pg_tzset_offset does. POSIX counts the hours west of UTC. */
  private static String formatOffset(int minutesEast) {
    int minutes = Math.abs(minutesEast);
    String offset =
        String.format(Locale.ROOT, "%02d:%02d", minutes / 60, minutes % 60).replace(":00", "");
    return minutesEast < 0 ? "<-" + offset + ">+" + offset : "<+" + offset + ">-" + offset;
  }

  /** Converts a value that {@link #normalize} returned. */
  static ZoneId toZone(String value) {
    if (value.equals(UTC)) {
      return ZoneOffset.UTC;
    }
    Matcher fields = value.contains("/") ? null : Patterns.POSIX.matcher(value);
    if (fields == null || !fields.matches()) {
      return ZoneId.of(value);
    }
    int minutes =
        Integer.parseInt(fields.group(2)) * 60
            + (fields.group(3) == null ? 0 : Integer.parseInt(fields.group(3)));
    return ZoneOffset.ofTotalSeconds(fields.group(1).equals("-") ? minutes * 60 : -minutes * 60);
  }
}

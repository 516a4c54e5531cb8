package walsim.wal.time;

import static walsim.wal.time.RegexGroups.parseGroup;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;

/** Parses zone names, offsets, and the abbreviations that a PostgreSQL log can contain. */
public final class TimeZones {
  private static final Pattern OFFSET =
      Pattern.compile("([+-])(\\d\\d?)(?::?(\\d\\d)(?::(\\d\\d))?)?");
  private static final Pattern PREFIXED_OFFSET = Pattern.compile("(?i)(?:UTC?|GMT) ?[+-].*");

  private TimeZones() {}

  /**
   * Parses a name in any letter case, an ISO 8601 offset, or an unambiguous abbreviation.
   *
   * @throws InputException with a message that starts with the quoted {@code text}
   */
  public static ZoneId parseZone(String text) {
    String name = text.strip();
    ZoneId region = findRegion(name);
    return region != null ? region : parseOffset(name, null, null);
  }

  /**
   * Parses the zone that follows the time {@code local}. There, CET and EET are fixed offsets and
   * not regions with daylight saving time, as in PostgreSQL.
   *
   * @param defaultZone selects the meaning of an ambiguous abbreviation
   */
  public static ZoneId parseSuffix(String text, LocalDateTime local, @Nullable ZoneId defaultZone) {
    ZoneId region = listOffsets(text).isEmpty() ? findRegion(text) : null;
    return region != null ? region : parseOffset(text, local, defaultZone);
  }

  private static @Nullable ZoneId findRegion(String name) {
    if (name.equalsIgnoreCase("UTC")) {
      return ZoneOffset.UTC;
    }
    for (String id : ZoneId.getAvailableZoneIds()) {
      if (id.equalsIgnoreCase(name)) {
        return ZoneId.of(id);
      }
    }
    return null;
  }

  private static ZoneOffset parseOffset(
      String text, @Nullable LocalDateTime local, @Nullable ZoneId defaultZone) {
    Matcher parts = OFFSET.matcher(text);
    if (parts.matches()) {
      int sign = parts.group(1).equals("-") ? -1 : 1;
      try {
        return ZoneOffset.ofHoursMinutesSeconds(
            sign * parseGroup(parts, 2), sign * parseGroup(parts, 3), sign * parseGroup(parts, 4));
      } catch (DateTimeException e) {
        throw new InputException("\"" + text + "\" is not an offset from -18:00 to +18:00", e);
      }
    }
    if (PREFIXED_OFFSET.matcher(text).matches()) {
      throw new InputException(
          "\""
              + text
              + "\" is ambiguous, since PostgreSQL reads UTC+1 as one hour west of Greenwich:"
              + " write only the offset, such as +01:00 for one hour east");
    }
    return resolveAbbreviation(text, local, defaultZone);
  }

  private static ZoneOffset resolveAbbreviation(
      String text, @Nullable LocalDateTime local, @Nullable ZoneId defaultZone) {
    List<ZoneOffset> offsets = listOffsets(text).stream().map(ZoneOffset::of).toList();
    if (offsets.isEmpty()) {
      throw new InputException(
          "\"" + text + "\" is not a time zone such as UTC, CET, +01:00 or Europe/Paris");
    }
    if (local != null && defaultZone != null) {
      for (ZoneOffset offset : offsets) {
        if (defaultZone.getRules().isValidOffset(local, offset)) {
          return offset;
        }
      }
    }
    if (text.equalsIgnoreCase("CST") || text.equalsIgnoreCase("IST")) {
      throw new InputException(
          "\""
              + text
              + "\" is ambiguous ("
              + String.join(", ", listOffsets(text))
              + "): write the offset, or name the server's zone with --time-zone, such as "
              + (text.equalsIgnoreCase("CST") ? "America/Chicago" : "Asia/Kolkata"));
    }
    return offsets.getFirst();
  }

  /**
   * Lists the meanings of an abbreviation of the IANA database. The second meanings of PST (Manila)
   * and CDT (Havana) are rare, and apply only if the default zone selects them.
   */
  private static List<String> listOffsets(String abbreviation) {
    return switch (abbreviation.toUpperCase(Locale.ROOT)) {
      case "SST" -> List.of("-11");
      case "HST" -> List.of("-10");
      case "AKST", "HDT" -> List.of("-09");
      case "AKDT" -> List.of("-08");
      case "PST" -> List.of("-08", "+08");
      case "MST", "PDT" -> List.of("-07");
      case "MDT" -> List.of("-06");
      case "CST" -> List.of("-06", "-05", "+08");
      case "CDT" -> List.of("-05", "-04");
      case "EST" -> List.of("-05");
      case "AST", "EDT" -> List.of("-04");
      case "NST" -> List.of("-03:30");
      case "ADT" -> List.of("-03");
      case "NDT" -> List.of("-02:30");
      case "Z", "ZULU", "UT", "UTC", "GMT", "WET" -> List.of("+00");
      case "BST", "CET", "MET", "MEZ", "WAT", "WEST" -> List.of("+01");
      case "IST" -> List.of("+01", "+02", "+05:30");
      case "CAT", "CEST", "EET", "MEST", "MESZ", "SAST" -> List.of("+02");
      case "EAT", "EEST", "IDT", "MSK" -> List.of("+03");
      case "PKT" -> List.of("+05");
      case "WIB" -> List.of("+07");
      case "AWST", "HKT", "WITA" -> List.of("+08");
      case "JST", "KST", "WIT" -> List.of("+09");
      case "ACST" -> List.of("+09:30");
      case "AEST", "CHST" -> List.of("+10");
      case "ACDT" -> List.of("+10:30");
      case "AEDT" -> List.of("+11");
      case "NZST" -> List.of("+12");
      case "NZDT" -> List.of("+13");
      default -> List.of();
    };
  }
}

package walsim.wal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Log sequence numbers, which are byte positions in the WAL, stored as {@code long}. */
public final class Lsn {
  public static final long NONE = 0;
  public static final long MAX = Long.MAX_VALUE;

  private Lsn() {}

  /** Formats {@code lsn} as PostgreSQL does, such as {@code 0/16B3748}. */
  public static String format(long lsn) {
    return (Long.toHexString(lsn >>> 32) + "/" + Integer.toHexString((int) lsn))
        .toUpperCase(Locale.ROOT);
  }

  public static long parse(String text) {
    Matcher halves = Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})").matcher(text.strip());
    if (!halves.matches()) {
      throw new InputException("\"" + text + "\" is not an LSN such as 0/16B3748");
    }
    long lsn = Long.parseLong(halves.group(1), 16) << 32 | Long.parseLong(halves.group(2), 16);
    return lsn < 0 ? MAX : lsn;
  }
}

package walsim.engine.settings;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.wal.WalLayout;

/** How a setting's text is parsed. Times become nanoseconds, and -1 stays negative. */
public enum Unit {
  COUNT("a whole number", 1, 100_000_000),
  SUBXIDS("a whole number", 1, 64),
  FLOAT_DIGITS("a whole number", 1, 3),
  XID("a transaction id", 1, 0xFFFF_FFFFL),
  PAGES("a size such as 128MB", WalLayout.PAGE_SIZE, 1 << 30),
  KILOBYTES("a size such as 64MB", 1 << 10, Integer.MAX_VALUE),
  MEGABYTES("a size such as 1GB", 1 << 20, Integer.MAX_VALUE),
  MILLISECONDS("a time such as 200ms or 5s", 1_000_000, Integer.MAX_VALUE),
  SECONDS("a time such as 200ms or 5s", 1_000_000_000, Integer.MAX_VALUE),
  BOOLEAN("on or off", 1, 1),
  COMMIT_LEVEL("off, local, remote_write, on or remote_apply", 1, 1),
  WAL_LEVEL("logical, the only level that walsim writes", 1, 1),
  ALL_OR_NONE("all, or an empty string", 1, 1);

  private final String expected;

  /** The size of the default unit, in nanoseconds or bytes. */
  private final long scale;

  private final long maximum;

  Unit(String expected, long scale, long maximum) {
    this.expected = expected;
    this.scale = scale;
    this.maximum = maximum;
  }

  /** Parses the value of the setting or option {@code name}. */
  public long parse(String text, long minimum, String name) {
    try {
      return parseSetting(text, minimum, name);
    } catch (InvalidSettingException error) {
      throw error.toInputException();
    }
  }

  /** The name of the default unit in pg_settings; empty if the value is no time and no size. */
  public String getBaseUnitName() {
    return switch (this) {
      case PAGES -> "8kB";
      case KILOBYTES -> "kB";
      case MEGABYTES -> "MB";
      case MILLISECONDS -> "ms";
      case SECONDS -> "s";
      default -> "";
    };
  }

  long maximum() {
    return maximum;
  }

  /** Converts a parsed value to the default unit. */
  long toBaseUnit(long value) {
    return this == PAGES ? value : Math.round((double) value / scale);
  }

  /** Formats a parsed value as SHOW does: in the largest unit that divides it. */
  String format(long value) {
    return switch (this) {
      case BOOLEAN -> value == 0 ? "off" : "on";
      case COMMIT_LEVEL -> SynchronousCommitLevel.ofRank(value).label();
      case ALL_OR_NONE -> value == 0 ? "" : "all";
      case WAL_LEVEL -> "logical";
      case COUNT, SUBXIDS, FLOAT_DIGITS, XID -> Long.toString(value);
      case PAGES -> formatWithSuffix(value * scale, "TB", "GB", "MB", "kB", "B");
      case KILOBYTES, MEGABYTES -> formatWithSuffix(value, "TB", "GB", "MB", "kB", "B");
      case MILLISECONDS, SECONDS -> formatWithSuffix(value, "d", "h", "min", "s", "ms", "us");
    };
  }

  private String formatWithSuffix(long value, String... suffixes) {
    for (String suffix : suffixes) {
      long factor = getUnitFactor(suffix.toLowerCase(Locale.ROOT));
      if (value > 0 && value % factor == 0) {
        return value / factor + suffix;
      }
    }
    return Long.toString(value / scale);
  }

  /** Throws {@link InvalidSettingException} for invalid text. */
  long parseSetting(String text, long minimum, String name) {
    String value = text.strip().toLowerCase(Locale.ROOT);
    if (value.length() >= 2 && value.startsWith("'") && value.endsWith("'")) {
      value = value.substring(1, value.length() - 1).strip();
    }
    Long parsed =
        switch (this) {
          case BOOLEAN -> parseBoolean(value);
          case COMMIT_LEVEL -> parseCommitLevel(value);
          case ALL_OR_NONE ->
              parseKeywordOrEmpty(value.replace(" ", "").replace("heap,heap2,btree", "all"), "all");
          case WAL_LEVEL -> value.equals("logical") ? Long.valueOf(1) : null;
          case COUNT,
              SUBXIDS,
              FLOAT_DIGITS,
              XID,
              PAGES,
              KILOBYTES,
              MEGABYTES,
              MILLISECONDS,
              SECONDS ->
              parseNumber(value, minimum, name);
        };
    if (parsed == null) {
      throw InvalidSettingException.ofInvalidValue(name, text)
          .withUsageMessage("invalid value for " + name + ": \"" + text + "\" is not " + expected);
    }
    return parsed;
  }

  private static @Nullable Long parseKeywordOrEmpty(String value, String keyword) {
    return value.isEmpty() || value.equals(keyword) ? Long.valueOf(value.isEmpty() ? 0 : 1) : null;
  }

  private static @Nullable Long parseBoolean(String value) {
    return switch (value) {
      case "on", "true", "yes", "1", "t", "tr", "tru", "y", "ye" -> 1L;
      case "off", "false", "no", "0", "of", "f", "fa", "fal", "fals", "n" -> 0L;
      default -> null;
    };
  }

  private static @Nullable Long parseCommitLevel(String value) {
    Long flag = parseBoolean(value);
    String keyword = flag == null ? value : flag == 1 ? "on" : "off";
    for (SynchronousCommitLevel level : SynchronousCommitLevel.values()) {
      if (level.label().equals(keyword)) {
        return level.rank();
      }
    }
    return null;
  }

  private @Nullable Long parseNumber(String value, long minimum, String name) {
    int end = 0;
    while (end < value.length() && "+-.0123456789".indexOf(value.charAt(end)) >= 0) {
      end++;
    }
    long factor = getUnitFactor(value.substring(end).strip());
    double amount;
    try {
      amount = Double.parseDouble(value.substring(0, end)) * factor;
    } catch (NumberFormatException _) {
      return null;
    }
    if (factor == 0) {
      return null;
    }
    // As in PostgreSQL, an integer setting accepts a fraction.
    amount = scale == 1 ? Math.rint(amount) : amount;
    // A setting in seconds accepts fractions, so its minimum applies in milliseconds.
    long scaledMinimum = this == SECONDS ? minimum * MILLISECONDS.scale : minimum * scale;
    if (amount < scaledMinimum || amount > (double) maximum * scale) {
      String range = " (" + minimum + " .. " + maximum + ")";
      throw InvalidSettingException.ofInvalidValue(
              (Math.round(amount / scale) + " " + getBaseUnitName()).strip()
                  + " is outside the valid range for parameter \""
                  + name
                  + "\""
                  + range)
          .withUsageMessage(value + " is outside the valid range for " + name + range);
    }
    return Math.round(this == PAGES ? amount / scale : amount);
  }

  private long getUnitFactor(String suffix) {
    if (suffix.isEmpty()) {
      return scale;
    }
    if (this == PAGES || this == KILOBYTES || this == MEGABYTES) {
      int power = List.of("b", "kb", "mb", "gb", "tb").indexOf(suffix);
      return power < 0 ? 0 : 1L << (10 * power);
    }
    return scale == 1
        ? 0
        : switch (suffix) {
          case "us" -> TimeUnit.MICROSECONDS.toNanos(1);
          case "ms" -> TimeUnit.MILLISECONDS.toNanos(1);
          case "s" -> TimeUnit.SECONDS.toNanos(1);
          case "min" -> TimeUnit.MINUTES.toNanos(1);
          case "h" -> TimeUnit.HOURS.toNanos(1);
          case "d" -> TimeUnit.DAYS.toNanos(1);
          default -> 0;
        };
  }
}

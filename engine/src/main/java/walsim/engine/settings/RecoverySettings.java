package walsim.engine.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import walsim.engine.error.SqlException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;
import walsim.wal.time.TimestampParser;

/** Validates and interprets the settings of recovery targets and archives. */
public final class RecoverySettings {
  /** The values of recovery_target_action. */
  public enum TargetAction {
    PAUSE,
    PROMOTE,
    SHUTDOWN
  }

  static final String IMMEDIATE = "immediate";
  static final String LATEST = "latest";
  private static final String CURRENT = "current";

  private RecoverySettings() {}

  public static boolean hasTarget(Settings settings) {
    return !listTargets(settings).isEmpty();
  }

  /** Throws {@link InputException} if several recovery targets are set. */
  public static void requireAtMostOneTarget(Settings settings) {
    List<String> targets = listTargets(settings);
    if (targets.size() > 1) {
      throw new InputException(
          "multiple recovery targets specified: set only one of " + String.join(" and ", targets));
    }
  }

  private static List<String> listTargets(Settings settings) {
    var labels = new ArrayList<String>();
    for (Setting setting :
        List.of(
            Setting.RECOVERY_TARGET,
            Setting.RECOVERY_TARGET_LSN,
            Setting.RECOVERY_TARGET_NAME,
            Setting.RECOVERY_TARGET_TIME,
            Setting.RECOVERY_TARGET_XID)) {
      if (settings.isOn(setting)) {
        labels.add(setting.label());
      }
    }
    return labels;
  }

  /** Returns recovery_target_time, which must be set. */
  public static TimeValue getTargetTime(Settings settings) {
    ZoneId zone = TimeZoneSetting.toZone(settings.getText(Setting.TIME_ZONE));
    return new TimeValue(
        TimestampParser.parseTimestamp(settings.getText(Setting.RECOVERY_TARGET_TIME), zone), zone);
  }

  /** Returns recovery_target_xid, which must be set, without its epoch. */
  public static int getTargetXid(Settings settings) {
    Setting setting = Setting.RECOVERY_TARGET_XID;
    return (int) parseUnsigned(settings.getText(setting), setting.label());
  }

  public static TargetAction getTargetAction(Settings settings) {
    return TargetAction.valueOf(
        settings.getText(Setting.RECOVERY_TARGET_ACTION).toUpperCase(Locale.ROOT));
  }

  public static boolean followsLatestTimeline(Settings settings) {
    return settings.getText(Setting.RECOVERY_TARGET_TIMELINE).equals(LATEST);
  }

  /** Returns recovery_target_timeline if it is a number, and otherwise {@code currentTimeline}. */
  public static int getTargetTimeline(Settings settings, int currentTimeline) {
    Setting setting = Setting.RECOVERY_TARGET_TIMELINE;
    String text = settings.getText(setting);
    return text.equals(LATEST) || text.equals(CURRENT)
        ? currentTimeline
        : (int) parseUnsigned(text, setting.label());
  }

  /** Whether a standby archives the WAL that it receives. */
  public static boolean archivesInRecovery(Settings settings) {
    return settings.getText(Setting.ARCHIVE_MODE).equals("always");
  }

  static String checkTarget(String text, String name) {
    if (!text.isEmpty() && !text.equals(IMMEDIATE)) {
      throw createError(name, text, "The only allowed value is \"immediate\".");
    }
    return text;
  }

  static String checkLsn(String text, String name) {
    return checkIfSet(text, name, Lsn::parse);
  }

  static String checkTime(String text, String name) {
    return checkIfSet(text, name, value -> TimestampParser.parseTimestamp(value, ZoneOffset.UTC));
  }

  private static String checkIfSet(String text, String name, ToLongFunction<String> parser) {
    try {
      var _ = text.isEmpty() ? 0 : parser.applyAsLong(text);
      return text;
    } catch (InputException e) {
      throw createError(name, text, e.getMessage() + ".");
    }
  }

  static String checkRestorePoint(String text, String name) {
    int maxLength = XlogRecords.RestorePoint.NAME_SIZE - 1;
    if (text.getBytes(UTF_8).length > maxLength) {
      throw createError(
          name, text, "\"%s\" is too long (maximum %d characters).".formatted(name, maxLength));
    }
    return text;
  }

  static String checkXid(String text, String name) {
    if (!text.isEmpty() && !Xids.isNormal((int) parseUnsigned(text, name))) {
      throw createError(
          name, text, "\"" + name + "\" without epoch must be greater than or equal to 3.");
    }
    return text;
  }

  static String checkTimeline(String text, String name) {
    if (!text.equals(LATEST) && !text.equals(CURRENT)) {
      long timeline = parseUnsigned(text, name);
      if (timeline < 1 || timeline > 0xFFFF_FFFFL) {
        throw createError(name, text, "\"" + name + "\" must be between 1 and 4294967295.");
      }
    }
    return text;
  }

  /** Refuses a shell command, and names the setting that replaces it. */
  static String checkCommand(String text, String name) {
    if (!text.isEmpty()) {
      throw InvalidSettingException.ofUnsupportedValue(
          name,
          text,
          "an empty string, because walsim runs no shell commands; walsim.archive_to and"
              + " walsim.restore_from name an archive");
    }
    return text;
  }

  /** Reads a decimal, hexadecimal or octal number, as strtou64 does. */
  private static long parseUnsigned(String text, String name) {
    String digits = text.stripLeading().toLowerCase(Locale.ROOT);
    try {
      return digits.startsWith("0x")
          ? Long.parseUnsignedLong(digits.substring(2), 16)
          : Long.parseUnsignedLong(digits, digits.startsWith("0") ? 8 : 10);
    } catch (NumberFormatException _) {
      throw createError(name, text, "\"" + name + "\" is not a valid number.");
    }
  }

  private static SqlException createError(String name, String text, String detail) {
    return InvalidSettingException.ofInvalidValue(name, text).withDetail(detail);
  }
}

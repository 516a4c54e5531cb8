package walsim.engine.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The rule for the names of replication slots (ReplicationSlotValidateName). */
public final class SlotNames {
  private static final int MAX_LENGTH = 63;

  private SlotNames() {}

  public static boolean isValid(String name) {
    return name.length() <= MAX_LENGTH && name.matches("[a-z0-9_]+");
  }

  /** Throws PostgreSQL's error unless {@code name} is valid. */
  public static void validate(String name) {
    String prefix = "replication slot name \"" + name + "\" ";
    if (name.isEmpty()) {
      throw new SqlException(SqlState.INVALID_NAME, prefix + "is too short");
    }
    if (name.length() > MAX_LENGTH) {
      throw new SqlException(SqlState.NAME_TOO_LONG, prefix + "is too long");
    }
    if (!isValid(name)) {
      throw new SqlException(SqlState.INVALID_NAME, prefix + "contains invalid character")
          .withHint(
              "Replication slot names may only contain lower case letters, numbers, and the underscore character.");
    }
  }

  /** Splits a comma-separated list of names, which may be quoted (SplitIdentifierString). */
  public static List<String> parseList(String text) {
    if (text.isBlank()) {
      return List.of();
    }
    var names = new ArrayList<String>();
    for (String element : text.split(",", -1)) {
      String name = element.strip();
      boolean isQuoted = name.length() > 1 && name.startsWith("\"") && name.endsWith("\"");
      names.add(isQuoted ? name.substring(1, name.length() - 1) : name.toLowerCase(Locale.ROOT));
    }
    return List.copyOf(names);
  }

  /** The check hook of a setting that is a list of slot names. */
  static String validateListSetting(String text, String settingName) {
    if (!parseList(text).stream().allMatch(SlotNames::isValid)) {
      throw InvalidSettingException.ofInvalidValue(settingName, text)
          .withHint(
              "Separate slot names by commas. Each has lower case letters, numbers and underscores.");
    }
    return text;
  }

  /** The check hook of a setting that is a slot name or empty. */
  static String validateSetting(String text, String settingName) {
    if (!text.isEmpty() && !isValid(text)) {
      throw InvalidSettingException.ofInvalidValue(settingName, text)
          .withHint("A slot name consists of 1 to 63 lower case letters, numbers and underscores.");
    }
    return text;
  }
}

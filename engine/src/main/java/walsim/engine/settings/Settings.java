package walsim.engine.settings;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;

/** An immutable value for every {@link Setting}. */
public final class Settings {
  public static final Settings DEFAULTS =
      new Settings(new EnumMap<>(Setting.class), EnumSet.noneOf(Variant.class));

  /** An assignment to this name turns a variant on. */
  public static final String VARIANT = "walsim.variant";

  /**
   * The process slots of autovacuum, background workers and WAL senders at PostgreSQL's defaults.
   */
  private static final int OTHER_BACKENDS = 22;

  /** Parsed on first use. A data race is harmless, because the values are immutable. */
  private static final @Nullable SettingValue[] DEFAULT_VALUES =
      new SettingValue[Setting.values().length];

  private final EnumMap<Setting, SettingValue> values;

  private final EnumSet<Variant> variants;

  private Settings(EnumMap<Setting, SettingValue> values, EnumSet<Variant> variants) {
    this.values = values;
    this.variants = variants;
  }

  public Settings with(Setting setting, String value) {
    try {
      setting.context().requireConfigurable(setting.label());
      return with(setting, setting.parse(unquote(value)));
    } catch (InvalidSettingException error) {
      throw error.toInputException();
    }
  }

  Settings with(Setting setting, SettingValue value) {
    var changed = new EnumMap<>(values);
    changed.put(setting, value);
    return new Settings(changed, variants);
  }

  /** Removes the single quotes around a value, and undoubles those within it. */
  static String unquote(String text) {
    String value = text.strip();
    return value.length() >= 2 && value.startsWith("'") && value.endsWith("'")
        ? value.substring(1, value.length() - 1).replace("''", "'")
        : value;
  }

  public Settings with(Variant variant) {
    EnumSet<Variant> newVariants = variants.clone();
    newVariants.add(variant);
    for (Variant other : variants) {
      if (variant.conflictsWith(other)) {
        throw new InputException(
            "variants "
                + String.join(
                    " and ", EnumSet.of(variant, other).stream().map(Variant::label).toList())
                + " are mutually exclusive");
      }
    }
    return new Settings(values, newVariants);
  }

  /** Applies each {@code name=value} in turn. */
  public Settings with(List<String> assignments) {
    Settings changed = this;
    for (String assignment : assignments) {
      changed = changed.applyAssignment(assignment);
    }
    return changed;
  }

  private Settings applyAssignment(String assignment) {
    int equals = assignment.indexOf('=');
    if (equals < 0) {
      throw new InputException(
          "a setting needs the form name=value, and \"" + assignment + "\" has no =");
    }
    String name = assignment.substring(0, equals);
    String value = assignment.substring(equals + 1);
    return name.equals(VARIANT) ? with(Variant.ofLabel(value)) : with(Setting.ofLabel(name), value);
  }

  /**
   * Returns a count, a number of pages or bytes, or nanoseconds; a negative time means no limit.
   */
  public long get(Setting setting) {
    return getValue(setting).number();
  }

  /** Returns the value as SHOW prints it. */
  public String getText(Setting setting) {
    return getValue(setting).text();
  }

  public SettingValue getValue(Setting setting) {
    SettingValue value = values.get(setting);
    return value != null ? value : getDefault(setting);
  }

  /** Whether the value was assigned, and is not merely the default. */
  public boolean isAssigned(Setting setting) {
    return values.containsKey(setting);
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would not tolerate the data race.
  private static SettingValue getDefault(Setting setting) {
    SettingValue value = DEFAULT_VALUES[setting.ordinal()];
    if (value == null) {
      value = setting.parse(setting.defaultValue());
      DEFAULT_VALUES[setting.ordinal()] = value;
    }
    return value;
  }

  public boolean isOn(Setting setting) {
    return get(setting) != 0;
  }

  public boolean has(Variant variant) {
    return variants.contains(variant);
  }

  public SynchronousCommitLevel commitLevel() {
    return SynchronousCommitLevel.ofRank(get(Setting.SYNCHRONOUS_COMMIT));
  }

  /** The number of processes, including dummy processes, for which shared tables are sized. */
  public long getProcessSlotCount() {
    return get(Setting.MAX_CONNECTIONS) + OTHER_BACKENDS + get(Setting.MAX_PREPARED_TRANSACTIONS);
  }
}

package walsim.engine.settings;

/** The set of values of a setting. */
public sealed interface SettingType permits NumberType, EnumType, TextType {
  /**
   * Parses a value of the setting {@code name}.
   *
   * @throws InvalidSettingException if the value is invalid, or walsim cannot honour it
   */
  SettingValue parse(String text, String name);

  /** Returns the value of the column {@code pg_settings.vartype}. */
  String getTypeName();
}

package walsim.engine.settings;

/**
 * The values that a {@link Unit} parses.
 *
 * @param minimum the lowest valid value, in the default unit
 * @param lowestSupported with {@code highestSupported}, the parsed values that walsim can honour
 */
public record NumberType(Unit unit, long minimum, long lowestSupported, long highestSupported)
    implements SettingType {
  NumberType(Unit unit, long minimum) {
    this(unit, minimum, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  NumberType withSupportedRange(long lowest, long highest) {
    return new NumberType(unit, minimum, lowest, highest);
  }

  /** The highest valid value, in the default unit. */
  public long getMaximum() {
    return unit.maximum();
  }

  /** Formats a value in the default unit, as the column {@code pg_settings.setting} has it. */
  public String formatInBaseUnit(SettingValue value) {
    return unit.getBaseUnitName().isEmpty()
        ? value.text()
        : Long.toString(unit.toBaseUnit(value.number()));
  }

  @Override
  public SettingValue parse(String text, String name) {
    long number = unit.parseSetting(text, minimum, name);
    if (number < lowestSupported || number > highestSupported) {
      String lowest = unit.format(lowestSupported);
      throw InvalidSettingException.ofUnsupportedValue(
          name,
          text,
          lowestSupported == highestSupported
              ? lowest
              : lowest + " to " + unit.format(highestSupported));
    }
    return new SettingValue(number, unit.format(number));
  }

  @Override
  public String getTypeName() {
    return switch (unit) {
      case BOOLEAN -> "bool";
      case COMMIT_LEVEL, WAL_LEVEL -> "enum";
      case ALL_OR_NONE -> "string";
      default -> "integer";
    };
  }
}

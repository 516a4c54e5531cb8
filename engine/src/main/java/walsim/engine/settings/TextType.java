package walsim.engine.settings;

/** Strings that a {@link Normalizer} accepts. */
public record TextType(Normalizer normalizer) implements SettingType {
  /** Validates the value of a string setting (a check hook). */
  @FunctionalInterface
  public interface Normalizer {
    /**
     * Returns {@code text} as SHOW prints it.
     *
     * @throws InvalidSettingException if it is not a supported value of the setting {@code name}
     */
    String normalize(String text, String name);
  }

  static final TextType ANY = new TextType((text, _) -> text);

  @Override
  public SettingValue parse(String text, String name) {
    String value = normalizer.normalize(text, name);
    return new SettingValue(value.isEmpty() ? 0 : 1, value);
  }

  @Override
  public String getTypeName() {
    return "string";
  }
}

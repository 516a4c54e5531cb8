package walsim.engine.settings;

import java.util.List;
import java.util.Locale;

/**
 * A choice of keywords. The number of a value is its index in {@code keywords}.
 *
 * @param unsupportedKeywords the values that PostgreSQL has and walsim cannot honour
 */
public record EnumType(List<String> keywords, List<String> unsupportedKeywords)
    implements SettingType {
  static final String REPEATABLE_READ = "repeatable read";
  static final String READ_COMMITTED = "read committed";
  static final EnumType ISOLATION_LEVEL =
      of(REPEATABLE_READ, READ_COMMITTED, "read uncommitted").withUnsupported("serializable");

  static EnumType of(String... keywords) {
    return new EnumType(List.of(keywords), List.of());
  }

  EnumType withUnsupported(String... unsupported) {
    return new EnumType(keywords, List.of(unsupported));
  }

  @Override
  public SettingValue parse(String text, String name) {
    String keyword = text.toLowerCase(Locale.ROOT);
    if (keywords.contains("on")) {
      // Such a setting accepts the other spellings of a boolean too.
      keyword =
          switch (keyword) {
            case "true", "yes", "1" -> "on";
            case "false", "no", "0" -> "off";
            default -> keyword;
          };
    }
    int index = keywords.indexOf(keyword);
    if (index >= 0) {
      return new SettingValue(index, keyword);
    }
    String available = String.join(", ", keywords);
    throw unsupportedKeywords.contains(keyword)
        ? InvalidSettingException.ofUnsupportedValue(name, text, available)
        : InvalidSettingException.ofInvalidValue(name, text)
            .withHint("Available values: " + available + ".");
  }

  @Override
  public String getTypeName() {
    return "enum";
  }
}

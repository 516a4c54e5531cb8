package walsim.engine.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Set;

/** The {@linkplain TextType.Normalizer normalizers} of the strings that drivers assign. */
final class ClientSettings {
  private static final int MAX_NAME_BYTES = 63;

  private ClientSettings() {}

  /** Truncates the name, and replaces each byte that is not printable ASCII (pg_clean_ascii). */
  static String cleanApplicationName(String text, String name) {
    byte[] bytes = text.getBytes(UTF_8);
    var cleaned = new StringBuilder();
    for (int index = 0; index < Math.min(bytes.length, MAX_NAME_BYTES); index++) {
      cleaned.append(bytes[index] < ' ' || bytes[index] > '~' ? '?' : (char) bytes[index]);
    }
    return cleaned.toString();
  }

  /** Accepts the two encodings that need no conversion from UTF8. */
  static String parseEncoding(String text, String name) {
    return switch (text.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "")) {
      case "utf8", "unicode" -> "UTF8";
      case "sqlascii" -> "SQL_ASCII";
      default -> throw InvalidSettingException.ofUnsupportedValue(name, text, "UTF8, SQL_ASCII");
    };
  }

  static String parseDateStyle(String text, String name) {
    for (String element : text.split(",", -1)) {
      String keyword = element.strip().toLowerCase(Locale.ROOT);
      if (Set.of("sql", "postgres", "german", "ymd", "dmy", "euro", "european").contains(keyword)) {
        throw InvalidSettingException.ofUnsupportedValue(name, text, "\"ISO, MDY\"");
      }
      if (!Set.of("iso", "mdy", "us", "noneuro", "noneuropean", "default").contains(keyword)) {
        throw InvalidSettingException.ofInvalidValue(name, text)
            .withDetail("Unrecognized key word: \"" + keyword + "\".");
      }
    }
    return "ISO, MDY";
  }

  /** Every table is in the schema public, so a path that contains it resolves every name. */
  static String parseSearchPath(String text, String name) {
    for (String element : text.split(",", -1)) {
      if (element.strip().equalsIgnoreCase("public") || element.strip().equals("\"public\"")) {
        return text;
      }
    }
    throw InvalidSettingException.ofUnsupportedValue(name, text, "a path that contains public");
  }
}

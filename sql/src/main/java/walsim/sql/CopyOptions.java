package walsim.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * The options of COPY, with the defaults of the format. The characters are ASCII.
 *
 * @param hasHeader whether the first line has the column names
 * @param freezes whether the table must be new in this transaction
 */
public record CopyOptions(
    Format format,
    char delimiter,
    String nullText,
    boolean hasHeader,
    char quote,
    char escape,
    boolean freezes) {
  private static final Set<String> OPTION_NAMES =
      Set.of("format", "delimiter", "null", "quote", "escape", "encoding", "header", "freeze");

  public enum Format {
    TEXT,
    CSV,
    BINARY
  }

  /** An option as the statement has it. */
  public record Option(String name, String value) {}

  /** Validates the options of a statement (ProcessCopyOptions). */
  public static CopyOptions of(List<Option> list) {
    var options = new HashMap<String, String>();
    for (Option option : list) {
      if (!OPTION_NAMES.contains(option.name())) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR, "option \"" + option.name() + "\" not recognized");
      }
      if (options.put(option.name(), option.value()) != null) {
        throw new SqlException(SqlState.SYNTAX_ERROR, "conflicting or redundant options");
      }
    }
    String formatName = options.getOrDefault("format", "text");
    Format format =
        switch (formatName) {
          case "text" -> Format.TEXT;
          case "csv" -> Format.CSV;
          case "binary" -> Format.BINARY;
          default -> throw createValueError("COPY format \"" + formatName + "\" not recognized");
        };
    if (!options.getOrDefault("encoding", "utf8").matches("(?i)utf-?8")) {
      throw createUnsupportedError("COPY in an encoding other than UTF8");
    }
    boolean hasHeader = Boolean.parseBoolean(options.get("header"));
    checkFormatAllowsOptions(options, format, hasHeader);
    char delimiter = getCharacter(options, "delimiter", format == Format.CSV ? ',' : '\t');
    char quote = getCharacter(options, "quote", '"');
    String nullText = options.getOrDefault("null", format == Format.CSV ? "" : "\\N");
    if ((delimiter + nullText).matches("(?s).*[\\r\\n].*")) {
      throw createValueError(
          "COPY delimiter and null representation cannot be newline or carriage return");
    }
    if (format == Format.CSV
        ? delimiter == quote
        : String.valueOf(delimiter).matches("[\\\\.a-z0-9]")) {
      throw createValueError("COPY delimiter cannot be \"" + delimiter + "\"");
    }
    if (nullText.indexOf(delimiter) >= 0
        || (format == Format.CSV && nullText.indexOf(quote) >= 0)) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "COPY delimiter and quote must not appear in the NULL specification");
    }
    return new CopyOptions(
        format,
        delimiter,
        nullText,
        hasHeader,
        quote,
        getCharacter(options, "escape", quote),
        Boolean.parseBoolean(options.get("freeze")));
  }

  private static void checkFormatAllowsOptions(
      Map<String, String> options, Format format, boolean hasHeader) {
    if (format == Format.BINARY
        && (options.containsKey("delimiter") || options.containsKey("null"))) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "cannot specify DELIMITER or NULL in BINARY mode");
    }
    if (format == Format.BINARY && hasHeader) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "cannot specify HEADER in BINARY mode");
    }
    if (format != Format.CSV && (options.containsKey("quote") || options.containsKey("escape"))) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "COPY quote and escape available only in CSV mode");
    }
  }

  private static char getCharacter(Map<String, String> options, String option, char defaultValue) {
    String value = options.getOrDefault(option, String.valueOf(defaultValue));
    if (value.getBytes(UTF_8).length != 1) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "COPY " + option + " must be a single one-byte character");
    }
    return value.charAt(0);
  }

  private static SqlException createValueError(String message) {
    return new SqlException(SqlState.INVALID_PARAMETER_VALUE, message);
  }
}

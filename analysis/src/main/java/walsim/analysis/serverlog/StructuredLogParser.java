package walsim.analysis.serverlog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** Parses one record of csvlog or jsonlog. */
final class StructuredLogParser {
  /** The columns up to the session id and the session's line number. */
  private static final Pattern CSV_START =
      Pattern.compile(
          "\"?\\d{4}-\\d\\d-\\d\\d [\\d:.]{8,18}[^,\"]{0,10}\"?,"
              + "(?:(?:\"(?:[^\"]|\"\"){0,255}+\"|[^,\"]{0,255}+),){4}"
              + "\"?[0-9a-f]{1,16}\\.[0-9a-f]{1,8}\"?,\"?\\d{1,19}\"?,");

  /**
   * The fields that are read.
   *
   * <p>CloudNativePG converts csvlog to JSON, with the documented column names as keys.
   */
  private enum Field {
    TIME(0, "log_time", "timestamp"),
    USER(1, "user_name", "user"),
    DATABASE(2, "database_name", "dbname"),
    PID(3, "process_id", "pid"),
    SESSION_START(8, "session_start_time", "session_start"),
    SEVERITY(11, "error_severity", "error_severity"),
    SQL_STATE(12, "sql_state_code", "state_code"),
    MESSAGE(13, "message", "message"),
    DETAIL(14, "detail", "detail"),
    CONTEXT(18, "context", "context"),
    STATEMENT(19, "query", "statement");

    final int columnIndex;
    final String columnName;
    final String jsonKey;

    Field(int columnIndex, String columnName, String jsonKey) {
      this.columnIndex = columnIndex;
      this.columnName = columnName;
      this.jsonKey = jsonKey;
    }
  }

  private StructuredLogParser() {}

  static boolean beginsCsvRecord(String line) {
    return CSV_START.matcher(line).lookingAt();
  }

  static boolean isJsonRecord(String line) {
    return line.startsWith("{") && line.contains("\"error_severity\"");
  }

  /** Returns null if {@code text} is malformed or incomplete. */
  static @Nullable LogEntry parseCsvRecord(Path file, long line, String text) {
    List<CSVRecord> records;
    try (CSVParser parser = CSVParser.parse(text, CSVFormat.DEFAULT)) {
      records = parser.getRecords();
    } catch (IOException | UncheckedIOException _) {
      return null;
    }
    if (records.size() != 1 || records.getFirst().size() <= Field.STATEMENT.columnIndex) {
      return null;
    }
    var values = new HashMap<Field, String>();
    for (Field field : Field.values()) {
      values.put(field, records.getFirst().get(field.columnIndex));
    }
    return createEntry(file, line, values);
  }

  /** Returns null if {@code text} is malformed or incomplete. */
  static @Nullable LogEntry parseJsonRecord(Path file, long line, String text) {
    Map<?, ?> object;
    try {
      object = JSON.std.mapFrom(text);
    } catch (JacksonException _) {
      return null;
    }
    var values = new HashMap<Field, String>();
    for (Field field : Field.values()) {
      Object value =
          object.get("record") instanceof Map<?, ?> columns
              ? columns.get(field.columnName)
              : object.get(field.jsonKey);
      if (value != null) {
        values.put(field, value.toString());
      }
    }
    return values.containsKey(Field.MESSAGE) ? createEntry(file, line, values) : null;
  }

  private static LogEntry createEntry(Path file, long line, Map<Field, String> values) {
    return new LogEntry(
        file,
        line,
        new LogOrigin(
            getShortValue(values, Field.TIME),
            getShortValue(values, Field.SESSION_START),
            getShortValue(values, Field.PID),
            getShortValue(values, Field.USER),
            getShortValue(values, Field.DATABASE)),
        getShortValue(values, Field.SEVERITY),
        getShortValue(values, Field.SQL_STATE),
        values.getOrDefault(Field.MESSAGE, ""),
        values.getOrDefault(Field.DETAIL, ""),
        values.getOrDefault(Field.CONTEXT, ""),
        values.getOrDefault(Field.STATEMENT, "").strip());
  }

  /** PostgreSQL writes at most 63 bytes to these fields. */
  private static String getShortValue(Map<Field, String> values, Field field) {
    String value = values.getOrDefault(field, "");
    return value.substring(0, Math.min(value.length(), 255));
  }
}

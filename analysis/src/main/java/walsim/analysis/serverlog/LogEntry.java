package walsim.analysis.serverlog;

import java.nio.file.Path;

/**
 * One message of a server log. A field that the log lacks is empty.
 *
 * @param line the number of the entry's first line, from 1
 * @param severity such as {@code ERROR}
 */
public record LogEntry(
    Path file,
    long line,
    LogOrigin origin,
    String severity,
    String sqlState,
    String message,
    String detail,
    String context,
    String statement) {
  /** The number of characters that are kept of each field. */
  static final int MAX_FIELD_LENGTH = 16 << 10;

  public LogEntry {
    message = truncateField(message);
    detail = truncateField(detail);
    context = truncateField(context);
    statement = truncateField(statement);
  }

  private static String truncateField(String text) {
    return text.length() > MAX_FIELD_LENGTH ? text.substring(0, MAX_FIELD_LENGTH) : text;
  }

  /** Returns the file and the line, for a message. */
  public String formatLocation() {
    return file + ", line " + line;
  }
}

package walsim.engine.error;

/**
 * A notice for a client, or an entry of the server log.
 *
 * @param detail the DETAIL line, or an empty string
 * @param hint the HINT line, or an empty string
 */
public record ServerMessage(
    Severity severity, SqlState state, String message, String detail, String hint) {
  public static ServerMessage ofLog(String message, String detail) {
    return new ServerMessage(Severity.LOG, SqlState.SUCCESSFUL_COMPLETION, message, detail, "");
  }

  public static ServerMessage ofNotice(String message) {
    return new ServerMessage(Severity.NOTICE, SqlState.SUCCESSFUL_COMPLETION, message, "", "");
  }

  public static ServerMessage ofWarning(SqlState state, String message) {
    return new ServerMessage(Severity.WARNING, state, message, "", "");
  }

  public static ServerMessage ofError(SqlException error) {
    return new ServerMessage(
        error.isFatal() ? Severity.FATAL : Severity.ERROR,
        error.state(),
        String.valueOf(error.getMessage()),
        error.detail(),
        error.hint());
  }

  /** Formats the message as PostgreSQL's log does, with a line for its detail and for its hint. */
  public String format() {
    return severity.label()
        + ":  "
        + message
        + (detail.isEmpty() ? "" : "\nDETAIL:  " + detail)
        + (hint.isEmpty() ? "" : "\nHINT:  " + hint);
  }
}

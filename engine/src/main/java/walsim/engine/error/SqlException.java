package walsim.engine.error;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * An ERROR, which ends a statement, or a FATAL, which ends its session. The {@code with} methods
 * set a field of this exception and return it.
 */
public class SqlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final SqlState state;
  private final boolean fatal;
  private final EnumMap<ErrorField, String> fields = new EnumMap<>(ErrorField.class);
  private String detail;

  public SqlException(SqlState state, String message) {
    this(state, message, "", false);
  }

  public SqlException(SqlState state, String message, String detail, boolean fatal) {
    super(message, null, false, false);
    this.state = state;
    this.detail = detail;
    this.fatal = fatal;
  }

  public SqlState state() {
    return state;
  }

  /** The DETAIL line, or an empty string. */
  public String detail() {
    return detail;
  }

  /** The HINT line, or an empty string. */
  public String hint() {
    return fields.getOrDefault(ErrorField.HINT, "");
  }

  /** The optional fields that are set, in the order of the wire protocol. */
  public Map<ErrorField, String> fields() {
    return Collections.unmodifiableMap(fields);
  }

  public SqlException withDetail(String text) {
    detail = text;
    return this;
  }

  public SqlException withHint(String text) {
    return withField(ErrorField.HINT, text);
  }

  /** {@code position} is the index of a character in the query string, counted from 1. */
  public SqlException withPosition(int position) {
    return withField(ErrorField.POSITION, Integer.toString(position));
  }

  /** Names a table of the schema public (errtable). */
  public SqlException withTable(String tableName) {
    return withField(ErrorField.SCHEMA_NAME, "public").withField(ErrorField.TABLE_NAME, tableName);
  }

  public SqlException withConstraint(String constraintName) {
    return withField(ErrorField.CONSTRAINT_NAME, constraintName);
  }

  public SqlException withColumn(String columnName) {
    return withField(ErrorField.COLUMN_NAME, columnName);
  }

  public SqlException withContext(String text) {
    return withField(ErrorField.CONTEXT, text);
  }

  public SqlException withField(ErrorField field, String value) {
    fields.put(field, value);
    return this;
  }

  /** Whether the error is transient, so that a replication worker should retry. */
  public boolean isTransient() {
    return state == SqlState.CONNECTION_FAILURE
        || state == SqlState.OBJECT_IN_USE
        || state == SqlState.DEADLOCK_DETECTED;
  }

  public boolean isFatal() {
    return fatal;
  }

  /** The severity, SQLSTATE, message and detail in one line. */
  public String describe() {
    return (fatal ? "FATAL " : "ERROR ")
        + state.code()
        + ": "
        + getMessage()
        + (detail.isEmpty() ? "" : " (" + detail + ")");
  }
}

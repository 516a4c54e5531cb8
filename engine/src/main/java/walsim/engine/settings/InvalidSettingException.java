package walsim.engine.settings;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.InputException;

/** A refused assignment: PostgreSQL's error for a client, which converts to one for an option. */
public final class InvalidSettingException extends SqlException {
  private static final long serialVersionUID = 1L;

  private @Nullable String usageMessage;

  InvalidSettingException(SqlState state, String message) {
    super(state, message);
  }

  static InvalidSettingException ofInvalidValue(String message) {
    return new InvalidSettingException(SqlState.INVALID_PARAMETER_VALUE, message);
  }

  public static InvalidSettingException ofInvalidValue(String name, String text) {
    return ofInvalidValue("invalid value for parameter \"" + name + "\": \"" + text + "\"");
  }

  /** The error for a value that PostgreSQL accepts. {@code supported} describes walsim's values. */
  public static SqlException ofUnsupportedValue(String name, String text, String supported) {
    return new InvalidSettingException(
            SqlState.FEATURE_NOT_SUPPORTED,
            "value \"" + text + "\" of parameter \"" + name + "\" is not supported")
        .withHint("Supported values: " + supported + ".");
  }

  static InvalidSettingException ofUnknownName(String name) {
    return new InvalidSettingException(
        SqlState.UNDEFINED_OBJECT, "unrecognized configuration parameter \"" + name + "\"");
  }

  /** Sets the message of {@link #toInputException}. */
  InvalidSettingException withUsageMessage(String message) {
    usageMessage = message;
    return this;
  }

  InputException toInputException() {
    String explanation = (detail() + " " + hint()).strip();
    return new InputException(
        usageMessage != null
            ? usageMessage
            : getMessage() + (explanation.isEmpty() ? "" : " (" + explanation + ")"));
  }
}

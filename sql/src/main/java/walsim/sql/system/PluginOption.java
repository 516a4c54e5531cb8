package walsim.sql.system;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataTypes;
import walsim.engine.type.TextFormat;
import walsim.sql.SqlErrors;

/** An option of an output plugin, as a client passed it. */
record PluginOption(String name, String value) {
  boolean toBoolean() {
    try {
      return DataTypes.BOOL.parseText(value, TextFormat.DEFAULT).toBoolean();
    } catch (SqlException _) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "could not parse value \"" + value + "\" for parameter \"" + name + "\"");
    }
  }

  /** Accepts an option that walsim lacks only if it is turned off. */
  void requireOff() {
    if (toBoolean()) {
      throw SqlErrors.createUnsupportedError("the output plugin option \"" + name + "\"");
    }
  }

  SqlException createUnknownError() {
    return new SqlException(
        SqlState.INVALID_PARAMETER_VALUE, "option \"" + name + "\" = \"" + value + "\" is unknown");
  }
}

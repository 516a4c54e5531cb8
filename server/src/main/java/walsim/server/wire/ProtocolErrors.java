package walsim.server.wire;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** Factories for the errors that the protocol layer raises. */
final class ProtocolErrors {
  private ProtocolErrors() {}

  /** An error in the contents of a message, after which the next message can still be read. */
  static SqlException createViolation(String message) {
    return new SqlException(SqlState.PROTOCOL_VIOLATION, message);
  }

  static SqlException createFatalViolation(String message) {
    return createFatal(SqlState.PROTOCOL_VIOLATION, message);
  }

  static SqlException createFatal(SqlState state, String message) {
    return new SqlException(state, message, "", true);
  }
}

package walsim.server.wire;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The client's socket was closed or has failed. It is fatal, so the session rolls back. */
final class ConnectionLostException extends SqlException {
  private static final long serialVersionUID = 1L;

  ConnectionLostException() {
    super(SqlState.CONNECTION_FAILURE, "connection to client lost", "", true);
  }
}

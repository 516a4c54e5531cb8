package walsim.logical.subscribe;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** An error that the publisher raised and sent to a replication worker. */
public final class PublisherException extends SqlException {
  private static final long serialVersionUID = 1L;

  PublisherException(SqlState state, String message) {
    super(state, message);
  }
}

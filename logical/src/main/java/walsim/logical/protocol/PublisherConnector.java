package walsim.logical.protocol;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;

/** Opens a node's connections to publishers. Thread-safe. */
public interface PublisherConnector {
  /**
   * Returns the condition variable that is signalled when any of the node's channels has input,
   * when the node has sent WAL, and when any other state that a replication thread waits for
   * changes.
   */
  ConditionVariable remoteActivityEvent();

  /** Connects to {@code publisher}, or throws the error of {@link #createUnreachableError}. */
  Channel connect(String publisher);

  /** Connects a standby to its upstream, or throws as {@link #connect} does. */
  Channel connectToUpstream();

  static SqlException createUnreachableError(String reason) {
    return new SqlException(
        SqlState.CONNECTION_FAILURE, "could not connect to the publisher: " + reason);
  }
}

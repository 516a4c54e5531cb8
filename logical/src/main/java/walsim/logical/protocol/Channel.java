package walsim.logical.protocol;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** One end of a connection between two nodes. Not thread-safe. No method blocks. */
public interface Channel extends AutoCloseable {
  /** Buffers {@code message}. It is discarded if the peer has disconnected. */
  void send(LogicalMessage message);

  /** Makes all sent messages visible to the peer. */
  void flush();

  /**
   * Returns the next message, or null if none is available.
   *
   * @throws SqlException if the peer has disconnected and all its flushed messages have been read
   */
  @Nullable LogicalMessage poll();

  /** Whether {@link #poll} would return a message or throw. */
  boolean isReadable();

  /** Whether the peer is currently connected. */
  boolean isOpen();

  /** Whether the peer has so much unread data that the sender should pause. */
  default boolean isCongested() {
    return false;
  }

  @Override
  void close();

  static SqlException createConnectionLostError() {
    return new SqlException(SqlState.CONNECTION_FAILURE, "the connection was closed unexpectedly");
  }
}

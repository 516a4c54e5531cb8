package walsim.server.wire;

import java.io.IOException;
import java.nio.channels.Channel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The open connections of a {@link WireServer}, and the timer that they share. Thread-safe. */
final class ConnectionRegistry {
  private static final long TERMINATION_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Set<ClientConnection> connections = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform().name("connection-timer").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile boolean isShuttingDown;

  ConnectionRegistry() {
    timer.setRemoveOnCancelPolicy(true);
  }

  static void closeChannel(Channel channel) {
    try {
      channel.close();
    } catch (IOException _) {
      // The descriptor is released even if close reports an error.
    }
  }

  void addConnection(ClientConnection connection) {
    connections.add(connection);
  }

  void removeConnection(ClientConnection connection) {
    connections.remove(connection);
  }

  Future<?> scheduleAction(Runnable action, Duration delay) {
    return timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  void cancelStatement(CancelKey key) {
    connections.forEach(connection -> connection.cancelStatement(key));
  }

  /** Throws once {@link #terminateSessions} has been called. */
  void requireRunning() {
    if (isShuttingDown) {
      throw ProtocolErrors.createFatal(
          SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down");
    }
  }

  void terminateSessions() {
    isShuttingDown = true;
    connections.forEach(ClientConnection::terminateSession);
  }

  /**
   * Ends every connection and waits for them. The request is repeated, because a session that is
   * opening or is finishing a statement can miss it.
   */
  void terminateAndWait() {
    SqlException error =
        ProtocolErrors.createFatal(
            SqlState.ADMIN_SHUTDOWN, "terminating connection due to administrator command");
    while (!connections.isEmpty()) {
      terminateSessions();
      connections.forEach(connection -> connection.interruptInput(error));
      LockSupport.parkNanos(TERMINATION_INTERVAL_NANOS);
    }
  }

  /** Closes the sockets without waiting for their threads, and stops the timer. */
  void closeSockets() {
    connections.forEach(ClientConnection::closeSocket);
    timer.shutdownNow();
  }
}

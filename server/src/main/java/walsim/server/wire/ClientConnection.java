package walsim.server.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity;
import walsim.engine.Session;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.Setting;
import walsim.wal.InputException;

/**
 * One accepted socket, from its handshake to the rollback at its end. Its own thread calls {@link
 * #serveClient}, and any thread may call the other methods.
 */
final class ClientConnection {
  /** How long the client of a terminated session has to read its pending output. */
  private static final Duration TERMINATION_TIMEOUT = Duration.ofSeconds(5);

  private final SocketChannel channel;
  private final Endpoint endpoint;
  private final ConnectionRegistry registry;
  private final WireHost host;
  private final MessageReader in;
  private final MessageWriter out;
  private volatile @Nullable Session session;
  private volatile @Nullable CancelKey cancelKey;

  /** The error with which another thread has ended the connection. */
  private volatile @Nullable SqlException terminationError;

  /** The caller has acquired one of the endpoint's handshake permits for this connection. */
  ClientConnection(
      SocketChannel channel, Endpoint endpoint, ConnectionRegistry registry, WireHost host) {
    this.channel = channel;
    this.endpoint = endpoint;
    this.registry = registry;
    this.host = host;
    this.in = new MessageReader(channel);
    this.out = new MessageWriter(channel);
  }

  /** Serves the client until it disconnects or its session ends, and then releases everything. */
  void serveClient(Duration authenticationTimeout) {
    Future<?> timeout = registry.scheduleAction(this::closeSocket, authenticationTimeout);
    try {
      QueryLoop queries;
      try {
        queries = acceptRequest();
      } finally {
        timeout.cancel(false);
        endpoint.handshakePermits().release();
      }
      if (queries != null) {
        queries.serveMessages();
      }
    } catch (SqlException error) {
      endWithError(requireNonNullElse(terminationError, error));
    } catch (IOException _) {
      // The client has closed the socket before its first message.
    } catch (RuntimeException | Error failure) {
      sendFatalError(
          failure instanceof InputException
              ? new SqlException(SqlState.DATA_CORRUPTED, String.valueOf(failure.getMessage()))
              : new SqlException(SqlState.INTERNAL_ERROR, "internal error: " + failure));
      host.handleFailure(failure);
    } finally {
      releaseResources();
    }
  }

  /** Returns null after a cancel request. */
  private @Nullable QueryLoop acceptRequest() throws IOException {
    InetSocketAddress address =
        channel.getRemoteAddress() instanceof InetSocketAddress peer ? peer : null;
    if (address != null) {
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }
    return switch (Handshake.readRequest(in, out, endpoint.authenticator())) {
      case Handshake.SessionRequest request -> openSession(request, address);
      case Handshake.CancelRequest(CancelKey key) -> {
        registry.cancelStatement(key);
        yield null;
      }
    };
  }

  private QueryLoop openSession(
      Handshake.SessionRequest request, @Nullable InetSocketAddress address) {
    StartupParameters parameters = request.parameters();
    WireHost.OpenSession result = host.openSession(parameters);
    Session opened = result.session();
    session = opened;
    opened.setTerminationListener(this::interruptInput);
    // A shutdown may have ended the session before it had the listener.
    registry.requireRunning();
    opened
        .backend()
        .activity()
        .setClient(
            new BackendActivity.Client(
                parameters.userName(),
                result.databaseName(),
                address == null ? null : address.getAddress().getHostAddress(),
                address == null ? -1 : address.getPort()));
    out.beginMessage('R').writeInt32(0).endMessage();
    opened.settings().setInternal(Setting.SESSION_AUTHORIZATION, parameters.userName());
    parameters.settings().forEach(opened.settings()::setInitial);
    var queries = new QueryLoop(opened, host.createExecutor(opened), in, out);
    queries.reportChangedSettings();
    var key = CancelKey.generate(opened.backend().pid(), request.cancelKeySize());
    key.write(out);
    cancelKey = key;
    return queries;
  }

  private void endWithError(SqlException error) {
    // The session ends first, so that a client that does not read holds no lock.
    closeSession();
    if (!(error instanceof ConnectionLostException)) {
      if (session == null && error.state() != SqlState.CANNOT_CONNECT_NOW) {
        host.getLog()
            .write(
                ServerMessage.ofError(
                    ProtocolErrors.createFatal(error.state(), String.valueOf(error.getMessage()))));
      }
      sendFatalError(error);
    }
  }

  private void sendFatalError(SqlException error) {
    Future<?> timeout = registry.scheduleAction(this::closeSocket, TERMINATION_TIMEOUT);
    try {
      BackendMessages.writeError(error, true, out);
      out.flush();
    } catch (ConnectionLostException _) {
      // The client is gone, so it needs no message.
    } finally {
      timeout.cancel(false);
    }
  }

  private void releaseResources() {
    try {
      closeSession();
    } catch (RuntimeException | Error failure) {
      host.handleFailure(failure);
    } finally {
      closeSocket();
      registry.removeConnection(this);
    }
  }

  private void closeSession() {
    Session opened = session;
    if (opened != null) {
      opened.close();
    }
  }

  /** Cancels the running statement if {@code key} is this connection's. */
  void cancelStatement(CancelKey key) {
    CancelKey ownKey = cancelKey;
    Session opened = session;
    if (ownKey != null && opened != null && ownKey.matches(key)) {
      opened.cancel();
    }
  }

  /** Ends the session as a shutdown does. Does nothing during the handshake. */
  void terminateSession() {
    Session opened = session;
    if (opened != null) {
      opened.terminate();
    }
  }

  /** Wakes the connection's thread from a read, so that it sends {@code error} and ends. */
  void interruptInput(SqlException error) {
    if (terminationError != null) {
      return;
    }
    terminationError = error;
    try {
      channel.shutdownInput();
    } catch (IOException _) {
      closeSocket();
    }
    // The thread may instead be in a write, to a client that does not read.
    var _ = registry.scheduleAction(this::closeSocket, TERMINATION_TIMEOUT);
  }

  void closeSocket() {
    ConnectionRegistry.closeChannel(channel);
  }
}

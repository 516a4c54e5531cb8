package walsim.server.wire;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlState;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Listens for clients, and serves each on a thread of its own (the postmaster's ServerLoop). One
 * thread starts and stops it.
 */
public final class WireServer implements AutoCloseable {
  /** The limit, for each socket, of the connections that have no session yet. */
  static final int MAX_HANDSHAKES = 128;

  private static final Duration AUTHENTICATION_TIMEOUT = Duration.ofMinutes(1);
  private static final String LOOPBACK_ADDRESS = "127.0.0.1";
  private static final int BACKLOG = 512;
  private static final long ACCEPT_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final WireHost host;
  private final Duration authenticationTimeout;
  private final ConnectionRegistry registry = new ConnectionRegistry();
  private final List<Endpoint> endpoints = new ArrayList<>();
  private @Nullable SocketFile socketFile;
  private int port;

  private WireServer(WireHost host, Duration authenticationTimeout) {
    this.host = host;
    this.authenticationTimeout = authenticationTimeout;
  }

  /**
   * Binds the sockets of {@code options}, logs their addresses, and accepts clients.
   *
   * @throws InputException if a socket is in use or cannot be created
   */
  public static WireServer start(ListenOptions options, WireHost host) {
    return start(options, host, AUTHENTICATION_TIMEOUT);
  }

  static WireServer start(ListenOptions options, WireHost host, Duration authenticationTimeout) {
    var server = new WireServer(host, authenticationTimeout);
    try {
      server.bindSockets(options);
    } catch (RuntimeException e) {
      server.abort();
      throw e;
    }
    for (Endpoint endpoint : server.endpoints) {
      Thread.ofPlatform().name("listener").daemon().start(() -> server.acceptClients(endpoint));
    }
    return server;
  }

  private void bindSockets(ListenOptions options) {
    ListenOptions.Tcp tcp = options.tcp();
    if (tcp != null) {
      bindPort(tcp);
    }
    Path directory = options.socketDirectory();
    if (directory != null) {
      try {
        socketFile = SocketFile.bind(directory, BACKLOG);
      } catch (IOException e) {
        throw FileIo.wrapException(directory, e);
      }
      endpoints.add(new Endpoint(socketFile.channel(), null, new Semaphore(MAX_HANDSHAKES)));
      host.getLog().write("listening on Unix socket \"" + socketFile.path() + "\"");
    }
    if (tcp != null) {
      host.getLog()
          .write(
              "listening on IPv4 address \"%s\", port %d, with the password in %s"
                  .formatted(LOOPBACK_ADDRESS, port, tcp.passwordFile().path()));
    }
  }

  private void bindPort(ListenOptions.Tcp tcp) {
    var authenticator = new ScramAuthenticator(tcp.passwordFile().readOrCreate());
    try {
      var channel = ServerSocketChannel.open(StandardProtocolFamily.INET);
      endpoints.add(new Endpoint(channel, authenticator, new Semaphore(MAX_HANDSHAKES)));
      channel.bind(
          new InetSocketAddress(InetAddress.ofLiteral(LOOPBACK_ADDRESS), tcp.port()), BACKLOG);
      port = channel.socket().getLocalPort();
    } catch (IOException e) {
      throw new InputException(
          "cannot listen on port %d of %s (%s): choose another port, or 0 for a free one"
              .formatted(tcp.port(), LOOPBACK_ADDRESS, e.getMessage()),
          e);
    }
  }

  /** Returns the TCP port, or 0 if there is none. */
  public int getPort() {
    return port;
  }

  private void acceptClients(Endpoint endpoint) {
    while (true) {
      try {
        startConnection(endpoint.channel().accept(), endpoint);
      } catch (ClosedChannelException _) {
        return;
      } catch (IOException | OutOfMemoryError e) {
        host.getLog().write("could not accept new connection: " + e.getMessage());
        LockSupport.parkNanos(ACCEPT_RETRY_NANOS);
      }
    }
  }

  private void startConnection(SocketChannel channel, Endpoint endpoint) {
    if (!endpoint.handshakePermits().tryAcquire()) {
      refuseClient(channel);
      return;
    }
    ClientConnection connection = null;
    try {
      connection = new ClientConnection(channel, endpoint, registry, host);
      registry.addConnection(connection);
      startThread(connection);
    } catch (OutOfMemoryError e) {
      // The process has reached its limit of threads or of direct memory.
      if (connection != null) {
        registry.removeConnection(connection);
      }
      endpoint.handshakePermits().release();
      ConnectionRegistry.closeChannel(channel);
      throw e;
    }
  }

  private void startThread(ClientConnection connection) {
    Thread.ofPlatform()
        .name("backend")
        .daemon()
        .start(() -> connection.serveClient(authenticationTimeout));
  }

  /** The error fits in the buffer of a new socket, so the write does not block. */
  private static void refuseClient(SocketChannel channel) {
    var out = new MessageWriter(channel);
    BackendMessages.writeError(
        ProtocolErrors.createFatal(
            SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already"),
        true,
        out);
    try {
      out.flush();
    } catch (ConnectionLostException _) {
      // The client is gone, so it needs no message.
    }
    ConnectionRegistry.closeChannel(channel);
  }

  /** Refuses new sessions, and asks the open ones to end. It does not wait, and may be repeated. */
  public void terminateSessions() {
    registry.terminateSessions();
  }

  /** Stops listening, and returns when every session has rolled back and its socket is closed. */
  @Override
  public void close() {
    stopListening();
    registry.terminateAndWait();
    registry.closeSockets();
  }

  /** Closes all sockets and waits for nothing, for a host that has failed. */
  public void abort() {
    stopListening();
    registry.closeSockets();
  }

  private void stopListening() {
    if (socketFile != null) {
      socketFile.close();
      socketFile = null;
    }
    endpoints.forEach(endpoint -> ConnectionRegistry.closeChannel(endpoint.channel()));
  }
}

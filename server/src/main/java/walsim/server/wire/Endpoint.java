package walsim.server.wire;

import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One listening socket. Each has its own limit of handshakes, so that other users' TCP connections
 * cannot exclude the owner from the Unix-domain socket.
 *
 * @param authenticator null if access to the socket is sufficient authentication
 * @param handshakePermits a connection holds one until it has a session or has closed
 */
record Endpoint(
    ServerSocketChannel channel,
    @Nullable ScramAuthenticator authenticator,
    Semaphore handshakePermits) {}

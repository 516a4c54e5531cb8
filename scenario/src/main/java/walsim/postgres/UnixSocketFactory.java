package walsim.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import javax.net.SocketFactory;

/**
 * Connects the JDBC driver to one Unix socket, never to a host. The driver instantiates this class
 * by reflection.
 */
public final class UnixSocketFactory extends SocketFactory {
  private final String path;

  public UnixSocketFactory(String path) {
    this.path = path;
  }

  @Override
  public Socket createSocket() throws IOException {
    return new UnixSocket(SocketChannel.open(UnixDomainSocketAddress.of(path)));
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw createTcpUnsupportedError();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    throw createTcpUnsupportedError();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort)
      throws IOException {
    throw createTcpUnsupportedError();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
      throws IOException {
    throw createTcpUnsupportedError();
  }

  private SocketException createTcpUnsupportedError() {
    return new SocketException("TCP is not supported: this factory connects only to " + path);
  }

  /** The driver always sends the JVM's time zone, which would hide the server's setting. */
  private static byte[] removeTimeZone(byte[] startupMessage) {
    byte[] message =
        new String(startupMessage, ISO_8859_1)
            .replaceFirst("\0TimeZone\0[^\0]*", "")
            .getBytes(ISO_8859_1);
    return ByteBuffer.wrap(message).putInt(message.length).array();
  }

  private static final class UnixSocket extends Socket {
    private final SocketChannel channel;
    private boolean hasSentStartupMessage;

    UnixSocket(SocketChannel channel) {
      this.channel = channel;
    }

    @Override
    public boolean isConnected() {
      return true;
    }

    @Override
    public InputStream getInputStream() {
      return Channels.newInputStream(channel);
    }

    @Override
    public OutputStream getOutputStream() {
      return new FilterOutputStream(Channels.newOutputStream(channel)) {
        @Override
        public void write(byte[] bytes, int offset, int length) {
          try {
            if (hasSentStartupMessage) {
              out.write(bytes, offset, length);
            } else {
              hasSentStartupMessage = true;
              out.write(removeTimeZone(Arrays.copyOfRange(bytes, offset, offset + length)));
            }
          } catch (IOException _) {
            // As in libpq, the next read reports the error, after any FATAL message that the server
            // sent.
          }
        }
      };
    }

    @Override
    public synchronized void close() throws IOException {
      channel.close();
      super.close();
    }
  }
}

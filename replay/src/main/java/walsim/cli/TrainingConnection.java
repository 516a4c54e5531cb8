package walsim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import walsim.server.wire.ListenOptions;

/**
 * A client that sends statements and discards their results. It replaces the JDBC driver, whose
 * classes and method profiles would otherwise enter the cache of a server.
 */
final class TrainingConnection implements AutoCloseable {
  private static final int PROTOCOL_VERSION = 3 << 16;
  private static final String INT4_OID = "\0\0\0\27";

  private final SocketChannel channel;
  private final DataInputStream in;
  private final DataOutputStream out;

  TrainingConnection(Path socketDirectory) throws IOException {
    channel =
        SocketChannel.open(
            UnixDomainSocketAddress.of(ListenOptions.resolveSocket(socketDirectory)));
    in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
    out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    String parameters = "user\0postgres\0\0";
    out.writeInt(2 * Integer.BYTES + parameters.length());
    out.writeInt(PROTOCOL_VERSION);
    out.writeBytes(parameters);
    awaitReady();
  }

  void executeSimple(String sql) throws IOException {
    writeMessage('Q', sql + "\0");
    awaitReady();
  }

  void copyIn(String table, String rows) throws IOException {
    writeMessage('Q', "copy " + table + " from stdin\0");
    writeMessage('d', rows);
    writeMessage('c', "");
    awaitReady();
  }

  /** Prepares a statement with {@code parameterCount} integer parameters, named by its text. */
  void prepare(String sql, int parameterCount) throws IOException {
    writeMessage(
        'P', sql + "\0" + sql + "\0\0" + (char) parameterCount + INT4_OID.repeat(parameterCount));
    writeMessage('S', "");
    awaitReady();
  }

  /** Binds {@code values} as text to a statement that was prepared, and executes it. */
  void executePrepared(String sql, String... values) throws IOException {
    var bind = new StringBuilder("\0" + sql + "\0\0\0\0").append((char) values.length);
    for (String value : values) {
      bind.append("\0\0\0").append((char) value.length()).append(value);
    }
    writeMessage('B', bind + "\0\0");
    writeMessage('D', "P\0");
    writeMessage('E', "\0\0\0\0\0");
    writeMessage('S', "");
    awaitReady();
  }

  /** {@code body} has only ASCII characters, which also encode its small integers. */
  private void writeMessage(char type, String body) throws IOException {
    out.writeByte(type);
    out.writeInt(Integer.BYTES + body.length());
    out.write(body.getBytes(UTF_8));
  }

  /** Reads up to ReadyForQuery, and throws at an ErrorResponse. */
  private void awaitReady() throws IOException {
    out.flush();
    for (int type = 0; type != 'Z'; ) {
      type = in.readByte();
      byte[] body = in.readNBytes(in.readInt() - Integer.BYTES);
      if (type == 'E') {
        throw new IOException(new String(body, UTF_8).replace('\0', ' '));
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      writeMessage('X', "");
      out.flush();
    }
  }
}

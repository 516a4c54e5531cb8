package walsim.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import walsim.wal.FileIo;

/** A connection that sends any bytes, and renders each response as a line. */
final class RawClient implements AutoCloseable {
  private final SocketChannel channel;
  private final DataInputStream in;
  private byte[] cancelKey = {};

  RawClient(SocketAddress address) {
    channel = FileIo.call(() -> SocketChannel.open(address));
    in = new DataInputStream(Channels.newInputStream(channel));
  }

  /** Returns the responses up to ReadyForQuery. {@code parameters} are further names and values. */
  List<String> startSession(String... parameters) {
    String[] all =
        Stream.concat(Stream.of("user", "postgres"), Stream.of(parameters)).toArray(String[]::new);
    return send(new FrontendScript().addStartup(FrontendScript.PROTOCOL_3_0, all)).readUntil("Z");
  }

  RawClient send(FrontendScript script) {
    return send(script.toBytes());
  }

  RawClient send(byte[] bytes) {
    try {
      channel.write(ByteBuffer.wrap(bytes));
    } catch (IOException _) {
      // The server has closed the connection. The responses show why.
    }
    return this;
  }

  List<String> runQuery(String sql) {
    return send(new FrontendScript().addQuery(sql)).readUntil("Z");
  }

  /** Ends the input, and returns all responses up to the server's close. */
  List<String> finishInput() {
    FileIo.run(channel::shutdownOutput);
    return readUntilClosed();
  }

  List<String> readUntilClosed() {
    return readUntil("no such message");
  }

  /** Reads the one byte with which a server answers a request for encryption. */
  char readByte() {
    return (char) (int) FileIo.call(in::readUnsignedByte);
  }

  /** Reads up to the first line that starts with {@code prefix}, or to the server's close. */
  List<String> readUntil(String prefix) {
    var lines = new ArrayList<String>();
    try {
      while (lines.isEmpty() || !lines.getLast().startsWith(prefix)) {
        char type = (char) in.readUnsignedByte();
        lines.add((type + " " + formatBody(type, in.readNBytes(in.readInt() - 4))).strip());
      }
    } catch (IOException _) {
      // A close with unread input is a reset, and not an end of file.
    }
    return lines;
  }

  private String formatBody(char type, byte[] body) {
    ByteBuffer fields = ByteBuffer.wrap(body);
    return switch (type) {
      case 'E', 'N' ->
          Stream.of(new String(body, ISO_8859_1).split("\0"))
              .filter(field -> "SCM".indexOf(field.charAt(0)) >= 0)
              .map(field -> field.substring(1))
              .collect(Collectors.joining(" "));
      case 'C', 'S', 'Z' -> new String(body, ISO_8859_1).replace('\0', ' ');
      case 'T' -> formatColumns(fields);
      case 'D' -> formatValues(fields);
      case 'K' -> {
        cancelKey = body;
        yield body.length + " bytes";
      }
      default -> HexFormat.of().formatHex(body);
    };
  }

  /** Omits the table OID and the column number, which walsim does not report. */
  private static String formatColumns(ByteBuffer fields) {
    var columns = new ArrayList<String>();
    for (int count = fields.getShort(); count > 0; count--) {
      var name = new StringBuilder();
      for (byte next = fields.get(); next != 0; next = fields.get()) {
        name.append((char) next);
      }
      fields.position(fields.position() + Integer.BYTES + Short.BYTES);
      columns.add(
          "%s(type %d, size %d, modifier %d, format %d)"
              .formatted(
                  name, fields.getInt(), fields.getShort(), fields.getInt(), fields.getShort()));
    }
    return String.join(" ", columns);
  }

  /** A value that is not printable ASCII is in hexadecimal, after {@code 0x}. */
  private static String formatValues(ByteBuffer fields) {
    var values = new ArrayList<String>();
    for (int count = fields.getShort(); count > 0; count--) {
      int length = fields.getInt();
      byte[] value = new byte[Math.max(0, length)];
      fields.get(value);
      String text = length < 0 ? "NULL" : new String(value, ISO_8859_1);
      values.add(text.matches("[ -~]*+") ? text : "0x" + HexFormat.of().formatHex(value));
    }
    return String.join("|", values);
  }

  /** The process id and the secret of the session's BackendKeyData. */
  byte[] getCancelKey() {
    return cancelKey.clone();
  }

  @Override
  public void close() {
    FileIo.run(channel::close);
  }
}

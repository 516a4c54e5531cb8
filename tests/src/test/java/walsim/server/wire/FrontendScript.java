package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** A sequence of client messages, encoded independently of the server's codec. */
final class FrontendScript {
  static final int PROTOCOL_3_0 = 3 << 16;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  /** {@code parameters} alternate between names and values. */
  FrontendScript addStartup(int version, String... parameters) {
    var fields = new ArrayList<Object>(List.of(version));
    fields.addAll(List.of(parameters));
    return addPacket(encodeFields(fields.toArray()), "");
  }

  /** Adds a packet that has a length, but no type. */
  FrontendScript addPacket(Object... fields) {
    byte[] body = encodeFields(fields);
    return addFields(body.length + Integer.BYTES, body);
  }

  FrontendScript addMessage(char type, Object... fields) {
    return addFields(type).addPacket(fields);
  }

  /** Adds bytes without framing. A String gets a terminating zero, and a Character is one byte. */
  FrontendScript addFields(Object... fields) {
    bytes.writeBytes(encodeFields(fields));
    return this;
  }

  private static byte[] encodeFields(Object... fields) {
    var encoded = new ByteArrayOutputStream();
    for (Object field : fields) {
      encoded.writeBytes(
          switch (field) {
            case String text -> (text + '\0').getBytes(UTF_8);
            case Character code -> new byte[] {(byte) code.charValue()};
            case Short value -> ByteBuffer.allocate(Short.BYTES).putShort(value).array();
            case Integer value -> ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
            default -> (byte[]) field;
          });
    }
    return encoded.toByteArray();
  }

  FrontendScript addQuery(String sql) {
    return addMessage('Q', sql);
  }

  FrontendScript addParse(String name, String sql, Integer... typeOids) {
    return addMessage('P', name, sql, (short) typeOids.length, encodeFields((Object[]) typeOids));
  }

  /** Binds text parameters, of which a null one is SQL NULL, and asks for text results. */
  FrontendScript addBind(String portal, String statement, String... parameters) {
    byte[][] values =
        Arrays.stream(parameters)
            .map(text -> text == null ? null : text.getBytes(UTF_8))
            .toArray(byte[][]::new);
    return addBind(portal, statement, 0, values, 0);
  }

  /** Binds the unnamed statement. The format codes apply to all parameters and to all columns. */
  FrontendScript addBind(int parameterFormat, int resultFormat, String... hexParameters) {
    byte[][] values =
        Arrays.stream(hexParameters).map(HexFormat.of()::parseHex).toArray(byte[][]::new);
    return addBind("", "", parameterFormat, values, resultFormat);
  }

  private FrontendScript addBind(
      String portal, String statement, int parameterFormat, byte[][] values, int resultFormat) {
    var fields = new FrontendScript();
    fields.addFields(portal, statement, (short) 1, (short) parameterFormat, (short) values.length);
    for (byte[] value : values) {
      fields.addFields(value == null ? new Object[] {-1} : new Object[] {value.length, value});
    }
    return addMessage('B', fields.toBytes(), (short) 1, (short) resultFormat);
  }

  FrontendScript addDescribe(char kind, String name) {
    return addMessage('D', kind, name);
  }

  FrontendScript addExecute(String portal, int maxRowCount) {
    return addMessage('E', portal, maxRowCount);
  }

  /** Adds Parse, Bind, Describe and Execute for the unnamed statement, without a Sync. */
  FrontendScript addStatement(String sql, String... parameters) {
    return addParse("", sql).addBind("", "", parameters).addDescribe('P', "").addExecute("", 0);
  }

  FrontendScript addSync() {
    return addMessage('S');
  }

  FrontendScript addCopyData(String data) {
    return addMessage('d', (Object) data.getBytes(UTF_8));
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }
}

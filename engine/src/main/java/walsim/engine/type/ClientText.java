package walsim.engine.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** Validates the text that a client sends, which is in UTF-8 (pg_client_to_server). */
public final class ClientText {
  private ClientText() {}

  /** Returns the text of {@code bytes}. Throws 22021 for a zero byte or an invalid sequence. */
  public static String decodeText(Datum bytes) {
    String text = DatabaseEncoding.UTF8.decodeText(bytes);
    if (text != null) {
      return text;
    }
    Datum beforeZero = bytes.sliceCString();
    ByteBuffer input = ByteBuffer.wrap(bytes.bytes(), bytes.offset(), beforeZero.length());
    UTF_8.newDecoder().decode(input, CharBuffer.allocate(beforeZero.length()), true);
    Datum invalid = bytes.sliceFrom(input.position() - bytes.offset());
    int leadingOneCount = Integer.numberOfLeadingZeros(~invalid.getUint8(0) << 24);
    int length = leadingOneCount >= 2 && leadingOneCount <= 4 ? leadingOneCount : 1;
    throw new SqlException(
        SqlState.CHARACTER_NOT_IN_REPERTOIRE,
        "invalid byte sequence for encoding \"UTF8\": "
            + HexFormat.ofDelimiter(" ")
                .withPrefix("0x")
                .formatHex(invalid.slice(0, Math.min(length, invalid.length())).toArray()));
  }
}

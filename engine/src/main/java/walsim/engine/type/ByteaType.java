package walsim.engine.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/** bytea. */
final class ByteaType extends DataType {
  ByteaType(int oid) {
    super(oid, "bytea", TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.OTHER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    out.append("\\x").appendHexBytes(value.bytes(), value.offset(), value.length());
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    var out = new ByteWriter();
    if (text.startsWith("\\x")) {
      parseHex(text, out);
    } else {
      parseEscapes(new String(format.encoding().encodeText(text), ISO_8859_1), out);
    }
    return Datum.of(out.toArray());
  }

  private static void parseHex(String text, ByteWriter out) {
    int index = 2;
    while (index < text.length()) {
      if (" \t\n\r".indexOf(text.charAt(index)) >= 0) {
        index++;
      } else {
        out.writeUint8(parseHexDigit(text, index) << 4 | parseHexDigit(text, index + 1));
        index += 2;
      }
    }
  }

  private static int parseHexDigit(String text, int index) {
    if (index == text.length()) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "invalid hexadecimal data: odd number of digits");
    }
    if (!HexFormat.isHexDigit(text.charAt(index))) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "invalid hexadecimal digit: \"" + Character.toString(text.codePointAt(index)) + "\"");
    }
    return HexFormat.fromHexDigit(text.charAt(index));
  }

  /** Each character of {@code bytes} is one byte of the literal. */
  private static void parseEscapes(String bytes, ByteWriter out) {
    Matcher octal = Pattern.compile("\\\\([0-3][0-7]{2})").matcher(bytes);
    int index = 0;
    while (index < bytes.length()) {
      if (bytes.charAt(index) != '\\' || bytes.startsWith("\\\\", index)) {
        out.writeUint8(bytes.charAt(index));
        index += bytes.charAt(index) == '\\' ? 2 : 1;
      } else if (octal.region(index, bytes.length()).lookingAt()) {
        out.writeUint8(Integer.parseInt(octal.group(1), 8));
        index = octal.end();
      } else {
        throw new SqlException(
            SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type bytea");
      }
    }
  }

  @Override
  public int compare(Datum left, Datum right) {
    return left.compareBytes(right);
  }
}

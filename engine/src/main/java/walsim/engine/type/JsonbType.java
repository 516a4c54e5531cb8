package walsim.engine.type;

import java.util.Arrays;
import java.util.HexFormat;
import walsim.engine.type.JsonbCursor.Token;
import walsim.wal.ByteTextBuilder;

/** jsonb. */
final class JsonbType extends DataType {
  JsonbType(int oid) {
    super(oid, "jsonb", TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.OTHER);
  }

  @Override
  public boolean dependsOnCollation() {
    return true;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int start = out.length();
    var cursor = new JsonbCursor(value);
    do {
      Token token = cursor.readToken();
      if (cursor.separator() != JsonbCursor.Separator.NONE) {
        out.append(cursor.separator() == JsonbCursor.Separator.COLON ? ':' : ',').append(' ');
      }
      switch (token) {
        case STRING -> {
          if (!appendString(cursor.childData(), format, out)) {
            out.truncate(start);
            return appendMarkedBytes(value, out);
          }
        }
        case NUMBER -> new StoredNumeric(cursor.childData()).appendText(out);
        case NULL -> out.append("null");
        case FALSE -> out.append("false");
        case TRUE -> out.append("true");
        case ARRAY_START -> out.append('[');
        case ARRAY_END -> out.append(']');
        case OBJECT_START -> out.append('{');
        case OBJECT_END -> out.append('}');
        case SCALAR_START, SCALAR_END -> {}
      }
    } while (cursor.hasNext());
    return true;
  }

  private static boolean appendString(Datum string, TextFormat format, ByteTextBuilder out) {
    int index = out.append('"').length();
    if (!format.encoding().appendUtf8(string, out)) {
      return false;
    }
    byte[] text = out.array();
    while (index < out.length() && !needsEscape(text[index])) {
      index++;
    }
    if (index < out.length()) {
      byte[] rest = Arrays.copyOfRange(text, index, out.length());
      out.truncate(index);
      for (byte character : rest) {
        appendCharacter(character, out);
      }
    }
    out.append('"');
    return true;
  }

  private static boolean needsEscape(byte character) {
    return (character & 0xFF) < ' ' || character == '"' || character == '\\';
  }

  private static void appendCharacter(byte character, ByteTextBuilder out) {
    if (!needsEscape(character)) {
      out.appendByte(character);
      return;
    }
    int index = JsonParser.ESCAPED_CHARACTERS.indexOf(character);
    if (index >= 0) {
      out.append('\\').append(JsonParser.ESCAPE_LETTERS.charAt(index));
    } else {
      out.append("\\u00").append(HexFormat.of().toHexDigits(character));
    }
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    return new JsonParser(text, format).parseJsonb();
  }

  @Override
  public int compare(Datum leftValue, Datum rightValue) {
    var left = new JsonbCursor(leftValue);
    var right = new JsonbCursor(rightValue);
    int order;
    do {
      order = compareNextTokens(left, right);
    } while (order == 0 && left.hasNext());
    return order;
  }

  private static int compareNextTokens(JsonbCursor left, JsonbCursor right) {
    Token leftToken = left.readToken();
    Token rightToken = right.readToken();
    // A top-level scalar counts as an array of one element, so it is greater than an empty array.
    if (leftToken != rightToken && !(isArrayStart(leftToken) && isArrayStart(rightToken))) {
      return leftToken.compareTo(rightToken);
    }
    return switch (leftToken) {
      case STRING -> left.childData().compareBytes(right.childData());
      case NUMBER ->
          new StoredNumeric(left.childData()).compareTo(new StoredNumeric(right.childData()));
      case SCALAR_START, ARRAY_START, OBJECT_START ->
          left.getCount() == right.getCount()
              ? leftToken.compareTo(rightToken)
              : Integer.compare(left.getCount(), right.getCount());
      case NULL, FALSE, TRUE, SCALAR_END, ARRAY_END, OBJECT_END -> 0;
    };
  }

  private static boolean isArrayStart(Token token) {
    return token == Token.ARRAY_START || token == Token.SCALAR_START;
  }
}

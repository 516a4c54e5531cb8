package walsim.engine.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteWriter;

/** Parses one JSON literal into the stored form of jsonb, which {@link JsonbCursor} describes. */
final class JsonParser {
  static final String ESCAPED_CHARACTERS = "\"\\/\b\f\n\r\t";
  static final String ESCAPE_LETTERS = "\"\\/bfnrt";

  private static final int MAX_DEPTH = 500;

  /** One in this many entries has an end offset instead of a length. */
  private static final int OFFSET_STRIDE = 32;

  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");
  private static final Datum NO_DATA = Datum.of(new byte[0]);

  private record Child(int kind, Datum data) {}

  private final String text;
  private final TextFormat format;
  private int index;

  JsonParser(String text, TextFormat format) {
    this.text = text;
    this.format = format;
  }

  Datum parseJsonb() {
    Child root = parseValue(0);
    skipSpaces();
    if (index < text.length()) {
      throw createSyntaxError();
    }
    return root.kind == JsonbCursor.CONTAINER_ENTRY
        ? root.data
        : encodeScalar(root.kind, root.data);
  }

  static Datum encodeScalar(int kind, Datum data) {
    return encodeContainer(
            JsonbCursor.ARRAY_FLAG | JsonbCursor.SCALAR_FLAG | 1, List.of(new Child(kind, data)))
        .data;
  }

  private Child parseValue(int depth) {
    if (depth > MAX_DEPTH) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "the JSON literal is nested more than " + MAX_DEPTH + " levels deep");
    }
    if (acceptToken("[")) {
      return parseArray(depth);
    } else if (acceptToken("{")) {
      return parseObject(depth);
    } else if (acceptToken("\"")) {
      return new Child(JsonbCursor.STRING_ENTRY, parseString());
    } else if (acceptToken("null")) {
      return new Child(JsonbCursor.NULL_ENTRY, NO_DATA);
    } else if (acceptToken("true")) {
      return new Child(JsonbCursor.TRUE_ENTRY, NO_DATA);
    } else if (acceptToken("false")) {
      return new Child(JsonbCursor.FALSE_ENTRY, NO_DATA);
    }
    Matcher number = NUMBER.matcher(text).region(index, text.length());
    if (!number.lookingAt()) {
      throw createSyntaxError();
    }
    index = number.end();
    return new Child(JsonbCursor.NUMBER_ENTRY, DataTypes.NUMERIC.parseText(number.group(), format));
  }

  private Child parseArray(int depth) {
    var elements = new ArrayList<Child>();
    while (!acceptToken("]")) {
      requireToken(elements.isEmpty() ? "" : ",");
      elements.add(parseValue(depth + 1));
    }
    return encodeContainer(JsonbCursor.ARRAY_FLAG | elements.size(), elements);
  }

  /** Keys are sorted by length and then by bytes, and the last of equal keys is kept. */
  private Child parseObject(int depth) {
    var pairs =
        new TreeMap<Datum, Child>(
            Comparator.comparingInt(Datum::length).thenComparing(Datum::compareBytes));
    while (!acceptToken("}")) {
      requireToken(pairs.isEmpty() ? "" : ",");
      requireToken("\"");
      Datum key = parseString();
      requireToken(":");
      pairs.put(key, parseValue(depth + 1));
    }
    var children = new ArrayList<Child>();
    pairs.keySet().forEach(key -> children.add(new Child(JsonbCursor.STRING_ENTRY, key)));
    children.addAll(pairs.values());
    return encodeContainer(JsonbCursor.OBJECT_FLAG | pairs.size(), children);
  }

  private Datum parseString() {
    var string = new StringBuilder();
    for (char character = readCharacter(); character != '"'; character = readCharacter()) {
      string.append(character == '\\' ? parseEscape() : character);
    }
    if (string.indexOf("\0") >= 0) {
      throw new SqlException(
          SqlState.UNTRANSLATABLE_CHARACTER, "unsupported Unicode escape sequence");
    }
    if (!UTF_8.newEncoder().canEncode(string)) {
      throw createSyntaxError();
    }
    return Datum.of(format.encoding().encodeText(string.toString()));
  }

  private char parseEscape() {
    char letter = readCharacter();
    if (ESCAPE_LETTERS.indexOf(letter) >= 0) {
      return ESCAPED_CHARACTERS.charAt(ESCAPE_LETTERS.indexOf(letter));
    }
    String digits =
        new String(new char[] {readCharacter(), readCharacter(), readCharacter(), readCharacter()});
    if (letter != 'u' || !digits.chars().allMatch(HexFormat::isHexDigit)) {
      throw createSyntaxError();
    }
    return (char) HexFormat.fromHexDigits(digits);
  }

  private static Child encodeContainer(int header, List<Child> children) {
    var out = new ByteWriter().writeInt32(header);
    var data = new ByteWriter();
    for (int index = 0; index < children.size(); index++) {
      Child child = children.get(index);
      int start = data.length();
      if (child.kind == JsonbCursor.NUMBER_ENTRY) {
        TypeLayout.INT_ALIGNED_VARLENA.writeValue(child.data, 0, data);
      } else {
        if (child.kind == JsonbCursor.CONTAINER_ENTRY) {
          TypeLayout.INT_ALIGNED_VARLENA.writePadding(0, data);
        }
        child.data.writeTo(data);
      }
      out.writeInt32(
          child.kind
              | (index % OFFSET_STRIDE == 0
                  ? data.length() | JsonbCursor.END_OFFSET_FLAG
                  : data.length() - start));
    }
    return new Child(
        JsonbCursor.CONTAINER_ENTRY, Datum.of(out.writeBytes(data.toArray()).toArray()));
  }

  private char readCharacter() {
    if (index == text.length() || text.charAt(index) < ' ') {
      throw createSyntaxError();
    }
    return text.charAt(index++);
  }

  private void skipSpaces() {
    while (index < text.length() && " \t\n\r".indexOf(text.charAt(index)) >= 0) {
      index++;
    }
  }

  private boolean acceptToken(String token) {
    skipSpaces();
    boolean matches = text.startsWith(token, index);
    index += matches ? token.length() : 0;
    return matches;
  }

  private void requireToken(String token) {
    if (!acceptToken(token)) {
      throw createSyntaxError();
    }
  }

  private static SqlException createSyntaxError() {
    return new SqlException(
        SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type json");
  }
}

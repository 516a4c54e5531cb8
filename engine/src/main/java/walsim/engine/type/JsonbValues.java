package walsim.engine.type;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.JsonbCursor.Token;
import walsim.wal.ByteTextBuilder;

/** The extraction operators of jsonb. A null result is SQL NULL. */
public final class JsonbValues {
  private JsonbValues() {}

  /** The operator {@code jsonb -> text}. */
  public static @Nullable Datum getField(Datum jsonb, Datum key) {
    var cursor = new JsonbCursor(jsonb);
    int pairCount = cursor.readToken() == Token.OBJECT_START ? cursor.getCount() : 0;
    for (int index = 0; index < pairCount; index++) {
      cursor.skipChild();
      boolean isMatch = cursor.childData().equals(key);
      Token token = cursor.skipChild();
      if (isMatch) {
        return toJsonb(token, cursor.childData());
      }
    }
    return null;
  }

  /**
   * The operator {@code jsonb -> integer}. A negative index counts from the end. A top-level scalar
   * is an array of one element, as in PostgreSQL.
   */
  public static @Nullable Datum getElement(Datum jsonb, int index) {
    var cursor = new JsonbCursor(jsonb);
    int count = cursor.readToken() == Token.OBJECT_START ? 0 : cursor.getCount();
    int position = index < 0 ? count + index : index;
    if (position < 0 || position >= count) {
      return null;
    }
    for (int skipped = 0; skipped < position; skipped++) {
      cursor.skipChild();
    }
    return toJsonb(cursor.skipChild(), cursor.childData());
  }

  /**
   * The text that {@code ->>} makes of the result of {@code ->}, in the database encoding: a
   * string's characters, null for a JSON null, and otherwise the value's text.
   */
  public static @Nullable Datum toText(Datum jsonb, TextFormat format) {
    var cursor = new JsonbCursor(jsonb);
    Token token = cursor.readToken() == Token.SCALAR_START ? cursor.readToken() : Token.ARRAY_START;
    if (token == Token.NULL || token == Token.STRING) {
      return token == Token.NULL ? null : cursor.childData();
    }
    var text = new ByteTextBuilder();
    if (!DataTypes.JSONB.appendText(jsonb, format, text)) {
      throw new SqlException(
          SqlState.UNTRANSLATABLE_CHARACTER,
          "a jsonb string in encoding \"" + format.encoding() + "\" has no UTF8 form");
    }
    return DataTypes.TEXT.parseText(text.toString(), format);
  }

  private static Datum toJsonb(Token token, Datum data) {
    return switch (token) {
      case NULL -> JsonParser.encodeScalar(JsonbCursor.NULL_ENTRY, data);
      case STRING -> JsonParser.encodeScalar(JsonbCursor.STRING_ENTRY, data);
      case NUMBER -> JsonParser.encodeScalar(JsonbCursor.NUMBER_ENTRY, data);
      case FALSE -> JsonParser.encodeScalar(JsonbCursor.FALSE_ENTRY, data);
      case TRUE -> JsonParser.encodeScalar(JsonbCursor.TRUE_ENTRY, data);
      case SCALAR_START, ARRAY_START, OBJECT_START, SCALAR_END, ARRAY_END, OBJECT_END -> data;
    };
  }
}

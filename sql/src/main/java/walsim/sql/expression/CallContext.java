package walsim.sql.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import walsim.engine.type.DataType;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.SqlErrors;
import walsim.wal.ByteTextBuilder;

/**
 * The settings on which the result of a function depends.
 *
 * @param collation that of the arguments, or the database's if they have none
 */
record CallContext(TextFormat format, Collation collation) {
  /** Returns the characters of a string. In SQL_ASCII, each byte is a character. */
  String decodeText(Datum text) {
    String decoded =
        format.encoding() == DatabaseEncoding.SQL_ASCII
            ? new String(text.bytes(), text.offset(), text.length(), ISO_8859_1)
            : format.encoding().decodeText(text);
    if (decoded == null) {
      throw SqlErrors.createUnsupportedError("functions of text that has no UTF-8 form");
    }
    return decoded;
  }

  /** The inverse of {@link #decodeText}. */
  Datum encodeText(String text) {
    return Datum.of(
        format.encoding() == DatabaseEncoding.SQL_ASCII
            ? text.getBytes(ISO_8859_1)
            : format.encoding().encodeText(text));
  }

  /** Returns the result of the type's output function, and refuses marked bytes. */
  String formatValue(DataType type, Datum value) {
    var text = new ByteTextBuilder();
    if (!type.appendText(value, format, text)) {
      throw SqlErrors.createUnsupportedError("the text of this value of type " + type);
    }
    return new String(text.array(), 0, text.length(), UTF_8);
  }
}

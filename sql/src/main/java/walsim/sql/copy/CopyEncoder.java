package walsim.sql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.BinaryFormat;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.CopyOptions;
import walsim.sql.CopyOptions.Format;
import walsim.wal.ByteTextBuilder;

/** Encodes the rows of COPY TO. Each method appends to {@code out}. */
public final class CopyEncoder {
  /** The control characters of the text format, and the letters that follow their backslash. */
  static final String ESCAPED_CHARACTERS = "\b\f\n\r\t\013";

  static final String ESCAPE_LETTERS = "bfnrtv";

  private final CopyOptions options;
  private final List<ColumnDefinition> columns;
  private final TextFormat format;
  private final byte[] nullBytes;
  private final ByteTextBuilder field = new ByteTextBuilder();

  public CopyEncoder(CopyOptions options, List<ColumnDefinition> columns, TextFormat format) {
    this.options = options;
    this.columns = columns;
    this.format = format;
    this.nullBytes = options.nullText().getBytes(UTF_8);
  }

  /** Appends nothing for text or CSV without HEADER. */
  public void appendHeader(ByteTextBuilder out) {
    if (options.format() == Format.BINARY) {
      out.appendBytes(BinaryCopyReader.SIGNATURE, 0, BinaryCopyReader.SIGNATURE.length);
      // No flags and no header extension.
      BinaryFormat.appendInteger(0, Long.BYTES, out);
    } else if (options.hasHeader()) {
      for (int i = 0; i < columns.size(); i++) {
        appendDelimiter(i, out);
        field.appendUtf8(columns.get(i).name());
        drainField(out);
      }
      out.append('\n');
    }
  }

  public void appendRow(@Nullable Datum[] row, ByteTextBuilder out) {
    if (options.format() == Format.BINARY) {
      appendBinaryRow(row, out);
      return;
    }
    for (int i = 0; i < columns.size(); i++) {
      appendDelimiter(i, out);
      Datum value = row[i];
      if (value == null) {
        out.appendBytes(nullBytes, 0, nullBytes.length);
      } else if (columns.get(i).type().appendText(value, format, field)) {
        drainField(out);
      } else {
        throw createUnsupportedError("the text of this value of type " + columns.get(i).type());
      }
    }
    out.append('\n');
  }

  /** Appends nothing for text or CSV. */
  public void appendTrailer(ByteTextBuilder out) {
    if (options.format() == Format.BINARY) {
      BinaryFormat.appendInteger(BinaryCopyReader.ABSENT, Short.BYTES, out);
    }
  }

  private void appendBinaryRow(@Nullable Datum[] row, ByteTextBuilder out) {
    BinaryFormat.appendInteger(columns.size(), Short.BYTES, out);
    for (int i = 0; i < columns.size(); i++) {
      Datum value = row[i];
      if (value == null) {
        BinaryFormat.appendInteger(BinaryCopyReader.ABSENT, Integer.BYTES, out);
      } else {
        int lengthIndex = BinaryFormat.beginLength(out);
        BinaryFormat.send(columns.get(i).type(), value, format, out);
        BinaryFormat.endLength(lengthIndex, 0, out);
      }
    }
  }

  private void appendDelimiter(int column, ByteTextBuilder out) {
    if (column > 0) {
      out.append(options.delimiter());
    }
  }

  /** Appends {@link #field} with its escapes or quotes, and empties it. */
  private void drainField(ByteTextBuilder out) {
    byte[] bytes = field.array();
    if (options.format() == Format.TEXT) {
      for (int i = 0; i < field.length(); i++) {
        int control = bytes[i] < ' ' ? ESCAPED_CHARACTERS.indexOf(bytes[i]) : -1;
        out.appendIf(control >= 0 || bytes[i] == '\\' || bytes[i] == options.delimiter(), "\\");
        out.appendByte(control >= 0 ? ESCAPE_LETTERS.charAt(control) : bytes[i]);
      }
    } else if (needsQuotes(bytes, field.length())) {
      out.append(options.quote());
      for (int i = 0; i < field.length(); i++) {
        if (bytes[i] == options.quote() || bytes[i] == options.escape()) {
          out.append(options.escape());
        }
        out.appendByte(bytes[i]);
      }
      out.append(options.quote());
    } else {
      out.appendBytes(bytes, 0, field.length());
    }
    field.truncate(0);
  }

  /** A value must not read as NULL, as the end marker, or as several fields. */
  private boolean needsQuotes(byte[] bytes, int length) {
    for (int i = 0; i < length; i++) {
      byte next = bytes[i];
      if (next == options.delimiter() || next == options.quote() || next == '\n' || next == '\r') {
        return true;
      }
    }
    return Arrays.equals(bytes, 0, length, nullBytes, 0, nullBytes.length)
        || (columns.size() == 1 && length == 2 && bytes[0] == '\\' && bytes[1] == '.');
  }
}

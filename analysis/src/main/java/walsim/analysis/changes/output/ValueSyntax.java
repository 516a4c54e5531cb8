package walsim.analysis.changes.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.server.output.TerminalEscaper;
import walsim.wal.ByteTextBuilder;

/**
 * The ways to quote UTF-8 text. Each escapes the characters that act on a terminal, so the result
 * is one line. Text is quoted in place, and is copied only if it needs an escape.
 */
public enum ValueSyntax {
  JSON_STRING('"', "", "\\\"") {
    @Override
    void appendEscape(int codePoint, ByteTextBuilder out) {
      for (char codeUnit : Character.toChars(codePoint)) {
        out.append("\\u").appendHex(codeUnit, 4);
      }
    }
  },

  /** Has the same value under every setting of standard_conforming_strings. */
  SQL_LITERAL('\'', "E", "''") {
    @Override
    void appendEscape(int codePoint, ByteTextBuilder out) {
      boolean isShort = Character.isBmpCodePoint(codePoint);
      out.append(isShort ? "\\u" : "\\U").appendHex(codePoint, isShort ? 4 : 8);
    }
  },

  /** For a database of encoding SQL_ASCII, which rejects Unicode escapes. */
  SQL_ASCII_LITERAL('\'', "E", "''") {
    @Override
    void appendEscape(int codePoint, ByteTextBuilder out) {
      for (byte value : Character.toString(codePoint).getBytes(UTF_8)) {
        out.append("\\x").appendHex(Byte.toUnsignedInt(value), 2);
      }
    }
  },

  SQL_IDENTIFIER('"', "U&", "\"\"") {
    @Override
    void appendEscape(int codePoint, ByteTextBuilder out) {
      out.append("\\+").appendHex(codePoint, 6);
    }
  };

  private static final byte DELETE = 0x7F;

  private final char quote;

  /** What precedes the opening quote if the text has a backslash escape. */
  private final String escapePrefix;

  private final String escapedQuote;

  ValueSyntax(char quote, String escapePrefix, String escapedQuote) {
    this.quote = quote;
    this.escapePrefix = escapePrefix;
    this.escapedQuote = escapedQuote;
  }

  abstract void appendEscape(int codePoint, ByteTextBuilder out);

  public String quoteText(String text) {
    var out = new ByteTextBuilder();
    int start = out.append(quote).length();
    endValue(out.appendUtf8(text), start);
    return out.toString();
  }

  /** Appends the quoted text of {@code value}. Returns false if that has marked bytes. */
  public boolean appendValue(DataType type, Datum value, TextFormat format, ByteTextBuilder out) {
    int start = out.append(quote).length();
    boolean isDecoded = type.appendText(value, format, out);
    endValue(out, start);
    return isDecoded;
  }

  /** Escapes the text from {@code start} on, and appends the closing quote. */
  private void endValue(ByteTextBuilder out, int start) {
    byte[] bytes = out.array();
    for (int i = start, end = out.length(); i < end; i++) {
      byte value = bytes[i];
      if (value < ' ' || value == quote || value == '\\' || value == DELETE) {
        escapeText(out, start);
        break;
      }
    }
    out.append(quote);
  }

  private void escapeText(ByteTextBuilder out, int start) {
    byte[] text = Arrays.copyOfRange(out.array(), start, out.length());
    out.truncate(start);
    boolean hasBackslash = false;
    for (int i = 0; i < text.length; ) {
      int length = getSequenceLength(text, i);
      int codePoint = length == 1 ? text[i] : decodeSequence(text, i, length);
      if (codePoint == quote) {
        out.append(escapedQuote);
      } else if (codePoint == '\\') {
        out.append("\\\\");
        hasBackslash = true;
      } else if (codePoint >= ' ' && codePoint < DELETE) {
        out.appendByte(codePoint);
      } else if (TerminalEscaper.requiresEscape(codePoint)) {
        appendControl(codePoint, out);
        hasBackslash = true;
      } else {
        out.appendBytes(text, i, length);
      }
      i += length;
    }
    if (hasBackslash && !escapePrefix.isEmpty()) {
      insertPrefix(out, start - 1);
    }
  }

  private void appendControl(int codePoint, ByteTextBuilder out) {
    int index = this == SQL_IDENTIFIER ? -1 : "\n\r\t".indexOf(codePoint);
    if (index < 0) {
      appendEscape(codePoint, out);
    } else {
      out.append('\\').append("nrt".charAt(index));
    }
  }

  private void insertPrefix(ByteTextBuilder out, int position) {
    int count = out.extendLength(escapePrefix.length()) - position;
    System.arraycopy(out.array(), position, out.array(), position + escapePrefix.length(), count);
    for (int i = 0; i < escapePrefix.length(); i++) {
      out.array()[position + i] = (byte) escapePrefix.charAt(i);
    }
  }

  /** The length of the UTF-8 sequence at {@code index}, which is its number of leading ones. */
  private static int getSequenceLength(byte[] text, int index) {
    return text[index] >= 0 ? 1 : Integer.numberOfLeadingZeros(~text[index] << 24);
  }

  private static int decodeSequence(byte[] text, int index, int length) {
    int codePoint = text[index] & 0x7F >> length;
    for (int i = 1; i < length; i++) {
      codePoint = codePoint << 6 | text[index + i] & 0x3F;
    }
    return codePoint;
  }
}

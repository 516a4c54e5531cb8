package walsim.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/**
 * A string constant with C-style escapes, {@code E'...'}. Octal and hexadecimal escapes are bytes
 * of UTF-8.
 *
 * @param end the offset after the closing quote
 */
record EscapeString(String value, int end) {
  /** Reads the constant whose {@code E} is at the offset {@code start}. */
  static EscapeString read(SqlSource source, int start) {
    return new Reader(source, start).readString();
  }

  private static final class Reader {
    private final SqlSource source;
    private final String text;
    private final int start;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private int offset;

    Reader(SqlSource source, int start) {
      this.source = source;
      this.text = source.text();
      this.start = start;
      this.offset = start + 2;
    }

    EscapeString readString() {
      while (true) {
        int codePoint = readCodePoint();
        if (codePoint == '\\') {
          readEscape();
        } else if (codePoint != '\'') {
          writeCodePoint(codePoint);
        } else if (text.startsWith("'", offset)) {
          writeCodePoint(readCodePoint());
        } else {
          return new EscapeString(decodeBytes(), offset);
        }
      }
    }

    private int readCodePoint() {
      if (offset == text.length()) {
        throw source.createSyntaxError(start, "unterminated quoted text: missing closing '");
      }
      int codePoint = text.codePointAt(offset);
      offset += Character.charCount(codePoint);
      return codePoint;
    }

    private void readEscape() {
      if (countDigits(8, 3) > 0) {
        bytes.write(readDigits(8, countDigits(8, 3)));
        return;
      }
      int codePoint = readCodePoint();
      switch (codePoint) {
        case 'b' -> bytes.write('\b');
        case 'f' -> bytes.write('\f');
        case 'n' -> bytes.write('\n');
        case 'r' -> bytes.write('\r');
        case 't' -> bytes.write('\t');
        case 'v' ->
            throw source.createSyntaxError(
                start, "the meaning of \\v depends on PostgreSQL's version; write \\013 or v");
        case 'x' -> bytes.write(countDigits(16, 2) == 0 ? 'x' : readDigits(16, countDigits(16, 2)));
        case 'u', 'U' -> readUnicodeEscape(codePoint);
        default -> writeCodePoint(codePoint);
      }
    }

    private void readUnicodeEscape(int letter) {
      int codePoint = readUnicodeValue(letter);
      if (isSurrogate(codePoint, Character.MIN_HIGH_SURROGATE)
          && text.regionMatches(true, offset, "\\u", 0, 2)) {
        offset += 2;
        int low = readUnicodeValue(text.charAt(offset - 1));
        if (isSurrogate(low, Character.MIN_LOW_SURROGATE)) {
          codePoint = Character.toCodePoint((char) codePoint, (char) low);
        }
      }
      if (!Character.isValidCodePoint(codePoint)
          || Character.getType(codePoint) == Character.SURROGATE) {
        throw source.createSyntaxError(start, "invalid Unicode escape value or surrogate pair");
      }
      writeCodePoint(codePoint);
    }

    /** Whether {@code codePoint} is one of the 1024 surrogates from {@code first} on. */
    private static boolean isSurrogate(int codePoint, char first) {
      return codePoint >> 10 == first >> 10;
    }

    private int readUnicodeValue(int letter) {
      int digitCount = letter == 'u' ? 4 : 8;
      if (countDigits(16, digitCount) < digitCount) {
        throw source.createSyntaxError(
            start, "invalid Unicode escape: expected " + digitCount + " hexadecimal digits");
      }
      return readDigits(16, digitCount);
    }

    private int countDigits(int radix, int maxCount) {
      int count = 0;
      while (count < maxCount
          && offset + count < text.length()
          && text.charAt(offset + count) < 0x80
          && Character.digit(text.charAt(offset + count), radix) >= 0) {
        count++;
      }
      return count;
    }

    private int readDigits(int radix, int count) {
      offset += count;
      return Integer.parseUnsignedInt(text, offset - count, offset, radix);
    }

    private void writeCodePoint(int codePoint) {
      bytes.writeBytes(Character.toString(codePoint).getBytes(UTF_8));
    }

    private String decodeBytes() {
      try {
        String value = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
        if (value.indexOf('\0') >= 0) {
          throw source.createSyntaxError(start, "quoted text cannot contain a zero byte");
        }
        return value;
      } catch (CharacterCodingException _) {
        throw source.createSyntaxError(start, "the escapes of a string are not valid UTF-8");
      }
    }
  }
}

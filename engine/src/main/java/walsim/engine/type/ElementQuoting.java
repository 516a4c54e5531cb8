package walsim.engine.type;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.Bytes;

/**
 * The quoting of a value within an array, a composite value or a range. The value's text is first
 * appended as it is, and is then quoted in the buffer if it needs to be.
 */
public enum ElementQuoting {
  ARRAY_ELEMENT("{},", true),
  /** The delimiter of box arrays is a semicolon. */
  BOX_ARRAY_ELEMENT("{};", true),
  FIELD("(),", false),
  RANGE_BOUND("()[],", false);

  /** PostgreSQL's limit on a value's text. Each level of nesting can double the length. */
  private static final int MAX_TEXT_LENGTH = 1 << 30;

  /** Bit sets of the characters from 0 to 63 and from 64 to 127 that require quotes. */
  private final long lowCharacters;

  private final long highCharacters;
  private final boolean isArray;

  ElementQuoting(String punctuation, boolean isArray) {
    long[] characters = new long[2];
    for (char character : (punctuation + "\"\\ \t\n\013\f\r").toCharArray()) {
      characters[character / Long.SIZE] |= 1L << character;
    }
    lowCharacters = characters[0];
    highCharacters = characters[1];
    this.isArray = isArray;
  }

  /** Does {@link DataType#appendText}, and quotes the text if necessary. */
  public boolean appendValue(DataType type, Datum value, TextFormat format, ByteTextBuilder out) {
    int start = out.length();
    boolean isExact = type.appendText(value, format, out);
    byte[] text = out.array();
    int end = out.length();
    boolean needsQuotes = start == end || (isArray && end - start == 4 && isNullWord(text, start));
    int escapeCount = 0;
    for (int index = start; index < end; index++) {
      byte character = text[index];
      if (character >= 0
          && ((character < Long.SIZE ? lowCharacters : highCharacters) >>> character & 1) != 0) {
        needsQuotes = true;
        escapeCount += needsEscape(character) ? 1 : 0;
      }
    }
    if (needsQuotes) {
      quoteText(start, escapeCount, out);
    }
    return isExact;
  }

  private static boolean isNullWord(byte[] text, int start) {
    // "null" in little-endian order, after setting the lower-case bit of each letter.
    return (Bytes.getInt32(text, start) | 0x20202020) == 0x6C6C756E;
  }

  private static boolean needsEscape(byte character) {
    return character == '"' || character == '\\';
  }

  /** Moves the text from {@code start} towards the end of the buffer, last byte first. */
  private void quoteText(int start, int escapeCount, ByteTextBuilder out) {
    if ((long) out.length() - start + escapeCount > MAX_TEXT_LENGTH) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "the text of a value exceeds 1 GB");
    }
    int source = out.extendLength(escapeCount + 2);
    byte[] text = out.array();
    int target = out.length();
    text[--target] = '"';
    while (source > start) {
      byte character = text[--source];
      text[--target] = character;
      if (needsEscape(character)) {
        text[--target] = isArray ? (byte) '\\' : character;
      }
    }
    text[start] = '"';
  }
}

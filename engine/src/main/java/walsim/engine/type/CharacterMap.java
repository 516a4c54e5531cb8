package walsim.engine.type;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/**
 * The conversion between Unicode and a single-byte or EUC encoding. It is built from the JDK's
 * character set, and corrected where PostgreSQL's table differs.
 *
 * <p>A character's code is its byte or its two bytes. In the supplementary set (JIS X 0212, or
 * plane 2 of CNS 11643), it is the two bytes after the prefix, with the high bit of the second
 * cleared.
 */
final class CharacterMap {
  private static final int HIGH_BIT = 0x80;
  private static final int FIRST_EUC_BYTE = 0xA1;
  private static final int LAST_EUC_BYTE = 0xFE;
  private static final int HALF_WIDTH_KATAKANA_PREFIX = 0x8E;
  private static final char UNMAPPED = 0;

  /** PostgreSQL follows Microsoft for these codes. */
  private static final Map<Integer, Integer> JAPANESE_CORRECTIONS =
      Map.of(
          0xA1BD, 0x2015, 0xA1C1, 0xFF5E, 0xA1C2, 0x2225, 0xA1DD, 0xFF0D, 0xA1F1, 0xFFE0, 0xA1F2,
          0xFFE1, 0xA2CC, 0xFFE2, 0xA243, 0xFFE4, 0xA237, 0);

  /** PostgreSQL does not map NEC's copies of IBM's extensions. */
  private static final int FIRST_UNMAPPED_JAPANESE_ROW = 0xF9;

  private static final List<Integer> UNMAPPED_TAIWANESE_CODES = List.of(0xA7A8, 0xA7AF, 0xA7B4);

  enum Form {
    SINGLE_BYTE,
    TWO_BYTE_EUC,
    JAPANESE_EUC,
    TAIWANESE_EUC
  }

  private final Form form;
  private final byte[] supplementaryPrefix;
  private final char[] charactersByCode = new char[1 << Character.SIZE];
  private final char[] codesByCharacter = new char[1 << Character.SIZE];

  CharacterMap(Charset charset, Form form) {
    this.form = form;
    supplementaryPrefix =
        HexFormat.of()
            .parseHex(form == Form.JAPANESE_EUC ? "8f" : form == Form.TAIWANESE_EUC ? "8ea2" : "");
    for (int code = 1; code <= (form == Form.SINGLE_BYTE ? 0xFF : Byte.MAX_VALUE); code++) {
      addCharacter(code, charset);
    }
    if (form != Form.SINGLE_BYTE) {
      addEucSet(
          FIRST_EUC_BYTE,
          form == Form.JAPANESE_EUC ? FIRST_UNMAPPED_JAPANESE_ROW - 1 : LAST_EUC_BYTE,
          0,
          charset);
    }
    if (supplementaryPrefix.length > 0) {
      addEucSet(FIRST_EUC_BYTE, LAST_EUC_BYTE, HIGH_BIT, charset);
    }
    if (form == Form.JAPANESE_EUC) {
      addEucSet(HALF_WIDTH_KATAKANA_PREFIX, HALF_WIDTH_KATAKANA_PREFIX, 0, charset);
    }
  }

  private void addEucSet(int firstRow, int lastRow, int clearedBit, Charset charset) {
    for (int row = firstRow; row <= lastRow; row++) {
      for (int cell = FIRST_EUC_BYTE; cell <= LAST_EUC_BYTE; cell++) {
        addCharacter(row << Byte.SIZE | (cell & ~clearedBit), charset);
      }
    }
  }

  /** Of several codes for one character, the first that is added encodes it. */
  private void addCharacter(int code, Charset charset) {
    var bytes = new ByteWriter(Integer.BYTES);
    writeCode(code, bytes);
    String decoded = new String(bytes.toArray(), charset);
    int character =
        decoded.length() == 1 && decoded.charAt(0) != 0xFFFD ? decoded.charAt(0) : UNMAPPED;
    if (form == Form.JAPANESE_EUC) {
      character = JAPANESE_CORRECTIONS.getOrDefault(code, character);
    }
    if (character != UNMAPPED
        && !(form == Form.TAIWANESE_EUC && UNMAPPED_TAIWANESE_CODES.contains(code))) {
      charactersByCode[code] = (char) character;
      if (codesByCharacter[character] == UNMAPPED) {
        codesByCharacter[character] = (char) code;
      }
    }
  }

  private void writeCode(int code, ByteWriter out) {
    if (code <= 0xFF) {
      out.writeUint8(code);
    } else {
      out.writeBytes(
          supplementaryPrefix, 0, (code & HIGH_BIT) == 0 ? supplementaryPrefix.length : 0);
      out.writeUint8(code >> Byte.SIZE).writeUint8((code & 0xFF) | HIGH_BIT);
    }
  }

  /** Writes the bytes of a character, or returns false if the encoding lacks it. */
  boolean writeCharacter(int codePoint, ByteWriter out) {
    boolean isMapped =
        Character.isBmpCodePoint(codePoint) && codesByCharacter[codePoint] != UNMAPPED;
    if (isMapped) {
      writeCode(codesByCharacter[codePoint], out);
    }
    return isMapped;
  }

  /** Appends {@code text} in UTF-8. Appends nothing and returns false if a code is not mapped. */
  boolean appendUtf8(Datum text, ByteTextBuilder out) {
    int outputStart = out.length();
    int index = 0;
    while (index < text.length()) {
      int code = text.getUint8(index);
      if (code < HIGH_BIT || form == Form.SINGLE_BYTE) {
        index++;
      } else {
        int prefixLength = hasSupplementaryPrefix(text, index) ? supplementaryPrefix.length : 0;
        index += prefixLength + 2;
        code =
            index > text.length()
                    || text.getUint8(index - 1) < HIGH_BIT
                    || text.getUint8(index - 2) < HIGH_BIT
                ? UNMAPPED
                : text.getUint8(index - 2) << Byte.SIZE
                    | (text.getUint8(index - 1) & ~(prefixLength > 0 ? HIGH_BIT : 0));
      }
      if (charactersByCode[code] == UNMAPPED) {
        out.truncate(outputStart);
        return false;
      }
      appendCharacter(charactersByCode[code], out);
    }
    return true;
  }

  private boolean hasSupplementaryPrefix(Datum text, int index) {
    int start = text.offset() + index;
    int length = Math.min(supplementaryPrefix.length, text.length() - index);
    return Arrays.equals(
        text.bytes(), start, start + length, supplementaryPrefix, 0, supplementaryPrefix.length);
  }

  private static void appendCharacter(char character, ByteTextBuilder out) {
    if (character < 0x80) {
      out.append(character);
      return;
    }
    if (character < 0x800) {
      out.appendByte(0xC0 | character >> 6);
    } else {
      out.appendByte(0xE0 | character >> 12).appendByte(0x80 | (character >> 6 & 0x3F));
    }
    out.appendByte(0x80 | (character & 0x3F));
  }
}

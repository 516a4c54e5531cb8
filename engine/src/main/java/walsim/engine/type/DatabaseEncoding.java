package walsim.engine.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * The server encodings, in the order of their numbers in pg_database.encoding. All are supersets of
 * ASCII. SQL_ASCII is read as UTF-8, as a server does for a UTF8 client. Where the JDK has no
 * character set, only ASCII is converted.
 */
public enum DatabaseEncoding {
  SQL_ASCII(null),
  EUC_JP("x-eucJP-Open"),
  EUC_CN("GB2312"),
  EUC_KR("EUC-KR"),
  EUC_TW("x-EUC-TW"),
  EUC_JIS_2004(null),
  UTF8(null),
  MULE_INTERNAL(null),
  LATIN1("ISO-8859-1"),
  LATIN2("ISO-8859-2"),
  LATIN3("ISO-8859-3"),
  LATIN4("ISO-8859-4"),
  LATIN5("ISO-8859-9"),
  LATIN6(null),
  LATIN7("ISO-8859-13"),
  LATIN8(null),
  LATIN9("ISO-8859-15"),
  LATIN10("ISO-8859-16"),
  WIN1256("windows-1256"),
  WIN1258("windows-1258"),
  WIN866("IBM866"),
  WIN874("x-windows-874"),
  KOI8R("KOI8-R"),
  WIN1251("windows-1251"),
  WIN1252("windows-1252"),
  ISO_8859_5("ISO-8859-5"),
  ISO_8859_6("ISO-8859-6"),
  ISO_8859_7("ISO-8859-7"),
  ISO_8859_8("ISO-8859-8"),
  WIN1250("windows-1250"),
  WIN1253("windows-1253"),
  WIN1254("windows-1254"),
  WIN1255("windows-1255"),
  WIN1257("windows-1257"),
  KOI8U("KOI8-U");

  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final Map<DatabaseEncoding, CharacterMap> CHARACTER_MAPS =
      new ConcurrentHashMap<>();

  private final @Nullable String charsetName;

  DatabaseEncoding(@Nullable String charsetName) {
    this.charsetName = charsetName;
  }

  /** Returns the encoding with this pg_database.encoding. */
  public static DatabaseEncoding ofId(int id) {
    if (id < 0 || id >= values().length) {
      throw new CorruptDataException("the database encoding " + id + " is invalid");
    }
    return values()[id];
  }

  private boolean isReadAsUtf8() {
    return this == UTF8 || this == SQL_ASCII;
  }

  private @Nullable CharacterMap findCharacterMap() {
    String name = charsetName;
    if (name == null) {
      return null;
    }
    CharacterMap map = CHARACTER_MAPS.get(this);
    if (map == null) {
      map =
          new CharacterMap(
              Charset.forName(name),
              switch (this) {
                case EUC_JP -> CharacterMap.Form.JAPANESE_EUC;
                case EUC_TW -> CharacterMap.Form.TAIWANESE_EUC;
                case EUC_CN, EUC_KR -> CharacterMap.Form.TWO_BYTE_EUC;
                default -> CharacterMap.Form.SINGLE_BYTE;
              });
      CHARACTER_MAPS.put(this, map);
    }
    return map;
  }

  /** Returns the text of a string such as a name or a label, or null if it has no Unicode form. */
  public @Nullable String decodeText(Datum text) {
    if (countAsciiPrefix(text) == text.length()) {
      return new String(text.bytes(), text.offset(), text.length(), ISO_8859_1);
    }
    var out = new ByteTextBuilder();
    return appendUtf8(text, out) ? out.toString() : null;
  }

  /** Converts {@code text} to this encoding. Throws 22P05 if it lacks one of the characters. */
  public byte[] encodeText(String text) {
    if (text.indexOf(0) >= 0) {
      throw new SqlException(
          SqlState.CHARACTER_NOT_IN_REPERTOIRE,
          "invalid byte sequence for encoding \"UTF8\": 0x00");
    }
    byte[] utf8 = text.getBytes(UTF_8);
    if (isReadAsUtf8() || countAsciiPrefix(Datum.of(utf8)) == utf8.length) {
      return utf8;
    }
    CharacterMap map = findCharacterMap();
    if (map == null) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "conversion between UTF8 and " + this + " is not supported");
    }
    var out = new ByteWriter();
    for (int codePoint : text.codePoints().toArray()) {
      if (!map.writeCharacter(codePoint, out)) {
        throw new SqlException(
            SqlState.UNTRANSLATABLE_CHARACTER,
            "character with byte sequence %s in encoding \"UTF8\" has no equivalent in encoding \"%s\""
                .formatted(
                    HexFormat.ofDelimiter(" ")
                        .withPrefix("0x")
                        .formatHex(Character.toString(codePoint).getBytes(UTF_8)),
                    this));
      }
    }
    return out.toArray();
  }

  /** Appends {@code text} in UTF-8. Appends nothing and returns false if it has no such form. */
  boolean appendUtf8(Datum text, ByteTextBuilder out) {
    int asciiCount = countAsciiPrefix(text);
    if (asciiCount == text.length() || (isReadAsUtf8() && isValidUtf8(text, asciiCount))) {
      out.appendBytes(text.bytes(), text.offset(), text.length());
      return true;
    }
    CharacterMap map = findCharacterMap();
    return map != null && map.appendUtf8(text, out);
  }

  /** Counts the leading bytes from 1 to 127. */
  private static int countAsciiPrefix(Datum text) {
    byte[] bytes = text.bytes();
    int index = text.offset();
    int end = index + text.length();
    for (; index + Long.BYTES <= end; index += Long.BYTES) {
      long word = Bytes.getInt64(bytes, index);
      if (((word | (word - LOW_BITS)) & HIGH_BITS) != 0) {
        break;
      }
    }
    while (index < end && bytes[index] > 0) {
      index++;
    }
    return index - text.offset();
  }

  /** Rejects zero bytes, overlong forms, surrogates and values above U+10FFFF. */
  private static boolean isValidUtf8(Datum text, int start) {
    byte[] bytes = text.bytes();
    int index = text.offset() + start;
    int end = text.offset() + text.length();
    while (index < end) {
      int first = bytes[index++] & 0xFF;
      if (first > 0 && first < 0x80) {
        continue;
      }
      int characterEnd = index + (first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3);
      if (first < 0xC2 || first > 0xF4 || characterEnd > end) {
        return false;
      }
      int second = bytes[index++] & 0xFF;
      boolean isValid =
          second >= (first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80)
              && second <= (first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF);
      while (index < characterEnd) {
        isValid &= (bytes[index++] & 0xC0) == 0x80;
      }
      if (!isValid) {
        return false;
      }
    }
    return true;
  }
}

package walsim.cluster.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;

/** Decodes identifiers. */
final class CatalogNames {
  private CatalogNames() {}

  static boolean isAscii(byte[] name) {
    for (byte character : name) {
      if (character < 0) {
        return false;
      }
    }
    return true;
  }

  /** If {@code name} has no Unicode form, its non-ASCII bytes are written as {@code \xNN}. */
  static String decodeName(byte[] name, DatabaseEncoding encoding) {
    String text = isAscii(name) ? new String(name, US_ASCII) : encoding.decodeText(Datum.of(name));
    if (text != null) {
      return text;
    }
    var escaped = new StringBuilder();
    for (byte character : name) {
      if (character < 0) {
        escaped.append("\\x").append(HexFormat.of().toHexDigits(character));
      } else {
        escaped.append((char) character);
      }
    }
    return escaped.toString();
  }
}

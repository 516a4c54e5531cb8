package walsim.engine.type;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.wal.ByteTextBuilder;

/** xml, whose output keeps the XML declaration only if it says more than the defaults (xml_out). */
final class XmlType extends OutputOnlyType {
  XmlType(int oid) {
    super(oid, "xml", TypeLayout.INT_ALIGNED_VARLENA);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    String text = format.encoding().decodeText(value);
    if (text == null) {
      return appendMarkedBytes(value, out);
    }
    Matcher declaration = Patterns.DECLARATION.matcher(text);
    int start = declaration.lookingAt() ? declaration.end() : 0;
    if (start > 0
        && (!declaration.group("version").equals("1.0")
            || declaration.group("standalone") != null)) {
      out.append("<?xml version=\"").appendUtf8(declaration.group("version")).append('"');
      if (declaration.group("standalone") != null) {
        out.append(" standalone=\"").append(declaration.group("standalone")).append('"');
      }
      out.append("?>");
    } else if (text.startsWith("\n", start)) {
      start++;
    }
    out.appendUtf8(text.substring(start));
    return true;
  }

  /** A holder class, so that the pattern is compiled only if it is used. */
  private static final class Patterns {
    static final Pattern DECLARATION =
        Pattern.compile(
            "(?s)<\\?xml\\s++version\\s*+=\\s*+(['\"])(?<version>.*?)\\1"
                + "(?:\\s++encoding\\s*+=\\s*+['\"][^'\"]*+['\"])?"
                + "(?:\\s++standalone\\s*+=\\s*+['\"](?<standalone>yes|no)['\"])?\\s*+\\?>");
  }
}

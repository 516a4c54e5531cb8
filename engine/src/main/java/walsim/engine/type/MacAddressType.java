package walsim.engine.type;

import java.util.HexFormat;
import walsim.wal.ByteTextBuilder;

/** macaddr and macaddr8. */
final class MacAddressType extends DataType {
  private static final int SHORT_SIZE = 6;

  /** The forms of macaddr, with # for two hex digits. */
  private static final String SHORT_FORMS = "#([:-])#\\1#\\1#\\1#\\1#|###[:-]?###|##([.-])##\\2##";

  /** In macaddr8, one kind of separator may follow any byte. */
  private static final String LONG_FORMS =
      "(?:#:?){6}(?:(?:#:?){2})?|(?:#-?){6}(?:(?:#-?){2})?|(?:#\\.?){6}(?:(?:#\\.?){2})?";

  MacAddressType(int oid, String name, int size) {
    super(oid, name, new TypeLayout(size, 4), TypeCategory.OTHER);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    for (int index = 0; index < value.length(); index++) {
      out.appendIf(index > 0, ":").appendHexBytes(value.bytes(), value.offset() + index, 1);
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    boolean isShort = layout().length() == SHORT_SIZE;
    String address = Literals.stripSpaces(text);
    if (!address.matches((isShort ? SHORT_FORMS : LONG_FORMS).replace("#", "\\p{XDigit}{2}"))) {
      throw isShort && address.matches("[\\p{XDigit}\\s:.xX+-]+")
          ? Literals.createUnsupportedError(
              text, name(), "two digits for each byte, such as 08:00:2b:01:02:03")
          : createSyntaxError(text);
    }
    String digits = address.replaceAll("[:.-]", "");
    if (digits.length() < 2 * layout().length()) {
      digits = digits.substring(0, SHORT_SIZE) + "fffe" + digits.substring(SHORT_SIZE);
    }
    return Datum.of(HexFormat.of().parseHex(digits));
  }

  @Override
  public int compare(Datum left, Datum right) {
    return left.compareBytes(right);
  }
}

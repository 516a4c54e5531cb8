package walsim.engine.type;

import java.util.Arrays;
import walsim.wal.ByteTextBuilder;

/** The types whose bytes are characters in the database encoding. */
final class StringType extends DataType {
  private static final int NAME_SIZE = 64;

  enum Kind {
    TEXT,
    /** Trailing spaces are insignificant in comparisons. */
    BLANK_PADDED,
    /** Padded with zero bytes. An index stores it as a cstring, without the padding. */
    NAME
  }

  private final Kind kind;

  StringType(int oid, String name, TypeLayout layout, Kind kind) {
    super(oid, name, layout, TypeCategory.STRING);
    this.kind = kind;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    Datum text = kind == Kind.NAME ? value.sliceCString() : value;
    return format.encoding().appendUtf8(text, out) || appendMarkedBytes(text, out);
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    byte[] bytes = format.encoding().encodeText(text);
    if (layout().length() != NAME_SIZE) {
      return Datum.of(bytes);
    }
    int characterCount = Math.min(NAME_SIZE, text.codePointCount(0, text.length()));
    while (bytes.length >= NAME_SIZE) {
      bytes =
          format
              .encoding()
              .encodeText(text.substring(0, text.offsetByCodePoints(0, --characterCount)));
    }
    return Datum.of(Arrays.copyOf(bytes, NAME_SIZE));
  }

  @Override
  public int compare(Datum left, Datum right) {
    return stripPadding(left).compareBytes(stripPadding(right));
  }

  private Datum stripPadding(Datum value) {
    return switch (kind) {
      case TEXT -> value;
      case NAME -> value.sliceCString();
      case BLANK_PADDED -> {
        int length = value.length();
        while (length > 0 && value.getUint8(length - 1) == ' ') {
          length--;
        }
        yield value.slice(0, length);
      }
    };
  }
}

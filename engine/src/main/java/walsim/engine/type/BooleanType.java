package walsim.engine.type;

import java.util.Locale;
import java.util.stream.Stream;
import walsim.wal.ByteTextBuilder;

/** boolean. */
final class BooleanType extends DataType {
  BooleanType(int oid) {
    super(oid, "boolean", new TypeLayout(1, 1), TypeCategory.BOOLEAN);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    out.append(value.toBoolean() ? 't' : 'f');
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    String word = Literals.stripSpaces(text).toLowerCase(Locale.ROOT);
    boolean isTrue = isPrefixOfAny(word, "true", "yes", "on", "1");
    if (isTrue == isPrefixOfAny(word, "false", "no", "off", "0")) {
      throw createSyntaxError(text);
    }
    return Datum.ofBoolean(isTrue);
  }

  private static boolean isPrefixOfAny(String prefix, String... words) {
    return Stream.of(words).anyMatch(word -> word.startsWith(prefix));
  }

  @Override
  public int compare(Datum left, Datum right) {
    return Boolean.compare(left.toBoolean(), right.toBoolean());
  }
}

package walsim.sql.expression;

import java.util.Locale;
import walsim.sql.SqlErrors;

/** How a collation converts letters between upper and lower case. */
public enum CaseMapping {
  /** Only ASCII letters change, as in the C locale. */
  ASCII,
  /** By Unicode's rules. Letters on which providers or their versions disagree are refused. */
  UNICODE,
  /** By rules of its own, as in Turkish. Every letter is refused. */
  UNKNOWN;

  private static final int CAPITAL_SIGMA = 0x3A3;

  String convertCase(String text, boolean toUpperCase) {
    var converted = new StringBuilder(text.length());
    for (int codePoint : text.codePoints().toArray()) {
      int mapped =
          toUpperCase ? Character.toUpperCase(codePoint) : Character.toLowerCase(codePoint);
      if (!isMappingKnown(codePoint, mapped, toUpperCase)) {
        throw SqlErrors.createUnsupportedError(
            "case conversion of U+%04X in this collation".formatted(codePoint),
            "add COLLATE \"C\" to convert only ASCII letters");
      }
      converted.appendCodePoint(this == ASCII && codePoint >= 0x80 ? codePoint : mapped);
    }
    return converted.toString();
  }

  private boolean isMappingKnown(int codePoint, int mapped, boolean toUpperCase) {
    if (this == ASCII || codePoint < 0x80) {
      return this != UNKNOWN || mapped == codePoint;
    }
    String character = Character.toString(codePoint);
    String fullMapping =
        toUpperCase ? character.toUpperCase(Locale.ROOT) : character.toLowerCase(Locale.ROOT);
    return this == UNICODE
        && Character.isDefined(codePoint)
        && fullMapping.equals(Character.toString(mapped))
        && (mapped == codePoint || hasStableMapping(codePoint));
  }

  /** Latin-1, Latin Extended-A, and modern Greek and Cyrillic. Sigma depends on its position. */
  private static boolean hasStableMapping(int codePoint) {
    return codePoint <= 0x17E
        || (codePoint >= 0x386 && codePoint <= 0x3CE && codePoint != CAPITAL_SIGMA)
        || (codePoint >= 0x400 && codePoint <= 0x45F);
  }
}

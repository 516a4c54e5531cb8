package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.BPCHAR;
import static walsim.engine.type.DataTypes.BYTEA;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.TEXT;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiFunction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/** The functions and operators of strings. Positions and lengths count code points. */
final class StringFunctions {
  /** The limit on a computed string, so that nested calls of replace cannot exhaust the heap. */
  private static final int MAX_RESULT_LENGTH = 16 << 20;

  private StringFunctions() {}

  /** Whether the result of the function depends on the collation of its arguments. */
  static boolean usesCollation(String name) {
    return name.matches("!?~~\\*?|lower|upper|replace|strpos|position|starts_with");
  }

  static List<Overload> listOverloads(String name) {
    return switch (name) {
      case "||" ->
          List.of(
              Overload.of(TEXT, TEXT, TEXT, StringFunctions::concatenate),
              Overload.of(BYTEA, BYTEA, BYTEA, StringFunctions::concatenate));
      case "~~", "!~~", "~~*", "!~~*" -> List.of(createLike(TEXT, name), createLike(BPCHAR, name));
      case "like_escape" -> List.of(ofTwoStrings(TEXT, toText(LikeMatcher::convertEscapes)));
      case "length" -> List.of(createCharacterLength(), createOctetLength(BYTEA));
      case "char_length", "character_length" -> List.of(createCharacterLength());
      case "octet_length" ->
          List.of(createOctetLength(TEXT), createOctetLength(BPCHAR), createOctetLength(BYTEA));
      case "lower", "upper" -> List.of(createCaseConversion(name.equals("upper")));
      case "md5" -> List.of(createMd5(TEXT), createMd5(BYTEA));
      case "substr", "substring" -> listSubstringOverloads(name.equals("substring"));
      case "left", "right" -> List.of(createAffix(name.equals("left")));
      case "btrim", "ltrim", "rtrim" ->
          listTrimOverloads(!name.equals("rtrim"), !name.equals("ltrim"));
      case "replace" ->
          List.of(new Overload(List.of(TEXT, TEXT, TEXT), TEXT, StringFunctions::replaceAll));
      case "strpos", "position" -> List.of(ofTwoStrings(INT4, StringFunctions::findPosition));
      case "repeat" -> List.of(Overload.of(TEXT, INT4, TEXT, StringFunctions::repeatText));
      case "split_part" ->
          List.of(new Overload(List.of(TEXT, TEXT, INT4), TEXT, StringFunctions::splitPart));
      case "lpad", "rpad" -> listPaddings(name.equals("lpad"));
      case "reverse" ->
          List.of(
              Overload.of(
                  TEXT,
                  TEXT,
                  (values, context) ->
                      context.encodeText(
                          new StringBuilder(context.decodeText(values[0])).reverse().toString())));
      case "starts_with" ->
          List.of(
              ofTwoStrings(BOOL, (text, prefix, _) -> Datum.ofBoolean(text.startsWith(prefix))));
      default -> List.of();
    };
  }

  private interface TwoStringBody {
    Datum apply(String first, String second, CallContext context);
  }

  private static Overload ofTwoStrings(DataType result, TwoStringBody body) {
    return Overload.of(
        TEXT,
        TEXT,
        result,
        (values, context) ->
            body.apply(context.decodeText(values[0]), context.decodeText(values[1]), context));
  }

  private static TwoStringBody toText(BiFunction<String, String, String> function) {
    return (first, second, context) -> context.encodeText(function.apply(first, second));
  }

  static void checkResultLength(long length) {
    if (length > MAX_RESULT_LENGTH) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a computed string may have at most " + MAX_RESULT_LENGTH + " characters");
    }
  }

  private static Datum repeatText(Datum[] values, CallContext context) {
    String text = context.decodeText(values[0]);
    long count = Math.max(0, values[1].toLong());
    checkResultLength(text.length() * count);
    return context.encodeText(text.repeat((int) count));
  }

  /** A negative position counts from the last field. */
  private static Datum splitPart(Datum[] values, CallContext context) {
    String text = context.decodeText(values[0]);
    String delimiter = context.decodeText(values[1]);
    long position = values[2].toLong();
    if (position == 0) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "field position must not be zero");
    }
    List<String> fields = new SubstringFinder(delimiter).splitText(text);
    long index = position > 0 ? position - 1 : fields.size() + position;
    return context.encodeText(index >= 0 && index < fields.size() ? fields.get((int) index) : "");
  }

  private static List<Overload> listPaddings(boolean padsStart) {
    Overload.Body body =
        (values, context) -> {
          long length = values[1].toLong();
          checkResultLength(length);
          String text = sliceText(context.decodeText(values[0]), 0, length);
          String fill = values.length == 3 ? context.decodeText(values[2]) : " ";
          int missingCount = (int) Math.max(0, length - countCharacters(text));
          int repeatCount = fill.isEmpty() ? 0 : Math.ceilDiv(missingCount, countCharacters(fill));
          String padding = sliceText(fill.repeat(repeatCount), 0, missingCount);
          return context.encodeText(padsStart ? padding + text : text + padding);
        };
    return List.of(
        Overload.of(TEXT, INT4, TEXT, body), new Overload(List.of(TEXT, INT4, TEXT), TEXT, body));
  }

  private static Datum concatenate(Datum[] values, CallContext context) {
    checkResultLength((long) values[0].length() + values[1].length());
    byte[] bytes = Arrays.copyOf(values[0].toArray(), values[0].length() + values[1].length());
    System.arraycopy(
        values[1].bytes(), values[1].offset(), bytes, values[0].length(), values[1].length());
    return Datum.of(bytes);
  }

  /** The trailing spaces of a character(n) value count in LIKE, so it has its own overload. */
  private static Overload createLike(DataType type, String operator) {
    boolean isNegated = operator.startsWith("!");
    boolean ignoresCase = operator.endsWith("*");
    return Overload.of(
        type,
        TEXT,
        BOOL,
        (values, context) -> {
          String text = context.decodeText(values[0]);
          String pattern = context.decodeText(values[1]);
          if (ignoresCase) {
            text = context.collation().caseMapping().convertCase(text, false);
            pattern = context.collation().caseMapping().convertCase(pattern, false);
          }
          return Datum.ofBoolean(LikeMatcher.matchesPattern(text, pattern) != isNegated);
        });
  }

  private static Overload createCharacterLength() {
    return Overload.of(
        TEXT, INT4, (values, context) -> toInteger(countCharacters(context.decodeText(values[0]))));
  }

  private static Overload createOctetLength(DataType type) {
    return Overload.of(type, INT4, (values, _) -> toInteger(values[0].length()));
  }

  private static Overload createCaseConversion(boolean toUpperCase) {
    return Overload.of(
        TEXT,
        TEXT,
        (values, context) -> {
          CaseMapping mapping = context.collation().caseMapping();
          return context.encodeText(
              mapping.convertCase(context.decodeText(values[0]), toUpperCase));
        });
  }

  private static Overload createMd5(DataType type) {
    return Overload.of(
        type,
        TEXT,
        (values, context) -> {
          try {
            byte[] digest = MessageDigest.getInstance("MD5").digest(values[0].toArray());
            return context.encodeText(HexFormat.of().formatHex(digest));
          } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("the JDK has no MD5", e);
          }
        });
  }

  /** PostgreSQL prefers the overloads for regular expressions if an argument is a string. */
  private static List<Overload> listSubstringOverloads(boolean hasRegularExpressions) {
    Overload.Body body =
        (values, context) -> {
          long start = values[1].toLong() - 1;
          if (values.length == 3 && values[2].toLong() < 0) {
            throw new SqlException(
                SqlState.SUBSTRING_ERROR, "negative substring length not allowed");
          }
          long end = values.length == 3 ? start + values[2].toLong() : Integer.MAX_VALUE;
          return context.encodeText(sliceText(context.decodeText(values[0]), start, end));
        };
    List<Overload> overloads =
        List.of(
            Overload.of(TEXT, INT4, TEXT, body),
            new Overload(List.of(TEXT, INT4, INT4), TEXT, body),
            Overload.ofUnsupported("regular expressions", TEXT, TEXT, TEXT),
            Overload.ofUnsupported("regular expressions", TEXT, TEXT, TEXT, TEXT));
    return hasRegularExpressions ? overloads : overloads.subList(0, 2);
  }

  /** A negative count omits that many characters from the other end. */
  private static Overload createAffix(boolean isPrefix) {
    return Overload.of(
        TEXT,
        INT4,
        TEXT,
        (values, context) -> {
          String text = context.decodeText(values[0]);
          int length = countCharacters(text);
          long count = values[1].toLong() < 0 ? length + values[1].toLong() : values[1].toLong();
          return context.encodeText(
              isPrefix ? sliceText(text, 0, count) : sliceText(text, length - count, length));
        });
  }

  private static List<Overload> listTrimOverloads(boolean trimsStart, boolean trimsEnd) {
    Overload.Body body =
        (values, context) -> {
          String text = context.decodeText(values[0]);
          String trimmedText = values.length == 2 ? context.decodeText(values[1]) : " ";
          var characters = new BitSet();
          trimmedText.codePoints().forEach(characters::set);
          int start = 0;
          int end = text.length();
          while (trimsStart && start < end && characters.get(text.codePointAt(start))) {
            start = text.offsetByCodePoints(start, 1);
          }
          while (trimsEnd && start < end && characters.get(text.codePointBefore(end))) {
            end = text.offsetByCodePoints(end, -1);
          }
          return context.encodeText(text.substring(start, end));
        };
    return List.of(Overload.of(TEXT, TEXT, body), Overload.of(TEXT, TEXT, TEXT, body));
  }

  private static Datum replaceAll(Datum[] values, CallContext context) {
    String text = context.decodeText(values[0]);
    String target = context.decodeText(values[1]);
    if (target.isEmpty()) {
      return values[0];
    }
    String replacement = context.decodeText(values[2]);
    List<String> parts = new SubstringFinder(target).splitText(text);
    long matchCount = parts.size() - 1L;
    if (matchCount * (replacement.length() - target.length()) > MAX_RESULT_LENGTH) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "replace may add at most " + MAX_RESULT_LENGTH + " characters");
    }
    return context.encodeText(String.join(replacement, parts));
  }

  private static Datum findPosition(String text, String substring, CallContext context) {
    int index = new SubstringFinder(substring).findIndex(text, 0);
    return toInteger(index < 0 ? 0 : text.codePointCount(0, index) + 1);
  }

  /** Returns the characters from {@code start} to {@code end}, as far as they exist. */
  static String sliceText(String text, long start, long end) {
    int length = countCharacters(text);
    int from = Math.clamp(start, 0, length);
    int to = Math.clamp(end, from, length);
    return text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to));
  }

  static int countCharacters(String text) {
    return text.codePointCount(0, text.length());
  }

  private static Datum toInteger(int value) {
    return Datum.ofLong(value, Integer.BYTES);
  }
}

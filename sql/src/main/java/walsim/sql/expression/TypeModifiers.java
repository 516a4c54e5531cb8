package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BPCHAR;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;
import static walsim.engine.type.DataTypes.VARCHAR;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.DateTimes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/** Type modifiers in the encoding of pg_attribute.atttypmod, and their effect on values. */
public final class TypeModifiers {
  public static final int NONE = -1;

  /** VARHDRSZ, which the modifiers of strings and numerics include. */
  private static final int HEADER_SIZE = 4;

  private static final int MAX_STRING_LENGTH = 10 << 20;
  private static final int MAX_NUMERIC_PRECISION = 1000;
  private static final int MAX_TIMESTAMP_PRECISION = 6;
  private static final CallContext UTF8_CONTEXT = new CallContext(TextFormat.DEFAULT, Collation.C);

  private TypeModifiers() {}

  /** Returns the modifier of a type name such as {@code numeric(10, 2)}. */
  public static int encodeModifier(DataType type, List<Integer> modifiers) {
    if (modifiers.isEmpty()) {
      return NONE;
    }
    int size = modifiers.getFirst();
    int scale = modifiers.size() == 2 ? modifiers.getLast() : 0;
    if (type.equals(DataTypes.NUMERIC) && modifiers.size() <= 2 && scale <= size) {
      requireRange(size, MAX_NUMERIC_PRECISION, "NUMERIC precision");
      return (size << Short.SIZE | scale) + HEADER_SIZE;
    }
    if ((type.equals(VARCHAR) || type.equals(BPCHAR)) && modifiers.size() == 1) {
      requireRange(size, MAX_STRING_LENGTH, "the length of a string type");
      return size + HEADER_SIZE;
    }
    if (isTimestamp(type) && modifiers.size() == 1 && size <= MAX_TIMESTAMP_PRECISION) {
      return size;
    }
    if ((TypeResolver.isScalar(type) || type.equals(DataTypes.DATE))
        && !List.of(DataTypes.NUMERIC, VARCHAR, BPCHAR).contains(type)) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "type modifier is not allowed for type \"" + type + "\"");
    }
    throw createUnsupportedError("the modifiers " + modifiers + " of the type " + type);
  }

  private static void requireRange(int value, int maximum, String description) {
    if (value < 1 || value > maximum) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          description + " must be between 1 and " + maximum + ", but is " + value);
    }
  }

  private static boolean isTimestamp(DataType type) {
    return type.equals(DataTypes.TIMESTAMP) || type.equals(TIMESTAMPTZ);
  }

  /** Returns {@code value} as a column of a live node stores it, or throws if it does not fit. */
  public static Datum applyForAssignment(Datum value, DataType type, int modifier) {
    return modifier == NONE ? value : applyModifier(value, type, modifier, false, UTF8_CONTEXT);
  }

  /** An explicit cast truncates a string, and an assignment removes only trailing spaces. */
  static Datum applyModifier(
      Datum value, DataType type, int modifier, boolean isExplicit, CallContext context) {
    if (isTimestamp(type)) {
      return roundTimestamp(value, modifier);
    }
    int size = modifier - HEADER_SIZE;
    if (type.equals(DataTypes.NUMERIC)) {
      return NumberCasts.applyPrecision(value, size >>> Short.SIZE, (short) size);
    }
    String text = context.decodeText(value);
    int length = StringFunctions.countCharacters(text);
    if (length <= size) {
      return length == size || type.equals(VARCHAR)
          ? value
          : context.encodeText(text + " ".repeat(size - length));
    }
    String prefix = StringFunctions.sliceText(text, 0, size);
    if (!isExplicit && !text.chars().skip(prefix.length()).allMatch(c -> c == ' ')) {
      throw new SqlException(
          SqlState.STRING_DATA_RIGHT_TRUNCATION,
          "value too long for type " + type + "(" + size + ")");
    }
    return context.encodeText(prefix);
  }

  /** Rounds half away from PostgreSQL's epoch (AdjustTimestampForTypmod). */
  private static Datum roundTimestamp(Datum value, int precision) {
    long micros = value.toLong();
    if (DateTimes.isInfiniteTimestamp(micros)) {
      return value;
    }
    long unit = Math.powExact(10L, MAX_TIMESTAMP_PRECISION - precision);
    return Datum.ofLong((micros + Long.signum(micros) * (unit / 2)) / unit * unit, Long.BYTES);
  }
}

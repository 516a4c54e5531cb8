package walsim.engine.type;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;

/**
 * A PostgreSQL type, with its output function, its input function and the comparison of its default
 * B-tree operator class. Each takes or returns a {@link Datum}, and throws {@link
 * CorruptDataException} for bytes that are no value of the type. {@link DataTypes} has the
 * instances.
 */
public abstract class DataType {
  /** The limit on types within types, which bounds the recursion of every operation. */
  public static final int MAX_NESTING_DEPTH = 64;

  private static final int FIRST_USER_OID = 16384;

  private final int oid;
  private final String name;
  private final TypeLayout layout;
  private final TypeCategory category;
  private final int nestingDepth;

  DataType(int oid, String name, TypeLayout layout, TypeCategory category) {
    this(oid, name, layout, category, List.of());
  }

  /** {@code components} are the types that a value of this type contains. */
  protected DataType(
      int oid, String name, TypeLayout layout, TypeCategory category, List<DataType> components) {
    this.oid = oid;
    this.name = name;
    this.layout = layout;
    this.category = category;
    int depth = 0;
    for (DataType component : components) {
      depth = Math.max(depth, component.nestingDepth + 1);
    }
    if (depth > MAX_NESTING_DEPTH) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "type " + name + " is nested more than " + MAX_NESTING_DEPTH + " levels deep");
    }
    nestingDepth = depth;
  }

  public final int oid() {
    return oid;
  }

  /** The name in PostgreSQL's messages, such as {@code timestamp with time zone}. */
  public final String name() {
    return name;
  }

  public final TypeLayout layout() {
    return layout;
  }

  public final TypeCategory category() {
    return category;
  }

  /** The type below all domains, which is this type if it is not a domain. */
  public DataType getBaseType() {
    return this;
  }

  /** Whether walsim has the output function of this type and of every type within it. */
  public boolean isKnown() {
    return true;
  }

  /** Whether {@link #compare} is available. */
  public boolean isComparable() {
    return true;
  }

  /**
   * Whether PostgreSQL's order depends on a collation, also through an element, a field or a jsonb
   * string. {@link #compare} then gives the order of the C collation, and the equality of every
   * deterministic one.
   */
  public boolean dependsOnCollation() {
    return category == TypeCategory.STRING;
  }

  /**
   * Appends the text of {@code value} in UTF-8, as PostgreSQL prints it.
   *
   * @return false if the value or a part of it was appended as marked bytes, such as {@code <citext
   *     \x4162>}: its type is unknown, or it has no UTF-8 form. Such text is not valid input.
   */
  public abstract boolean appendText(Datum value, TextFormat format, ByteTextBuilder out);

  /** Returns the text of {@link #appendText}. */
  public final String formatText(Datum value, TextFormat format) {
    var out = new ByteTextBuilder();
    appendText(value, format, out);
    return out.toString();
  }

  /**
   * Parses a literal. No type modifier or domain constraint is applied.
   *
   * @throws SqlException with PostgreSQL's SQLSTATE and message if {@code text} is invalid, or with
   *     0A000 if walsim does not implement the type's input or this form of it
   */
  public Datum parseText(String text, TextFormat format) {
    throw new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED, "input of type " + name + " is not supported");
  }

  /**
   * Compares two values in B-tree order. The integer types accept each other's values, and so do
   * the float types.
   *
   * @throws SqlException with 42883 unless {@link #isComparable}
   */
  public int compare(Datum left, Datum right) {
    throw new SqlException(
        SqlState.UNDEFINED_FUNCTION, "could not identify a comparison function for type " + name);
  }

  /** Does {@link #compare}, with NULL equal to NULL and greater than every value. */
  public final int compareNullsLast(@Nullable Datum left, @Nullable Datum right) {
    return left == null || right == null
        ? Boolean.compare(left == null, right == null)
        : compare(left, right);
  }

  /** Appends {@code value} as marked bytes, and returns false, as {@link #appendText} then must. */
  final boolean appendMarkedBytes(Datum value, ByteTextBuilder out) {
    out.append('<').appendUtf8(name).append(" \\x");
    out.appendHexBytes(value.bytes(), value.offset(), value.length()).append('>');
    return false;
  }

  final SqlException createSyntaxError(String text) {
    return new SqlException(
        SqlState.INVALID_TEXT_REPRESENTATION,
        "invalid input syntax for type " + name + ": \"" + text + "\"");
  }

  final SqlException createOutOfRangeError(String text) {
    return new SqlException(
        SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
        "value \"" + text + "\" is out of range for type " + name);
  }

  final CorruptDataException createCorruptionError(String cause) {
    return new CorruptDataException("a value of type " + name + " is corrupt: " + cause);
  }

  /** A user-defined type equals the instance that another reading of its catalog has created. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (Integer.compareUnsigned(oid, FIRST_USER_OID) >= 0
            && other instanceof DataType type
            && oid == type.oid
            && name.equals(type.name));
  }

  @Override
  public final int hashCode() {
    return oid;
  }

  @Override
  public final String toString() {
    return name;
  }
}

package walsim.sql.expression;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/** Decides whether walsim can compare values as PostgreSQL does, given their type and collation. */
public final class ValueOrder {
  private ValueOrder() {}

  /**
   * Returns a total order in which two values tie exactly if they are equal in SQL. It need not be
   * the order of the collation.
   */
  public static Comparator<Datum> requireEquality(DataType type, @Nullable Collation collation) {
    if (type.getBaseType().equals(DataTypes.XID)) {
      return (left, right) -> Long.compare(left.toLong(), right.toLong());
    }
    if (!type.isComparable()) {
      throw createUnsupportedError("comparing values of type " + type);
    }
    if (collation != null) {
      requireDeterministic(collation);
    } else if (type.dependsOnCollation() && !type.getBaseType().equals(DataTypes.JSONB)) {
      throw createUnsupportedError("comparing values of type " + type + ", which contain text");
    }
    return type::compare;
  }

  /** Returns the order of ORDER BY, and throws if walsim lacks the collation's rules. */
  public static Comparator<Datum> requireOrder(DataType type, @Nullable Collation collation) {
    Comparator<Datum> order = requireEquality(type, collation);
    if (!type.isComparable() || (collation == null && type.dependsOnCollation())) {
      throw createUnsupportedError("ordering values of type " + type);
    }
    if (collation != null && !collation.isByteOrder()) {
      throw createUnsupportedError(
          "ordering text in the collation \"" + collation.name() + "\" without an index",
          "add COLLATE \"C\" to order by bytes; ORDER BY, min and max can also use a B-tree"
              + " index that starts with the column");
    }
    return order;
  }

  /** Whether only an index can give the order of {@code expression}. */
  public static boolean needsIndex(BoundExpression expression) {
    Collation collation = expression.collation();
    return collation != null && !collation.isByteOrder();
  }

  static void requireDeterministic(Collation collation) {
    if (collation.equals(Collation.INDETERMINATE)) {
      throw new SqlException(
          SqlState.INDETERMINATE_COLLATION,
          "could not determine which collation to use",
          "add a COLLATE clause",
          false);
    }
    if (!collation.isDeterministic()) {
      throw createUnsupportedError(
          "comparing text in the nondeterministic collation \"" + collation.name() + "\"",
          "add COLLATE \"C\" to compare bytes");
    }
  }
}

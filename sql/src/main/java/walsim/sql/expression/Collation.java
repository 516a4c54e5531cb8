package walsim.sql.expression;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * What a query needs to know of an expression's collation.
 *
 * @param isByteOrder whether it orders strings as {@code DataType.compare} does
 * @param isDeterministic whether only strings with equal bytes are equal
 * @param isExplicit whether a COLLATE clause gave it to the expression
 */
public record Collation(
    int oid,
    String name,
    boolean isByteOrder,
    boolean isDeterministic,
    CaseMapping caseMapping,
    boolean isExplicit) {
  public static final int DEFAULT_OID = 100;
  public static final Collation C = new Collation(950, "C", true, true, CaseMapping.ASCII, false);

  /** The result of a conflict between two implicit collations, which is an error if it is used. */
  static final Collation INDETERMINATE =
      new Collation(0, "", false, false, CaseMapping.UNKNOWN, false);

  /** Returns the collation of an operation on two operands (merge_collation_state). */
  static @Nullable Collation merge(@Nullable Collation left, @Nullable Collation right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    if (left.isExplicit != right.isExplicit) {
      return left.isExplicit ? left : right;
    }
    if (left.oid == right.oid) {
      return left;
    }
    if (left.isExplicit) {
      throw new SqlException(
          SqlState.COLLATION_MISMATCH,
          "collation mismatch between explicit collations \""
              + left.name
              + "\" and \""
              + right.name
              + "\"");
    }
    return left.oid == DEFAULT_OID ? right : right.oid == DEFAULT_OID ? left : INDETERMINATE;
  }

  Collation toExplicit() {
    return new Collation(oid, name, isByteOrder, isDeterministic, caseMapping, true);
  }
}

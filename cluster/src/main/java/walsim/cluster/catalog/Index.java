package walsim.cluster.catalog;

import java.util.List;

/**
 * A row of {@code pg_index}.
 *
 * @param relation the index itself. Its descriptor describes its tuples
 * @param keys the key columns, without those of INCLUDE
 * @param isImmediate whether uniqueness is checked at once, and not deferrable
 * @param isUsable whether it is valid, ready and live, so that it has an entry for every row
 * @param checksXmin whether snapshots from before its creation must not use it
 */
public record Index(
    Relation relation,
    int tableOid,
    List<Key> keys,
    boolean isPrimary,
    boolean isUnique,
    boolean isImmediate,
    boolean isReplicaIdentity,
    boolean isPartial,
    boolean isUsable,
    boolean checksXmin) {

  /**
   * One key column.
   *
   * @param columnNumber the table's {@link Column#number}, or 0 for an expression
   * @param collationOid 0 if the type has no collation
   */
  public record Key(
      int columnNumber,
      int operatorClassOid,
      int collationOid,
      boolean isDescending,
      boolean sortsNullsFirst) {}
}

package walsim.sql.query;

import walsim.sql.QualifiedName;
import walsim.sql.expression.TypeCatalog;

/**
 * The tables of one database under one snapshot: all that a {@link PlannedQuery} knows of storage.
 */
public interface QueryCatalog extends TypeCatalog {
  /**
   * Returns the table, or throws PostgreSQL's error if it is missing or cannot be read.
   *
   * @param only whether to omit its partitions and inheritance children
   */
  QueryTable openTable(QualifiedName name, boolean only);

  /** Whether a query may read tables other than the one in its outermost FROM. */
  default boolean allowsSubqueries() {
    return false;
  }
}

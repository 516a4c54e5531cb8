package walsim.cluster.catalog;

import java.util.LinkedHashSet;
import java.util.List;

/** The catalog indexes that lookups use. Their OIDs are the same in every version. */
enum CatalogIndex {
  CLASS_BY_OID(2662, CatalogTables.PG_CLASS, "oid"),
  CLASS_BY_NAME(2663, CatalogTables.PG_CLASS, "relname"),
  CLASS_BY_FILE(3455, CatalogTables.PG_CLASS, "reltablespace", "relfilenode"),
  ATTRIBUTE_BY_RELATION(2659, CatalogTables.PG_ATTRIBUTE, "attrelid"),
  TYPE_BY_OID(2703, 1247, "oid"),
  NAMESPACE_BY_OID(2685, 2615, "oid"),
  ENUM_BY_TYPE(3534, 3501, "enumtypid"),
  RANGE_BY_TYPE(3542, 3541, "rngtypid"),
  RANGE_BY_MULTIRANGE_TYPE(2228, 3541, "rngmultitypid"),
  INDEX_BY_TABLE(2678, 2610, "indrelid"),
  INDEX_BY_OID(2679, 2610, "indexrelid"),
  INHERITS_BY_CHILD(2680, 2611, "inhrelid"),
  INHERITS_BY_PARENT(2187, 2611, "inhparent"),
  COLLATION_BY_OID(3085, 3456, "oid"),
  OPERATOR_CLASS_BY_OID(2687, 2616, "oid"),
  DATABASE_BY_OID(2672, CatalogTables.PG_DATABASE, "oid");

  private final int oid;
  private final int tableOid;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> keyColumns;

  CatalogIndex(int oid, int tableOid, String... keyColumns) {
    this.oid = oid;
    this.tableOid = tableOid;
    this.keyColumns = List.of(keyColumns);
  }

  /** Lists the OIDs of the indexes and of their tables, for either the shared or the local ones. */
  static List<Integer> listRelationOids(boolean shared) {
    var oids = new LinkedHashSet<Integer>();
    for (CatalogIndex index : values()) {
      if ((index.tableOid == CatalogTables.PG_DATABASE) == shared) {
        oids.add(index.tableOid);
        oids.add(index.oid);
      }
    }
    return List.copyOf(oids);
  }

  int oid() {
    return oid;
  }

  int tableOid() {
    return tableOid;
  }

  /** Whether a lookup has at most one visible row. */
  boolean isUniqueKey() {
    return switch (this) {
      case CLASS_BY_NAME,
          ATTRIBUTE_BY_RELATION,
          ENUM_BY_TYPE,
          INDEX_BY_TABLE,
          INHERITS_BY_CHILD,
          INHERITS_BY_PARENT ->
          false;
      default -> true;
    };
  }

  /** The leading columns, which a lookup gives. */
  List<String> keyColumns() {
    return keyColumns;
  }
}

package walsim.analysis.divergence;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import walsim.analysis.changes.DecodedTransaction;
import walsim.cluster.catalog.Relation;
import walsim.sql.QuotedNames;

/**
 * Names the lost work that is in no user table, such as a role, a grant, a function or a large
 * object, by the system catalogs that hold it.
 */
final class CatalogChanges {
  /** Those that only ANALYZE fills, or that change only together with another. */
  private static final Set<String> IGNORED_CATALOGS =
      Set.of("pg_statistic", "pg_statistic_ext_data", "pg_depend", "pg_shdepend");

  private static final Set<String> TABLE_DEFINITION_CATALOGS =
      Set.of(
          "pg_class",
          "pg_attribute",
          "pg_attrdef",
          "pg_type",
          "pg_index",
          "pg_constraint",
          "pg_inherits",
          "pg_partitioned_table",
          "pg_sequence",
          "pg_trigger");

  private CatalogChanges() {}

  /**
   * Returns one description, or none.
   *
   * @param hasTableDdl whether DDL of a table is already listed, and explains changes of the
   *     catalogs that define tables
   */
  static List<String> describeChanges(DecodedTransaction transaction, boolean hasTableDdl) {
    var names = new TreeSet<String>();
    String suffix = "";
    for (Relation catalog : transaction.listChangedCatalogs()) {
      if (!IGNORED_CATALOGS.contains(catalog.name())
          && !(hasTableDdl && TABLE_DEFINITION_CATALOGS.contains(catalog.name()))) {
        names.add(catalog.name());
        if (!catalog.isShared()) {
          suffix = " in database " + QuotedNames.formatName(catalog.database().name());
        }
      }
    }
    return names.isEmpty() ? List.of() : List.of("changes " + String.join(", ", names) + suffix);
  }
}

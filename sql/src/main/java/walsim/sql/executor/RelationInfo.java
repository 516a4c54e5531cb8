package walsim.sql.executor;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Sequence;
import walsim.engine.catalog.Table;
import walsim.wal.RelFileLocator;

/**
 * A relation, as pg_class and psql's listings show it.
 *
 * @param kind the value of relkind
 * @param indexedTable for an index the OID of its table, and otherwise 0
 * @param locator null if the relation has no storage
 */
public record RelationInfo(
    int oid,
    String schema,
    String name,
    char kind,
    int indexedTable,
    @Nullable RelFileLocator locator) {
  public static final String PUBLIC_SCHEMA = "public";
  public static final char TABLE = 'r';
  public static final char INDEX = 'i';
  public static final char SEQUENCE = 'S';

  /** Lists the tables, indexes and sequences of a walsim node. */
  public static List<RelationInfo> listAll(CatalogSnapshot catalog) {
    var relations = new ArrayList<RelationInfo>();
    for (Table table : catalog.tables().values()) {
      relations.add(
          new RelationInfo(
              table.oid(), PUBLIC_SCHEMA, table.name(), TABLE, 0, table.heapLocator()));
      for (Index index : table.indexes()) {
        relations.add(
            new RelationInfo(
                index.oid(), PUBLIC_SCHEMA, index.name(), INDEX, table.oid(), index.locator()));
      }
    }
    for (Sequence sequence : catalog.sequences().values()) {
      relations.add(
          new RelationInfo(
              sequence.oid(), PUBLIC_SCHEMA, sequence.name(), SEQUENCE, 0, sequence.locator()));
    }
    return relations;
  }
}

package walsim.analysis.replay;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.names.CatalogNameLookup;
import walsim.analysis.names.RelationName;
import walsim.cluster.catalog.CatalogCache;

/**
 * The names at one position of a replay; null without a catalog. An instance must not be used after
 * a further record. Unlike {@link RecordedCluster#catalog}, it adds no work to later records.
 */
final class CurrentNames {
  private final RecordedCluster cluster;
  private @Nullable CatalogNameLookup lookup;

  CurrentNames(RecordedCluster cluster) {
    this.cluster = cluster;
  }

  @Nullable String findRelationName(int databaseOid, int oid) {
    RelationName name =
        cluster.hasCatalog() ? getLookup().findRelationName(databaseOid, oid) : null;
    return name == null ? null : name.toString();
  }

  @Nullable String findDatabaseName(int oid) {
    return cluster.hasCatalog() ? getLookup().findDatabaseName(oid) : null;
  }

  private CatalogNameLookup getLookup() {
    if (lookup == null) {
      var catalogs = new CatalogCache(cluster.engine(), cluster.recovery(), Set.of());
      lookup = new CatalogNameLookup(catalogs::getWriterCatalog, catalogs::getCommittedCatalog);
    }
    return lookup;
  }
}

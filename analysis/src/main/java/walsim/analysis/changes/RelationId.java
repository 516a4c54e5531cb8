package walsim.analysis.changes;

import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Relation;

/** The OIDs of a relation's database and of the relation. */
record RelationId(int database, int oid) {
  static RelationId of(Relation relation) {
    return new RelationId(relation.database().oid(), relation.oid());
  }

  @Nullable Relation findRelation(ClusterCatalog catalog) {
    return catalog.findRelation(database, oid).orElse(null);
  }
}

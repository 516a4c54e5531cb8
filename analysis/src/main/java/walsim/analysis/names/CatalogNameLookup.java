package walsim.analysis.names;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/**
 * Finds names at the current position of a replay. It prefers what running transactions see, and
 * falls back on the committed catalog, which still has what they have dropped.
 *
 * <p>Each finder returns null if the name is unknown. That includes a catalog that cannot be read,
 * as may happen before consistency: the output then has the numbers, as it does without a base.
 */
public record CatalogNameLookup(
    Supplier<ClusterCatalog> writerCatalog, Supplier<ClusterCatalog> committedCatalog) {

  public @Nullable RelationName findRelationName(int databaseOid, int oid) {
    return find(catalog -> catalog.findRelation(databaseOid, oid).flatMap(r -> toName(catalog, r)));
  }

  public @Nullable String findDatabaseName(int oid) {
    return find(catalog -> catalog.findDatabase(oid).map(Database::name));
  }

  @Nullable RelationName findFileName(RelFileLocator locator) {
    return find(catalog -> catalog.findRelation(locator).flatMap(r -> toName(catalog, r)));
  }

  /** Lists the committed relations with the unqualified {@code name}, in all databases. */
  List<RelationName> listRelationsNamed(String name) {
    ClusterCatalog catalog = committedCatalog.get();
    return catalog.listDatabases().stream()
        .flatMap(database -> catalog.open(database).findRelations(name).stream())
        .flatMap(relation -> toName(catalog, relation).stream())
        .toList();
  }

  private <T> @Nullable T find(Function<ClusterCatalog, Optional<T>> finder) {
    try {
      return finder
          .apply(writerCatalog.get())
          .or(() -> finder.apply(committedCatalog.get()))
          .orElse(null);
    } catch (InputException _) {
      return null;
    }
  }

  /** Empty while DDL has not linked {@code relation} to its table yet. */
  private static Optional<RelationName> toName(ClusterCatalog catalog, Relation relation) {
    return catalog
        .findOwner(relation)
        .map(owner ->
            owner.oid() == relation.oid() || owner.oid() == relation.rewriteOid()
                ? createName(owner, null)
                : createName(relation, createName(owner, null)));
  }

  private static RelationName createName(Relation relation, @Nullable RelationName table) {
    return new RelationName(
        relation.isShared() ? 0 : relation.database().oid(),
        relation.oid(),
        relation.isShared() ? null : relation.database().name(),
        relation.schema(),
        relation.name(),
        relation.kind(),
        table);
  }
}

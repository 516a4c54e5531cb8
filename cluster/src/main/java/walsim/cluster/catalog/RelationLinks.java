package walsim.cluster.catalog;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Follows the links between relations: ownership and inheritance. */
final class RelationLinks {
  private static final String TOAST_PREFIX = "pg_toast_";

  /** An index, its TOAST table, the transient table of a rewrite, and the original table. */
  private static final int MAX_OWNER_DEPTH = 4;

  private final DatabaseCatalog catalog;

  RelationLinks(DatabaseCatalog catalog) {
    this.catalog = catalog;
  }

  Optional<Relation> findOwner(Relation relation) {
    Optional<Relation> owner = Optional.of(relation);
    for (int depth = 0; depth < MAX_OWNER_DEPTH && owner.isPresent(); depth++) {
      Relation current = owner.get();
      if (current.kind() == RelationKind.INDEX
          || current.kind() == RelationKind.PARTITIONED_INDEX) {
        CatalogRow row = catalog.findRow(CatalogIndex.INDEX_BY_OID, current.oid());
        owner = row == null ? Optional.empty() : catalog.findRelation(row.getInt32("indrelid"));
      } else if (current.kind() == RelationKind.TOAST_TABLE) {
        owner = findToastOwner(current);
      } else if (current.rewriteOid() != 0) {
        owner = catalog.findRelation(current.rewriteOid());
      } else {
        return owner;
      }
    }
    return Optional.empty();
  }

  /** PostgreSQL names a TOAST table after its owner's OID, and renames it after a rewrite. */
  private Optional<Relation> findToastOwner(Relation toast) {
    try {
      return toast.name().startsWith(TOAST_PREFIX)
          ? catalog.findRelation(
              Integer.parseUnsignedInt(toast.name().substring(TOAST_PREFIX.length())))
          : Optional.empty();
    } catch (NumberFormatException _) {
      return Optional.empty();
    }
  }

  boolean matchesWithAncestors(Relation table, Predicate<Relation> condition) {
    var visitedOids = new HashSet<Integer>();
    var pending = new ArrayDeque<>(List.of(table));
    for (Relation next = pending.poll(); next != null; next = pending.poll()) {
      if (condition.test(next)) {
        return true;
      }
      if (visitedOids.add(next.oid())) {
        pending.addAll(listParents(next));
      }
    }
    return false;
  }

  /** Omits a partition that is being detached concurrently, as queries do. */
  private List<Relation> listInheritance(CatalogIndex index, Relation relation, String column) {
    var related = new ArrayList<Relation>();
    for (CatalogRow row : catalog.findRows(index, relation.oid())) {
      if (!row.getBoolean("inhdetachpending")) {
        related.add(catalog.requireRelation(row.getInt32(column)));
      }
    }
    related.sort(Comparator.comparing(Relation::oid, Integer::compareUnsigned));
    return related;
  }

  List<Relation> listChildren(Relation parent) {
    return listInheritance(CatalogIndex.INHERITS_BY_PARENT, parent, "inhrelid");
  }

  List<Relation> listParents(Relation child) {
    return listInheritance(CatalogIndex.INHERITS_BY_CHILD, child, "inhparent");
  }
}

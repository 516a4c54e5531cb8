package walsim.analysis.query;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;

/** Lists a table's descendants in the order in which PostgreSQL's Append node scans them. */
final class TableHierarchy {
  private final DatabaseCatalog catalog;

  TableHierarchy(DatabaseCatalog catalog) {
    this.catalog = catalog;
  }

  /**
   * Returns {@code table} and its descendants: partitions depth first by their bounds, and
   * inheritance children breadth first by their OIDs, each once.
   */
  List<Relation> listMembers(Relation table) {
    var members = new ArrayList<>(List.of(table));
    Set<Integer> memberOids = new HashSet<>(Set.of(table.oid()));
    for (int index = 0; index < members.size(); index++) {
      Relation parent = members.get(index);
      var children = new ArrayList<>(catalog.listChildren(parent));
      children.removeIf(child -> !memberOids.add(child.oid()));
      if (parent.kind() == RelationKind.PARTITIONED_TABLE) {
        members.addAll(index + 1, sortByBounds(children));
      } else {
        members.addAll(children);
      }
    }
    return members;
  }

  private List<Relation> sortByBounds(List<Relation> partitions) {
    return partitions.stream()
        .map(partition -> Map.entry(PartitionBound.read(catalog, partition), partition))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .toList();
  }
}

package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Persistence;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.error.NameSuggester;
import walsim.sql.QuotedNames;
import walsim.sql.Quoting;
import walsim.wal.InputException;

/** Applies the names of a {@link ChangeSelection}, and finds those that never match. */
final class TableMatcher {
  private final ChangeSelection selection;
  private final Set<String> unmatchedTables;
  private boolean hasMatchedDatabase;

  TableMatcher(ChangeSelection selection) {
    this.selection = selection;
    this.unmatchedTables = new LinkedHashSet<>(selection.tables());
  }

  /** Whether the selection includes {@code relation}, which may be of any kind. */
  boolean isSelectedTable(ClusterCatalog catalog, Relation relation) {
    return relation.kind() == RelationKind.TABLE
        && relation.rewriteOid() == 0
        && isUserTable(relation)
        && catalog.open(relation.database()).matchesWithAncestors(relation, this::matchesRelation);
  }

  boolean matchesDatabase(Database database) {
    boolean matches = selection.database() == null || selection.database().equals(database.name());
    hasMatchedDatabase |= matches;
    return matches;
  }

  boolean matchesRelation(Relation relation) {
    if (!matchesDatabase(relation.database())) {
      return false;
    }
    if (selection.tables().isEmpty()) {
      return true;
    }
    List<String> spellings = listSpellings(relation);
    if (isUserTable(relation)) {
      unmatchedTables.removeAll(spellings);
    }
    return selection.tables().stream().anyMatch(spellings::contains);
  }

  /** The name with and without its schema, each part with and without quotes. */
  private static List<String> listSpellings(Relation relation) {
    var spellings = new ArrayList<String>();
    for (String name : listSpellings(relation.name())) {
      spellings.add(name);
      for (String schema : listSpellings(relation.schema())) {
        spellings.add(schema + "." + name);
      }
    }
    return spellings;
  }

  private static List<String> listSpellings(String identifier) {
    return List.of(identifier, Quoting.quoteIdentifier(identifier));
  }

  /**
   * Throws unless each name has matched during replay, or matches in {@code catalog}. Otherwise a
   * misspelled name would look like a table without changes.
   */
  void requireMatches(ClusterCatalog catalog) {
    if (unmatchedTables.isEmpty() && (hasMatchedDatabase || selection.database() == null)) {
      return;
    }
    var databaseNames = new ArrayList<String>();
    var tableNames = new ArrayList<String>();
    for (Database database : catalog.listDatabases()) {
      databaseNames.add(database.name());
      if (matchesDatabase(database) && !unmatchedTables.isEmpty()) {
        for (Relation relation : catalog.open(database).listRelations()) {
          if (isUserTable(relation) && !matchesRelation(relation)) {
            tableNames.add(relation.name());
            tableNames.add(QuotedNames.formatQualifiedName(relation.schema(), relation.name()));
          }
        }
      }
    }
    if (selection.database() != null && !hasMatchedDatabase) {
      throw createNameError("database", selection.database(), databaseNames);
    }
    if (!unmatchedTables.isEmpty()) {
      throw createNameError("logged user table", unmatchedTables.iterator().next(), tableNames);
    }
  }

  private static boolean isUserTable(Relation relation) {
    return !relation.isSystem()
        && relation.persistence() == Persistence.PERMANENT
        && (relation.kind() == RelationKind.TABLE
            || relation.kind() == RelationKind.PARTITIONED_TABLE);
  }

  private static InputException createNameError(String kind, String name, List<String> names) {
    return new InputException(
        "there is no " + kind + " \"" + name + "\"" + NameSuggester.formatSuggestion(name, names));
  }
}

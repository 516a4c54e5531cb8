package walsim.analysis.forecast;

import static walsim.cluster.catalog.Relation.isSystemOid;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.RelationNames.Relation;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * Resolves the database and table names of a query file, and the relations that a query of a table
 * locks.
 */
final class NameLookup {
  private final RelationNames names;
  private final Map<RelationNames.Id, List<Relation>> children;

  NameLookup(RelationNames names) {
    this.names = names;
    this.children =
        names.getRelations().values().stream()
            .collect(
                Collectors.groupingBy(
                    relation -> new RelationNames.Id(relation.id().database(), relation.parent())));
  }

  int findDatabase(CsvTable.Row row, String text) {
    List<Integer> matches =
        Identifiers.findMatches(
            names.getDatabases().keySet(),
            oid -> List.of(names.getDatabaseName(oid, Lsn.MAX)),
            text);
    Integer oid =
        matches.size() == 1 ? matches.get(0) : RelationNames.parseOid(CsvTable.normalizeCell(text));
    if (oid == null
        || oid == 0
        || !(names.isEmpty()
            || names.getDatabases().containsKey(oid)
            || names.isDatabaseInWal(oid))) {
      throw createUnknownNameError(
          row, "database", text, matches.size(), names.getDatabases().values());
    }
    return oid;
  }

  /**
   * Returns the OIDs that a query of the table {@code text} locks. It certainly locks the indexes
   * and, for a view, the underlying relations; it may lock partitions and TOAST tables. A relation
   * that is not in {@code --names} may have been an index of the table, or may have had its name.
   */
  Map<Integer, TriState> findLockedRelations(CsvTable.Row row, int database, String text) {
    var locked = new HashMap<Integer, TriState>();
    boolean isNamed = false;
    for (int oid : findTables(row, database, text)) {
      var table = new RelationNames.Id(database, oid);
      isNamed = names.getRelations().containsKey(table);
      addLockedRelation(
          table, isNamed && isRenamed(table) ? TriState.MAYBE : TriState.YES, locked, 0);
    }
    if (isNamed) {
      int highestOid = Collections.max(locked.keySet(), Integer::compareUnsigned);
      names
          .getLockedRelations()
          .forEach((id, creationTime) -> {
            if (id.database() == database
                && !names.getRelations().containsKey(id)
                && (creationTime == Interval.MIN_TIME
                    || Integer.compareUnsigned(id.number(), highestOid) < 0)) {
              locked.put(id.number(), TriState.MAYBE);
            }
          });
    }
    return locked;
  }

  private boolean isRenamed(RelationNames.Id table) {
    return names.listVersions(table).stream().map(Relation::getNameParts).distinct().count() > 1;
  }

  /**
   * Returns the OIDs that a query of every table locks. It certainly locks the user tables and
   * their indexes that exist at {@code startTime}, which is null if unknown.
   */
  Map<Integer, TriState> findAllRelations(int database, @Nullable Long startTime) {
    // The map must not be empty, since that means a query without tables. No relation has OID 0.
    var locked = new HashMap<>(Map.of(0, TriState.MAYBE));
    listRelations(database).forEach(relation -> locked.put(relation.id().number(), TriState.MAYBE));
    long earliestStart = startTime == null ? Interval.MIN_TIME : startTime;
    names
        .getLockedRelations()
        .forEach((id, creationTime) -> {
          Relation relation = names.getRelations().get(id);
          if (id.database() == database) {
            boolean isCertain =
                relation != null
                    && (relation.isTable()
                        || (relation.isIndex() && !relation.schema().equals("pg_toast")))
                    && !isSystemOid(id.number())
                    && creationTime <= earliestStart;
            locked.put(
                id.number(),
                RelationNames.isTemporary(relation) ? TriState.NO : TriState.of(isCertain, true));
          }
        });
    return locked;
  }

  private void addLockedRelation(
      RelationNames.Id id, TriState certainty, Map<Integer, TriState> locked, int depth) {
    TriState known = locked.getOrDefault(id.number(), TriState.NO);
    if (known.or(certainty) != known && depth < RelationNames.MAX_DEPTH) {
      locked.put(id.number(), certainty);
      for (Relation part : children.getOrDefault(id, List.of())) {
        addLockedRelation(
            part.id(), part.isIndex() ? certainty : TriState.MAYBE, locked, depth + 1);
      }
      names
          .getViewDependencies(id)
          .forEach(read -> addLockedRelation(read, certainty, locked, depth + 1));
    }
  }

  /**
   * Splits {@code cell} into table names. A cell that equals a relation's name is neither split nor
   * trimmed.
   */
  List<String> splitTables(int database, String cell) {
    boolean isOneName =
        listRelations(database).stream()
            .anyMatch(relation -> Identifiers.matchesLiteral(relation.getNameParts(), cell));
    return isOneName ? List.of(cell) : Identifiers.splitList(cell);
  }

  private List<Relation> listRelations(int database) {
    return names.getRelations().keySet().stream()
        .filter(id -> id.database() == database || id.database() == 0)
        .flatMap(id -> names.listVersions(id).stream())
        .toList();
  }

  /** Returns several OIDs if tables had the same qualified name at different LSNs. */
  private List<Integer> findTables(CsvTable.Row row, int database, String text) {
    List<Relation> candidates = listRelations(database);
    List<Relation> matches = Identifiers.findMatches(candidates, Relation::getNameParts, text);
    int matchCount = (int) matches.stream().map(Relation::getNameParts).distinct().count();
    if (matchCount == 1) {
      return matches.stream().map(relation -> relation.id().number()).distinct().toList();
    }
    Integer oid = RelationNames.parseOid(CsvTable.normalizeCell(text));
    boolean hasDatabaseNames =
        candidates.stream().anyMatch(relation -> relation.id().database() == database);
    if (oid != null
        && oid != 0
        && (!hasDatabaseNames
            || names.getLockedRelations().containsKey(new RelationNames.Id(database, oid))
            || candidates.stream().anyMatch(relation -> relation.id().number() == oid))) {
      return List.of(oid);
    }
    if (!names.isEmpty() && !hasDatabaseNames) {
      throw row.createInputError(
          "--names has no table of database "
              + names.getDatabaseName(database, Lsn.MAX)
              + ": run the query of --names-query in that database too");
    }
    throw createUnknownNameError(
        row,
        "table",
        text,
        matchCount,
        candidates.stream()
            .map(relation -> text.contains(".") ? relation.getQualifiedName() : relation.name())
            .toList());
  }

  private InputException createUnknownNameError(
      CsvTable.Row row, String objectType, String text, int matchCount, Collection<String> known) {
    String subject = "the " + objectType + " \"" + text + "\" ";
    if (names.isEmpty()) {
      return row.createInputError(
          subject + "is not an OID; resolving a name requires --base or --names");
    }
    return row.createInputError(
        subject
            + (matchCount > 1
                ? "has " + matchCount + " matches: specify its qualified name or its OID"
                : "is not in --names"
                    + (text.contains(",")
                        ? "; tables are separated by \";\""
                        : NameSuggester.formatSuggestion(text, known))));
  }
}

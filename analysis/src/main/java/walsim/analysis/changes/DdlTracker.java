package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Column;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.sql.QuotedNames;
import walsim.wal.Xids;
import walsim.wal.record.StandbyRecords;

/**
 * Finds the DDL of running transactions. DDL that changes a relation's name, columns or file takes
 * an AccessExclusiveLock, which WAL records. At the commit, each locked relation is compared
 * between the committed catalog and the writer's.
 */
final class DdlTracker {
  private final RecordedCluster cluster;
  private final TableMatcher matcher;
  private final Map<Integer, XidState> states = new HashMap<>();

  private static final class XidState {
    final Set<RelationId> lockedRelations = new LinkedHashSet<>();
    final Set<RelationId> lockedBeforeConsistency = new LinkedHashSet<>();
    final Set<RelationId> recomputedRelations = new LinkedHashSet<>();
    final Set<SchemaChange> renames = new LinkedHashSet<>();
    final Map<Integer, Relation> changedCatalogsByOid = new HashMap<>();
  }

  DdlTracker(RecordedCluster cluster, TableMatcher matcher) {
    this.cluster = cluster;
    this.matcher = matcher;
  }

  void addLock(StandbyRecords.LoggedLock lock, boolean isConsistent) {
    var id = new RelationId(lock.database(), lock.relation());
    getState(lock.xid()).lockedRelations.add(id);
    if (!isConsistent) {
      getState(lock.xid()).lockedBeforeConsistency.add(id);
    }
  }

  /**
   * Records an insert into the transient table of a rewrite. ALTER TABLE fills that with inserts of
   * new values, while VACUUM FULL and CLUSTER log whole pages of unchanged rows.
   */
  void addRecomputedRows(int xid, Relation transientTable) {
    var id = new RelationId(transientTable.database().oid(), transientTable.rewriteOid());
    getState(xid).lockedRelations.add(id);
    getState(xid).recomputedRelations.add(id);
  }

  /** Records a change of a table's parents. DETACH CONCURRENTLY makes one without a logged lock. */
  void addInheritanceChange(int xid, RelationId child) {
    getState(xid).lockedRelations.add(child);
  }

  /** Records a rename that takes no lock on the tables that it affects. */
  void addRename(int xid, Database database, String objectKind) {
    if (matcher.matchesDatabase(database)) {
      getState(xid).renames.add(new SchemaChange(database, "renames " + objectKind, false));
    }
  }

  void addCatalogChange(int xid, Relation catalog) {
    getState(xid).changedCatalogsByOid.put(catalog.oid(), catalog);
  }

  List<Relation> listChangedCatalogs(int[] xids) {
    var catalogs = new ArrayList<Relation>();
    for (XidState state : listStates(xids)) {
      catalogs.addAll(state.changedCatalogsByOid.values());
    }
    return catalogs;
  }

  private XidState getState(int xid) {
    return states.computeIfAbsent(xid, _ -> new XidState());
  }

  boolean isLocked(Relation relation) {
    for (XidState state : states.values()) {
      if (state.lockedRelations.contains(RelationId.of(relation))) {
        return true;
      }
    }
    return false;
  }

  /** Lists the DDL of a transaction that is still running or prepared. */
  List<SchemaChange> listSchemaChanges(int[] xids) {
    var changes = new ArrayList<SchemaChange>();
    for (XidState state : listStates(xids)) {
      changes.addAll(state.renames);
      for (RelationId id : state.lockedRelations) {
        SchemaChange change = findSchemaChange(id, state.recomputedRelations.contains(id));
        if (change != null) {
          changes.add(change);
        }
      }
    }
    return changes;
  }

  private @Nullable SchemaChange findSchemaChange(RelationId id, boolean isRecomputed) {
    Relation before = id.findRelation(cluster.catalog());
    Relation after = id.findRelation(cluster.getWriterCatalog());
    if (after == null) {
      return null;
    }
    if (before != null && after.kind() == RelationKind.COMPOSITE_TYPE) {
      return matcher.matchesDatabase(after.database()) && hasChangedColumns(before, after)
          ? createSchemaChange("changes the attributes of type ", before)
          : null;
    }
    if (!isSelected(before, after)) {
      return null;
    }
    if (before == null) {
      String name = QuotedNames.formatQualifiedName(after.schema(), after.name());
      return new SchemaChange(after.database(), "creates table " + name, true);
    }
    if (!before.name().equals(after.name()) || !before.schema().equals(after.schema())) {
      return createSchemaChange("renames table ", before);
    }
    if (hasChangedColumns(before, after)) {
      return createSchemaChange("changes the columns of table ", before);
    }
    if (before.persistence() == after.persistence()
        && (before.isPartition() != after.isPartition()
            || isSelected(before, null) != isSelected(null, after))) {
      return createSchemaChange("attaches or detaches table ", before);
    }
    return isRecomputed || before.persistence() != after.persistence()
        ? createSchemaChange("rewrites the rows of table ", before)
        : null;
  }

  private boolean isSelected(@Nullable Relation before, @Nullable Relation after) {
    return (before != null && matcher.isSelectedTable(cluster.catalog(), before))
        || (after != null && matcher.isSelectedTable(cluster.getWriterCatalog(), after));
  }

  private boolean hasChangedColumns(Relation before, Relation after) {
    return !describeColumns(cluster.catalog(), before)
        .equals(describeColumns(cluster.getWriterCatalog(), after));
  }

  private static List<String> describeColumns(ClusterCatalog catalog, Relation relation) {
    var descriptions = new ArrayList<String>();
    for (Column column : catalog.open(relation.database()).listColumns(relation)) {
      descriptions.add(
          column.typeOid()
              + " "
              + column.typeModifier()
              + " "
              + (column.generated() != 0)
              + " "
              + column.name());
    }
    return descriptions;
  }

  private static SchemaChange createSchemaChange(String action, Relation relation) {
    return new SchemaChange(
        relation.database(),
        action + QuotedNames.formatQualifiedName(relation.schema(), relation.name()),
        false);
  }

  /** Whether the transaction may have run DDL on a selected table before consistency. */
  boolean hasDdlBeforeConsistency(int[] xids) {
    for (XidState state : listStates(xids)) {
      for (RelationId id : state.lockedBeforeConsistency) {
        Relation before = id.findRelation(cluster.catalog());
        Relation after = id.findRelation(cluster.getWriterCatalog());
        if (isSelected(before, after)
            && (before == null
                || after == null
                || !before.equals(after)
                || hasChangedColumns(before, after))) {
          return true;
        }
      }
    }
    return false;
  }

  private List<XidState> listStates(int[] xids) {
    var found = new ArrayList<XidState>();
    for (int xid : xids) {
      XidState state = states.get(xid);
      if (state != null) {
        found.add(state);
      }
    }
    return found;
  }

  void forgetXid(int xid) {
    if (!states.isEmpty()) {
      states.remove(xid);
    }
  }

  void forgetXidsBefore(int oldestRunningXid) {
    states.keySet().removeIf(xid -> Xids.precedes(xid, oldestRunningXid));
  }
}

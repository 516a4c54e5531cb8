package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.CatalogRow;
import walsim.cluster.catalog.CatalogTables;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.Datum;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * Sends the changes of user tables to the reorder buffer, and those of catalogs to the trackers of
 * DDL.
 */
final class HeapRecordRouter {
  private static final int PG_INHERITS = 2611;
  private static final int PG_NAMESPACE = 2615;
  private static final int PG_ENUM = 3501;

  // The positions of pg_namespace.nspname and of pg_enum.enumlabel.
  private static final int SCHEMA_NAME = 4;
  private static final int ENUM_LABEL = 12;

  private final RecordedCluster cluster;
  private final TableResolver tables;
  private final DdlTracker ddlTracker;
  private final RemovalDetector removals;
  private final PendingChangeLog<BufferedTable> buffer;
  private final HeapChangeDecoder decoder;
  private final Map<Integer, Set<RelFileLocator>> unresolvedFilesByXid = new HashMap<>();

  HeapRecordRouter(
      RecordedCluster cluster,
      TableResolver tables,
      DdlTracker ddlTracker,
      RemovalDetector removals,
      PendingChangeLog<BufferedTable> buffer) {
    this.cluster = cluster;
    this.tables = tables;
    this.ddlTracker = ddlTracker;
    this.removals = removals;
    this.buffer = buffer;
    this.decoder = new HeapChangeDecoder(cluster.engine().bufferPool());
  }

  /** Takes a record that changes rows, after its redo. */
  void routeRecord(WalRecord record) {
    RelFileLocator locator = record.getBlock(0).locator();
    if (!cluster.recovery().isConsistent()) {
      routeBeforeConsistency(record, locator);
      return;
    }
    TableResolver.ResolvedFile file = tables.resolveFile(locator);
    if (file.table() != null) {
      bufferChanges(record, file.table());
    } else if (file.relation() != null) {
      routeUnselected(record, file.relation());
    } else {
      addUnresolvedFile(record.xid(), locator);
    }
  }

  private void routeBeforeConsistency(WalRecord record, RelFileLocator locator) {
    if (!Relation.isSystemOid(locator.relation())) {
      addUnresolvedFile(record.xid(), locator);
      if (!cluster.isStale(locator)) {
        bufferChanges(record, new BufferedTable.UnresolvedFile(locator));
      }
    }
  }

  private void bufferChanges(WalRecord record, BufferedTable table) {
    decoder.decodeRecord(
        record,
        (operation, tuples, oldLength, newLength) ->
            buffer.appendEntry(record.xid(), table, operation, tuples, oldLength, newLength));
  }

  private void routeUnselected(WalRecord record, Relation relation) {
    if (relation.isSystem() && relation.kind() == RelationKind.TABLE) {
      ddlTracker.addCatalogChange(record.xid(), relation);
    }
    if (relation.oid() == CatalogTables.PG_CLASS
        || relation.oid() == PG_INHERITS
        || relation.oid() == PG_NAMESPACE
        || relation.oid() == PG_ENUM) {
      decoder.decodeRecord(
          record,
          (operation, tuples, oldLength, newLength) ->
              observeCatalogChange(
                  record.xid(),
                  relation,
                  operation,
                  sliceColumns(tuples, 0, oldLength),
                  sliceColumns(tuples, oldLength, newLength)));
    } else if (relation.rewriteOid() != 0 && relation.kind() == RelationKind.TABLE) {
      ddlTracker.addRecomputedRows(record.xid(), relation);
    }
  }

  private static Datum sliceColumns(byte[] tuples, int position, int length) {
    var tuple = new Datum(tuples, position, length);
    return length == 0
        ? tuple
        : tuple.sliceFrom(new HeapTuple(tuples, position).getDataPosition() - position);
  }

  private void observeCatalogChange(
      int xid, Relation catalog, ChangeOperation operation, Datum oldRow, Datum newRow) {
    if (catalog.oid() == CatalogTables.PG_CLASS) {
      removals.observeClassChange(xid, catalog.database().oid(), operation, oldRow, newRow);
    } else if (catalog.oid() == PG_INHERITS) {
      int childOid = (operation == ChangeOperation.INSERT ? newRow : oldRow).getInt32(0);
      ddlTracker.addInheritanceChange(xid, new RelationId(catalog.database().oid(), childOid));
    } else if (operation == ChangeOperation.UPDATE) {
      int position = catalog.oid() == PG_ENUM ? ENUM_LABEL : SCHEMA_NAME;
      if (!oldRow
          .slice(position, CatalogRow.NAME_SIZE)
          .equals(newRow.slice(position, CatalogRow.NAME_SIZE))) {
        ddlTracker.addRename(
            xid, catalog.database(), catalog.oid() == PG_ENUM ? "an enum label" : "a schema");
      }
    }
  }

  private void addUnresolvedFile(int xid, RelFileLocator locator) {
    unresolvedFilesByXid.computeIfAbsent(xid, _ -> new HashSet<>()).add(locator);
  }

  /** Lists the files that {@code xids} changed, and whose relations were not known then. */
  List<RelFileLocator> listUnresolvedFiles(int[] xids) {
    var files = new ArrayList<RelFileLocator>();
    for (int xid : xids) {
      files.addAll(unresolvedFilesByXid.getOrDefault(xid, Set.of()));
    }
    return files;
  }

  /**
   * Called at the end of a transaction, and when it updates a relation map. The latter ends the
   * rewrite of a mapped catalog, whose new file no relation has until then.
   */
  void forgetUnresolvedFiles(int xid) {
    if (!unresolvedFilesByXid.isEmpty()) {
      unresolvedFilesByXid.remove(xid);
    }
  }
}

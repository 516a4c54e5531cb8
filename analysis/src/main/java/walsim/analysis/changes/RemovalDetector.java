package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.CatalogRow;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.ToastFiles;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.type.Datum;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;

/**
 * Finds truncates and drops, which have no record of their own at wal_level = replica.
 *
 * <ul>
 *   <li>A drop deletes the table's row of {@code pg_class}.
 *   <li>A truncate creates a file, and updates that row to it. A rewrite does so too, but its file
 *       belongs to a transient table first. SET TABLESPACE also changes the row's tablespace.
 *   <li>A truncate of a file that the same subtransaction has created empties that file at once.
 * </ul>
 */
final class RemovalDetector {
  // The positions in a row of pg_class, which are the same in every version.
  private static final int OID = 0;
  private static final int NAME = 4;
  private static final int SCHEMA = 68;
  private static final int FILE_NUMBER = 88;
  private static final int TABLESPACE = 92;

  private static final byte[] NO_TUPLES = {};

  private final RecordedCluster cluster;
  private final BufferPool pool;
  private final TableResolver tables;
  private final PendingChangeLog<BufferedTable> buffer;

  /** The created files that no row of {@code pg_class} has had yet, with their file numbers. */
  private final Set<RelationId> unownedFiles = new HashSet<>();

  private final Map<Integer, List<RelFileLocator>> copiesByXid = new HashMap<>();
  private int copyCount;

  RemovalDetector(
      RecordedCluster cluster, TableResolver tables, PendingChangeLog<BufferedTable> buffer) {
    this.cluster = cluster;
    this.pool = cluster.engine().bufferPool();
    this.tables = tables;
    this.buffer = buffer;
  }

  void observeFileCreation(RelFileLocator locator) {
    unownedFiles.add(new RelationId(locator.database(), locator.relation()));
  }

  /** Takes a change of {@code pg_class}. The rows begin at their first column. */
  void observeClassChange(
      int xid, int database, ChangeOperation operation, Datum oldRow, Datum newRow) {
    if (operation == ChangeOperation.DELETE) {
      addRemoval(xid, database, ChangeOperation.DROP, oldRow);
    } else if (unownedFiles.remove(new RelationId(database, newRow.getInt32(FILE_NUMBER)))
        && operation == ChangeOperation.UPDATE
        && oldRow.getInt32(TABLESPACE) == newRow.getInt32(TABLESPACE)) {
      addRemoval(xid, database, ChangeOperation.TRUNCATE, oldRow);
    }
  }

  /** The writer's catalog is of no use here: the statement has changed only some of its rows. */
  private void addRemoval(int xid, int database, ChangeOperation operation, Datum classRow) {
    var id = new RelationId(database, classRow.getInt32(OID));
    int fileNumber = classRow.getInt32(FILE_NUMBER);
    Relation committed = id.findRelation(cluster.catalog());
    ChangedTable table = tables.findUncommittedTable(id, fileNumber);
    if (committed != null && (table == null || !hasFile(table, fileNumber))) {
      table = tables.loadTable(cluster.catalog(), committed);
    }
    if (table != null) {
      int tablespace = classRow.getInt32(TABLESPACE);
      var file =
          new RelFileLocator(
              tablespace == 0 ? table.database().tablespace() : tablespace, database, fileNumber);
      cluster.requireCompleteFile(file);
      append(
          xid,
          operation,
          new TableRemoval(applyNames(table, classRow), file, 0, hasFile(table, fileNumber)));
    }
  }

  /** The transaction may have renamed the table before it removes the rows. */
  private ChangedTable applyNames(ChangedTable table, Datum classRow) {
    int nameLength = 0;
    while (nameLength < CatalogRow.NAME_SIZE && classRow.getUint8(NAME + nameLength) != 0) {
      nameLength++;
    }
    String name = table.textFormat().encoding().decodeText(classRow.slice(NAME, nameLength));
    return table.withNames(
        cluster.getWriterCatalog().open(table.database()).getSchemaName(classRow.getInt32(SCHEMA)),
        name == null ? table.name() : name);
  }

  private static boolean hasFile(ChangedTable table, int fileNumber) {
    return table.relation().requireLocator().relation() == fileNumber;
  }

  /**
   * Takes a truncation to zero blocks, before its redo. The removed rows and the TOAST values of
   * earlier changes are needed at the commit, so their files are copied.
   */
  void observeTruncation(int xid, RelFileLocator locator) {
    // VACUUM truncates only committed files, and only pages without rows.
    if (cluster.catalog().findRelation(locator).isPresent()) {
      return;
    }
    ChangedTable table = tables.resolveFile(locator).table();
    ToastSource toast = tables.detachToastSource(locator);
    if (table == null || toast == null) {
      return;
    }
    ToastFiles files = toast.files();
    if (files != null) {
      toast.setFiles(
          new ToastFiles(
              copyFile(xid, files.heap()),
              copyFile(xid, files.index()),
              files.name(),
              files.isIndexComplete()));
    }
    append(xid, ChangeOperation.TRUNCATE, new TableRemoval(table, copyFile(xid, locator), 0, true));
  }

  /** No real file is in the default tablespace and in database 0. */
  private RelFileLocator copyFile(int xid, RelFileLocator source) {
    var copy = new RelFileLocator(RelFileLocator.DEFAULT_TABLESPACE, 0, ++copyCount);
    RelationFork from = pool.getFork(source, ForkNumber.MAIN);
    RelationFork to = pool.getFork(copy, ForkNumber.MAIN);
    for (int block = 0; block < pool.getBlockCount(from); block++) {
      Page page = pool.copyPage(from, block);
      Buffer added = pool.extendFork(to);
      System.arraycopy(page.bytes(), 0, added.page().bytes(), 0, Page.SIZE);
      added.markDirty();
      added.unlockExclusiveAndUnpin();
    }
    to.markUnchanged();
    copiesByXid.computeIfAbsent(xid, _ -> new ArrayList<>()).add(copy);
    return copy;
  }

  /** Takes DROP DATABASE before its redo, which deletes the files ahead of the commit. */
  void observeDatabaseDrop(int xid, int databaseOid, Predicate<HeapTuple> visibility) {
    ClusterCatalog catalog = cluster.catalog();
    Database database = catalog.findDatabase(databaseOid).orElse(null);
    if (database == null || !tables.matcher().matchesDatabase(database)) {
      return;
    }
    for (Relation relation : catalog.open(database).listRelations()) {
      ChangedTable table = tables.loadTable(catalog, relation);
      if (table != null) {
        cluster.requireCompleteFile(relation.requireLocator());
        var removal = new TableRemoval(table, relation.requireLocator(), 0, true);
        long rowCount = new RemovedRows(removal, pool, visibility).countRows();
        append(xid, ChangeOperation.DROP, new TableRemoval(table, null, rowCount, false));
      }
    }
  }

  private void append(int xid, ChangeOperation operation, TableRemoval removal) {
    buffer.appendEntry(xid, removal, operation, NO_TUPLES, 0, 0);
  }

  void forgetXid(int xid) {
    List<RelFileLocator> copies = copiesByXid.isEmpty() ? null : copiesByXid.remove(xid);
    if (copies != null) {
      copies.forEach(pool::dropRelation);
    }
  }
}

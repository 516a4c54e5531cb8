package walsim.analysis.changes;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.ToastFiles;
import walsim.engine.type.TextFormat;
import walsim.wal.RelFileLocator;

/** Finds the relation that a heap record changes, as its writer saw it. Not thread-safe. */
final class TableResolver {
  private static final int RECENT_FILE_COUNT = 64;

  private final RecordedCluster cluster;
  private final TableMatcher matcher;
  private final DdlTracker ddlTracker;
  private final ZoneId zone;
  private final Map<RelFileLocator, ResolvedFile> files = new HashMap<>();
  private final @Nullable ResolvedFile[] recentFiles = new ResolvedFile[RECENT_FILE_COUNT];

  /** For each table, its latest version in each file that a running transaction has written. */
  private final Map<RelationId, List<ChangedTable>> uncommittedTables = new HashMap<>();

  /** Those of uncommitted files. All versions of a table share one, which a truncate redirects. */
  private final Map<RelFileLocator, ToastSource> uncommittedToastSources = new HashMap<>();

  private @Nullable ClusterCatalog committedCatalog;

  /**
   * A file's relation.
   *
   * @param relation null if the catalog has none
   * @param table null unless {@code relation} is a selected table
   * @param writerCatalog the catalog with uncommitted DDL in which it was found, or null
   */
  record ResolvedFile(
      RelFileLocator locator,
      @Nullable Relation relation,
      @Nullable ChangedTable table,
      @Nullable ClusterCatalog writerCatalog) {}

  TableResolver(RecordedCluster cluster, TableMatcher matcher, DdlTracker ddlTracker, ZoneId zone) {
    this.cluster = cluster;
    this.matcher = matcher;
    this.ddlTracker = ddlTracker;
    this.zone = zone;
  }

  TableMatcher matcher() {
    return matcher;
  }

  ResolvedFile resolveFile(RelFileLocator locator) {
    if (cluster.catalog() != committedCatalog) {
      committedCatalog = cluster.catalog();
      clearCache();
    }
    int slot = locator.relation() & (RECENT_FILE_COUNT - 1);
    ResolvedFile file = recentFiles[slot];
    if (file == null || !file.locator.equals(locator)) {
      file = files.get(locator);
    }
    if (file == null
        || (file.writerCatalog != null && file.writerCatalog != cluster.getWriterCatalog())) {
      file = readFile(locator);
      files.put(locator, file);
    }
    recentFiles[slot] = file;
    return file;
  }

  /** Must be called when a relation is locked for DDL. */
  void clearCache() {
    files.clear();
    Arrays.fill(recentFiles, null);
  }

  /**
   * Uncommitted DDL counts only under an AccessExclusiveLock, which the writer then holds. Any
   * other, such as a GRANT, belongs to another transaction and may be half written.
   */
  private ResolvedFile readFile(RelFileLocator locator) {
    Relation committed = cluster.catalog().findRelation(locator).orElse(null);
    if (committed != null && (committed.isSystem() || !ddlTracker.isLocked(committed))) {
      return new ResolvedFile(locator, committed, loadTable(cluster.catalog(), committed), null);
    }
    ClusterCatalog catalog = cluster.getWriterCatalog();
    Relation relation = catalog.findRelation(locator).orElse(null);
    ChangedTable table = relation == null ? null : loadTable(catalog, relation);
    if (table != null && committed == null) {
      List<ChangedTable> versions =
          uncommittedTables.computeIfAbsent(
              RelationId.of(table.relation()), _ -> new ArrayList<>());
      versions.removeIf(version -> locator.equals(version.relation().locator()));
      versions.add(table);
    }
    return new ResolvedFile(locator, relation, table, catalog);
  }

  /** Returns the selected table that has {@code locator} in the committed catalog, or null. */
  @Nullable ChangedTable findCommittedTable(RelFileLocator locator) {
    ResolvedFile file = resolveFile(locator);
    if (file.writerCatalog == null) {
      return file.table;
    }
    Relation relation = cluster.catalog().findRelation(locator).orElse(null);
    return relation == null ? null : loadTable(cluster.catalog(), relation);
  }

  /** Returns null unless {@code relation} is a selected table. */
  @Nullable ChangedTable loadTable(ClusterCatalog catalog, Relation relation) {
    if (!matcher.isSelectedTable(catalog, relation)) {
      return null;
    }
    DatabaseCatalog database = catalog.open(relation.database());
    RelFileLocator locator = relation.requireLocator();
    requireRedone(locator);
    ToastSource toast =
        cluster.catalog().findRelation(locator).isPresent()
            ? new ToastSource(cluster.engine())
            : uncommittedToastSources.computeIfAbsent(
                locator, _ -> new ToastSource(cluster.engine()));
    if (relation.toastOid() != 0) {
      ToastFiles toastFiles = database.getToastFiles(relation.toastOid());
      requireRedone(toastFiles.heap());
      requireRedone(toastFiles.index());
      toast.setFiles(toastFiles);
    }
    return new ChangedTable(database, relation, toast, createTextFormat(database));
  }

  /** Values are formatted at the commit, when {@code catalog} may be too old to name an OID. */
  private TextFormat createTextFormat(DatabaseCatalog catalog) {
    Database database = catalog.database();
    return new TextFormat(
        zone,
        catalog.getEncoding(),
        cluster.wal().version(),
        (type, oid) ->
            cluster
                .getWriterCatalog()
                .open(database)
                .createTextFormat(zone)
                .objectNames()
                .findName(type, oid));
  }

  void requireRedone(RelFileLocator locator) {
    if (cluster.isStale(locator)) {
      throw new ReplayInterruption(ReplayInterruption.Reason.STALE_PAGES);
    }
  }

  /** Returns the version with {@code fileNumber} if there is one, or else any. */
  @Nullable ChangedTable findUncommittedTable(RelationId id, int fileNumber) {
    ChangedTable found = null;
    for (ChangedTable version : uncommittedTables.getOrDefault(id, List.of())) {
      if (found == null || version.relation().requireLocator().relation() == fileNumber) {
        found = version;
      }
    }
    return found;
  }

  /**
   * Returns the TOAST source of the changes so far in an uncommitted file, or null if the file is
   * committed. Later changes get another source.
   */
  @Nullable ToastSource detachToastSource(RelFileLocator locator) {
    clearCache();
    return uncommittedToastSources.remove(locator);
  }

  /** Forgets the files that an abort has deleted, or that a commit has deleted or made visible. */
  void forgetEndedFiles(List<RelFileLocator> droppedFiles) {
    if (!uncommittedToastSources.isEmpty() || !uncommittedTables.isEmpty()) {
      Predicate<RelFileLocator> hasEnded =
          file -> droppedFiles.contains(file) || cluster.catalog().findRelation(file).isPresent();
      uncommittedToastSources.keySet().removeIf(hasEnded);
      for (List<ChangedTable> versions : uncommittedTables.values()) {
        versions.removeIf(table -> hasEnded.test(table.relation().requireLocator()));
      }
      uncommittedTables.values().removeIf(List::isEmpty);
    }
  }
}

package walsim.analysis.forecast;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.CatalogTables;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.wal.InputException;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.XlogRecords;

/**
 * Fills {@link RelationNames} from the catalog that a standby's queries see during a replay: all
 * relations at consistency and at the end, and the subject of each record that can conflict. DDL
 * locks what it renames or drops, so that includes each name that disappears in between.
 */
public final class CatalogNameRecorder {
  private static final int PG_DEPEND = 2608;
  private static final int PG_REWRITE = 2618;

  private final RelationNames names;
  private final Supplier<ClusterCatalog> catalogSupplier;
  private final Set<RelationNames.Id> scannedViews = new HashSet<>();

  /** The files that have been looked up in {@code catalog}. */
  private final Set<RelFileLocator> recordedFiles = new HashSet<>();

  private @Nullable ClusterCatalog lastCatalog;
  private long lsn;

  /** {@code catalogSupplier} returns the committed catalog at the replay position. */
  public CatalogNameRecorder(RelationNames names, Supplier<ClusterCatalog> catalogSupplier) {
    this.names = names;
    this.catalogSupplier = catalogSupplier;
  }

  /** Records every database, relation and view. Recovery must be consistent at {@code atLsn}. */
  public void recordAll(long atLsn) {
    lsn = atLsn;
    ClusterCatalog catalog = getCatalog();
    for (Database database : catalog.listDatabases()) {
      names.addDatabase(database.oid(), database.name(), lsn);
      ignoreUnreadableCatalog(() -> {
        DatabaseCatalog tables = catalog.open(database);
        tables.listRelations().forEach(relation -> recordRelation(tables, relation));
        recordViews(tables);
      });
    }
  }

  /** Takes each record before its redo. It does nothing before the first {@link #recordAll}. */
  public void observeRecord(WalRecord record, long nextXid) {
    if (lastCatalog == null) {
      return;
    }
    lsn = record.lsn();
    if (CleanupLockCollector.takesCleanupLock(record)) {
      recordFile(CleanupLockCollector.getLockedFile(record));
    } else if (SnapshotConflict.of(record, nextXid).horizon() != Xids.NONE) {
      recordFile(SnapshotConflict.readLocator(record));
    } else if (record.type() == RecordType.STANDBY_LOCK) {
      for (StandbyRecords.LoggedLock lock : StandbyRecords.LoggedLock.readAll(record)) {
        ignoreUnreadableCatalog(() ->
            getCatalog()
                .findRelation(lock.database(), lock.relation())
                .ifPresent(this::recordWithParents));
      }
    } else if (record.type() == RecordType.DATABASE_DROP) {
      getCatalog()
          .findDatabase(XlogRecords.DatabaseDrop.of(record).database())
          .ifPresent(database -> names.addDatabase(database.oid(), database.name(), lsn));
    }
  }

  @SuppressWarnings("ReferenceEquality") // The supplier returns one instance until an invalidation.
  private ClusterCatalog getCatalog() {
    ClusterCatalog catalog = catalogSupplier.get();
    if (catalog != lastCatalog) {
      lastCatalog = catalog;
      recordedFiles.clear();
    }
    return catalog;
  }

  private void recordFile(RelFileLocator file) {
    ClusterCatalog catalog = getCatalog();
    if (recordedFiles.add(file)) {
      ignoreUnreadableCatalog(() -> catalog.findRelation(file).ifPresent(this::recordWithParents));
    }
  }

  /**
   * A database whose drop was interrupted has a row but no files. Its objects keep their numbers.
   */
  private static void ignoreUnreadableCatalog(Runnable lookup) {
    try {
      lookup.run();
    } catch (InputException _) {
      return;
    }
  }

  private void recordWithParents(Relation relation) {
    DatabaseCatalog tables = getCatalog().open(relation.database());
    names.addDatabase(relation.database().oid(), relation.database().name(), lsn);
    Relation current = relation;
    for (int depth = 0; current != null && depth < RelationNames.MAX_DEPTH; depth++) {
      int parent = recordRelation(tables, current);
      current = parent == 0 ? null : tables.findRelation(parent).orElse(null);
    }
    if (relation.kind() == RelationKind.VIEW && !scannedViews.contains(getId(relation))) {
      recordViews(tables);
    }
  }

  /** Returns the OID of the parent, or 0. */
  private int recordRelation(DatabaseCatalog tables, Relation relation) {
    int parent = findParent(tables, relation);
    RelFileLocator file = relation.locator();
    names.addRelation(
        new RelationNames.Relation(
            getId(relation), parent, relation.kind().code(), relation.schema(), relation.name()),
        file == null ? 0 : file.relation(),
        lsn);
    return parent;
  }

  private static int findParent(DatabaseCatalog tables, Relation relation) {
    Relation owner = tables.findOwner(relation).orElse(relation);
    if (owner.oid() != relation.oid()) {
      boolean isToastIndex =
          relation.kind() == RelationKind.INDEX && relation.schema().startsWith("pg_toast");
      return isToastIndex ? owner.toastOid() : owner.oid();
    }
    List<Relation> parents = relation.isSystem() ? List.of() : tables.listParents(relation);
    return parents.isEmpty() ? 0 : parents.getFirst().oid();
  }

  private static RelationNames.Id getId(Relation relation) {
    return new RelationNames.Id(
        relation.isShared() ? 0 : relation.database().oid(), relation.oid());
  }

  /** A view's rule depends on each relation that the view reads. */
  private void recordViews(DatabaseCatalog tables) {
    Map<Integer, RelationNames.Id> viewsByRule = new HashMap<>();
    tables.scanCatalog(
        PG_REWRITE,
        row ->
            tables
                .findRelation(row.getInt32("ev_class"))
                .filter(relation -> relation.kind() == RelationKind.VIEW)
                .ifPresent(view -> viewsByRule.put(row.getInt32("oid"), getId(view))));
    scannedViews.addAll(viewsByRule.values());
    tables.scanCatalog(
        PG_DEPEND,
        row -> {
          RelationNames.Id view = viewsByRule.get(row.getInt32("objid"));
          if (view != null
              && row.getInt32("classid") == PG_REWRITE
              && row.getInt32("refclassid") == CatalogTables.PG_CLASS) {
            names.addViewDependency(
                view, new RelationNames.Id(view.database(), row.getInt32("refobjid")));
          }
        });
  }
}

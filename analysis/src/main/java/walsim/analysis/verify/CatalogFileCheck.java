package walsim.analysis.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.backup.Backup;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Persistence;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/** Checks that a recovered cluster has each file that its catalog names. */
final class CatalogFileCheck {
  private static final String REMEDY =
      ": use another backup, and check whether the source lacks it too";
  private static final int MAX_VERSION_FILE_SIZE = 64;

  private final RecordedCluster cluster;
  private final Backup backup;
  private final RestoreObserver history;
  private final FindingCollector findings;
  private final boolean hasManifest;
  private final Set<RelFileLocator> checkedRelations = new HashSet<>();
  private long btreeSize;

  CatalogFileCheck(
      RecordedCluster cluster,
      Backup backup,
      RestoreObserver history,
      FindingCollector findings,
      boolean hasManifest) {
    this.cluster = cluster;
    this.backup = backup;
    this.history = history;
    this.findings = findings;
    this.hasManifest = hasManifest;
  }

  /** Returns the number of relations that were checked. */
  long checkDatabases() {
    for (Database database : cluster.catalog().listDatabases()) {
      String directory = getDirectory(database);
      if (history.isDroppedDatabase(database.oid())
          && cluster.engine().disk().list(directory).isEmpty()) {
        continue;
      }
      try {
        checkVersionFile(database);
        DatabaseCatalog catalog = cluster.catalog().open(database);
        for (Relation relation : catalog.listRelations()) {
          RelFileLocator locator = relation.locator();
          if (locator != null
              && relation.persistence() != Persistence.TEMPORARY
              && checkedRelations.add(locator)) {
            checkRelation(catalog, relation, locator);
          }
        }
      } catch (InputException e) {
        findings.addProblem(Problem.Kind.CATALOG, e);
      }
    }
    return checkedRelations.size();
  }

  /** The bytes of all B-trees that {@link #checkDatabases} found. */
  long getBtreeSize() {
    return btreeSize;
  }

  /** Returns {@code database.schema.name}; null if the catalog is unreadable or lacks the file. */
  static @Nullable String findRelationName(RecordedCluster cluster, RelFileLocator locator) {
    try {
      return cluster.catalog().findRelation(locator).map(CatalogFileCheck::formatName).orElse(null);
    } catch (InputException _) {
      return null;
    }
  }

  private static String formatName(Relation relation) {
    return (relation.isShared() ? "" : relation.database().name() + ".")
        + relation.schema()
        + "."
        + relation.name();
  }

  private String getDirectory(Database database) {
    return cluster
        .engine()
        .bufferPool()
        .getDatabaseDirectory(database.tablespace(), database.oid());
  }

  /** A connection to the database needs this file (ValidatePgVersion). */
  private void checkVersionFile(Database database) {
    String path = getDirectory(database) + "/PG_VERSION";
    String major = Integer.toString(cluster.wal().version().major());
    if (!history.isCreatedDatabase(database.oid())
        && !(backup.isFile(path)
            && new String(backup.readBounded(path, MAX_VERSION_FILE_SIZE), UTF_8)
                .strip()
                .equals(major))) {
      findings.addProblem(
          Problem.Kind.CATALOG,
          null,
          backup.resolve(path)
              + " is missing or does not say "
              + major
              + ", so no client can connect to database "
              + database.name()
              + ": write that file after the restore");
    }
  }

  private void checkRelation(DatabaseCatalog catalog, Relation relation, RelFileLocator locator) {
    boolean unlogged = relation.persistence() == Persistence.UNLOGGED;
    BufferPool pool = cluster.engine().bufferPool();
    RelationFork fork = pool.getFork(locator, unlogged ? ForkNumber.INIT : ForkNumber.MAIN);
    int blockCount = pool.getBlockCount(fork);
    if (relation.accessMethod() == Relation.BTREE_ACCESS_METHOD) {
      btreeSize += (long) blockCount * Page.SIZE;
    }
    String nextFile = fork.getFilePath(blockCount + RelationFork.PAGES_PER_FILE);
    String subject = relation.kind().label() + " " + formatName(relation);
    if (unlogged && !relation.isSystem() && relation.kind() == RelationKind.TABLE) {
      findings.addUnchecked("the rows of unlogged tables, which a restore empties");
    }
    if (cluster.engine().disk().size(fork.getFilePath(0)) < 0) {
      findings.addProblem(
          Problem.Kind.CATALOG,
          formatName(relation),
          backup.resolve(fork.getFilePath(0))
              + " is missing, and it is the file of "
              + subject
              + REMEDY);
    } else if (cluster.recovery().pages().isStale(locator)) {
      findings.addUnchecked("redo of indexes that are not B-trees, and of extensions' relations");
    } else if (cluster.engine().disk().size(nextFile) > 0) {
      findings.addProblem(
          Problem.Kind.CATALOG,
          formatName(relation),
          backup.resolve(fork.getFilePath(blockCount))
              + " is missing or truncated, so PostgreSQL would ignore the later files of "
              + subject
              + REMEDY);
    } else if (!hasManifest && !unlogged && !history.isTruncated(locator)) {
      // The statistic can also be set by hand, so it is no proof.
      int estimate = catalog.readClassRow(relation).getInt32("relpages");
      if (estimate > blockCount) {
        findings.addWarning(
            backup.resolve(fork.getFilePath(blockCount))
                + " may be truncated: "
                + subject
                + " has "
                + blockCount
                + " pages, but pg_class.relpages is "
                + estimate);
      }
    }
  }
}

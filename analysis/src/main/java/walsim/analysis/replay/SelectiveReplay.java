package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.range.RecoveryTarget;

/** Recovers the catalog and some tables to a target, and skips the pages of all other relations. */
public final class SelectiveReplay {
  private SelectiveReplay() {}

  /**
   * Returns a cluster in which the required tables are as of {@code target}, with their indexes and
   * TOAST tables. The caller closes it. It reads the WAL once, or twice if a required table was not
   * selected when it was first written, as before a rename.
   *
   * @param isCandidate selects, during replay, the tables that will probably be required. Their
   *     partitions and inheritance children are selected too
   * @param findRequiredTables lists, at the target, every table whose rows the caller will read
   */
  public static RecordedCluster run(
      ReadableWal wal,
      Path baseDirectory,
      RecoveryTarget target,
      Predicate<Relation> isCandidate,
      Function<RecordedCluster, List<Relation>> findRequiredTables) {
    var fileNumbers = new HashSet<Integer>();
    RecordedCluster cluster = RecordedCluster.open(wal, baseDirectory);
    try {
      cluster.restrictRedo(isCandidate);
      cluster.replayInParallel(target);
      boolean isComplete = true;
      List<Relation> tables = findRequiredTables.apply(cluster);
      for (Relation table : tables) {
        for (RelFileLocator file : listFiles(cluster.catalog().open(table.database()), table)) {
          isComplete &= !cluster.isStale(file);
          fileNumbers.add(file.relation());
        }
      }
      if (!isComplete) {
        cluster.close();
        cluster = RecordedCluster.open(wal, baseDirectory);
        restrictRedoToFiles(cluster, fileNumbers);
        cluster.replayInParallel(target);
      }
      for (Relation table : tables) {
        if (table.locator() != null) {
          cluster.requireCompleteFile(table.requireLocator());
        }
      }
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /**
   * Ignores databases and tablespaces, since a file keeps its number when its database is copied.
   */
  private static void restrictRedoToFiles(RecordedCluster cluster, Set<Integer> fileNumbers) {
    Predicate<RelFileLocator> isCatalogFile = cluster.restrictRedo(_ -> false);
    cluster.setPageFilter(
        file -> fileNumbers.contains(file.relation()) || isCatalogFile.test(file));
  }

  /** Returns {@code table}, its TOAST table, and the indexes of both. */
  public static List<Relation> listStorageRelations(DatabaseCatalog catalog, Relation table) {
    var relations = new ArrayList<>(List.of(table));
    if (table.toastOid() != 0) {
      catalog.findRelation(table.toastOid()).ifPresent(relations::add);
    }
    for (Relation heap : List.copyOf(relations)) {
      for (Index index : catalog.listIndexes(heap)) {
        relations.add(index.relation());
      }
    }
    return relations;
  }

  private static List<RelFileLocator> listFiles(DatabaseCatalog catalog, Relation table) {
    var files = new ArrayList<RelFileLocator>();
    for (Relation relation : listStorageRelations(catalog, table)) {
      if (relation.locator() != null) {
        files.add(relation.locator());
      }
    }
    return files;
  }
}

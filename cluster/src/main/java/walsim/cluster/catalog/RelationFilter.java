package walsim.cluster.catalog;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.XlogRecords;

/**
 * Selects the files that redo must maintain for the catalog and for some tables. A file is
 * classified once, at its first record, by what the catalog then says. One that cannot be
 * classified is selected, so the catalog is always complete.
 */
public final class RelationFilter implements Predicate<RelFileLocator> {
  private static final int CACHE_SIZE = 64;

  private final CatalogCache catalogs;
  private final Predicate<Relation> isSelectedTable;
  private final boolean includesIndexes;
  private final Map<RelFileLocator, Boolean> decisions = new HashMap<>();

  /** Recent decisions by the identity of the locator, which the record decoder interns. */
  private final @Nullable RelFileLocator[] recentLocators = new RelFileLocator[CACHE_SIZE];

  private final boolean[] recentDecisions = new boolean[CACHE_SIZE];

  /**
   * @param isSelectedTable selects a table, with its TOAST table and descendants
   * @param includesIndexes if false, the only indexes of such a table are those of its TOAST table
   */
  public RelationFilter(
      CatalogCache catalogs, Predicate<Relation> isSelectedTable, boolean includesIndexes) {
    this.includesIndexes = includesIndexes;
    this.catalogs = catalogs;
    this.isSelectedTable = isSelectedTable;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean test(RelFileLocator locator) {
    int slot = locator.relation() & (CACHE_SIZE - 1);
    if (recentLocators[slot] != locator) {
      Boolean decision = decisions.get(locator);
      if (decision == null) {
        decision = classifyFile(locator);
        decisions.put(locator, decision);
      }
      recentLocators[slot] = locator;
      recentDecisions[slot] = decision;
    }
    return recentDecisions[slot];
  }

  /** Whether redo has skipped a record of this file. */
  public boolean isStale(RelFileLocator locator) {
    return !decisions.getOrDefault(locator, true);
  }

  private boolean classifyFile(RelFileLocator locator) {
    if (Relation.isSystemOid(locator.relation()) || locator.database() == 0) {
      return true;
    }
    try {
      ClusterCatalog catalog = catalogs.getWriterCatalog();
      Optional<Relation> relation = catalog.findRelation(locator);
      Optional<Relation> table = relation.isEmpty() ? relation : catalog.findOwner(relation.get());
      if (table.isEmpty() || table.get().isSystem()) {
        return true;
      }
      return (includesIndexes || !isUserIndex(relation.get()))
          && catalog
              .open(table.get().database())
              .matchesWithAncestors(table.get(), isSelectedTable);
    } catch (InputException _) {
      // A catalog may be torn before consistency. If it is damaged, the next reader reports it.
      return true;
    }
  }

  private static boolean isUserIndex(Relation relation) {
    return relation.kind() == RelationKind.INDEX && !relation.schema().startsWith("pg_toast");
  }

  /** Takes each record without pages, since a file number can be reused and a file be copied. */
  public void observeRecord(WalRecord record) {
    switch (record.type()) {
      case STORAGE_CREATE -> {
        XlogRecords.StorageCreate create = XlogRecords.StorageCreate.of(record);
        if (create.fork() == ForkNumber.MAIN && decisions.remove(create.locator()) != null) {
          recentLocators[create.locator().relation() & (CACHE_SIZE - 1)] = null;
        }
      }
      case DATABASE_COPY -> copyDecisions(XlogRecords.DatabaseCopy.of(record));
      default -> {}
    }
  }

  private void copyDecisions(XlogRecords.DatabaseCopy copy) {
    decisions
        .keySet()
        .removeIf(
            file -> file.tablespace() == copy.tablespace() && file.database() == copy.database());
    for (RelFileLocator file : List.copyOf(decisions.keySet())) {
      if (file.tablespace() == copy.sourceTablespace()
          && file.database() == copy.sourceDatabase()
          && isStale(file)) {
        decisions.put(
            new RelFileLocator(copy.tablespace(), copy.database(), file.relation()), false);
      }
    }
    Arrays.fill(recentLocators, null);
  }
}

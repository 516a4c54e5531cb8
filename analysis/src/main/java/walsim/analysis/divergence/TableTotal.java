package walsim.analysis.divergence;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import walsim.analysis.divergence.DivergenceResult.LostTable;
import walsim.analysis.divergence.DivergenceResult.LostTransaction;
import walsim.analysis.divergence.DivergenceResult.Outcome;

/** What all lost commits did to one table. */
public record TableTotal(String database, LostTable changes) {
  /** Returns the totals of the commits among {@code transactions}, most row changes first. */
  public static List<TableTotal> sumCommitted(List<LostTransaction> transactions) {
    var totals = new LinkedHashMap<List<String>, TableTotal>();
    for (LostTransaction transaction : transactions) {
      String database = transaction.database();
      List<LostTable> tables = transaction.tables();
      if (transaction.outcome() == Outcome.COMMITTED && database != null && tables != null) {
        for (LostTable table : tables) {
          totals.merge(
              List.of(database, table.table()), new TableTotal(database, table), TableTotal::add);
        }
      }
    }
    var sorted = new ArrayList<>(totals.values());
    sorted.sort(Comparator.comparingLong(TableTotal::countRowChanges).reversed());
    return sorted;
  }

  private long countRowChanges() {
    return changes.inserts() + changes.updates() + changes.deletes();
  }

  private TableTotal add(TableTotal other) {
    LostTable added = other.changes;
    return new TableTotal(
        database,
        new LostTable(
            changes.table(),
            changes.inserts() + added.inserts(),
            changes.updates() + added.updates(),
            changes.deletes() + added.deletes(),
            changes.truncated() || added.truncated(),
            changes.dropped() || added.dropped(),
            changes.removedRows() == null || added.removedRows() == null
                ? null
                : changes.removedRows() + added.removedRows()));
  }
}

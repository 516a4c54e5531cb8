package walsim.analysis.changes;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.engine.error.SqlException;
import walsim.engine.tuple.TupleDecoder;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * A transaction with its selected changes, of which there may be none. It is valid only during the
 * call that receives it, because it reads TOAST values and removed rows from the replayed pages.
 */
public final class DecodedTransaction {
  private final ChangeCollector collector;
  private final TransactionOutcome outcome;

  /** The top-level xid and those of its committed subtransactions, sorted as signed numbers. */
  private final int[] xids;

  private final @Nullable String incompleteReason;
  private @Nullable ChangedTable currentTable;

  DecodedTransaction(
      ChangeCollector collector,
      TransactionOutcome outcome,
      int[] xids,
      @Nullable String incompleteReason) {
    this.collector = collector;
    this.outcome = outcome;
    this.xids = xids;
    this.incompleteReason = incompleteReason;
  }

  public TransactionOutcome outcome() {
    return outcome;
  }

  /** Whether all its changes are known. If not, the methods that read them throw. */
  public boolean isComplete() {
    return incompleteReason == null;
  }

  /** Why some of its changes are unknown; null if it {@link #isComplete}. */
  public @Nullable String incompleteReason() {
    return incompleteReason;
  }

  /**
   * Visits the changes in the order in which the transaction made them. May be called repeatedly.
   *
   * @throws InputException unless {@link #isComplete}, or if a row is corrupted
   */
  public void forEachChange(ChangeVisitor visitor) {
    requireComplete();
    try {
      collector
          .buffer()
          .forEachEntry(
              xids,
              (entry, operation, bytes, position, oldLength, newLength) -> {
                if (entry instanceof TableRemoval removal) {
                  visitRemoval(removal, operation, visitor);
                  return;
                }
                ChangedTable table =
                    entry instanceof BufferedTable.UnresolvedFile file
                        ? collector.tables().findCommittedTable(file.locator())
                        : (ChangedTable) entry;
                if (table != null) {
                  currentTable = table;
                  TupleDecoder oldRow =
                      oldLength == 0 ? null : table.decodeOldRow(bytes, position, oldLength);
                  TupleDecoder newRow =
                      newLength == 0
                          ? null
                          : table.decodeNewRow(bytes, position + oldLength, newLength);
                  visitor.visitRow(table, operation, oldRow, newRow);
                }
              });
    } catch (SqlException e) {
      throw outcome.createRowError(currentTable, e);
    }
  }

  private void visitRemoval(
      TableRemoval removal, ChangeOperation operation, ChangeVisitor visitor) {
    currentTable = removal.table();
    visitor.visitRemoval(
        removal.table(), operation, collector.createRemovedRows(removal, this::isOwnXid));
  }

  boolean isOwnXid(int xid) {
    return Arrays.binarySearch(xids, xid) >= 0;
  }

  /** Counts the changes of each table. Throws as {@link #forEachChange} does. */
  public List<TableSummary> summarizeTables() {
    var counter = new TableCounter();
    forEachChange(counter);
    return counter.listSummaries();
  }

  /** The database of the tables that were last visited or summarized; null if there were none. */
  public @Nullable Database getDatabase() {
    return currentTable == null ? null : currentTable.database();
  }

  /** Lists its DDL, apart from truncates and drops, that affects the rows of selected tables. */
  public List<SchemaChange> listSchemaChanges() {
    requireComplete();
    return collector.ddlTracker().listSchemaChanges(xids);
  }

  /** Lists the system catalogs whose rows it changed, some of them repeatedly. */
  public List<Relation> listChangedCatalogs() {
    return collector.ddlTracker().listChangedCatalogs(xids);
  }

  /** Returns the committed catalog, which lacks this transaction's DDL. */
  public DatabaseCatalog openCatalog(Database database) {
    return collector.cluster().catalog().open(database);
  }

  /** Such as {@code transaction 735 (committed at 0/3000120)}. */
  public String describe() {
    return outcome.describe();
  }

  private void requireComplete() {
    if (incompleteReason != null) {
      throw new InputException(
          "the changes of "
              + describe()
              + " are not all known, because "
              + incompleteReason
              + "; use an older base, or start after it with --from "
              + Lsn.format(outcome.lsn() + 1));
    }
  }
}

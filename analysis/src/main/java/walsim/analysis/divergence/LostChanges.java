package walsim.analysis.divergence;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.SchemaChange;
import walsim.analysis.changes.TableSummary;
import walsim.analysis.changes.TransactionOutcome;
import walsim.analysis.divergence.DivergenceResult.LostTable;
import walsim.analysis.divergence.DivergenceResult.LostTransaction;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.cluster.catalog.Database;
import walsim.server.output.LsnValue;
import walsim.wal.InputException;
import walsim.wal.time.TimeValue;

/** Collects the tables and row counts of the lost transactions. */
final class LostChanges {
  /** The changes of one transaction, or why they are unknown. */
  private record Details(
      @Nullable Database database,
      @Nullable List<LostTable> tables,
      List<String> schemaChanges,
      List<String> catalogChanges,
      @Nullable String unknownReason) {
    static Details ofUnknown(@Nullable String reason) {
      return new Details(null, null, List.of(), List.of(), reason);
    }
  }

  private final Map<Integer, Details> detailsByXid = new HashMap<>();
  private @Nullable String failure;

  /** {@code hasRemovedRows} says whether truncated and dropped rows can be counted. */
  void addTransaction(DecodedTransaction transaction, boolean hasRemovedRows) {
    detailsByXid.put(transaction.outcome().xid(), readDetails(transaction, hasRemovedRows));
  }

  /** Gives the reason for all transactions that were not added. */
  void setFailure(InputException error) {
    failure = error.getMessage();
  }

  /** Returns null if the transaction changed no table, or if its changes are unknown. */
  @Nullable Database findDatabase(int xid) {
    Details details = detailsByXid.get(xid);
    return details == null ? null : details.database;
  }

  List<String> listCatalogChanges(int xid) {
    Details details = detailsByXid.get(xid);
    return details == null ? List.of() : details.catalogChanges;
  }

  private static Details readDetails(DecodedTransaction transaction, boolean hasRemovedRows) {
    if (!transaction.isComplete()) {
      return Details.ofUnknown(
          transaction.incompleteReason() + "; give an older backup with --base");
    }
    try {
      var tables = new ArrayList<LostTable>();
      for (TableSummary table : transaction.summarizeTables()) {
        boolean isCounted = hasRemovedRows || !(table.truncated() || table.dropped());
        tables.add(
            new LostTable(
                table.table(),
                table.inserts(),
                table.updates(),
                table.deletes(),
                table.truncated(),
                table.dropped(),
                isCounted ? table.removedRows() : null));
      }
      List<SchemaChange> schemaChanges = transaction.listSchemaChanges();
      boolean hasTableDdl =
          !schemaChanges.isEmpty()
              || tables.stream().anyMatch(table -> table.truncated() || table.dropped());
      return new Details(
          schemaChanges.isEmpty() ? transaction.getDatabase() : schemaChanges.getFirst().database(),
          List.copyOf(tables),
          schemaChanges.stream().map(SchemaChange::description).toList(),
          CatalogChanges.describeChanges(transaction, hasTableDdl),
          null);
    } catch (InputException e) {
      return Details.ofUnknown(e.getMessage());
    }
  }

  /** {@code gid} replaces a missing one of {@code outcome}. */
  LostTransaction describeTransaction(
      TransactionOutcome outcome, @Nullable String gid, ZoneId zone) {
    Details details = detailsByXid.get(outcome.xid());
    details = details != null ? details : Details.ofUnknown(failure);
    return new LostTransaction(
        Integer.toUnsignedLong(outcome.xid()),
        outcome.isCommitted() ? Outcome.COMMITTED : Outcome.PREPARED,
        outcome.gid() != null ? outcome.gid() : gid,
        new LsnValue(outcome.lsn()),
        new TimeValue(outcome.timestamp(), zone),
        details.database == null ? null : details.database.name(),
        details.tables,
        Stream.concat(details.schemaChanges.stream(), details.catalogChanges.stream()).toList(),
        details.unknownReason);
  }
}

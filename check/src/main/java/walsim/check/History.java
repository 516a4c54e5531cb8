package walsim.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.Engine;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.wal.ForkNumber;
import walsim.wal.Xids;

/**
 * The client log of a simulated run: the changes that each statement reported, and the outcomes
 * that were acknowledged to each client. Changes are stored row by row, because a scenario's
 * writes, unlike a workload's, need not commute.
 */
public final class History {
  /** A transaction that has an xid. {@code description} identifies it in messages. */
  public record TransactionInfo(String description, WalGeneration walGeneration, int xid) {
    String describe() {
      return "transaction " + Xids.format(xid) + " (" + description + ")";
    }
  }

  /** An acknowledged commit that a recovery has lost. */
  public record LostCommit(TransactionInfo writer, ClientLogEntry acknowledgement) {
    public String describe() {
      return "the acknowledged commit of " + writer.describe();
    }
  }

  /** A transaction's commit, prepare or rollback. */
  record TransactionEnd(TransactionInfo writer, ClientLogEntry.Kind outcome) {}

  /** The operation of a statement. {@code LOCK} is an AccessExclusiveLock. */
  public enum Operation {
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE,
    LOCK
  }

  /**
   * One statement's effect on one table.
   *
   * @param xid the transaction or subtransaction that executed the statement
   * @param fromLsn the end of the WAL before the statement
   * @param lsn the end of the WAL after the statement
   * @param table the table's definition after the statement
   * @param oldRows the rows that a DELETE removed or an UPDATE replaced
   * @param newRows the rows that an INSERT added, or the successors of {@code oldRows}
   */
  public record Change(
      TransactionInfo writer,
      int xid,
      long fromLsn,
      long lsn,
      Table table,
      Operation kind,
      List<RowValues> oldRows,
      List<RowValues> newRows) {
    boolean hasRows() {
      return !oldRows.isEmpty() || !newRows.isEmpty();
    }
  }

  /** One statement's change to a publication. */
  public record PublicationChange(
      TransactionInfo writer,
      int xid,
      long lsn,
      String publication,
      Predicate<Table> adds,
      Predicate<Table> removes) {}

  /** A client's request to commit, prepare or roll back, sent when the WAL ended at {@code lsn}. */
  public record Request(TransactionInfo writer, ClientLogEntry.Kind outcome, long lsn) {
    TransactionEnd toTransactionEnd() {
      return new TransactionEnd(writer, outcome);
    }
  }

  record Acknowledgement(
      TransactionInfo writer, WalGeneration walGeneration, ClientLogEntry entry) {
    TransactionEnd toTransactionEnd() {
      return new TransactionEnd(writer, entry.kind());
    }
  }

  private final List<Change> changes = new ArrayList<>();
  private final List<Acknowledgement> acknowledgements = new ArrayList<>();

  private final List<PublicationChange> publicationChanges = new ArrayList<>();
  private final List<Request> requests = new ArrayList<>();

  /**
   * Maps the first WAL generation of each cluster that has run a subscription command to whether
   * that cluster has dropped a subscription.
   */
  private final Map<WalGeneration, Boolean> hasDroppedSubscription = new HashMap<>();

  private final Set<String> accessedSlots = new HashSet<>();
  private boolean hasUnlistedInvalidations;

  /**
   * Records that a statement may have logged invalidations at a position that the history lacks: a
   * write that failed in a transaction block, or DDL without an AccessExclusiveLock on a table.
   */
  public void recordUnlistedInvalidations() {
    hasUnlistedInvalidations = true;
  }

  boolean hasUnlistedInvalidations() {
    return hasUnlistedInvalidations;
  }

  /**
   * Records that a client is about to create or read slot {@code name}, which can consume changes
   * that the slot's subscriber has not received.
   */
  public void recordSlotAccess(String name) {
    accessedSlots.add(name);
  }

  boolean isSlotAccessed(String name) {
    return accessedSlots.contains(name);
  }

  public void add(PublicationChange publicationChange) {
    publicationChanges.add(publicationChange);
  }

  public void add(Request request) {
    requests.add(request);
  }

  /** Records that a client is about to create, alter or drop a subscription. */
  public void recordSubscriptionCommand(WalGeneration walGeneration, boolean drops) {
    hasDroppedSubscription.merge(walGeneration.getRoot(), drops, Boolean::logicalOr);
  }

  /**
   * Whether the cluster has run a subscription command, so that its tables may contain rows that no
   * local client wrote.
   */
  public boolean isSubscriber(WalGeneration walGeneration) {
    return hasDroppedSubscription.containsKey(walGeneration.getRoot());
  }

  boolean hasDroppedSubscription(WalGeneration walGeneration) {
    return hasDroppedSubscription.getOrDefault(walGeneration.getRoot(), false);
  }

  List<PublicationChange> publicationChanges() {
    return publicationChanges;
  }

  List<Request> requests() {
    return requests;
  }

  /** Returns the acknowledgements whose WAL is part of the given generation or its ancestors. */
  List<Acknowledgement> getAcknowledgements(WalGeneration walGeneration) {
    return acknowledgements.stream()
        .filter(outcome -> walGeneration.includes(outcome.walGeneration, outcome.entry.lsn()))
        .toList();
  }

  public void add(Change change) {
    changes.add(change);
  }

  /** Records that the primary of the given generation acknowledged {@code outcome} to a client. */
  public void recordAcknowledgement(
      TransactionInfo writer, WalGeneration walGeneration, ClientLogEntry outcome) {
    acknowledgements.add(new Acknowledgement(writer, walGeneration, outcome));
  }

  List<Change> changes() {
    return changes;
  }

  /**
   * Computes the rows of {@code table} on {@code node} that satisfy {@code filter}, from the
   * changes that satisfy {@code isVisible}.
   */
  RowMultiset computeRows(
      Table table, NodeView node, Predicate<Change> isVisible, Predicate<RowValues> filter) {
    var visibleChanges = new ArrayList<Change>();
    // The values of added columns come from the client's ALTER TABLE, and not from the catalog.
    Table definition = table;
    for (Change change : changes) {
      if (change.table.file() == table.file() && node.containsChange(change)) {
        if (change.table.columns().size() == table.columns().size()) {
          definition = change.table;
        }
        if (change.hasRows() && isVisible.test(change)) {
          visibleChanges.add(change);
        }
      }
    }
    var rows = new RowMultiset();
    for (Change change : visibleChanges) {
      forEachMatch(change.newRows, definition, filter, rows::add);
      forEachMatch(change.oldRows, definition, filter, rows::remove);
    }
    return rows;
  }

  private static void forEachMatch(
      List<RowValues> rows, Table table, Predicate<RowValues> filter, Consumer<RowValues> action) {
    for (RowValues row : rows) {
      RowValues extended = row.extendTo(table);
      if (filter.test(extended)) {
        action.accept(extended);
      }
    }
  }

  /** Returns the transaction that has {@code xid} on {@code node}, if it has a recorded change. */
  public Optional<TransactionInfo> findWriter(int xid, NodeView node) {
    return Stream.concat(
            changes.stream().filter(node::containsChange).map(Change::writer),
            publicationChanges.stream()
                .filter(each -> node.walGeneration().includes(each.writer.walGeneration, each.lsn))
                .map(PublicationChange::writer))
        .filter(writer -> writer.xid == xid)
        .findFirst();
  }

  /**
   * Checks the acknowledged outcomes at the end of a node's recovery, and returns the lost commits.
   *
   * @param hasStreamed tests whether this node's WAL came directly from the writer of a generation
   * @param hasConfirmed tests whether this node was a synchronous standby for an outcome. A
   *     promotion may lose every other outcome, even one that a quorum has confirmed.
   */
  public List<LostCommit> auditOutcomes(
      Engine engine,
      WalGeneration walGeneration,
      boolean promoted,
      Predicate<WalGeneration> hasStreamed,
      Predicate<ClientLogEntry> hasConfirmed,
      Violations violations) {
    List<Acknowledgement> acknowledged = getAcknowledgements(walGeneration);
    acknowledged.stream()
        .filter(outcome -> !promoted || hasStreamed.test(outcome.walGeneration))
        .map(Acknowledgement::entry)
        .forEach(
            new CommitAudit(
                    engine,
                    engine.procArray().nextXid(),
                    0,
                    promoted ? hasConfirmed : ClientLogEntry::isFlushed,
                    violations)
                ::checkEntry);
    return acknowledged.stream()
        .filter(outcome ->
            outcome.entry.kind() == ClientLogEntry.Kind.COMMITTED
                && !engine.commitLog().isCommitted(outcome.writer.xid))
        .map(outcome -> new LostCommit(outcome.writer, outcome.entry))
        .toList();
  }

  /** Replaces the file paths and lock tags of known tables in {@code text} by the tables' names. */
  public String resolveRelationNames(String text) {
    String resolved = text.replace(Catalog.LOCATOR.getPath(ForkNumber.MAIN), "the catalog");
    for (Table table : changes.stream().map(Change::table).distinct().toList()) {
      for (Index index : table.indexes()) {
        String path = Table.createLocator(index.file()).getPath(ForkNumber.MAIN);
        resolved = resolved.replace(path, index.name());
      }
      resolved =
          resolved
              .replace(table.heapLocator().getPath(ForkNumber.MAIN), table.name())
              .replace(table.lockTag().toString(), "table " + table.name())
              .replace(
                  Catalog.createNameLockTag(table.name()).toString(), "the name " + table.name());
    }
    return resolved;
  }

  /** Returns the last definition of each table's heap file, including those of dropped tables. */
  public List<Table> listTables() {
    var tablesByFile = new LinkedHashMap<List<Object>, Table>();
    for (Change change : changes) {
      Table table = change.table;
      tablesByFile.put(List.of(table.name(), table.oid(), table.file()), table);
    }
    return List.copyOf(tablesByFile.values());
  }
}

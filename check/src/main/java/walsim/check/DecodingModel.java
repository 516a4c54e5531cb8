package walsim.check;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import walsim.check.PublishedChanges.Expectation;
import walsim.check.PublishedChanges.LsnRange;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.catalog.Table;
import walsim.engine.xact.CommitLog;

/**
 * Predicts which changes one read of a slot yields, from the clients' history alone.
 *
 * <p>A change is filtered by the publications at the time of the change, unless pgoutput has the
 * table cached. In that case the publications at the time when its transaction is sent apply. The
 * table is cached if all of these hold:
 *
 * <ol>
 *   <li>The same read has sent another transaction that changed the table.
 *   <li>No publication changed during that transaction, or during any that was sent after it.
 *   <li>No publication changed between the start of the change's transaction and the change.
 * </ol>
 *
 * <p>The verdict is {@link Expectation#MAY} if the two results differ and the history does not
 * determine which applies: LSN ranges overlap, or a statement may have logged invalidations that
 * the history lacks.
 */
final class DecodingModel {
  /** The value of a condition that the history may not determine. */
  private enum Certainty {
    NO,
    UNKNOWN,
    YES
  }

  /** The changes of one transaction, including those of subtransactions that were rolled back. */
  private static final class Transaction {
    final History.TransactionInfo writer;
    final List<History.Change> changes = new ArrayList<>();

    /** The LSN ranges of the transaction's changes to any publication. */
    final List<LsnRange> invalidations = new ArrayList<>();

    /**
     * {@link #invalidations}, plus the LSN ranges of other statements that may have changed the
     * catalog.
     */
    final List<LsnRange> possibleInvalidations = new ArrayList<>();

    /** The LSN range of the record at which the transaction is sent: its prepare or its commit. */
    final LsnRange sendRange;

    final LsnRange commitRange;

    Transaction(History.TransactionInfo writer, LsnRange sent, LsnRange commit) {
      this.writer = writer;
      this.sendRange = sent;
      this.commitRange = commit;
    }
  }

  private final SlotCheck slot;
  private final NodeView node;
  private final PublishedChanges publications;
  private final LsnRange readStart;
  private final boolean hasUnlistedInvalidations;
  private final Map<History.TransactionInfo, Transaction> transactions = new LinkedHashMap<>();
  private final Set<History.TransactionInfo> publicationWriters = new HashSet<>();

  DecodingModel(
      SlotCheck slot,
      History history,
      NodeView node,
      PublishedChanges publications,
      long startLsn) {
    this.slot = slot;
    this.node = node;
    this.publications = publications;
    this.readStart = new LsnRange(startLsn, startLsn);
    this.hasUnlistedInvalidations = history.hasUnlistedInvalidations();
    for (History.Change change : history.changes()) {
      if (node.containsChange(change)) {
        Transaction transaction = getTransaction(change.writer());
        transaction.changes.add(change);
        if (change.kind() == History.Operation.LOCK) {
          transaction.possibleInvalidations.add(LsnRange.of(change));
        }
      }
    }
    List<Table> tables = history.listTables();
    for (History.PublicationChange event : history.publicationChanges()) {
      if (node.walGeneration().includes(event.writer().walGeneration(), event.lsn())) {
        Transaction transaction = getTransaction(event.writer());
        // The event's record ends at or before event.lsn(), and after the transaction's earlier
        // changes.
        var span = new LsnRange(event.lsn() - 1, event.lsn());
        publicationWriters.add(event.writer());
        transaction.possibleInvalidations.add(span);
        if (node.isCommittedOrInProgress(event.writer(), event.xid(), event.lsn())
            && tables.stream().anyMatch(event.adds().or(event.removes()))) {
          transaction.invalidations.add(span);
        }
      }
    }
  }

  private Transaction getTransaction(History.TransactionInfo writer) {
    return transactions.computeIfAbsent(
        writer,
        _ -> {
          LsnRange prepare = publications.getLsnRange(writer, ClientLogEntry.Kind.PREPARED);
          LsnRange commit = publications.getLsnRange(writer, ClientLogEntry.Kind.COMMITTED);
          // A prepare from before the slot's consistent point is sent with its commit.
          if (!slot.twoPhase
              || prepare.equals(LsnRange.NEVER)
              || prepare.precedes(slot.creationRange)) {
            return new Transaction(writer, commit, commit);
          }
          return new Transaction(
              writer,
              slot.creationRange.precedes(prepare)
                  ? prepare
                  : new LsnRange(prepare.minLsn(), commit.maxLsn()),
              commit);
        });
  }

  /** Returns the verdict for {@code change}, whose transaction the read sends. */
  Expectation predictChange(History.Change change) {
    History.TransactionInfo writer = change.writer();
    if (node.engine().commitLog().getStatus(writer.xid()) == CommitLog.Status.ABORTED) {
      // The output of a prepared transaction that is already rolled back ends at the first cache
      // miss.
      return publicationWriters.contains(writer)
              || predictFromPublications(change) != Expectation.NEVER
          ? Expectation.MAY
          : Expectation.NEVER;
    }
    return node.isCommittedOrInProgress(writer, change.xid(), change.lsn())
        ? predictFromPublications(change)
        : Expectation.NEVER;
  }

  private Expectation predictFromPublications(History.Change change) {
    Transaction owner = getTransaction(change.writer());
    Expectation uncached = publications.predictAtChange(change);
    Expectation cached = publications.predictAtPosition(change, owner.sendRange);
    if (uncached == cached) {
      return uncached;
    }
    return switch (isCached(owner, change)) {
      case NO -> uncached;
      case UNKNOWN -> uncached.merge(cached);
      case YES -> cached;
    };
  }

  private Certainty isCached(Transaction owner, History.Change change) {
    Certainty invalidated = isInvalidatedBefore(owner, LsnRange.of(change));
    if (invalidated == Certainty.YES) {
      return Certainty.NO;
    }
    Certainty result = Certainty.NO;
    for (Transaction other : transactions.values()) {
      Certainty cached = other == owner ? Certainty.NO : isCachedBy(other, owner, change.table());
      if (cached == Certainty.YES && invalidated == Certainty.NO && !hasUnlistedInvalidations) {
        return Certainty.YES;
      }
      result = cached == Certainty.NO ? result : Certainty.UNKNOWN;
    }
    return result;
  }

  /**
   * Whether {@code loadingTransaction} leaves a cache entry for {@code table} that lasts until
   * {@code next}.
   */
  private Certainty isCachedBy(Transaction loadingTransaction, Transaction next, Table table) {
    List<History.Change> changes =
        loadingTransaction.changes.stream()
            .filter(change -> change.kind() != History.Operation.LOCK)
            .filter(change -> change.table().oid() == table.oid())
            .toList();
    boolean hasSurvivingChange =
        changes.stream()
            .anyMatch(change ->
                node.isCommittedOrInProgress(
                    loadingTransaction.writer, change.xid(), change.lsn()));
    boolean aborted =
        node.engine().commitLog().getStatus(loadingTransaction.writer.xid())
            == CommitLog.Status.ABORTED;
    if (!(hasSurvivingChange || (aborted && !changes.isEmpty()))
        || !readStart.mayPrecede(loadingTransaction.sendRange)
        || !loadingTransaction.sendRange.mayPrecede(next.sendRange)) {
      return Certainty.NO;
    }
    boolean certain =
        hasSurvivingChange
            && readStart.precedes(loadingTransaction.sendRange)
            && loadingTransaction.sendRange.precedes(next.sendRange);
    Predicate<LsnRange> isBetween =
        span -> loadingTransaction.sendRange.precedes(span) && span.precedes(next.sendRange);
    Predicate<LsnRange> mayBeBetween =
        span -> loadingTransaction.sendRange.mayPrecede(span) && span.mayPrecede(next.sendRange);
    for (Transaction other : transactions.values()) {
      // A transaction's invalidations are executed again after the transaction is sent, and once
      // more at its COMMIT PREPARED or ROLLBACK PREPARED.
      Certainty invalidated =
          other == next ? Certainty.NO : isInvalidatedBefore(other, other.sendRange);
      if ((invalidated == Certainty.YES
              && (other == loadingTransaction || isBetween.test(other.sendRange)))
          || (!other.invalidations.isEmpty() && isBetween.test(other.commitRange))) {
        return Certainty.NO;
      }
      if (invalidated != Certainty.NO) {
        certain &=
            other != loadingTransaction
                && !mayBeBetween.test(other.sendRange)
                && (other.possibleInvalidations.isEmpty()
                    || !(mayBeBetween.test(other.commitRange)
                        || mayBeBetween.test(
                            publications.getLsnRange(
                                other.writer, ClientLogEntry.Kind.ROLLED_BACK))));
      }
    }
    return certain ? Certainty.YES : Certainty.UNKNOWN;
  }

  /** Whether the whole cache is invalidated among a transaction's changes before {@code end}. */
  private Certainty isInvalidatedBefore(Transaction transaction, LsnRange end) {
    if (transaction.invalidations.stream().anyMatch(span -> span.precedes(end))) {
      return Certainty.YES;
    }
    boolean possible =
        transaction.possibleInvalidations.stream().anyMatch(span -> span.mayPrecede(end));
    for (Transaction other : transactions.values()) {
      if (other == transaction || other.possibleInvalidations.isEmpty()) {
        continue;
      }
      for (History.Change change : transaction.changes) {
        LsnRange start = LsnRange.of(change);
        if (!other.invalidations.isEmpty()
            && change.kind() != History.Operation.LOCK
            && start.precedes(other.commitRange)
            && other.commitRange.precedes(end)) {
          return Certainty.YES;
        }
        possible |= start.mayPrecede(other.commitRange) && other.commitRange.mayPrecede(end);
      }
    }
    return possible ? Certainty.UNKNOWN : Certainty.NO;
  }
}

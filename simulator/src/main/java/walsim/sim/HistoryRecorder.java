package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.check.History;
import walsim.check.RowValues;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.Durability;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.engine.type.Datum;
import walsim.logical.publish.PublicationCommands;
import walsim.sql.SchemaCommand;
import walsim.sql.Sql;
import walsim.sql.Statement;
import walsim.sql.executor.StatementListener;
import walsim.sql.executor.TransactionEndState;
import walsim.wal.Xids;

/**
 * Records one session's changes, its requests to end transactions and their acknowledgements in the
 * {@link History}.
 */
sealed class HistoryRecorder implements StatementListener permits CheckingStatementListener {
  final SimulationContext context;
  final NodeIncarnation incarnation;
  final Session session;
  private final String sessionName;

  /** Null until the current transaction has an xid. */
  private History.@Nullable TransactionInfo currentTransaction;

  /** The target of the latest COMMIT PREPARED or ROLLBACK PREPARED, if the history contains it. */
  private History.@Nullable TransactionInfo preparedTransaction;

  /** The text of the current transaction's first write, or empty if it has not written. */
  private String firstWriteText = "";

  /** The WAL insert position at the start of the current statement. */
  private long statementStartLsn;

  /** The WAL insert position and synchronous_standby_names at the latest request for an outcome. */
  private long requestLsn;

  private SynchronousStandbyNames requestStandbyNames = SynchronousStandbyNames.NONE;

  HistoryRecorder(
      SimulationContext context, String sessionName, NodeIncarnation incarnation, Session session) {
    this.context = context;
    this.sessionName = sessionName;
    this.incarnation = incarnation;
    this.session = session;
  }

  @Override
  public void beforeTransaction() {
    currentTransaction = null;
    firstWriteText = "";
  }

  @Override
  public void beforeWrite(Statement statement) {
    if (firstWriteText.isEmpty()) {
      firstWriteText = statement.text();
    }
    context.runInspection(() -> statementStartLsn = getInsertLsn());
    if (statement.sql() instanceof SchemaCommand command && !isAlwaysRecorded(command)) {
      context.runInspection(context.history()::recordUnlistedInvalidations);
    }
  }

  private static boolean isAlwaysRecorded(SchemaCommand command) {
    return command instanceof SchemaCommand.CreateTable
        || (command instanceof SchemaCommand.Drop drop
            && drop.kind() == SchemaCommand.RelationKind.TABLE)
        || command instanceof SchemaCommand.Truncate;
  }

  @Override
  public void afterWriteFailure() {
    context.runInspection(context.history()::recordUnlistedInvalidations);
  }

  /** A LOCK TABLE can start during recovery, when there is no WAL insert position. */
  @Override
  public void beforeLockTable() {
    context.runInspection(() -> {
      if (incarnation.primary() != null) {
        statementStartLsn = getInsertLsn();
      }
    });
  }

  @Override
  public void afterLockTable(Table table, LockMode mode) {
    if (mode == LockMode.ACCESS_EXCLUSIVE) {
      // During a promotion, sessions can take this lock before the incarnation has its Primary.
      incarnation.awaitPrimary();
      session.execute(transaction -> {
        if (transaction.topXid() != Xids.NONE) {
          recordExclusiveLock(transaction, table);
        }
      });
    }
  }

  @Override
  public void afterRowChanges(
      Transaction transaction, Table table, List<Datum[]> oldRows, List<Datum[]> newRows) {
    if (!oldRows.isEmpty() || !newRows.isEmpty()) {
      History.Operation kind =
          oldRows.isEmpty()
              ? History.Operation.INSERT
              : newRows.isEmpty() ? History.Operation.DELETE : History.Operation.UPDATE;
      recordChange(transaction, table, kind, oldRows, newRows);
    }
  }

  @Override
  public void afterCreateTable(Transaction transaction, Table table) {
    recordExclusiveLock(transaction, table);
  }

  @Override
  public void afterDropTable(Transaction transaction, Table table) {
    recordExclusiveLock(transaction, table);
  }

  @Override
  public void afterTruncate(Transaction transaction, Table table) {
    recordExclusiveLock(transaction, table);
    recordChange(transaction, table, History.Operation.TRUNCATE, List.of(), List.of());
  }

  @Override
  public void afterAlterTable(Transaction transaction, Table table) {
    recordExclusiveLock(transaction, table);
  }

  @Override
  public void afterIndexCommand(Transaction transaction, Table table, LockMode mode) {
    if (mode == LockMode.ACCESS_EXCLUSIVE) {
      recordExclusiveLock(transaction, table);
    }
  }

  @Override
  public void afterPublicationCommand(
      Sql.PublicationCommand command, PublicationCommands.MembershipChange tableChanges) {
    Predicate<Table> isAdded =
        command instanceof Sql.CreatePublication create && create.allTables()
            ? _ -> true
            : table -> containsOid(tableChanges.added(), table);
    Predicate<Table> isRemoved =
        command instanceof Sql.DropPublication
            ? _ -> true
            : table -> containsOid(tableChanges.removed(), table);
    recordIfXidAssigned((transaction, xid) ->
        context
            .history()
            .add(
                new History.PublicationChange(
                    transaction, xid, getInsertLsn(), command.name(), isAdded, isRemoved)));
  }

  @Override
  public void beforeSubscriptionCommand(Sql.SubscriptionCommand command) {
    boolean isDrop = command instanceof Sql.DropSubscription;
    context.runInspection(() ->
        context
            .history()
            .recordSubscriptionCommand(incarnation.createNodeView().walGeneration(), isDrop));
  }

  @Override
  public void beforeCreateSlot(String name) {
    context.runInspection(() -> context.history().recordSlotAccess(name));
  }

  @Override
  public void beforeSlotAdvance(String name) {
    context.runInspection(() -> context.history().recordSlotAccess(name));
  }

  @Override
  public void beforeTransactionEnd(TransactionEndState outcome) {
    recordRequest(currentTransaction, outcome);
  }

  @Override
  public void afterTransactionEnd(TransactionEndState outcome, Durability durability) {
    recordAcknowledgement(currentTransaction, outcome, durability);
  }

  @Override
  public void beforeFinishPrepared(int xid, TransactionEndState outcome) {
    context.runInspection(() ->
        preparedTransaction =
            context.history().findWriter(xid, incarnation.createNodeView()).orElse(null));
    recordRequest(preparedTransaction, outcome);
  }

  @Override
  public void afterFinishPrepared(TransactionEndState outcome, Durability durability) {
    recordAcknowledgement(preparedTransaction, outcome, durability);
  }

  private static boolean containsOid(List<Table> tables, Table table) {
    return tables.stream().anyMatch(other -> other.oid() == table.oid());
  }

  private void recordExclusiveLock(Transaction transaction, Table table) {
    recordChange(transaction, table, History.Operation.LOCK, List.of(), List.of());
  }

  private void recordChange(
      Transaction transaction,
      Table table,
      History.Operation kind,
      List<Datum[]> oldRows,
      List<Datum[]> newRows) {
    int xid = transaction.getOrAssignXid();
    context.runInspection(() ->
        context
            .history()
            .add(
                new History.Change(
                    getOrCreateTransactionInfo(transaction),
                    xid,
                    statementStartLsn,
                    getInsertLsn(),
                    table,
                    kind,
                    RowValues.listOf(oldRows),
                    RowValues.listOf(newRows))));
  }

  /**
   * Passes the current transaction and its innermost xid to {@code recorder}. An ALTER PUBLICATION
   * SET that changes nothing assigns no xid, and is not recorded.
   */
  private void recordIfXidAssigned(BiConsumer<History.TransactionInfo, Integer> recorder) {
    session.execute(transaction -> {
      if (transaction.topXid() != Xids.NONE) {
        int xid = transaction.getOrAssignXid();
        context.runInspection(() -> recorder.accept(getOrCreateTransactionInfo(transaction), xid));
      }
    });
  }

  private History.TransactionInfo getOrCreateTransactionInfo(Transaction transaction) {
    if (currentTransaction == null) {
      currentTransaction =
          new History.TransactionInfo(
              firstWriteText.isEmpty() ? sessionName : sessionName + ": " + firstWriteText,
              incarnation.createNodeView().walGeneration(),
              transaction.topXid());
    }
    return currentTransaction;
  }

  private void recordRequest(
      History.@Nullable TransactionInfo transaction, TransactionEndState outcome) {
    if (transaction != null) {
      context.runInspection(() -> {
        requestLsn = getInsertLsn();
        requestStandbyNames = incarnation.engine().walSenders().getStandbyNames();
        context.history().add(new History.Request(transaction, toEntryKind(outcome), requestLsn));
      });
    }
  }

  /**
   * Throws and records nothing if a shutdown has interrupted the wait for a synchronous standby,
   * because the client then receives no acknowledgement.
   */
  private void recordAcknowledgement(
      History.@Nullable TransactionInfo transaction,
      TransactionEndState outcome,
      Durability durability) {
    if (transaction != null) {
      session.backend().checkInterrupts();
      context.runInspection(() -> {
        var entry =
            new ClientLogEntry(
                toEntryKind(outcome), transaction.xid(), getInsertLsn(), durability, List.of());
        context
            .history()
            .recordAcknowledgement(
                transaction, incarnation.createNodeView().walGeneration(), entry);
        if (durability.isRemote()) {
          checkReplication(entry);
        }
      });
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each reload creates an instance, even of an equal value.
  private void checkReplication(ClientLogEntry entry) {
    boolean wasReloaded =
        incarnation.engine().walSenders().getStandbyNames() != requestStandbyNames;
    incarnation
        .node()
        .synchronousCommitCheck()
        .checkAcknowledgement(
            entry, requestLsn, wasReloaded ? null : requestStandbyNames, context.violations());
  }

  private static ClientLogEntry.Kind toEntryKind(TransactionEndState outcome) {
    return switch (outcome) {
      case COMMITTED -> ClientLogEntry.Kind.COMMITTED;
      case ROLLED_BACK -> ClientLogEntry.Kind.ROLLED_BACK;
      case PREPARED -> ClientLogEntry.Kind.PREPARED;
    };
  }

  private long getInsertLsn() {
    return requireNonNull(incarnation.primary()).wal().insertedLsn();
  }
}

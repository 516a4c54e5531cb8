package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.scenario.Outcome;
import walsim.scenario.judge.ObservedSnapshot.Scope;
import walsim.sql.QualifiedName;
import walsim.sql.SchemaCommand;
import walsim.sql.SelectStatement;
import walsim.sql.SettingCommand;
import walsim.sql.Sql;

/**
 * Follows the transaction state of one session through its statements and their outcomes, and adds
 * what they did to an {@link ObservedHistory}. A statement in doubt is followed as if it had
 * succeeded, but no commit in doubt counts as acknowledged.
 */
final class SessionTracker {
  private static final String ISOLATION = Setting.TRANSACTION_ISOLATION.label();

  /** The sizes of the transaction's lists when the savepoint was defined. */
  private record Savepoint(String name, int writeCount, int commandCount, int lockCount) {}

  private final ObservedHistory history;
  private final List<Savepoint> savepoints = new ArrayList<>();
  private final List<TableLock> heldLocks = new ArrayList<>();
  private final Map<String, TableRead> cursors = new HashMap<>();
  private @Nullable ObservedTransaction current;
  private boolean isInBlock;
  private boolean isAborted;
  private Scope scope = Scope.STATEMENT;

  /** Whether a setting may have changed the isolation level of the session. */
  private boolean hasUnknownIsolation;

  /** The statements that may have taken the transaction's first snapshot. */
  private @Nullable TimeRange snapshotTime;

  private @Nullable ObservedSnapshot transactionSnapshot;
  private TimeRange previousTime = TimeRange.START;

  SessionTracker(ObservedHistory history) {
    this.history = history;
    hasUnknownIsolation =
        history.scenario.listAllSettings().stream().anyMatch(each -> each.contains(ISOLATION))
            || history.statements.stream()
                .anyMatch(each ->
                    each.sql() instanceof SettingCommand.AlterSystem && each.mentions(ISOLATION));
  }

  void addStatement(ObservedStatement statement) {
    Sql sql = statement.sql();
    // A failed PREPARE TRANSACTION may have ended the block, which only a later success shows.
    boolean hasLeftAbortedBlock =
        isAborted
            && statement.mayHaveSucceeded()
            && !(sql instanceof Sql.RollbackTo || endsBlock(sql));
    if (hasLeftAbortedBlock || history.timeline.hasConverged(previousTime, statement.time())) {
      endTransaction(statement);
    }
    previousTime = statement.time();
    ObservedTransaction transaction = current != null ? current : beginTransaction(statement);
    if (!statement.isDisconnected() && (statement.hasSucceeded() || statement.error() != null)) {
      heldLocks.forEach(lock -> lock.heldUntil = statement.time());
    }
    if (takesSnapshot(sql)) {
      snapshotTime = snapshotTime == null ? statement.time() : snapshotTime.merge(statement.time());
    }
    if (statement.mayHaveSucceeded()) {
      applyStatement(statement, transaction);
    } else {
      isAborted = true;
      truncate(
          heldLocks, savepoints.isEmpty() || endsBlock(sql) ? 0 : savepoints.getLast().lockCount);
      if (sql instanceof Sql.Fetch fetch) {
        cursors.remove(fetch.cursor());
      }
    }
    if (!isInBlock && current != null && !isAborted) {
      addCommit(statement, transaction);
    }
    if (!isInBlock || statement.isDisconnected()) {
      endTransaction(statement);
    }
  }

  private static boolean endsBlock(Sql sql) {
    return sql instanceof Sql.EndTransaction || sql instanceof Sql.PrepareTransaction;
  }

  /** As PlannedStmtRequiresSnapshot. */
  private static boolean takesSnapshot(Sql sql) {
    return !(endsBlock(sql)
        || sql instanceof Sql.Begin
        || sql instanceof Sql.SetTransaction
        || sql instanceof Sql.ImportSnapshot
        || sql instanceof Sql.Savepoint
        || sql instanceof Sql.ReleaseSavepoint
        || sql instanceof Sql.RollbackTo
        || sql instanceof Sql.LockTable
        || sql instanceof Sql.Fetch
        || sql instanceof Sql.TakeCheckpoint
        || sql instanceof SettingCommand);
  }

  private ObservedTransaction beginTransaction(ObservedStatement statement) {
    current = new ObservedTransaction(statement);
    history.transactions.add(current);
    return current;
  }

  private void endTransaction(ObservedStatement statement) {
    if (current != null) {
      current.endTime = statement.time();
    }
    current = null;
    isInBlock = false;
    isAborted = false;
    scope = Scope.STATEMENT;
    snapshotTime = null;
    transactionSnapshot = null;
    savepoints.clear();
    heldLocks.clear();
    cursors.clear();
  }

  private void applyStatement(ObservedStatement statement, ObservedTransaction transaction) {
    hasUnknownIsolation |=
        (statement.sql() instanceof SettingCommand.Assign || statement.mentions("set_config"))
            && statement.mentions("isolation");
    if (getScope() == Scope.TRANSACTION
        && transactionSnapshot == null
        && takesSnapshot(statement.sql())) {
      transactionSnapshot = createSnapshot(statement);
    }
    switch (statement.sql()) {
      case Sql.Begin begin -> {
        isInBlock = true;
        setIsolation(begin.modes());
      }
      case Sql.SetTransaction set -> setIsolation(set.modes());
      case Sql.ImportSnapshot _ -> transactionSnapshot = findImportedSnapshot(statement);
      case Sql.EndTransaction end -> {
        isInBlock = false;
        isAborted |= !end.commit();
      }
      case Sql.PrepareTransaction prepare -> addPrepare(statement, transaction, prepare.gid());
      case Sql.Savepoint(String name) ->
          savepoints.add(
              new Savepoint(
                  name,
                  transaction.writes.size(),
                  transaction.publicationCommands.size(),
                  heldLocks.size()));
      case Sql.ReleaseSavepoint(String name) -> truncate(savepoints, findSavepoint(name));
      case Sql.RollbackTo(String name) -> rollBackTo(findSavepoint(name), transaction);
      case Sql.LockTable lock ->
          lock.tables().forEach(table -> addLock(statement, transaction, table, lock.mode()));
      case Sql.Select select -> addQuery(statement, transaction, select);
      case Sql.DeclareCursor(String name, Sql.Select select) -> {
        TableRead read = addRead(statement, transaction, select);
        cursors.compute(name, (_, _) -> read);
      }
      case Sql.Fetch fetch -> addFetch(statement.result(), fetch);
      case Sql.RowChange change ->
          addWrite(statement, transaction, change.table().name().name(), LockMode.ROW_EXCLUSIVE);
      case SchemaCommand command -> addSchemaCommand(statement, transaction, command);
      case Sql.PublicationCommand _ -> transaction.publicationCommands.add(statement);
      case Sql.CopyFrom copy -> excludeTable(statement, copy.table().name().name());
      case Sql.Prepare prepare -> {
        if (prepare.statement().sql() instanceof Sql.RowChange change) {
          excludeTable(statement, change.table().name().name());
        }
      }
      case SettingCommand _,
          Sql.FinishPrepared _,
          Sql.SyntaxError _,
          Sql.CloseCursor _,
          Sql.CopyTo _,
          Sql.Execute _,
          Sql.Deallocate _,
          Sql.Discard _,
          Sql.Analyze _,
          Sql.Vacuum _,
          Sql.TakeCheckpoint _,
          Sql.SubscriptionCommand _ -> {}
      default -> history.hasUnknownEffects = true;
    }
  }

  private void setIsolation(List<SettingCommand.Assignment> modes) {
    for (SettingCommand.Assignment mode : modes) {
      if (mode.name().equals(ISOLATION)) {
        scope = "repeatable read".equals(mode.value()) ? Scope.TRANSACTION : Scope.STATEMENT;
      }
    }
  }

  private Scope getScope() {
    return hasUnknownIsolation ? Scope.UNKNOWN : scope;
  }

  private ObservedSnapshot createSnapshot(ObservedStatement statement) {
    TimeRange time =
        getScope() != Scope.STATEMENT && snapshotTime != null ? snapshotTime : statement.time();
    return new ObservedSnapshot(statement.node(), time, getScope());
  }

  private ObservedSnapshot getSnapshot(ObservedStatement statement) {
    return transactionSnapshot != null ? transactionSnapshot : createSnapshot(statement);
  }

  /**
   * Returns the only snapshot that can be imported now, or else one that may have been taken at any
   * earlier time.
   */
  private ObservedSnapshot findImportedSnapshot(ObservedStatement statement) {
    TimeRange time = statement.time();
    boolean hasConcurrentExport =
        history.statements.stream()
            .anyMatch(other -> isExport(other) && other.time().mayBeBetween(time, time));
    List<ObservedSnapshot> candidates =
        history.exports.stream()
            .filter(export -> export.snapshot().node.equals(statement.node()))
            .filter(export -> {
              TimeRange endTime = export.transaction().endTime;
              return endTime == null || !endTime.precedes(time);
            })
            .map(ObservedHistory.Export::snapshot)
            .distinct()
            .toList();
    return candidates.size() == 1
            && !hasConcurrentExport
            && candidates.getFirst().scope == Scope.TRANSACTION
        ? candidates.getFirst()
        : new ObservedSnapshot(statement.node(), TimeRange.START.merge(time), Scope.TRANSACTION);
  }

  private static boolean isExport(ObservedStatement statement) {
    return statement.mayHaveSucceeded() && statement.mentions("pg_export_snapshot");
  }

  private int findSavepoint(String name) {
    return savepoints.stream().map(Savepoint::name).toList().lastIndexOf(name);
  }

  /** {@code index} is -1 if a statement in doubt names no savepoint, and so must have failed. */
  private void rollBackTo(int index, ObservedTransaction transaction) {
    isAborted = index < 0;
    if (index >= 0) {
      Savepoint savepoint = savepoints.get(index);
      truncate(savepoints, index + 1);
      truncate(transaction.writes, savepoint.writeCount);
      truncate(transaction.publicationCommands, savepoint.commandCount);
      truncate(heldLocks, savepoint.lockCount);
    }
  }

  private static void truncate(List<?> list, int size) {
    list.subList(Math.clamp(size, 0, list.size()), list.size()).clear();
  }

  private void addCommit(ObservedStatement statement, ObservedTransaction transaction) {
    transaction.commits.add(
        WalEvent.of(
            statement,
            transaction.writes.stream().anyMatch(TableWrite::hasWrittenWal)
                    || !transaction.publicationCommands.isEmpty()
                ? history.commitSettings.getLevel(statement)
                : SynchronousCommitLevel.OFF));
  }

  private void addPrepare(
      ObservedStatement statement, ObservedTransaction transaction, String gid) {
    if (isInBlock && !isAborted) {
      transaction.prepare =
          WalEvent.of(statement, history.commitSettings.getTwoPhaseLevel(statement).limitToFlush());
      transaction.gid = gid;
      heldLocks.forEach(lock -> lock.isPrepared = true);
      history.hasUnknownEffects |= statement.hasVariables();
    }
    endTransaction(statement);
  }

  private void addLock(
      ObservedStatement statement, ObservedTransaction transaction, String table, LockMode mode) {
    if (statement.hasSucceeded()) {
      heldLocks.add(
          new TableLock(statement, transaction, history.getTable(statement.node(), table), mode));
      history.locks.add(heldLocks.getLast());
    }
  }

  private TableAccess createAccess(
      ObservedStatement statement, ObservedTransaction transaction, String name) {
    ModelTable table = history.getTable(statement.node(), name);
    List<TableWrite> ownWrites =
        transaction.writes.stream().filter(write -> write.getTable() == table).toList();
    return new TableAccess(statement, table, transaction, getSnapshot(statement), ownWrites);
  }

  private void addQuery(
      ObservedStatement statement, ObservedTransaction transaction, Sql.Select select) {
    if (isExport(statement)) {
      history.exports.add(new ObservedHistory.Export(getSnapshot(statement), transaction));
    }
    TableRead read = addRead(statement, transaction, select);
    if (read != null && statement.result() != null) {
      read.addRows(statement.result(), Long.MAX_VALUE);
    }
  }

  private @Nullable TableRead addRead(
      ObservedStatement statement, ObservedTransaction transaction, Sql.Select select) {
    SelectStatement.TableReference reference = select.query().findTable();
    if (reference == null
        || !statement.hasSucceeded()
        || !reference.name().allowsSchema(QualifiedName.USER_SCHEMA)
        || reference.name().name().startsWith("pg_")) {
      return null;
    }
    addLock(statement, transaction, reference.name().name(), LockMode.ACCESS_SHARE);
    history.reads.add(
        new TableRead(createAccess(statement, transaction, reference.name().name()), select));
    return history.reads.getLast();
  }

  private void addFetch(Outcome.@Nullable Result result, Sql.Fetch fetch) {
    TableRead read = cursors.get(fetch.cursor());
    if (read != null && result != null && !fetch.isMove() && fetch.count() > 0) {
      read.addRows(result, fetch.count());
    } else {
      cursors.remove(fetch.cursor());
    }
  }

  private void addWrite(
      ObservedStatement statement, ObservedTransaction transaction, String table, LockMode mode) {
    var write = new TableWrite(history.writes.size(), createAccess(statement, transaction, table));
    history.writes.add(write);
    transaction.writes.add(write);
    if (!write.isDrop() || write.hasWrittenWal()) {
      addLock(statement, transaction, table, mode);
    }
  }

  private void addSchemaCommand(
      ObservedStatement statement, ObservedTransaction transaction, SchemaCommand command) {
    switch (command) {
      case SchemaCommand.CreateTable create ->
          history.getTable(statement.node(), create.table()).addDefinition(create);
      case SchemaCommand.CreateTableAs create -> excludeTable(statement, create.table());
      case SchemaCommand.CreateSequence create -> excludeTable(statement, create.name());
      case SchemaCommand.CreateIndex _ -> {}
      case SchemaCommand.Truncate truncate ->
          truncate.tables().stream()
              .distinct()
              .forEach(table -> addWrite(statement, transaction, table, LockMode.ACCESS_EXCLUSIVE));
      case SchemaCommand.Drop drop -> {
        if (drop.kind() == SchemaCommand.RelationKind.TABLE) {
          transaction.publicationCommands.add(statement);
          drop.names()
              .forEach(table -> addWrite(statement, transaction, table, LockMode.ACCESS_EXCLUSIVE));
        }
      }
      case SchemaCommand.AlterTable alter -> {
        if (!alter.alterations().stream().allMatch(ModelTable::isCompatible)) {
          excludeTable(statement, alter.table());
        }
      }
    }
  }

  private void excludeTable(ObservedStatement statement, String name) {
    history.getTable(statement.node(), name).exclude();
  }
}

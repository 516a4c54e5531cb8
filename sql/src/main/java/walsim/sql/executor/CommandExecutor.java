package walsim.sql.executor;

import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.primary.Primary;
import walsim.sql.SettingCommand;
import walsim.sql.Sql;
import walsim.sql.Statement;

/** Executes the statements of one session that run to completion before they return a row. */
final class CommandExecutor {
  private final SessionState state;
  private final Session session;
  private final StatementListener listener;
  private final Portals portals;
  private final PreparedStatements preparedStatements;
  private final TransactionExecutor transactions;
  private final WriteExecutor writes;

  CommandExecutor(
      SessionState state,
      Portals portals,
      PreparedStatements preparedStatements,
      TransactionExecutor transactions,
      ReplicationExecutor replication) {
    this.state = state;
    this.session = state.session;
    this.listener = state.listener;
    this.portals = portals;
    this.preparedStatements = preparedStatements;
    this.transactions = transactions;
    this.writes = new WriteExecutor(state, transactions, replication);
  }

  CommandOutput executeCommand(Statement statement, Portal portal, ResultSink sink) {
    return requiresSnapshot(statement.sql())
        ? session.runWithSnapshot(() -> dispatchCommand(statement, portal, sink))
        : dispatchCommand(statement, portal, sink);
  }

  /**
   * PlannedStmtRequiresSnapshot. The snapshot of a command that reads no row matters only in a
   * transaction block, and VACUUM releases it before it starts.
   */
  private boolean requiresSnapshot(Sql sql) {
    return sql instanceof Sql.TransactionalWrite
        || sql instanceof Sql.SubscriptionCommand
        || sql instanceof Sql.DeclareCursor
        || sql instanceof Sql.CloseCursor
        || (session.isInBlock()
            && (sql instanceof Sql.Vacuum
                || sql instanceof Sql.Analyze
                || sql instanceof Sql.Prepare
                || sql instanceof Sql.Deallocate
                || sql instanceof Sql.Discard
                || sql instanceof SettingCommand.AlterSystem));
  }

  private CommandOutput dispatchCommand(Statement statement, Portal portal, ResultSink sink) {
    return switch (statement.sql()) {
      case Sql.SyntaxError(String message) ->
          throw new SqlException(SqlState.SYNTAX_ERROR, message);
      case Sql.WriteCommand write -> writes.executeWrite(statement, write, portal, sink);
      case Sql.Begin begin -> CommandOutput.ofTag(transactions.beginBlock(begin));
      case Sql.EndTransaction end -> CommandOutput.ofTag(transactions.endBlock(end.commit()));
      case Sql.Savepoint(String name) -> {
        portals.checkSavepointLimit();
        session.defineSavepoint(name);
        portals.defineSavepoint(name);
        yield CommandOutput.ofTag("SAVEPOINT");
      }
      case Sql.ReleaseSavepoint(String name) -> {
        session.releaseSavepoint(name);
        portals.releaseSavepoint(name);
        yield CommandOutput.ofTag("RELEASE");
      }
      case Sql.RollbackTo(String name) -> {
        session.rollbackToSavepoint(name);
        portals.rollbackToSavepoint(name);
        yield CommandOutput.ofTag("ROLLBACK");
      }
      case Sql.SetTransaction set ->
          CommandOutput.ofTag(
              transactions.setTransaction(_ -> transactions.applyModes(set.modes())));
      case Sql.ImportSnapshot set ->
          CommandOutput.ofTag(
              transactions.setTransaction(transaction -> transaction.importSnapshot(set.id())));
      case Sql.LockTable lock -> lockTables(lock);
      case Sql.DeclareCursor declare -> declareCursor(declare, portal);
      case Sql.CloseCursor close -> {
        session.execute(_ -> portals.closeCursors(close.cursor()));
        yield CommandOutput.ofTag(close.cursor() == null ? "CLOSE CURSOR ALL" : "CLOSE CURSOR");
      }
      case Sql.Prepare prepare -> {
        preparedStatements.executePrepare(prepare);
        yield CommandOutput.ofTag("PREPARE");
      }
      case Sql.Deallocate deallocate -> deallocate(deallocate.name());
      case Sql.Discard discard -> discardState(discard.target());
      case Sql.TakeCheckpoint _ -> executeCheckpoint();
      case Sql.Utility utility ->
          CommandOutput.of(
              session.runQuery(transaction ->
                  state.extension.executeUtility(
                      utility,
                      new StatementExecution(
                          state, transaction, StatementExecution.NO_PARAMETERS))));
      case Sql.Select _, Sql.Fetch _, Sql.CopyTo _, Sql.Execute _ ->
          throw new IllegalArgumentException("PortalRunner executes " + statement.text());
    };
  }

  private CommandOutput lockTables(Sql.LockTable lock) {
    for (String tableName : lock.tables()) {
      listener.beforeLockTable();
      Table table =
          session.runQuery(transaction -> {
            if (lock.mode().number() > LockMode.ROW_EXCLUSIVE.number()) {
              state.requireEndOfRecovery("LOCK TABLE");
            }
            state.requireTransactionBlock("LOCK TABLE");
            return transaction.lockTable(tableName, lock.mode(), !lock.nowait());
          });
      listener.afterLockTable(table, lock.mode());
    }
    return CommandOutput.ofTag("LOCK TABLE");
  }

  private CommandOutput declareCursor(Sql.DeclareCursor declare, Portal statementPortal) {
    session.execute(transaction -> {
      var cursor = new Portal(statementPortal.prepared, statementPortal.parameters);
      var execution = new StatementExecution(state, transaction, cursor.parameters);
      if (!state.isInTransactionBlock()) {
        // The errors of parse analysis come first.
        cursor.acquirePlan(declare.select(), execution);
      }
      state.requireTransactionBlock("DECLARE CURSOR");
      cursor.startQuery(declare.select(), execution);
      portals.requireUnusedName(declare.cursor());
      portals.addPortal(declare.cursor(), cursor);
    });
    return CommandOutput.ofTag("DECLARE CURSOR");
  }

  private CommandOutput deallocate(@Nullable String name) {
    session.execute(_ -> {
      if (name == null) {
        preparedStatements.removeNamedStatements();
      } else {
        preparedStatements.getStatement(name);
        preparedStatements.removeStatement(name);
      }
    });
    return CommandOutput.ofTag(name == null ? "DEALLOCATE ALL" : "DEALLOCATE");
  }

  /** Plans are validated at each use, and there are no temporary tables. */
  private CommandOutput discardState(Sql.DiscardTarget target) {
    session.execute(_ -> {
      if (target == Sql.DiscardTarget.ALL) {
        if (state.isInTransactionBlock()) {
          throw new SqlException(
              SqlState.ACTIVE_SQL_TRANSACTION, "DISCARD ALL cannot run inside a transaction block");
        }
        session.settings().resetAll();
        preparedStatements.removeNamedStatements();
      }
      if (target == Sql.DiscardTarget.ALL || target == Sql.DiscardTarget.SEQUENCES) {
        state.sequenceValues.clear();
        state.lastSequence = 0;
      }
    });
    return CommandOutput.ofTag("DISCARD " + target.name());
  }

  /** Does nothing on a standby, which creates a restartpoint at each replayed checkpoint. */
  private CommandOutput executeCheckpoint() {
    session.execute(_ -> {
      Primary primary = state.node.getPrimary();
      if (primary != null) {
        listener.beforeCheckpoint();
        primary.checkpointer().createOnlineCheckpoint();
        listener.afterCheckpoint();
      }
    });
    return CommandOutput.ofTag("CHECKPOINT");
  }
}

package walsim.sql.executor;

import java.util.Collection;
import java.util.List;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.lock.LockMode;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.sql.SchemaCommand;
import walsim.sql.Sql;
import walsim.sql.Statement;

/** Executes the statements of one session that only a primary can execute. */
final class WriteExecutor {
  private final SessionState state;
  private final Session session;
  private final TransactionExecutor transactions;
  private final ReplicationExecutor replication;

  WriteExecutor(
      SessionState state, TransactionExecutor transactions, ReplicationExecutor replication) {
    this.state = state;
    this.session = state.session;
    this.transactions = transactions;
    this.replication = replication;
  }

  /** Returns the name of {@code write} in messages, which is its tag without a row count. */
  static String getCommandName(Sql.WriteCommand write) {
    return switch (write) {
      case Sql.Insert _ -> "INSERT";
      case Sql.Update _ -> "UPDATE";
      case Sql.Delete _ -> "DELETE";
      case Sql.CopyFrom _ -> "COPY FROM";
      case SchemaCommand.CreateTable _ -> "CREATE TABLE";
      case SchemaCommand.CreateTableAs _ -> "CREATE TABLE AS";
      case SchemaCommand.CreateIndex _ -> "CREATE INDEX";
      case SchemaCommand.CreateSequence _ -> "CREATE SEQUENCE";
      case SchemaCommand.AlterTable _ -> "ALTER TABLE";
      case SchemaCommand.Drop drop -> "DROP " + drop.kind().name();
      case SchemaCommand.Truncate _ -> "TRUNCATE TABLE";
      case Sql.Vacuum _ -> "VACUUM";
      case Sql.Analyze _ -> "ANALYZE";
      case Sql.PrepareTransaction _ -> "PREPARE TRANSACTION";
      case Sql.FinishPrepared finish -> finish.commit() ? "COMMIT PREPARED" : "ROLLBACK PREPARED";
      case Sql.CreatePublication _ -> "CREATE PUBLICATION";
      case Sql.AlterPublication _ -> "ALTER PUBLICATION";
      case Sql.DropPublication _ -> "DROP PUBLICATION";
      case Sql.CreateSubscription _ -> "CREATE SUBSCRIPTION";
      case Sql.RefreshSubscription _,
          Sql.EnableSubscription _,
          Sql.SetSubscriptionConnection _,
          Sql.SetSubscriptionFailover _ ->
          "ALTER SUBSCRIPTION";
      case Sql.DropSubscription _ -> "DROP SUBSCRIPTION";
    };
  }

  /** Executes {@code write}, the parse tree of {@code statement}. */
  CommandOutput executeWrite(
      Statement statement, Sql.WriteCommand write, Portal portal, ResultSink sink) {
    if (write instanceof Sql.TransactionalWrite change) {
      return executeInTransaction(statement, change, portal, sink);
    }
    String commandName = getCommandName(write);
    if (write instanceof Sql.SubscriptionCommand command) {
      if (state.isReadOnly()) {
        session.execute(_ -> state.requireWriter(commandName));
      }
      replication.executeSubscriptionCommand(commandName, command);
      return CommandOutput.ofTag(commandName);
    }
    WriteStatements writer = requirePrimary(write).createStatements(session);
    if (write instanceof Sql.PrepareTransaction prepare) {
      return CommandOutput.ofTag(transactions.prepareTransaction(writer, prepare));
    }
    if (write instanceof Sql.FinishPrepared finish) {
      transactions.finishPrepared(writer, finish);
    } else if (write instanceof Sql.Vacuum vacuum) {
      vacuumTables(writer, vacuum);
    } else {
      analyzeTables(((Sql.Analyze) write).tables());
    }
    return CommandOutput.ofTag(commandName);
  }

  /**
   * ClassifyUtilityCommandAsReadOnly: a read-only transaction may run VACUUM, ANALYZE and the
   * two-phase commands once recovery has ended.
   */
  private Primary requirePrimary(Sql.WriteCommand write) {
    Primary primary = state.node.getPrimary();
    if (primary != null) {
      return primary;
    }
    SqlException error = SessionState.createRecoveryError(getCommandName(write));
    if (write instanceof Sql.PrepareTransaction) {
      session.rejectTransactionEnd(error);
    }
    return session.runQuery(_ -> {
      throw error;
    });
  }

  /** Uses an implicit block, which the caller commits, so that the listener sees the commit. */
  private CommandOutput executeInTransaction(
      Statement statement, Sql.TransactionalWrite change, Portal portal, ResultSink sink) {
    if (state.beganInRecovery) {
      return applyChange(change, portal, sink);
    }
    state.listener.beforeWrite(statement);
    boolean isInBlock = session.isInBlock();
    session.beginImplicitBlock();
    try {
      return applyChange(change, portal, sink);
    } catch (SqlException error) {
      if (isInBlock) {
        state.listener.afterWriteFailure();
      }
      throw error;
    }
  }

  private CommandOutput applyChange(Sql.TransactionalWrite change, Portal portal, ResultSink sink) {
    if (change instanceof Sql.CopyFrom copy) {
      return CommandOutput.ofTag("COPY " + new CopyLoader(state, copy).loadRows(sink));
    }
    if (change instanceof Sql.PublicationCommand command) {
      if (state.isReadOnly()) {
        session.execute(_ -> state.requireWriter(getCommandName(change)));
      }
      replication.executePublicationCommand(command);
      return CommandOutput.ofTag(getCommandName(change));
    }
    return session.runQuery(transaction -> {
      var execution = new StatementExecution(state, transaction, portal.parameters);
      // PostgreSQL locks the target table during parse analysis, before the read-only check.
      return change instanceof Sql.RowChange rowChange
          ? RowChangeExecutor.executeChange(
              rowChange, portal.acquirePlan(rowChange, execution), execution)
          : CommandOutput.ofTag(SchemaExecutor.executeCommand((SchemaCommand) change, execution));
    });
  }

  private void vacuumTables(WriteStatements writer, Sql.Vacuum vacuum) {
    boolean allTables = vacuum.tables().isEmpty();
    Collection<String> tableNames =
        allTables ? session.runQuery(Transaction::getTables).keySet() : vacuum.tables();
    for (String tableName : tableNames) {
      if (!allTables) {
        writer.vacuumNamedTable(tableName, vacuum.truncate());
      } else if (vacuum.truncate()) {
        writer.vacuum(tableName, true);
      } else {
        writer.vacuumWithoutTruncating(tableName);
      }
    }
    if (allTables) {
      writer.vacuumCatalog();
    }
  }

  /** The planner uses no statistics, so only the locks have an effect. */
  private void analyzeTables(List<String> tables) {
    for (String table :
        tables.isEmpty() ? session.runQuery(Transaction::getTables).keySet() : tables) {
      session.execute(
          transaction -> transaction.lockTable(table, LockMode.SHARE_UPDATE_EXCLUSIVE, true));
    }
  }
}

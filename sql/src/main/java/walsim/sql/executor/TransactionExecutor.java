package walsim.sql.executor;

import static walsim.sql.executor.TransactionEndState.COMMITTED;
import static walsim.sql.executor.TransactionEndState.PREPARED;
import static walsim.sql.executor.TransactionEndState.ROLLED_BACK;

import java.util.List;
import java.util.function.Consumer;
import walsim.engine.Durability;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.primary.WriteStatements;
import walsim.sql.SettingCommand;
import walsim.sql.Sql;

/** Begins and ends the transactions of one session. A returned string is the command tag. */
final class TransactionExecutor {
  private final SessionState state;
  private final Session session;
  private final StatementListener listener;

  TransactionExecutor(SessionState state) {
    this.state = state;
    this.session = state.session;
    this.listener = state.listener;
  }

  /** Precedes each statement. Outside a block, the statement starts a transaction. */
  void prepareForStatement() {
    if (!session.isInBlock()) {
      state.beganInRecovery = state.node.getPrimary() == null;
      state.newFiles.clear();
      listener.beforeTransaction();
    }
  }

  String beginBlock(Sql.Begin begin) {
    boolean wasInBlock = state.isInExplicitBlock();
    session.begin();
    if (wasInBlock) {
      state.sendWarning(
          SqlState.ACTIVE_SQL_TRANSACTION, "there is already a transaction in progress");
    }
    if (!begin.modes().isEmpty()) {
      try {
        session.execute(_ -> applyModes(begin.modes()));
      } catch (SqlException error) {
        // A BEGIN that fails opens no block.
        if (!wasInBlock && !error.isFatal()) {
          session.rollback();
        }
        throw error;
      }
    }
    return begin.commandTag();
  }

  String setTransaction(Consumer<Transaction> assignment) {
    session.execute(transaction -> {
      if (!state.isInTransactionBlock()) {
        state.sendWarning(
            SqlState.NO_ACTIVE_SQL_TRANSACTION,
            "SET TRANSACTION can only be used in transaction blocks");
      }
      assignment.accept(transaction);
    });
    return "SET";
  }

  void applyModes(List<SettingCommand.Assignment> modes) {
    modes.forEach(mode -> session.setParameter(mode.name(), mode.value(), true));
  }

  /** Executes COMMIT or ROLLBACK. A COMMIT of a failed transaction block rolls it back. */
  String endBlock(boolean commit) {
    warnOutsideBlock();
    return endTransaction(commit);
  }

  private void warnOutsideBlock() {
    if (!state.isInExplicitBlock()) {
      state.sendWarning(SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress");
    }
  }

  void commitImplicitBlock() {
    if (session.isInImplicitBlock()) {
      endTransaction(true);
    }
  }

  private String endTransaction(boolean commit) {
    TransactionEndState outcome = commit && !session.hasFailed() ? COMMITTED : ROLLED_BACK;
    listener.beforeTransactionEnd(outcome);
    Durability durability = Durability.NONE;
    if (commit) {
      durability = session.commit();
    } else {
      session.rollback();
    }
    listener.afterTransactionEnd(outcome, durability);
    return outcome == COMMITTED ? "COMMIT" : "ROLLBACK";
  }

  /** Rolls back if no transaction block is open, or if the block has failed. */
  String prepareTransaction(WriteStatements writer, Sql.PrepareTransaction prepare) {
    warnOutsideBlock();
    TransactionEndState outcome =
        session.isInBlock() && !session.hasFailed() ? PREPARED : ROLLED_BACK;
    listener.beforeTransactionEnd(outcome);
    Durability durability = writer.prepare(prepare.gid());
    listener.afterTransactionEnd(outcome, durability);
    return outcome == PREPARED ? "PREPARE TRANSACTION" : "ROLLBACK";
  }

  void finishPrepared(WriteStatements writer, Sql.FinishPrepared finish) {
    TransactionEndState outcome = finish.commit() ? COMMITTED : ROLLED_BACK;
    Durability durability =
        writer.finishPrepared(
            finish.gid(), finish.commit(), xid -> listener.beforeFinishPrepared(xid, outcome));
    listener.afterFinishPrepared(outcome, durability);
  }
}

package walsim.engine;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity.State;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Table;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.LWLock;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.settings.SessionSettings;
import walsim.wal.Xids;

/**
 * One client's connection, used by one thread at a time. That thread holds the session's LWLock
 * during each statement. A thread that interrupts an idle session acquires the LWLock instead, and
 * aborts the transaction on the session's behalf.
 */
public final class Session implements AutoCloseable {
  /** The name of the lock that a session holds while it executes a statement. */
  public static final String STATEMENT_LOCK_NAME = "session";

  private final Engine engine;
  private final Backend backend;
  private final LWLock sessionLock;
  private final boolean client;
  private final TransactionBlock block;

  /** Whether the session's thread holds the LWLock. Only for that thread. */
  private boolean isInStatement;

  private volatile Consumer<SqlException> terminationListener = _ -> {};

  /** The error that ended the session, or null. The next statement reports it. */
  private @Nullable SqlException terminationError;

  Session(Engine engine, String name, boolean client, int database) {
    this.engine = engine;
    this.client = client;
    this.backend = new Backend(engine, name, database);
    this.block = new TransactionBlock(engine, backend);
    this.sessionLock = engine.runtime().createLWLock(STATEMENT_LOCK_NAME);
  }

  public boolean isClient() {
    return client;
  }

  public Backend backend() {
    return backend;
  }

  /** Whether a transaction block is open, even a failed one. Only for the session's thread. */
  public boolean isInBlock() {
    return block.isOpen();
  }

  /** Whether the open block can only be rolled back. Only for the session's thread. */
  public boolean hasFailed() {
    return block.hasFailed();
  }

  /** Whether the open block is {@linkplain #beginImplicitBlock implicit}. */
  public boolean isInImplicitBlock() {
    return block.isImplicit();
  }

  public SessionSettings settings() {
    return backend.settings();
  }

  /** Returns the catalog as this session sees it, within a statement or between statements. */
  public CatalogSnapshot getCatalog() {
    Transaction transaction = isInStatement ? block.transaction() : null;
    return transaction != null
        ? transaction.getCatalogSnapshot()
        : runQuery(Transaction::getCatalogSnapshot);
  }

  public Engine engine() {
    return engine;
  }

  /**
   * Assigns a setting within a statement (SET), as {@link SessionSettings#set} does, and applies a
   * change of the transaction's characteristics.
   */
  public void setParameter(String name, @Nullable String text, boolean local) {
    block.setParameter(name, text, local);
  }

  /**
   * {@code listener} is called when another thread ends this session while it is idle. It runs on
   * that thread, and must not block.
   */
  public void setTerminationListener(Consumer<SqlException> listener) {
    terminationListener = listener;
  }

  /**
   * Marks the start of a client's statement: shows {@code query} in pg_stat_activity, starts
   * statement_timeout, and accepts {@link #cancel} until {@link #endStatement}.
   */
  public void beginStatement(String query) {
    backend.beginStatement(query);
  }

  /** Marks the session as idle. */
  public void endStatement() {
    backend.endStatement(
        block.hasFailed()
            ? State.IDLE_IN_FAILED_TRANSACTION
            : block.isOpen() ? State.IDLE_IN_TRANSACTION : State.IDLE);
    if (backend.interrupts().isTerminationPosted()) {
      // The request arrived after the statement's last check for interrupts.
      interruptIfIdle();
    }
  }

  /** Opens a block with default_transaction_isolation, or makes an implicit block explicit. */
  public void begin() {
    openBlock(false, null);
  }

  public void begin(Isolation isolation) {
    openBlock(false, isolation);
  }

  /**
   * Unless a block is open, opens one that an error ends: that of a query string with several
   * statements, or of the extended protocol up to Sync. The caller ends it with {@link #commit}.
   */
  public void beginImplicitBlock() {
    if (!block.isOpen()) {
      openBlock(true, null);
    }
  }

  /**
   * Within a statement outside a block, opens an implicit block, so that the statement's
   * transaction remains open after it.
   */
  public void keepTransactionOpen() {
    block.keepTransactionOpen();
  }

  /** Whether a transaction is open. An error ends it, unless it has a savepoint. */
  public boolean hasTransaction() {
    return block.transaction() != null;
  }

  private void openBlock(boolean isImplicit, @Nullable Isolation isolation) {
    runCommand(false, () -> block.open(isImplicit, isolation));
  }

  /**
   * Aborts the transaction as a failed statement does, for an error that was raised outside the
   * methods of this class, such as a syntax error. Does nothing if the block has already failed.
   */
  public void abortStatement(SqlException error) {
    try (var _ = sessionLock.acquireExclusive()) {
      if (terminationError == null && (!block.hasFailed() || error.isFatal())) {
        handleError(error);
      }
    }
  }

  /** Runs one statement: within the open block, or else as a transaction of its own. */
  public <T> T runQuery(Function<Transaction, T> action) {
    return runStatement(
        false,
        () -> {
          Transaction current = block.enterStatement();
          T result = action.apply(current);
          backend.checkInterrupts();
          if (block.isOpen()) {
            current.endStatement();
          } else {
            block.finish(true);
          }
          return result;
        });
  }

  /**
   * Runs the calls that make up one SQL statement that takes a snapshot, whether or not it reads a
   * row or succeeds (PlannedStmtRequiresSnapshot).
   */
  public <T> T runWithSnapshot(Supplier<T> statement) {
    backend.needsSnapshot = true;
    try {
      return statement.get();
    } finally {
      backend.needsSnapshot = false;
    }
  }

  /** Fails a statement, such as PREPARE TRANSACTION, that even a failed block does not ignore. */
  public void rejectTransactionEnd(SqlException error) {
    runStatement(
        true,
        () -> {
          throw error;
        });
  }

  public void execute(Consumer<Transaction> action) {
    runQuery(current -> {
      action.accept(current);
      return true;
    });
  }

  /** Runs a command, such as VACUUM, that a transaction block may not contain. */
  public <T> T runOutsideBlock(String command, Function<Transaction, T> action) {
    return runQuery(current -> {
      if (block.isOpen()) {
        throw new SqlException(
            SqlState.ACTIVE_SQL_TRANSACTION, command + " cannot run inside a transaction block");
      }
      return action.apply(current);
    });
  }

  public List<Row> select(String table, KeyRange range, Direction direction) {
    return runQuery(current -> {
      try (Cursor cursor =
          current.openScan(current.openTable(table, LockMode.ACCESS_SHARE), range, direction)) {
        return cursor.fetch(Integer.MAX_VALUE);
      }
    });
  }

  public Table lockTable(String table, LockMode mode, boolean mayWait) {
    return runQuery(current -> {
      if (!block.isOpen()) {
        throw TransactionBlock.createNoBlockError("LOCK TABLE");
      }
      return current.lockTable(table, mode, mayWait);
    });
  }

  public void defineSavepoint(String name) {
    runCommand(false, () -> block.defineSavepoint(name));
  }

  public void releaseSavepoint(String name) {
    runCommand(false, () -> block.releaseSavepoint(name));
  }

  public void rollbackToSavepoint(String name) {
    runCommand(true, () -> block.rollbackToSavepoint(name));
  }

  /** Commits, or rolls back a block that failed. */
  public Durability commit() {
    return runStatement(true, () -> block.finish(!block.hasFailed()));
  }

  public void rollback() {
    runStatement(true, () -> block.finish(false));
  }

  /**
   * Ends the block by passing its transaction to {@code prepare}. If that function throws, it must
   * not have written WAL, and the transaction aborts.
   */
  public Durability prepare(Function<Transaction, Durability> prepare) {
    return runStatement(true, () -> block.prepare(prepare));
  }

  private void runCommand(boolean evenIfFailed, Runnable action) {
    runStatement(
        evenIfFailed,
        () -> {
          action.run();
          return true;
        });
  }

  private <T> T runStatement(boolean evenIfFailed, Supplier<T> action) {
    try (var _ = sessionLock.acquireExclusive()) {
      if (terminationError != null) {
        throw terminationError;
      }
      if (block.hasFailed() && !evenIfFailed) {
        throw new SqlException(
            SqlState.IN_FAILED_SQL_TRANSACTION,
            "current transaction is aborted, commands ignored until end of transaction block");
      }
      try {
        backend.interrupts().setConflictFatal(block.isInSubtransaction());
        backend.checkInterrupts();
        isInStatement = true;
        T result = action.get();
        backend.rejectUnconfirmedCommit();
        return result;
      } catch (SqlException error) {
        handleError(error);
        throw error;
      } finally {
        isInStatement = false;
      }
    }
  }

  /** Aborts the statement. A fatal error ends the session. */
  private void handleError(SqlException error) {
    backend.interrupts().disableCancellation();
    reportError(error);
    if (error.isFatal()) {
      endSession(error);
    } else {
      block.abortStatement();
    }
  }

  /** Counts a recovery conflict, and logs the error if the session has run a client's statement. */
  private void reportError(SqlException error) {
    if (error instanceof RecoveryConflictException cancellation
        && error.state() == SqlState.SERIALIZATION_FAILURE) {
      backend.activity().countConflict(cancellation.conflict);
    }
    if (backend.activity().status().statementNumber() > 0) {
      engine.log().write(ServerMessage.ofError(error));
    }
  }

  private void endSession(SqlException reason) {
    if (terminationError == null) {
      terminationError = reason;
      // The client's next statement must yield only this error, with no warning about its block.
      backend.setNoticeListener(_ -> {});
      block.finish(false);
      engine.procArray().remove(backend.proc(), Xids.NONE);
      engine.sessions().disconnect(this);
    }
  }

  /**
   * Signals a recovery conflict to transaction {@code transactionNumber} of this session, from any
   * thread. A statement that is finishing can miss the signal, so the caller repeats the call until
   * the conflict is resolved.
   */
  public void interrupt(RecoveryConflict conflict, long transactionNumber) {
    backend.interrupts().postConflict(conflict, transactionNumber);
    backend.wakeUp();
    interruptIfIdle();
  }

  /** Ends the session from any thread, as a shutdown does. */
  public void terminate() {
    backend.interrupts().postTermination();
    backend.wakeUp();
    interruptIfIdle();
  }

  /** Cancels the running statement from any thread. Has no effect on an idle session. */
  public void cancel() {
    backend.interrupts().postCancel();
    backend.wakeUp();
  }

  private void interruptIfIdle() {
    if (sessionLock.tryLockExclusive()) {
      try {
        SqlException error = backend.interrupts().findIdleError();
        if (error != null && terminationError == null) {
          reportError(error);
          endSession(error);
          terminationListener.accept(error);
        }
      } finally {
        sessionLock.unlockExclusive();
      }
    }
  }

  @Override
  public void close() {
    try (var _ = sessionLock.acquireExclusive()) {
      endSession(
          new SqlException(SqlState.CONNECTION_DOES_NOT_EXIST, "the session is closed", "", true));
    }
  }
}

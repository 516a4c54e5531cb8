package walsim.engine;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.SessionSettings;
import walsim.engine.settings.Setting;
import walsim.wal.Xids;

/**
 * A session's transaction and the block around it (TBlockState). It begins, nests and ends the
 * transaction together with the session's settings. Guarded by the session's LWLock.
 */
final class TransactionBlock {
  private enum State {
    /** Each statement is a transaction of its own. */
    NONE,
    /** A block that an error ends. */
    IMPLICIT,
    EXPLICIT,
    /** An explicit block that can only be rolled back. */
    FAILED
  }

  private final Engine engine;
  private final Backend backend;
  private final SessionSettings settings;
  private State state = State.NONE;

  /** Null outside a transaction, and in a failed block that had no savepoint. */
  private @Nullable Transaction transaction;

  /** Whether a statement of the transaction has needed a snapshot. */
  private boolean hasRunQuery;

  TransactionBlock(Engine engine, Backend backend) {
    this.engine = engine;
    this.backend = backend;
    this.settings = backend.settings();
  }

  boolean isOpen() {
    return state != State.NONE;
  }

  boolean isImplicit() {
    return state == State.IMPLICIT;
  }

  boolean hasFailed() {
    return state == State.FAILED;
  }

  @Nullable Transaction transaction() {
    return transaction;
  }

  boolean isInSubtransaction() {
    return transaction != null && transaction.stack().isInSubtransaction();
  }

  /** Opens a block, or makes an implicit one explicit. A null {@code isolation} is the default. */
  void open(boolean isImplicit, @Nullable Isolation isolation) {
    if (!isOpen()) {
      startTransaction(isolation);
    }
    state = isImplicit ? State.IMPLICIT : State.EXPLICIT;
  }

  void keepTransactionOpen() {
    if (!isOpen()) {
      state = State.IMPLICIT;
    }
  }

  /** Returns the transaction for a statement, and starts it if necessary. */
  Transaction enterStatement() {
    Transaction current = transaction != null ? transaction : startTransaction(null);
    if (backend.needsSnapshot) {
      hasRunQuery = true;
      current.setFirstSnapshot();
    }
    return current;
  }

  private Transaction startTransaction(@Nullable Isolation isolation) {
    hasRunQuery = false;
    settings.beginTransaction();
    if (isolation != null) {
      settings.setRepeatableRead(isolation == Isolation.REPEATABLE_READ);
    }
    backend.activity().beginTransaction();
    var started = new Transaction(engine, backend, getIsolationSetting());
    transaction = started;
    return started;
  }

  private Isolation getIsolationSetting() {
    return settings.isRepeatableRead() ? Isolation.REPEATABLE_READ : Isolation.READ_COMMITTED;
  }

  void setParameter(String name, @Nullable String text, boolean local) {
    boolean wasReadOnly = settings.isReadOnly();
    String oldLevel = settings.getText(Setting.TRANSACTION_ISOLATION);
    settings.set(name, text, local);
    Transaction current = requireNonNull(transaction);
    if (!oldLevel.equals(settings.getText(Setting.TRANSACTION_ISOLATION))) {
      current.requireUnstarted("ISOLATION LEVEL");
      current.setIsolation(getIsolationSetting());
    }
    if (Setting.findByLabel(name) == Setting.TRANSACTION_DEFERRABLE) {
      current.requireUnstarted("[NOT] DEFERRABLE");
    }
    if (wasReadOnly && !settings.isReadOnly()) {
      requireReadWriteAllowed();
    }
  }

  /** check_transaction_read_only. */
  private void requireReadWriteAllowed() {
    if (isInSubtransaction()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION,
          "cannot set transaction read-write mode inside a read-only transaction");
    }
    if (hasRunQuery) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION,
          "transaction read-write mode must be set before any query");
    }
    if (engine.sessions().isInRecovery()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "cannot set transaction read-write mode during recovery");
    }
  }

  void defineSavepoint(String name) {
    getExplicitTransaction("SAVEPOINT").stack().defineSavepoint(name);
    settings.defineSavepoint(name);
  }

  void releaseSavepoint(String name) {
    getExplicitTransaction("RELEASE SAVEPOINT").stack().releaseSavepoint(name);
    settings.releaseSavepoint(name);
  }

  void rollbackToSavepoint(String name) {
    getExplicitTransaction("ROLLBACK TO SAVEPOINT").stack().rollbackToSavepoint(name);
    settings.rollbackToSavepoint(name);
    state = State.EXPLICIT;
  }

  private Transaction getExplicitTransaction(String command) {
    if (!isOpen() || isImplicit()) {
      throw createNoBlockError(command);
    }
    if (transaction == null) {
      throw new SqlException(SqlState.INVALID_SAVEPOINT_SPECIFICATION, "savepoint does not exist");
    }
    return transaction;
  }

  static SqlException createNoBlockError(String command) {
    return new SqlException(
        SqlState.NO_ACTIVE_SQL_TRANSACTION, command + " can only be used in transaction blocks");
  }

  /**
   * Aborts the innermost transaction level immediately, which releases its locks, and marks an
   * explicit block as failed.
   */
  void abortStatement() {
    boolean isExplicit = isOpen() && !isImplicit();
    if (isExplicit && isInSubtransaction()) {
      requireNonNull(transaction).stack().rollbackInnermost();
      settings.rollbackInnermost();
    } else {
      finish(false);
    }
    state = isExplicit ? State.FAILED : State.NONE;
  }

  /** Commits or aborts the transaction, if there is one, and ends the block. */
  Durability finish(boolean commit) {
    Transaction current = transaction;
    transaction = null;
    state = State.NONE;
    if (current == null) {
      return Durability.NONE;
    }
    boolean hasWritten = current.topXid() != Xids.NONE;
    Durability durability = current.stack().finish(commit);
    recordEnd(commit, hasWritten);
    return durability;
  }

  Durability prepare(Function<Transaction, Durability> prepare) {
    Transaction current = transaction;
    if (current == null || hasFailed()) {
      return finish(false);
    }
    state = State.NONE;
    Durability durability = prepare.apply(current);
    transaction = null;
    current.stack().releaseResources();
    recordEnd(true, true);
    return durability;
  }

  private void recordEnd(boolean commit, boolean hasWritten) {
    settings.endTransaction(commit);
    backend.activity().endTransaction();
    if (hasWritten) {
      // The client must not receive an error for a statement that has committed.
      backend.interrupts().disableCancellation();
    }
  }
}

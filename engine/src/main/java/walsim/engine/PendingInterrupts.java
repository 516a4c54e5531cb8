package walsim.engine;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;

/**
 * The interrupts of one session: a termination, a recovery conflict, a cancellation, and
 * statement_timeout (ProcessInterrupts). Any thread may post one. The other methods need the
 * session's LWLock, or run on its thread.
 */
final class PendingInterrupts {
  /** A signalled conflict. It expires when the transaction with the given number ends. */
  private record PendingConflict(RecoveryConflict conflict, long transaction) {}

  private static final long TERMINATE = -1;

  private final NodeRuntime runtime;
  private final SharedLong transactionCounter;
  private final BooleanSupplier holdsAwaitedPin;
  private final SharedReference<PendingConflict> pendingConflict;

  /** {@link #TERMINATE}, or the number of the latest statement that was cancelled, or 0. */
  private final SharedLong request;

  /** Mirrors {@link #request}, for a test that must not be a scheduling point. */
  private volatile boolean isTerminationPosted;

  /** The number of the statement that can be cancelled now, or 0. */
  private volatile long cancellableStatement;

  private long statementDeadline = NodeRuntime.NO_DEADLINE;

  /** Whether a conflict must terminate the session, because an error would release nothing. */
  private boolean isConflictFatal;

  PendingInterrupts(
      NodeRuntime runtime, SharedLong transactionCounter, BooleanSupplier holdsAwaitedPin) {
    this.runtime = runtime;
    this.transactionCounter = transactionCounter;
    this.holdsAwaitedPin = holdsAwaitedPin;
    this.pendingConflict = runtime.createSharedReference();
    this.request = runtime.createSharedLong(0);
  }

  void postConflict(RecoveryConflict conflict, long transactionNumber) {
    pendingConflict.set(new PendingConflict(conflict, transactionNumber));
  }

  void postTermination() {
    isTerminationPosted = true;
    request.set(TERMINATE);
  }

  /** Has no effect unless a statement is running. */
  void postCancel() {
    long statementNumber = cancellableStatement;
    long previous = request.get();
    if (statementNumber != 0 && previous != TERMINATE) {
      request.compareAndSet(previous, statementNumber);
    }
  }

  void enableCancellation(long statementNumber, long deadline) {
    cancellableStatement = statementNumber;
    statementDeadline = deadline;
  }

  void disableCancellation() {
    enableCancellation(0, NodeRuntime.NO_DEADLINE);
  }

  long statementDeadline() {
    return statementDeadline;
  }

  void setConflictFatal(boolean fatal) {
    isConflictFatal = fatal;
  }

  boolean isTerminationPosted() {
    return isTerminationPosted;
  }

  boolean isTerminated() {
    return request.get() == TERMINATE;
  }

  boolean isCancelledOrTerminated() {
    long current = request.get();
    return current == TERMINATE || cancelsStatement(current);
  }

  private boolean cancelsStatement(long currentRequest) {
    return currentRequest != 0 && currentRequest == cancellableStatement;
  }

  /** Returns the error for a pending interrupt, or null. */
  @Nullable SqlException findError(boolean awaitingLock) {
    long current = request.get();
    SqlException error = findTerminationOrConflict(current, awaitingLock);
    if (error != null) {
      return error;
    }
    if (cancelsStatement(current)) {
      return createCancelError("user request");
    }
    return hasPassed(statementDeadline) ? createCancelError("statement timeout") : null;
  }

  /** Returns the error that ends an idle session, or null. */
  @Nullable SqlException findIdleError() {
    isConflictFatal = true;
    return findTerminationOrConflict(request.get(), false);
  }

  boolean hasPassed(long deadline) {
    return deadline != NodeRuntime.NO_DEADLINE && runtime.nanoTime() >= deadline;
  }

  private static SqlException createCancelError(String reason) {
    return new SqlException(SqlState.QUERY_CANCELED, "canceling statement due to " + reason);
  }

  /**
   * A buffer pin conflict is signalled to all sessions, and applies only to those that hold the pin
   * (RecoveryConflictInterrupt).
   */
  private @Nullable SqlException findTerminationOrConflict(
      long currentRequest, boolean awaitingLock) {
    if (currentRequest == TERMINATE) {
      return new SqlException(
          SqlState.ADMIN_SHUTDOWN, "terminating connection due to administrator command", "", true);
    }
    PendingConflict posted = pendingConflict.get();
    if (posted == null || posted.transaction != transactionCounter.get()) {
      return null;
    }
    boolean applies =
        switch (posted.conflict) {
          case SNAPSHOT, LOCK, DATABASE -> true;
          case BUFFER_PIN -> holdsAwaitedPin.getAsBoolean();
          case BUFFER_DEADLOCK -> awaitingLock && holdsAwaitedPin.getAsBoolean();
        };
    if (!applies) {
      // Replay repeats its signal, so a signal that is lost here only delays the cancellation.
      pendingConflict.set(null);
      return null;
    }
    return posted.conflict == RecoveryConflict.DATABASE
        ? posted.conflict.createError(SqlState.DATABASE_DROPPED, true)
        : posted.conflict.createError(SqlState.SERIALIZATION_FAILURE, isConflictFatal);
  }
}

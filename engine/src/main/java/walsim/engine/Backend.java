package walsim.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.buffer.Buffer;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.Severity;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockRequest;
import walsim.engine.lock.LockRequest.Outcome;
import walsim.engine.lock.LockTag;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.ConditionVariable.LockFreeCondition;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.scan.TupleScan;
import walsim.engine.settings.SessionSettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.engine.xact.Proc;
import walsim.wal.Lsn;
import walsim.wal.record.ReplicationOrigin;

/**
 * The state of a session that other threads access: its proc array entry, its locks, and its
 * pending interrupts. The session checks for interrupts when it waits and between heap pages.
 */
public final class Backend {
  private final Engine engine;
  private final int database;
  private final Proc proc;
  private final LockOwner lockOwner;
  private final SessionSettings settings;
  private final BackendActivity activity;

  /** Counts transaction ends, and so identifies the current one (the virtual transaction id). */
  private final SharedLong transactionCounter;

  private final PendingInterrupts interrupts;
  private final SharedReference<ConditionVariable> awaitedCondition;

  /** The open scans, which may hold pins. Guarded by the session's LWLock. */
  final List<TupleScan> scans = new ArrayList<>();

  /** Whether the current statement is one for which PostgreSQL takes a snapshot first. */
  boolean needsSnapshot;

  private volatile Consumer<ServerMessage> noticeListener = _ -> {};
  private ReplicationOrigin origin = ReplicationOrigin.NONE;
  private long lastCommitLsn = Lsn.NONE;

  /** Whether a termination ended the wait for a standby. Only for the session's thread. */
  private boolean hasUnconfirmedCommit;

  Backend(Engine engine, String name, int database) {
    NodeRuntime runtime = engine.runtime();
    this.engine = engine;
    this.database = database;
    this.proc = new Proc(runtime, name);
    this.lockOwner = new LockOwner(name, runtime.createConditionVariable());
    this.settings = new SessionSettings(engine.configuration(), engine.sessions()::isInRecovery);
    this.activity = new BackendActivity(runtime);
    this.transactionCounter = runtime.createSharedLong(0);
    this.interrupts = new PendingInterrupts(runtime, transactionCounter, this::holdsAwaitedPin);
    this.awaitedCondition = runtime.createSharedReference();
  }

  /** The OID of the session's database; 0 for a session that reads only shared catalogs. */
  public int database() {
    return database;
  }

  public Proc proc() {
    return proc;
  }

  public LockOwner lockOwner() {
    return lockOwner;
  }

  /** The session's synchronous_commit. Only for the session's thread. */
  public SynchronousCommitLevel commitLevel() {
    return settings.getCommitLevel();
  }

  public void setCommitLevel(SynchronousCommitLevel level) {
    settings.setInitial(Setting.SYNCHRONOUS_COMMIT.label(), level.label());
  }

  /** The process id by which clients and views identify the session. */
  public int pid() {
    return lockOwner.pid();
  }

  public SessionSettings settings() {
    return settings;
  }

  public BackendActivity activity() {
    return activity;
  }

  /** {@code listener} runs on the session's thread. */
  public void setNoticeListener(Consumer<ServerMessage> listener) {
    noticeListener = listener;
  }

  /** Sends a notice or a warning to the client, unless client_min_messages suppresses it. */
  public void sendNotice(ServerMessage notice) {
    if (settings.isSentToClient(notice.severity())) {
      noticeListener.accept(notice);
    }
  }

  /** Starts statement_timeout. A cancel request applies until {@link #endStatement}. */
  void beginStatement(String query) {
    interrupts.enableCancellation(
        activity.status().statementNumber() + 1, computeTimeoutDeadline(Setting.STATEMENT_TIMEOUT));
    activity.beginStatement(query);
  }

  void endStatement(BackendActivity.State state) {
    interrupts.disableCancellation();
    activity.endStatement(state);
  }

  /** A timeout of 0 is disabled. */
  long computeTimeoutDeadline(Setting timeout) {
    long timeoutNanos = settings.get(timeout);
    return engine.runtime().computeDeadline(timeoutNanos == 0 ? -1 : timeoutNanos);
  }

  /** The replication origin that commits and prepares record. Only for the session's thread. */
  public ReplicationOrigin origin() {
    return origin;
  }

  public void setOrigin(ReplicationOrigin remote) {
    origin = remote;
  }

  /** A number that changes when the current transaction ends. */
  public long transactionNumber() {
    return transactionCounter.get();
  }

  /** Returns {@link #transactionNumber} to the backend's own thread, which is its only writer. */
  long getOwnTransactionNumber() {
    return transactionCounter.peek();
  }

  void signalTransactionEnd() {
    transactionCounter.add(1);
    engine.sessions().transactionEnded().signal();
  }

  PendingInterrupts interrupts() {
    return interrupts;
  }

  /** Makes the session notice an interrupt that was posted, if it waits. */
  void wakeUp() {
    ConditionVariable conditionVariable = awaitedCondition.get();
    if (conditionVariable != null) {
      conditionVariable.signal();
    }
  }

  /** Throws if a termination, a cancellation, a timeout or a recovery conflict is pending. */
  public void checkInterrupts() {
    SqlException error = interrupts.findError(false);
    if (error != null) {
      throw error;
    }
  }

  private boolean holdsAwaitedPin() {
    Buffer awaited = engine.sessions().awaitedPin().get();
    return awaited != null && scans.stream().anyMatch(scan -> scan.holdsPin(awaited));
  }

  /**
   * Requests a lock and waits for it (ProcSleep). Checks for a deadlock once, after
   * deadlock_timeout. {@code onGrant} runs if the lock is newly held, even when an error follows.
   */
  boolean acquireLock(LockTag tag, LockMode mode, boolean mayWait, Runnable onGrant) {
    LockManager locks = engine.lockManager();
    LockRequest request = locks.requestLock(lockOwner, tag, mode, mayWait);
    Outcome outcome = locks.getOutcome(request);
    SqlException error = null;
    if (outcome == Outcome.WAITING) {
      if (needsSnapshot) {
        // A statement's snapshot precedes its locks, so its xmin is visible throughout the wait.
        engine.procArray().takeSnapshot(proc);
      }
      error = awaitLock(request);
      outcome = locks.cancelRequest(request);
    }
    if (outcome == Outcome.GRANTED) {
      onGrant.run();
    }
    if (error != null) {
      throw error;
    }
    if (outcome == Outcome.DEADLOCK) {
      engine.runtime().reachInjectionPoint(InjectionPoint.SESSION_DEADLOCKED);
      throw request.createDeadlockError();
    }
    return outcome != Outcome.NOT_AVAILABLE;
  }

  private @Nullable SqlException awaitLock(LockRequest request) {
    // Replay waits for this session's pin, so it can never release the requested lock.
    if (holdsAwaitedPin()) {
      return RecoveryConflict.BUFFER_DEADLOCK.createError(SqlState.DEADLOCK_DETECTED, false);
    }
    engine.runtime().reachInjectionPoint(InjectionPoint.SESSION_AWAITS_LOCK);
    return new LockWait(engine, this, request).await();
  }

  /**
   * Throws the termination's error, so that the client never sees an unconfirmed commit succeed.
   */
  void rejectUnconfirmedCommit() {
    if (hasUnconfirmedCommit) {
      checkInterrupts();
    }
  }

  /** Sleeps within a statement, and throws if an interrupt arrives (pg_sleep). */
  public void sleep(long nanos) {
    awaitInterruptibly(
        WaitEvent.PG_SLEEP,
        lockOwner.wakeup(),
        () -> false,
        engine.runtime().computeDeadline(nanos));
  }

  /**
   * Waits for a condition within a statement, and throws if an interrupt arrives.
   *
   * @return false if {@code deadline} passed first
   */
  public boolean awaitInterruptibly(
      ConditionVariable conditionVariable, BooleanSupplier condition, long deadline) {
    long statementDeadline = interrupts.statementDeadline();
    while (await(
            conditionVariable,
            () -> condition.getAsBoolean() || interrupts.findError(false) != null,
            Math.min(deadline, statementDeadline))
        || statementDeadline < deadline) {
      checkInterrupts();
      if (condition.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  /** As the overload without {@code event}, which pg_stat_activity shows during the wait. */
  public boolean awaitInterruptibly(
      WaitEvent event,
      ConditionVariable conditionVariable,
      BooleanSupplier condition,
      long deadline) {
    activity.setWaitEvent(event);
    try {
      return awaitInterruptibly(conditionVariable, condition, deadline);
    } finally {
      activity.setWaitEvent(null);
    }
  }

  /** Waits for a condition unless the session is being terminated, and returns whether it holds. */
  public boolean awaitUnlessTerminated(
      ConditionVariable conditionVariable, BooleanSupplier condition) {
    await(
        conditionVariable,
        () -> condition.getAsBoolean() || interrupts.isTerminated(),
        NodeRuntime.NO_DEADLINE);
    return condition.getAsBoolean();
  }

  /** The end of the record of the latest flushed commit or prepare (XactLastCommitEnd). */
  public long lastCommitLsn() {
    return lastCommitLsn;
  }

  public void setLastCommitLsn(long lsn) {
    lastCommitLsn = lsn;
  }

  /**
   * Waits for a standby's confirmation of a local commit (SyncRepWaitForLSN), and returns whether
   * {@code confirmed} holds. A cancellation or a termination ends the wait with a warning.
   */
  public boolean awaitReplication(
      ConditionVariable conditionVariable, LockFreeCondition confirmed) {
    activity.setWaitEvent(WaitEvent.SYNC_REP);
    LockFreeCondition endsWait =
        () -> confirmed.getAsBoolean() || interrupts.isCancelledOrTerminated();
    await(conditionVariable, endsWait, NodeRuntime.NO_DEADLINE);
    activity.setWaitEvent(null);
    if (confirmed.getAsBoolean()) {
      return true;
    }
    boolean terminated = interrupts.isTerminated();
    hasUnconfirmedCommit = terminated;
    sendNotice(
        new ServerMessage(
            Severity.WARNING,
            terminated ? SqlState.ADMIN_SHUTDOWN : SqlState.WARNING,
            terminated
                ? "canceling the wait for synchronous replication and terminating connection due to administrator command"
                : "canceling wait for synchronous replication due to user request",
            "The transaction has already committed locally, but might not have been replicated to the standby.",
            ""));
    return false;
  }

  boolean await(ConditionVariable conditionVariable, BooleanSupplier condition, long deadline) {
    awaitedCondition.set(conditionVariable);
    boolean satisfied = conditionVariable.await(condition, deadline);
    awaitedCondition.set(null);
    return satisfied;
  }
}

package walsim.standby;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import walsim.engine.Backend;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Engine;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.buffer.Buffer;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockRequest;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Variant;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/**
 * Resolves recovery conflicts: waits for conflicting queries, and cancels them when the standby
 * delay expires. Replay itself is never cancelled.
 */
final class ConflictResolver {

  private static final long SIGNAL_INTERVAL = TimeUnit.MILLISECONDS.toNanos(5);

  /**
   * One transaction of a session. Its number is read first, so that a later transaction is never
   * cancelled.
   */
  private record VirtualTransaction(Session session, long transaction) {
    boolean hasEnded() {
      return session.backend().transactionNumber() != transaction;
    }

    void interrupt(RecoveryConflict conflict) {
      session.interrupt(conflict, transaction);
    }
  }

  private final Engine engine;
  private final NodeRuntime runtime;
  private final StandbyDelayTimer delayTimer;

  ConflictResolver(Engine engine, StandbyDelayTimer delayTimer) {
    this.engine = engine;
    this.runtime = engine.runtime();
    this.delayTimer = delayTimer;
  }

  /**
   * Waits for every transaction whose snapshot may see tuples removed up to the conflict horizon,
   * in any table of its database (ResolveRecoveryConflictWithSnapshot). A new snapshot is past the
   * horizon unless it is imported from an older one, so the scan repeats after any import.
   */
  void awaitSnapshots(SnapshotConflict conflict) {
    if (conflict.horizon() == Xids.NONE || engine.sessions().list().isEmpty()) {
      return;
    }
    long imports;
    do {
      imports = engine.snapshotExports().getImportCount();
      awaitListedSnapshots(conflict);
    } while (!engine.settings().has(Variant.CONFLICT_MISSES_IMPORTER)
        && engine.snapshotExports().getImportCount() != imports);
  }

  private void awaitListedSnapshots(SnapshotConflict conflict) {
    List<VirtualTransaction> targets = listTransactions();
    targets.removeIf(target ->
        !conflict.appliesToDatabase(target.session.backend().database())
            || !conflict.conflictsWithXmin(target.session.backend().proc().xmin()));
    if (!targets.isEmpty()) {
      var report =
          new ConflictWaitReport(
              engine, RecoveryConflict.SNAPSHOT, WaitEvent.RECOVERY_CONFLICT_SNAPSHOT);
      awaitTransactions(targets, report);
      report.endWait();
    }
  }

  private void awaitTransactions(List<VirtualTransaction> targets, ConflictWaitReport report) {
    for (VirtualTransaction target : targets) {
      for (long backoffNanos = StandbyDelayTimer.INITIAL_BACKOFF_NANOS;
          !target.hasEnded();
          backoffNanos = StandbyDelayTimer.computeNextBackoff(backoffNanos)) {
        report.logIfLong(() ->
            targets.stream()
                .filter(other -> !other.hasEnded())
                .map(other -> other.session.backend().lockOwner())
                .toList());
        boolean atMaxBackoff = backoffNanos == StandbyDelayTimer.computeNextBackoff(backoffNanos);
        boolean expired =
            runtime.nanoTime() >= delayTimer.deadlineNanos()
                || (atMaxBackoff && isDeadlocked(target));
        if (expired) {
          target.interrupt(RecoveryConflict.SNAPSHOT);
        }
        engine
            .sessions()
            .transactionEnded()
            .await(
                target::hasEnded,
                runtime.computeDeadline(expired ? SIGNAL_INTERVAL : backoffNanos));
      }
    }
  }

  /**
   * Whether the delay is unlimited, and the transaction waits for replay: for a recovery lock, the
   * only kind that blocks a query on a standby, or for the record that makes a new slot consistent.
   * The lock manager cannot detect this deadlock, since it does not track replay's wait for the
   * snapshot.
   */
  private boolean isDeadlocked(VirtualTransaction target) {
    Backend backend = target.session.backend();
    return delayTimer.deadlineNanos() == NodeRuntime.NO_DEADLINE
        && !engine.settings().has(Variant.SNAPSHOT_WAIT_DEADLOCK_UNDETECTED)
        && (engine.lockManager().findWait(backend.lockOwner()).isPresent()
            || backend.activity().waitEvent() == WaitEvent.WAL_FOR_SLOT);
  }

  /**
   * Waits until {@code request} is granted (ResolveRecoveryConflictWithLock). New requests queue
   * behind it.
   */
  void awaitLock(LockOwner startup, LockRequest request) {
    LockManager locks = engine.lockManager();
    if (locks.getOutcome(request) != LockRequest.Outcome.WAITING) {
      return;
    }
    BooleanSupplier granted = () -> locks.getOutcome(request) != LockRequest.Outcome.WAITING;
    startup.setWaitStart(runtime.now());
    retryUntilResolved(
        new ConflictWaitReport(engine, RecoveryConflict.LOCK, WaitEvent.RECOVERY_CONFLICT_LOCK),
        () -> locks.findBlockers(request),
        deadline -> startup.wakeup().await(granted, deadline),
        () -> {
          List<VirtualTransaction> targets = listTransactions();
          List<LockOwner> holders = locks.findBlockers(request);
          targets.stream()
              .filter(target -> holders.contains(target.session.backend().lockOwner()))
              .forEach(target -> target.interrupt(RecoveryConflict.LOCK));
        },
        // A holder's deadlock check may have run before this request completed the cycle.
        () -> {
          if (!engine.settings().has(Variant.STARTUP_DEADLOCK_UNDETECTED)) {
            locks.findBlockers(request).forEach(locks::checkDeadlock);
          }
        });
  }

  /**
   * Acquires the cleanup lock of the pinned {@code buffer} (ResolveRecoveryConflictWithBufferPin).
   * Pin holders are not recorded, so every session is signalled and only the holders react.
   */
  void lockForCleanup(Buffer buffer) {
    if (buffer.tryCleanupLock()) {
      return;
    }
    runtime.reachInjectionPoint(InjectionPoint.STARTUP_AWAITS_PIN);
    engine.sessions().awaitedPin().set(buffer);
    retryUntilResolved(
        new ConflictWaitReport(engine, RecoveryConflict.BUFFER_PIN, WaitEvent.BUFFER_PIN),
        List::of,
        deadline -> {
          buffer.awaitOnlyPin(deadline);
          return buffer.tryCleanupLock();
        },
        () -> listTransactions().forEach(target -> target.interrupt(RecoveryConflict.BUFFER_PIN)),
        () ->
            listTransactions()
                .forEach(target -> target.interrupt(RecoveryConflict.BUFFER_DEADLOCK)));
    engine.sessions().awaitedPin().set(null);
  }

  /**
   * Terminates the sessions of {@code database} without any delay, and refuses new ones while
   * {@code drop} runs (ResolveRecoveryConflictWithDatabase).
   */
  void dropDatabase(int database, Runnable drop) {
    engine.sessions().setDroppingDatabase(database);
    for (Session session : engine.sessions().list()) {
      BooleanSupplier disconnected = () -> !engine.sessions().list().contains(session);
      while (session.backend().database() == database && !disconnected.getAsBoolean()) {
        session.interrupt(RecoveryConflict.DATABASE, session.backend().transactionNumber());
        engine
            .sessions()
            .transactionEnded()
            .await(disconnected, runtime.computeDeadline(SIGNAL_INTERVAL));
      }
    }
    drop.run();
    engine.sessions().setDroppingDatabase(0);
  }

  /**
   * Retries {@code attempt} until it succeeds. Runs {@code checkDeadlocks} every deadlock_timeout,
   * and {@code cancel} repeatedly once the standby delay has expired.
   */
  private void retryUntilResolved(
      ConflictWaitReport report,
      Supplier<List<LockOwner>> blockers,
      LongPredicate attempt,
      Runnable cancel,
      Runnable checkDeadlocks) {
    long deadlockTimeout = engine.settings().get(Setting.DEADLOCK_TIMEOUT);
    runtime.reachInjectionPoint(InjectionPoint.STARTUP_AWAITS_CONFLICT);
    long deadlockCheck = runtime.computeDeadline(deadlockTimeout);
    long deadline;
    do {
      long now = runtime.nanoTime();
      report.logIfLong(blockers);
      if (now >= delayTimer.deadlineNanos()) {
        cancel.run();
        deadline = now + SIGNAL_INTERVAL;
      } else {
        if (now >= deadlockCheck) {
          checkDeadlocks.run();
          deadlockCheck = now + deadlockTimeout;
        }
        deadline = Math.min(delayTimer.deadlineNanos(), deadlockCheck);
      }
    } while (!attempt.test(deadline));
    report.endWait();
  }

  private List<VirtualTransaction> listTransactions() {
    var all = new ArrayList<VirtualTransaction>();
    for (Session session : engine.sessions().list()) {
      all.add(new VirtualTransaction(session, session.backend().transactionNumber()));
    }
    return all;
  }
}

package walsim.engine.lock;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockRequest.Outcome;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.Xids;

/**
 * The lock table. Locks are not counted: an owner holds a mode once, however often it requests it.
 */
public final class LockManager {
  /** One mode that one owner holds. */
  public record Grant(LockOwner owner, int xid, LockTag tag, LockMode mode) {}

  /** The lock that an owner waits for, and the holders and earlier waiters that block it. */
  public record Wait(LockTag tag, LockMode mode, List<LockOwner> blockers) {}

  /** The granted modes and the waiting requests at one instant. */
  public record Status(List<Grant> grants, List<Grant> waiters) {}

  /**
   * How a dummy process takes a lock over from the startup process. The first hot standby patch did
   * both of these, and PostgreSQL does neither.
   *
   * @param expectedHolder the owner that must already hold the lock, or null
   * @param resetsLists whether the lock's lists of holders and waiters are initialized again
   */
  public record HandOver(@Nullable LockOwner expectedHolder, boolean resetsLists) {
    public static final HandOver NONE = new HandOver(null, false);
  }

  private final LWLock lwLock;
  private final long capacity;
  private final Map<LockTag, Lock> locks = new LinkedHashMap<>();

  /**
   * Creates an empty lock table.
   *
   * @param capacity the maximum number of distinct tags that are locked at one time
   */
  public LockManager(NodeRuntime runtime, long capacity) {
    this.lwLock = runtime.createLWLock("lock-manager");
    this.capacity = capacity;
  }

  /**
   * Grants {@code mode}, or enqueues the request if {@code mayWait}. A new request is queued behind
   * every conflicting waiter, except those that wait for a mode that {@code owner} already holds:
   * behind them it would wait for itself. If the first of those also holds a mode that conflicts
   * with {@code mode}, the request fails as a deadlock immediately, without deadlock_timeout
   * (ProcSleep). As since PostgreSQL 17, a request that may not wait passes those waiters too.
   */
  public LockRequest requestLock(LockOwner owner, LockTag tag, LockMode mode, boolean mayWait) {
    try (var _ = lwLock.acquireExclusive()) {
      assert owner.pendingRequest == null
          : owner + " requests " + tag + " while it waits for a lock";
      Lock lock = getOrCreateLock(tag);
      var request = new LockRequest(owner, lock, mode);
      int heldModes = lock.getHeldModes(owner);
      int queueIndex = 0;
      while (queueIndex < lock.waitQueue.size()
          && !lock.waitQueue.get(queueIndex).mode.conflictsWithAny(heldModes)) {
        queueIndex++;
      }
      if ((heldModes & mode.toBitMask()) != 0) {
        request.outcome = Outcome.ALREADY_HELD;
      } else if (lock.isGrantable(request, queueIndex)) {
        lock.grant(owner, mode.toBitMask());
        request.outcome = Outcome.GRANTED;
      } else if (!mayWait) {
        request.outcome = Outcome.NOT_AVAILABLE;
      } else if (queueIndex < lock.waitQueue.size()
          && mode.conflictsWithAny(lock.getHeldModes(lock.waitQueue.get(queueIndex).owner))) {
        request.deadlockDetail =
            DeadlockDetector.describeUpgradeDeadlock(request, lock.waitQueue.get(queueIndex));
        request.outcome = Outcome.DEADLOCK;
      } else {
        lock.waitQueue.add(queueIndex, request);
        owner.pendingRequest = request;
      }
      assert lock.isQueueValid() : "the wait queue of " + tag + " is invalid after a request";
      return request;
    }
  }

  private Lock getOrCreateLock(LockTag tag) {
    assert lwLock.isHeldExclusively() : "the lock-manager LWLock is not held exclusively";
    Lock lock = locks.get(tag);
    if (lock == null) {
      if (locks.size() >= capacity) {
        throw new SqlException(
            SqlState.OUT_OF_MEMORY,
            "out of shared memory",
            "You might need to increase max_locks_per_transaction.",
            false);
      }
      lock = new Lock(tag);
      locks.put(tag, lock);
    }
    return lock;
  }

  public Outcome getOutcome(LockRequest request) {
    try (var _ = lwLock.acquireShared()) {
      return request.outcome;
    }
  }

  /** Cancels {@code request} if it is still waiting, and returns its final outcome. */
  public Outcome cancelRequest(LockRequest request) {
    try (var _ = lwLock.acquireExclusive()) {
      if (request.outcome == Outcome.WAITING) {
        dequeueRequest(request, Outcome.NOT_AVAILABLE);
      }
      return request.outcome;
    }
  }

  /** Fails the pending request of {@code owner} if it is in a cycle that no reordering removes. */
  public void checkDeadlock(LockOwner owner) {
    try (var _ = lwLock.acquireExclusive()) {
      LockRequest request = owner.pendingRequest;
      String cycle = request == null ? null : DeadlockDetector.findDeadlock(owner);
      if (request != null && cycle != null) {
        request.deadlockDetail = cycle;
        dequeueRequest(request, Outcome.DEADLOCK);
      }
    }
  }

  private void dequeueRequest(LockRequest request, Outcome outcome) {
    request.lock.completeRequest(request, outcome);
    grantWaitersAndCleanUp(request.lock);
  }

  /** The holders that a request waits for. */
  public List<LockOwner> findBlockers(LockRequest request) {
    try (var _ = lwLock.acquireShared()) {
      return request.outcome == Outcome.WAITING
          ? request.lock.findConflictingHolders(request.owner, request.mode)
          : List.of();
    }
  }

  /** The owners in the wait queue of a request's lock. */
  public List<LockOwner> listQueue(LockRequest request) {
    try (var _ = lwLock.acquireShared()) {
      return request.lock.waitQueue.stream().map(waiter -> waiter.owner).toList();
    }
  }

  public Optional<Wait> findWait(LockOwner owner) {
    try (var _ = lwLock.acquireShared()) {
      return Optional.ofNullable(owner.pendingRequest)
          .map(request -> new Wait(request.lock.tag, request.mode, listBlockers(request)));
    }
  }

  /** The holders and earlier waiters that block the process {@code pid} (pg_blocking_pids). */
  public List<LockOwner> listBlockers(int pid) {
    try (var _ = lwLock.acquireShared()) {
      return locks.values().stream()
          .flatMap(lock -> lock.waitQueue.stream())
          .filter(request -> request.owner.pid() == pid)
          .flatMap(request -> listBlockers(request).stream())
          .toList();
    }
  }

  private static List<LockOwner> listBlockers(LockRequest request) {
    return Stream.concat(
            request.lock.findConflictingHolders(request.owner, request.mode).stream(),
            Lock.findConflictingWaiters(request, request.lock.waitQueue).stream())
        .distinct()
        .toList();
  }

  /**
   * Grants {@code mode} without a conflict check, to the dummy process of a transaction that held
   * it before recovery (lock_twophase_recover). Returns whether another owner holds a conflicting
   * mode.
   */
  public boolean recoverLock(LockOwner dummy, LockTag tag, LockMode mode, HandOver handOver) {
    try (var _ = lwLock.acquireExclusive()) {
      Lock lock = getOrCreateLock(tag);
      LockOwner startup = handOver.expectedHolder;
      if (startup != null && (lock.getHeldModes(startup) & mode.toBitMask()) == 0) {
        throw new SqlException(
            SqlState.INTERNAL_ERROR,
            "lock %s on object %d/%d/%d by xid %s was not held by startup process"
                .formatted(
                    mode.label(),
                    tag.field1(),
                    tag.field2(),
                    tag.field3(),
                    Xids.format(dummy.xid)));
      }
      if (handOver.resetsLists) {
        // The owners keep their links to the lock, so they still consider it held or awaited.
        lock.holders.clear();
        lock.waitQueue.clear();
      }
      lock.grant(dummy, mode.toBitMask());
      return !lock.findConflictingHolders(dummy, mode).isEmpty();
    }
  }

  public void release(LockOwner owner, LockTag tag, LockMode mode) {
    try (var _ = lwLock.acquireExclusive()) {
      ProcLock held = owner.heldLocks.get(tag);
      if (held == null || (held.modes & mode.toBitMask()) == 0) {
        throw new IllegalStateException(owner + " does not hold " + mode.label() + " on " + tag);
      }
      held.lock.revoke(held, mode.toBitMask());
      grantWaitersAndCleanUp(held.lock);
    }
  }

  /** Whether an owner holds an object in any mode. */
  public boolean isHeldBy(LockOwner owner, LockTag tag) {
    try (var _ = lwLock.acquireShared()) {
      return owner.heldLocks.containsKey(tag);
    }
  }

  public void releaseAll(LockOwner owner) {
    releaseOrTransferAll(owner, null);
  }

  /**
   * Transfers all locks of {@code owner} to {@code dummy} atomically, so that none is ever free.
   */
  public void transferAll(LockOwner owner, LockOwner dummy) {
    releaseOrTransferAll(owner, dummy);
  }

  private void releaseOrTransferAll(LockOwner owner, @Nullable LockOwner newOwner) {
    try (var _ = lwLock.acquireExclusive()) {
      for (ProcLock held : List.copyOf(owner.heldLocks.values())) {
        if (newOwner != null) {
          held.lock.grant(newOwner, held.modes);
        }
        held.lock.revoke(held, held.modes);
        grantWaitersAndCleanUp(held.lock);
      }
      owner.xid = Xids.NONE;
    }
  }

  private void grantWaitersAndCleanUp(Lock lock) {
    assert lwLock.isHeldExclusively() : "the lock-manager LWLock is not held exclusively";
    lock.grantWaiters();
    if (lock.isUnused()) {
      locks.remove(lock.tag, lock);
    }
  }

  /** Associates the locks of {@code owner} with {@code xid}, until the owner releases them all. */
  public void setXid(LockOwner owner, int xid) {
    try (var _ = lwLock.acquireExclusive()) {
      owner.xid = xid;
    }
  }

  /** Returns a consistent snapshot of all granted modes. */
  public List<Grant> listGrants() {
    return getStatus().grants;
  }

  /** Returns all waiting requests, those of each lock in queue order. */
  public List<Grant> listWaiters() {
    return getStatus().waiters;
  }

  public Status getStatus() {
    try (var _ = lwLock.acquireShared()) {
      var status = new Status(new ArrayList<>(), new ArrayList<>());
      for (Lock lock : locks.values()) {
        for (ProcLock held : lock.holders) {
          for (LockMode mode : LockMode.ALL) {
            if ((held.modes & mode.toBitMask()) != 0) {
              status.grants.add(new Grant(held.owner, held.owner.xid, lock.tag, mode));
            }
          }
        }
        for (LockRequest request : lock.waitQueue) {
          status.waiters.add(new Grant(request.owner, request.owner.xid, lock.tag, request.mode));
        }
      }
      return status;
    }
  }
}

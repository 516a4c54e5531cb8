package walsim.engine.lock;

import java.util.ArrayList;
import java.util.List;

/** The holders of one lock tag, and its wait queue in grant order. */
final class Lock {
  final LockTag tag;

  /** The holders, in the order of their first grants. */
  final List<ProcLock> holders = new ArrayList<>(2);

  final List<LockRequest> waitQueue = new ArrayList<>(0);

  Lock(LockTag tag) {
    this.tag = tag;
  }

  int getHeldModes(LockOwner owner) {
    ProcLock held = owner.heldLocks.get(tag);
    return held == null ? 0 : held.modes;
  }

  /** Returns the holders other than {@code owner} whose modes conflict with {@code mode}. */
  List<LockOwner> findConflictingHolders(LockOwner owner, LockMode mode) {
    var conflicting = new ArrayList<LockOwner>(0);
    for (ProcLock holder : holders) {
      if (holder.owner != owner && mode.conflictsWithAny(holder.modes)) {
        conflicting.add(holder.owner);
      }
    }
    return conflicting;
  }

  /**
   * Returns the owners of the conflicting requests that precede {@code request} in {@code queue}.
   */
  static List<LockOwner> findConflictingWaiters(LockRequest request, List<LockRequest> queue) {
    return queue.stream()
        .takeWhile(earlier -> earlier != request)
        .filter(earlier -> earlier.mode.conflictsWith(request.mode))
        .map(earlier -> earlier.owner)
        .toList();
  }

  /**
   * Whether {@code request}, at the given queue index, conflicts with no holder and no earlier
   * waiter.
   */
  boolean isGrantable(LockRequest request, int queueIndex) {
    for (int i = 0; i < queueIndex; i++) {
      if (waitQueue.get(i).mode.conflictsWith(request.mode)) {
        return false;
      }
    }
    return findConflictingHolders(request.owner, request.mode).isEmpty();
  }

  void grant(LockOwner owner, int modes) {
    ProcLock held = owner.heldLocks.get(tag);
    if (held == null) {
      held = new ProcLock(owner, this);
      holders.add(held);
      owner.heldLocks.put(tag, held);
    }
    held.modes |= modes;
  }

  void revoke(ProcLock held, int modes) {
    held.modes &= ~modes;
    if (held.modes == 0) {
      holders.remove(held);
      held.owner.heldLocks.remove(tag);
    }
  }

  /** Removes {@code request} from the queue with {@code outcome}, and wakes its owner. */
  void completeRequest(LockRequest request, LockRequest.Outcome outcome) {
    assert request.outcome == LockRequest.Outcome.WAITING
        : "the request of " + request.owner + " for " + tag + " is already " + request.outcome;
    waitQueue.remove(request);
    request.outcome = outcome;
    request.owner.pendingRequest = null;
    request.owner.wakeup().signal();
  }

  /** Grants every waiting request that no longer conflicts (ProcLockWakeup). */
  void grantWaiters() {
    for (int queueIndex = 0; queueIndex < waitQueue.size(); ) {
      LockRequest request = waitQueue.get(queueIndex);
      if (isGrantable(request, queueIndex)) {
        grant(request.owner, request.mode.toBitMask());
        completeRequest(request, LockRequest.Outcome.GRANTED);
      } else {
        queueIndex++;
      }
    }
    assert isQueueValid() : "the wait queue of " + tag + " is invalid after granting";
  }

  /**
   * The queue invariant: each request is still waiting, is the one request that its owner waits
   * for, and conflicts with a holder or an earlier request, so that no wake-up is missing.
   */
  boolean isQueueValid() {
    for (int index = 0; index < waitQueue.size(); index++) {
      LockRequest request = waitQueue.get(index);
      if (request.outcome != LockRequest.Outcome.WAITING
          || request.owner.pendingRequest != request
          || isGrantable(request, index)) {
        return false;
      }
    }
    return true;
  }

  boolean isUnused() {
    return holders.isEmpty() && waitQueue.isEmpty();
  }
}

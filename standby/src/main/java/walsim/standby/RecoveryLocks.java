package walsim.standby;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import walsim.engine.Engine;
import walsim.engine.SessionRegistry;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockTag;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.wal.Xids;
import walsim.wal.record.StandbyRecords;

/**
 * The AccessExclusiveLocks that the startup process holds for the primary's transactions, keyed by
 * the xid that logged each. Several xids can reference one lock: a subtransaction and its parent,
 * or a crashed transaction and a later one. The lock is released with its last reference.
 */
public final class RecoveryLocks {
  /** Called on the startup thread when a relation's recovery lock is acquired or released. */
  public interface Listener {
    void onLockAcquired(LockTag tag, int xid);

    void onLockReleased(LockTag tag);
  }

  private final Engine engine;
  private final ConflictResolver conflicts;
  private final LockOwner startup;

  /**
   * Guards {@link #locksByXid} for {@link #listGrants}. The startup thread, the only writer, reads
   * without it.
   */
  private final LWLock mapLock;

  private final Map<Integer, Set<LockTag>> locksByXid = new LinkedHashMap<>();
  private final Map<LockTag, Integer> referenceCounts = new HashMap<>();
  private final List<Listener> listeners = new ArrayList<>();

  RecoveryLocks(Engine engine, ConflictResolver conflicts) {
    this.engine = engine;
    this.conflicts = conflicts;
    this.startup = new LockOwner("startup", engine.runtime().createConditionVariable());
    startup.setPid(SessionRegistry.STARTUP_PID);
    this.mapLock = engine.runtime().createLWLock("recovery-locks");
  }

  /**
   * Acquires {@code lock} (StandbyAcquireAccessExclusiveLock). Skips a lock whose transaction has
   * ended, which a standby snapshot may still list.
   */
  void acquire(StandbyRecords.LoggedLock lock) {
    LockTag tag = LockTag.ofRelation(lock.database(), lock.relation());
    if (engine.commitLog().isFinished(lock.xid())
        || locksByXid.getOrDefault(lock.xid(), Set.of()).contains(tag)) {
      return;
    }
    conflicts.awaitLock(
        startup, engine.lockManager().requestLock(startup, tag, LockMode.ACCESS_EXCLUSIVE, true));
    if (!holdsLock(tag)) {
      for (Listener listener : listeners) {
        listener.onLockAcquired(tag, lock.xid());
      }
    }
    referenceCounts.put(tag, referenceCounts.getOrDefault(tag, 0) + 1);
    try (var _ = mapLock.acquireExclusive()) {
      locksByXid.putIfAbsent(lock.xid(), new LinkedHashSet<>());
      boolean added = requireNonNull(locksByXid.get(lock.xid())).add(tag);
      assert added : "xid " + Xids.format(lock.xid()) + " is counted twice for " + tag;
    }
  }

  /** Adds a listener. Must be called before replay begins. */
  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  LockOwner getOwner() {
    return startup;
  }

  boolean holdsLock(LockTag tag) {
    return referenceCounts.containsKey(tag);
  }

  /** Releases the locks of {@code xid} and {@code subxids} (StandbyReleaseLockTree). */
  void release(int xid, int[] subxids) {
    release(xid);
    for (int subxid : subxids) {
      release(subxid);
    }
  }

  /**
   * Releases the locks of xids before {@code oldestRunning}, which crashed without a commit or
   * abort record (StandbyReleaseOldLocks).
   */
  void releaseBefore(int oldestRunning) {
    releaseUnprepared(xid -> Xids.precedes(xid, oldestRunning));
  }

  void releaseUnprepared(IntPredicate hasEnded) {
    for (int xid : List.copyOf(locksByXid.keySet())) {
      if (hasEnded.test(xid) && !engine.preparedTransactions().contains(xid)) {
        engine.runtime().reachInjectionPoint(InjectionPoint.RECOVERY_LOCK_ORPHANED);
        release(xid);
      }
    }
  }

  void releaseAll() {
    List.copyOf(locksByXid.keySet()).forEach(this::release);
    assert referenceCounts.isEmpty()
        : "recovery locks without an xid remain: " + referenceCounts.keySet();
  }

  private void release(int xid) {
    Set<LockTag> tags;
    try (var _ = mapLock.acquireExclusive()) {
      tags = locksByXid.remove(xid);
    }
    for (LockTag tag : tags == null ? Set.<LockTag>of() : tags) {
      int remainingReferences = requireNonNull(referenceCounts.remove(tag)) - 1;
      assert remainingReferences >= 0 : "negative reference count for " + tag;
      if (remainingReferences > 0) {
        referenceCounts.put(tag, remainingReferences);
      } else {
        engine.lockManager().release(startup, tag, LockMode.ACCESS_EXCLUSIVE);
        for (Listener listener : listeners) {
          listener.onLockReleased(tag);
        }
      }
    }
  }

  /** Lists each lock once per referencing xid. Any thread may call it. */
  public List<LockManager.Grant> listGrants() {
    var grants = new ArrayList<LockManager.Grant>();
    try (var _ = mapLock.acquireShared()) {
      for (Map.Entry<Integer, Set<LockTag>> entry : locksByXid.entrySet()) {
        for (LockTag tag : entry.getValue()) {
          grants.add(
              new LockManager.Grant(startup, entry.getKey(), tag, LockMode.ACCESS_EXCLUSIVE));
        }
      }
    }
    return grants;
  }
}

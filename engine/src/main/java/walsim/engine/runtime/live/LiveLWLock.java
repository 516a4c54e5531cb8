package walsim.engine.runtime.live;

import java.util.concurrent.locks.StampedLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;

/** An LWLock for JVM threads. */
final class LiveLWLock implements LWLock {
  /** A few microseconds: most holders release the lock before a parked thread could be woken. */
  private static final int MAX_SPIN_COUNT = 2000;

  private final StampedLock lock = new StampedLock();
  private final NodeRuntime clock;

  /** Signalled on unlock. Created lazily by {@link #lockOrWaitUntil}, which few locks need. */
  private volatile @Nullable ConditionVariable unlockCondition;

  LiveLWLock(NodeRuntime clock) {
    this.clock = clock;
  }

  @Override
  public void lockShared() {
    for (int spins = 0; spins < MAX_SPIN_COUNT; spins++) {
      if (lock.tryReadLock() != 0) {
        return;
      }
    }
    lock.readLock();
  }

  @Override
  public void unlockShared() {
    if (!lock.tryUnlockRead()) {
      throw new IllegalMonitorStateException("the LWLock is not held in shared mode");
    }
  }

  @Override
  public void yieldShared() {}

  @Override
  public long beginOptimisticRead() {
    long stamp = lock.tryOptimisticRead();
    if (stamp != 0) {
      return stamp;
    }
    lockShared();
    stamp = lock.tryOptimisticRead();
    unlockShared();
    return stamp;
  }

  @Override
  public boolean validateOptimisticRead(long stamp) {
    return lock.validate(stamp);
  }

  @Override
  public void lockExclusive() {
    for (int spins = 0; spins < MAX_SPIN_COUNT; spins++) {
      if (tryLockExclusive()) {
        return;
      }
    }
    lock.writeLock();
  }

  @Override
  public boolean tryLockExclusive() {
    return lock.tryWriteLock() != 0;
  }

  /**
   * Waiters do not queue on the lock itself, because the next holder would then block the waiters
   * whose condition is already true.
   */
  @Override
  public boolean lockOrWaitUntil(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      if (tryLockExclusive()) {
        return true;
      }
      getOrCreateUnlockCondition().await(() -> !lock.isWriteLocked() || done.getAsBoolean());
    }
    return false;
  }

  private synchronized ConditionVariable getOrCreateUnlockCondition() {
    ConditionVariable conditionVariable = unlockCondition;
    if (conditionVariable == null) {
      conditionVariable = new LiveConditionVariable(clock);
      unlockCondition = conditionVariable;
    }
    return conditionVariable;
  }

  @Override
  public void unlockExclusive() {
    if (!lock.tryUnlockWrite()) {
      throw new IllegalMonitorStateException("the LWLock is not held exclusively");
    }
    ConditionVariable conditionVariable = unlockCondition;
    if (conditionVariable != null) {
      conditionVariable.signal();
    }
  }

  @Override
  public boolean isHeld() {
    return lock.isWriteLocked() || lock.isReadLocked();
  }

  @Override
  public boolean isHeldExclusively() {
    return lock.isWriteLocked();
  }
}

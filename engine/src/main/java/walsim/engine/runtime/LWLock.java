package walsim.engine.runtime;

import java.util.function.BooleanSupplier;

/** A short-term reader-writer lock. It is not reentrant, and it is not fair. */
public interface LWLock {
  /** Releases a lock on close. */
  interface Guard extends AutoCloseable {
    @Override
    void close();
  }

  void lockShared();

  void unlockShared();

  void lockExclusive();

  boolean tryLockExclusive();

  void unlockExclusive();

  /**
   * Whether some thread holds this lock, in either mode. For assertions only: it is not a
   * scheduling point, and it returns true wherever the runtime treats locking as a no-op, so it
   * must never be negated.
   */
  boolean isHeld();

  /** Whether some thread holds this lock exclusively. The limits of {@link #isHeld} apply. */
  boolean isHeldExclusively();

  /**
   * Acquires the lock exclusively, unless another holder makes {@code done} true first
   * (LWLockAcquireOrWait). Returns whether the caller holds the lock.
   */
  default boolean lockOrWaitUntil(BooleanSupplier done) {
    lockExclusive();
    return true;
  }

  /**
   * May release and reacquire the caller's shared lock, so that other threads can acquire it in
   * between. The caller must release the lock soon, because an implementation may do nothing.
   */
  default void yieldShared() {
    unlockShared();
    lockShared();
  }

  /**
   * Waits until there is no exclusive holder, and begins an optimistic read, which need not block
   * the next one. The read may observe a partial change, so it must not throw. Its results and
   * effects are valid only if {@link #validateOptimisticRead} returns true for the returned stamp.
   */
  default long beginOptimisticRead() {
    lockShared();
    return 0;
  }

  /**
   * Ends an optimistic read. Returns whether no thread has held the lock exclusively since {@code
   * stamp} was issued.
   */
  default boolean validateOptimisticRead(long stamp) {
    unlockShared();
    return true;
  }

  default Guard acquireShared() {
    lockShared();
    return this::unlockShared;
  }

  default Guard acquireExclusive() {
    lockExclusive();
    return this::unlockExclusive;
  }
}

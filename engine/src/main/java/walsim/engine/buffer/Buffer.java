package walsim.engine.buffer;

import org.jspecify.annotations.Nullable;
import walsim.engine.page.Page;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;

/** One slot of the pool. Its page, fork and block number are stable while the caller has a pin. */
public final class Buffer {
  private final Page page;
  private final LWLock contentLock;
  private final BufferPool pool;
  final SharedLong pinCount;

  /** Set under the exclusive content lock; cleared by the one thread that writes the page out. */
  boolean dirty;

  /** The reference bit of the clock sweep. A lost update costs at most one extra disk read. */
  boolean recentlyUsed;

  /** Guarded by the pool's buffer-mapping LWLock. Null while the slot holds no page. */
  @Nullable RelationFork fork;

  int block;

  Buffer(NodeRuntime runtime, BufferPool pool) {
    this.contentLock = runtime.createLWLock(this);
    this.pinCount = runtime.createSharedLong(0);
    this.pool = pool;
    // Allocated last, so that the pin count is adjacent to this object and not 8 kB away.
    this.page = new Page();
  }

  public Page page() {
    return page;
  }

  public int block() {
    return block;
  }

  public LWLock contentLock() {
    return contentLock;
  }

  /** Whether some thread has a pin. For assertions only: it is not a scheduling point. */
  public boolean isPinned() {
    return pinCount.peek() > 0;
  }

  /** Whether it is pinned and locked in either mode. See {@link LWLock#isHeld} for the limits. */
  public boolean isPinnedAndLocked() {
    return isPinned() && contentLock.isHeld();
  }

  /** Whether it is pinned and locked exclusively. See {@link LWLock#isHeld} for the limits. */
  public boolean isPinnedAndLockedExclusively() {
    return isPinned() && contentLock.isHeldExclusively();
  }

  /**
   * Marks the page as modified. The caller holds a pin and the exclusive content lock, and has not
   * yet inserted the WAL record, so that a checkpoint past that record writes the page.
   */
  public void markDirty() {
    assert pool.hasDeferredEdits() || isPinnedAndLockedExclusively()
        : this + " is marked dirty without a pin and an exclusive content lock";
    dirty = true;
    if (fork != null) {
      fork.changed = true;
    }
  }

  public void unpin() {
    assert isPinned() : this + " is unpinned without a pin";
    if (pinCount.add(-1) == 1) {
      pool.unpinCondition.signal();
    }
  }

  /** Releases the exclusive content lock and the pin. */
  public void unlockExclusiveAndUnpin() {
    assert contentLock.isHeldExclusively()
        : this + " is released without an exclusive content lock";
    contentLock.unlockExclusive();
    unpin();
  }

  /** Releases the shared content lock and the pin. */
  public void unlockSharedAndUnpin() {
    assert contentLock.isHeld() : this + " is released without a content lock";
    contentLock.unlockShared();
    unpin();
  }

  /**
   * Acquires the cleanup lock if no other thread has a pin. On entry the caller holds a pin and no
   * content lock; if the result is true, it also holds the exclusive content lock.
   */
  public boolean tryCleanupLock() {
    assert isPinned() : "cleanup lock requested without a pin on " + this;
    contentLock.lockExclusive();
    if (pinCount.get() == 1) {
      return true;
    }
    contentLock.unlockExclusive();
    return false;
  }

  /** Waits until the caller's pin is the only one, or until {@code deadline}. */
  public void awaitOnlyPin(long deadline) {
    assert isPinned() : "waiting for the only pin without a pin on " + this;
    pool.unpinCondition.await(() -> pinCount.get() == 1, deadline);
  }

  @Override
  public String toString() {
    return fork == null ? "an empty buffer" : "block " + block + " of " + fork.getFilePath(0);
  }
}

package walsim.sim.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.buffer.Buffer;
import walsim.engine.runtime.LWLock;

/** An LWLock without a wait queue: after a release, any waiting thread may acquire it next. */
final class SimLWLock extends SharedObject implements LWLock {
  private final long[] exclusiveCount;
  private int sharedHolderCount;
  private boolean locked;

  /** The number of threads that are descheduled immediately before an operation on this lock. */
  int waiterCount;

  /** Runs after each exclusive release by a startup process. */
  @Nullable Runnable startupReleaseListener;

  SimLWLock(Scheduler scheduler, Object name) {
    super(scheduler, getCategory(name), name);
    this.exclusiveCount =
        scheduler
            .metrics()
            .getExclusiveCounter(category() == Category.PAGE ? "buffer" : name.toString());
  }

  private static Category getCategory(Object name) {
    if (name instanceof Buffer) {
      return Category.PAGE;
    }
    return name.equals(Session.STATEMENT_LOCK_NAME)
        ? Category.STATEMENT_LOCK
        : Category.NAMED_LWLOCK;
  }

  @Override
  public boolean canProceed(Operation op) {
    return op == Operation.LOCK_SHARED
        ? !locked
        : op.isRelease() || (!locked && sharedHolderCount == 0);
  }

  @Override
  public void lockShared() {
    if (scheduler.takeStep(Operation.LOCK_SHARED, this)) {
      assert !locked : "shared acquisition of exclusively held LWLock " + this;
      sharedHolderCount++;
      notifyScheduler();
    }
  }

  @Override
  public void unlockShared() {
    if (scheduler.takeStep(Operation.UNLOCK_SHARED, this)) {
      assert sharedHolderCount > 0
          : "shared release of LWLock " + this + ", which has no shared holder";
      sharedHolderCount--;
      notifyScheduler();
    }
  }

  @Override
  public void lockExclusive() {
    if (scheduler.takeStep(Operation.LOCK, this)) {
      grantExclusive();
    }
  }

  @Override
  public boolean tryLockExclusive() {
    if (!scheduler.takeStep(Operation.TRY_LOCK, this)) {
      return true;
    }
    boolean free = canProceed(Operation.LOCK);
    if (free) {
      grantExclusive();
    }
    return free;
  }

  @Override
  public void unlockExclusive() {
    if (scheduler.takeStep(Operation.UNLOCK, this)) {
      assert locked : "exclusive release of LWLock " + this + ", which has no exclusive holder";
      locked = false;
      notifyScheduler();
      if (startupReleaseListener != null
          && requireNonNull(scheduler.getSteppingThread()).type()
              == SimThread.Type.STARTUP_PROCESS) {
        startupReleaseListener.run();
      }
    }
  }

  @Override
  public boolean isHeld() {
    return sharedHolderCount > 0 || isHeldExclusively();
  }

  @Override
  public boolean isHeldExclusively() {
    return locked || scheduler.getSteppingThread() == null;
  }

  private void grantExclusive() {
    assert !locked && sharedHolderCount == 0 : "exclusive acquisition of held LWLock " + this;
    locked = true;
    exclusiveCount[0]++;
    notifyScheduler();
  }

  private void notifyScheduler() {
    if (waiterCount > 0) {
      scheduler.runQueue().invalidateCache();
    }
  }
}

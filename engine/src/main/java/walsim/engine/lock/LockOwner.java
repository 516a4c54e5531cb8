package walsim.engine.lock;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;

/** A session, the startup process, or a prepared transaction's dummy process, as a lock holder. */
public final class LockOwner {
  private final String name;
  private final ConditionVariable wakeup;

  /**
   * The locks that this owner holds. The lock-manager LWLock guards all mutable state of an owner.
   */
  final Map<LockTag, ProcLock> heldLocks = new LinkedHashMap<>();

  @Nullable LockRequest pendingRequest;

  /** The top-level xid under which this owner's locks are logged and listed. */
  int xid;

  private volatile int pid;
  private volatile @Nullable Instant waitStart;

  public LockOwner(String name, ConditionVariable wakeup) {
    this.name = name;
    this.wakeup = wakeup;
  }

  /** The name of the thread that uses this owner, without its node. */
  public String name() {
    return name;
  }

  /** The owner's process id in views and functions; 0 for a prepared transaction. */
  public int pid() {
    return pid;
  }

  public void setPid(int pid) {
    this.pid = pid;
  }

  /** When the latest lock wait began; null before the first. */
  public @Nullable Instant waitStart() {
    return waitStart;
  }

  public void setWaitStart(Instant time) {
    waitStart = time;
  }

  /** Signalled when a request of this owner stops waiting. Waiters must tolerate other signals. */
  public ConditionVariable wakeup() {
    return wakeup;
  }

  @Override
  public String toString() {
    return name.isEmpty() ? Integer.toString(pid) : name;
  }
}

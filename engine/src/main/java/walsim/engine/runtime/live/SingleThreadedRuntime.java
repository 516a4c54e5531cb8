package walsim.engine.runtime.live;

import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.SharedLong;

/**
 * The runtime of an engine that only one thread uses: LWLocks are no-ops, and shared longs are
 * plain fields. A spawned thread must not rely on either for synchronization.
 */
public final class SingleThreadedRuntime extends LiveRuntime {
  private static final LWLock NO_OP_LOCK = new NoOpLWLock();

  public SingleThreadedRuntime() {
    super(0, _ -> {});
  }

  @Override
  public LWLock createLWLock(Object name) {
    return NO_OP_LOCK;
  }

  @Override
  public SharedLong createSharedLong(long initial) {
    return new PlainSharedLong(initial);
  }

  private static final class NoOpLWLock implements LWLock, LWLock.Guard {
    @Override
    public void lockShared() {}

    @Override
    public void unlockShared() {}

    @Override
    public void lockExclusive() {}

    @Override
    public boolean tryLockExclusive() {
      return true;
    }

    @Override
    public void unlockExclusive() {}

    @Override
    public boolean isHeld() {
      return true;
    }

    @Override
    public boolean isHeldExclusively() {
      return true;
    }

    @Override
    public Guard acquireShared() {
      return this;
    }

    @Override
    public Guard acquireExclusive() {
      return this;
    }

    @Override
    public void close() {}
  }

  private static final class PlainSharedLong implements SharedLong {
    private long value;

    PlainSharedLong(long value) {
      this.value = value;
    }

    @Override
    public long get() {
      return value;
    }

    @Override
    public long peek() {
      return value;
    }

    @Override
    public void set(long next) {
      value = next;
    }

    @Override
    public long add(long delta) {
      value += delta;
      return value;
    }

    @Override
    public boolean compareAndSet(long expected, long next) {
      boolean matches = value == expected;
      value = matches ? next : value;
      return matches;
    }
  }
}

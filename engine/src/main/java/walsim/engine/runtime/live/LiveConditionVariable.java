package walsim.engine.runtime.live;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;

/**
 * A waiter registers before it evaluates its condition, and a signalling thread changes the state
 * before it reads the waiter list, so at least one of the two observes the other.
 */
final class LiveConditionVariable implements ConditionVariable {
  private static final Waiter[] NO_WAITERS = {};

  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final BooleanSupplier condition;

    Waiter(BooleanSupplier condition) {
      this.condition = condition;
    }

    boolean shouldBeUnparked() {
      return !(condition instanceof LockFreeCondition) || condition.getAsBoolean();
    }
  }

  private final NodeRuntime clock;
  private final AtomicLong signalCount = new AtomicLong();
  private volatile Waiter[] waiters = NO_WAITERS;

  LiveConditionVariable(NodeRuntime clock) {
    this.clock = clock;
  }

  @Override
  public boolean await(BooleanSupplier condition, long deadline) {
    if (condition.getAsBoolean()) {
      return true;
    }
    var waiter = new Waiter(condition);
    addWaiter(waiter);
    try {
      while (true) {
        long observedSignalCount = signalCount.get();
        if (condition.getAsBoolean()) {
          return true;
        }
        // An LWLock acquired by the condition may have consumed the park permit of a signal.
        while (signalCount.get() == observedSignalCount) {
          long remainingNanos = deadline - clock.nanoTime();
          if (remainingNanos <= 0) {
            return false;
          }
          LockSupport.parkNanos(this, remainingNanos);
        }
      }
    } finally {
      removeWaiter(waiter);
    }
  }

  @Override
  public void signal() {
    Waiter[] waiting = waiters;
    if (waiting.length > 0) {
      signalCount.incrementAndGet();
      for (Waiter waiter : waiting) {
        if (waiter.shouldBeUnparked()) {
          LockSupport.unpark(waiter.thread);
        }
      }
    }
  }

  private synchronized void addWaiter(Waiter waiter) {
    Waiter[] extended = Arrays.copyOf(waiters, waiters.length + 1);
    extended[extended.length - 1] = waiter;
    waiters = extended;
  }

  private synchronized void removeWaiter(Waiter waiter) {
    var remaining = new Waiter[waiters.length - 1];
    int count = 0;
    for (Waiter other : waiters) {
      if (other != waiter) {
        remaining[count++] = other;
      }
    }
    waiters = remaining;
  }
}

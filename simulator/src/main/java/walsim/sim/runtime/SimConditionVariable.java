package walsim.sim.runtime;

import java.util.function.BooleanSupplier;
import walsim.engine.runtime.ConditionVariable;

/**
 * A condition variable. A signal is not a scheduling point: it belongs to the preceding step, which
 * changed the waiters' condition.
 */
final class SimConditionVariable implements ConditionVariable {
  private final Scheduler scheduler;
  int signalCount;
  int waiterCount;

  SimConditionVariable(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public boolean await(BooleanSupplier condition, long deadline) {
    while (true) {
      int seenSignalCount = signalCount;
      if (condition.getAsBoolean()) {
        return true;
      }
      if (scheduler.nowNanos() >= deadline) {
        return false;
      }
      scheduler.block(this, seenSignalCount, deadline);
    }
  }

  @Override
  public void signal() {
    signalCount++;
    if (waiterCount > 0) {
      scheduler.runQueue().invalidateCache();
    }
  }
}

package walsim.engine.runtime.live;

import java.util.function.BooleanSupplier;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;

/** A condition variable that also polls, because other processes cannot signal their changes. */
record PollingConditionVariable(NodeRuntime runtime, ConditionVariable delegate)
    implements ConditionVariable {
  @Override
  public boolean await(BooleanSupplier condition, long deadline) {
    var backoff = new Backoff(runtime);
    while (!delegate.await(
        condition, Math.min(deadline, runtime.computeDeadline(backoff.nextIntervalNanos())))) {
      if (runtime.nanoTime() >= deadline) {
        return condition.getAsBoolean();
      }
    }
    return true;
  }

  @Override
  public void signal() {
    delegate.signal();
  }
}

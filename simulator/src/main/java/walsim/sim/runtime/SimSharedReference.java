package walsim.sim.runtime;

import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.SharedReference;

/** A shared reference in which every access is a scheduling point. */
final class SimSharedReference<T> extends SharedObject implements SharedReference<T> {
  private @Nullable T value;

  SimSharedReference(Scheduler scheduler) {
    super(scheduler);
  }

  @Override
  public @Nullable T get() {
    scheduler.takeStep(Operation.READ, this);
    return value;
  }

  @Override
  public void set(@Nullable T next) {
    scheduler.takeStep(Operation.WRITE, this);
    value = next;
  }
}

package walsim.sim.runtime;

import walsim.engine.runtime.SharedLong;

/** A shared long in which every access is a scheduling point. */
final class SimSharedLong extends SharedObject implements SharedLong {
  private long value;

  SimSharedLong(Scheduler scheduler, long initial) {
    super(scheduler);
    this.value = initial;
  }

  SimSharedLong(Scheduler scheduler, Object name, long initial) {
    super(scheduler, Category.NAMED_FIELD, name);
    this.value = initial;
  }

  @Override
  public long get() {
    scheduler.takeStep(Operation.READ, this);
    return value;
  }

  @Override
  public long peek() {
    return value;
  }

  @Override
  public void set(long next) {
    scheduler.takeStep(Operation.WRITE, this);
    value = next;
  }

  @Override
  public long add(long delta) {
    scheduler.takeStep(Operation.WRITE, this);
    value += delta;
    return value;
  }

  @Override
  public boolean compareAndSet(long expected, long next) {
    scheduler.takeStep(Operation.WRITE, this);
    boolean same = value == expected;
    if (same) {
      value = next;
    }
    return same;
  }
}

package walsim.engine.runtime;

import java.util.function.BooleanSupplier;

/** A flag that is set once, such as a stop request, and that threads can wait for. */
public final class OneShotEvent {
  private final NodeRuntime runtime;
  private final SharedLong flag;
  private final ConditionVariable conditionVariable;

  public OneShotEvent(NodeRuntime runtime) {
    this.runtime = runtime;
    this.flag = runtime.createSharedLong(0);
    this.conditionVariable = runtime.createConditionVariable();
  }

  public void set() {
    flag.set(1);
    conditionVariable.signal();
  }

  public boolean isSet() {
    return flag.get() != 0;
  }

  /**
   * Waits at most {@code timeoutNanos}, or indefinitely if negative, and returns whether the flag
   * is set.
   */
  public boolean await(long timeoutNanos) {
    return conditionVariable.await(this::isSet, runtime.computeDeadline(timeoutNanos));
  }

  /** Returns a suspension that waits like {@link #await}, and then resumes with {@code next}. */
  public Suspension awaitThenResume(long timeoutNanos, Continuation next) {
    return new Suspension(
        conditionVariable, this::isSet, runtime.computeDeadline(timeoutNanos), next);
  }

  /**
   * As the overload without {@code condition}, but also resumes if that holds after {@link
   * #wakeWaiters}.
   */
  public Suspension awaitThenResume(
      long timeoutNanos, BooleanSupplier condition, Continuation next) {
    return new Suspension(
        conditionVariable,
        () -> isSet() || condition.getAsBoolean(),
        runtime.computeDeadline(timeoutNanos),
        next);
  }

  public void wakeWaiters() {
    conditionVariable.signal();
  }
}

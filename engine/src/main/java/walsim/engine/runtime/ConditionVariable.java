package walsim.engine.runtime;

import java.util.function.BooleanSupplier;

/**
 * Lets threads wait for a condition. A thread that may have made one true calls {@link #signal}.
 */
public interface ConditionVariable {
  /**
   * A condition that takes no lock, and that any thread may evaluate. A signal need not wake its
   * waiter while it is false.
   */
  @FunctionalInterface
  interface LockFreeCondition extends BooleanSupplier {}

  /**
   * Waits until {@code condition} holds. The condition may acquire LWLocks; the caller must hold
   * none that a signalling thread needs.
   *
   * @param deadline a time on the clock of {@link NodeRuntime#nanoTime}, or {@link
   *     NodeRuntime#NO_DEADLINE}
   * @return false if the deadline passed first
   */
  boolean await(BooleanSupplier condition, long deadline);

  /** Makes every waiter evaluate its condition again. Cheap if there is no waiter. */
  void signal();

  default void await(BooleanSupplier condition) {
    await(condition, NodeRuntime.NO_DEADLINE);
  }
}

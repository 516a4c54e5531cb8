package walsim.engine.runtime;

import org.jspecify.annotations.Nullable;

/**
 * A thread's work up to its next suspension. A thread that is written as continuations keeps all
 * its state in heap objects while it is suspended, and none on its stack.
 */
public interface Continuation {
  /** Returns what to wait for and how to resume, or null if the thread has finished. */
  @Nullable Suspension resume();

  /** Runs this continuation and all its successors on the calling thread. */
  default void runToCompletion() {
    for (Suspension suspension = resume();
        suspension != null;
        suspension = suspension.next().resume()) {
      suspension.conditionVariable().await(suspension.condition(), suspension.deadline());
    }
  }
}

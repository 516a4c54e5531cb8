package walsim.sim.runtime;

import org.jspecify.annotations.Nullable;

/**
 * The threads that can take the next step. The run queue reuses an instance until the set may have
 * changed.
 *
 * @param threads the runnable threads, oldest first, followed by the threads whose timer could fire
 *     early
 * @param runnableCount the number of runnable threads
 */
public record EnabledThreads(SimThread[] threads, int runnableCount) {
  /** Returns the index of {@code thread} if it is runnable, or -1. */
  public int indexOf(@Nullable SimThread thread) {
    for (int i = 0; i < runnableCount; i++) {
      if (threads[i] == thread) {
        return i;
      }
    }
    return -1;
  }
}

package walsim.sim.runtime;

/** Selects the thread for each step of a race. */
public interface SchedulingStrategy {
  /** Never preempts. When the running thread blocks, selects the oldest runnable thread. */
  SchedulingStrategy DEFAULT = (_, runningIndex, _) -> Math.max(0, runningIndex);

  /**
   * Returns the index in {@code enabled} of the thread that takes the next step.
   *
   * @param runningIndex the index of the thread that took the last step if it is still runnable, or
   *     -1
   * @param stateHash a hash that is equal for runs that differ only in the order of independent
   *     steps
   */
  int selectThread(EnabledThreads enabled, int runningIndex, long stateHash);

  /** Called during a race for each event that the running thread reports. */
  default void onEvent(SimThread thread, ThreadEvent event) {}
}

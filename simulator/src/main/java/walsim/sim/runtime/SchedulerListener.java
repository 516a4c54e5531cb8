package walsim.sim.runtime;

/** Observes the threads of one run, inside and outside races. It must not change the run. */
public interface SchedulerListener {
  /** Called before the {@linkplain SimThread#op operation} of {@code thread} takes effect. */
  void onStep(SimThread thread, SharedObject target);

  /** Called when {@code thread} cannot run until a lock, signal or deadline permits it. */
  void onBlock(SimThread thread);

  /**
   * Called in a race when the strategy selects another thread although {@code thread} is runnable.
   */
  void onPreemption(SimThread thread);

  /** Called in a race when the strategy switches to {@code thread}. */
  void onSwitch(SimThread thread, boolean timerFiredEarly);

  void onEvent(SimThread thread, ThreadEvent event);
}

package walsim.sim.runtime;

import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;

/**
 * Selects the thread that runs next, and keeps the virtual clock. Time advances only when no thread
 * is runnable, or when the strategy fires a timer early. Outside a race, a thread runs until it
 * blocks, and then the oldest runnable thread continues.
 */
final class ThreadSelector {
  /** This many steps without an advance of virtual time indicate a livelock. */
  private static final long MAX_STEPS_WITHOUT_BLOCKING = 500_000_000;

  private static final long MAX_RACE_STEPS_WITHOUT_BLOCKING = 2_000_000;

  private final Scheduler scheduler;
  private final RunQueue queue;

  SchedulingStrategy strategy = SchedulingStrategy.DEFAULT;
  @Nullable SchedulerListener listener;

  /** While true, no thread is selected. */
  boolean stopping;

  private boolean racing;
  private boolean firedEarly;
  private long nowNanos;
  private long remainingSteps = MAX_STEPS_WITHOUT_BLOCKING;

  ThreadSelector(Scheduler scheduler, RunQueue queue) {
    this.scheduler = scheduler;
    this.queue = queue;
  }

  /**
   * Selects the next thread, or returns null to end the run. {@code previous} is the thread that is
   * about to take a step, or null between continuations.
   */
  @Nullable SimThread selectNextThread(@Nullable SimThread previous) {
    while (!stopping) {
      EnabledThreads enabled = queue.getEnabledWorkers(scheduler);
      SimThread nonWorker = queue.findRunnableNonWorker(enabled);
      if (nonWorker != null) {
        return nonWorker;
      }
      if (enabled.runnableCount() > 0) {
        return selectWorker(enabled, enabled.indexOf(previous));
      }
      stopping = queue.getNextDeadline() == NodeRuntime.NO_DEADLINE;
      advanceClock(stopping ? nowNanos : queue.getNextDeadline());
      // All threads are blocked, so this is no livelock. A race that never ends fails as a stall.
      resetStepLimit();
    }
    return null;
  }

  private SimThread selectWorker(EnabledThreads enabled, int runningIndex) {
    int index =
        (racing ? strategy : SchedulingStrategy.DEFAULT)
            .selectThread(enabled, runningIndex, queue.historyHashSum() + nowNanos);
    if (listener != null && racing && index != runningIndex) {
      if (runningIndex >= 0) {
        listener.onPreemption(enabled.threads()[runningIndex]);
      }
      listener.onSwitch(enabled.threads()[index], index >= enabled.runnableCount());
    }
    if (index >= enabled.runnableCount()) {
      firedEarly = true;
      advanceClock(enabled.threads()[index].deadline);
    }
    return enabled.threads()[index];
  }

  private void advanceClock(long nanos) {
    assert nanos >= nowNanos
        : "virtual time would decrease from " + nowNanos + " to " + nanos + " ns";
    nowNanos = nanos;
    queue.invalidateCache();
  }

  /** Counts a step of {@code thread}, and throws if the steps indicate a livelock. */
  void countStep(SimThread thread) {
    if (--remainingSteps < 0) {
      remainingSteps = MAX_STEPS_WITHOUT_BLOCKING;
      throw new IllegalStateException(
          "thread " + thread + " exceeded the step limit without blocking (livelock)");
    }
  }

  private void resetStepLimit() {
    remainingSteps = racing ? MAX_RACE_STEPS_WITHOUT_BLOCKING : MAX_STEPS_WITHOUT_BLOCKING;
  }

  void setRacing(boolean race) {
    racing = race;
    resetStepLimit();
  }

  boolean isRacing() {
    return racing;
  }

  boolean hasFiredEarly() {
    return firedEarly;
  }

  long nowNanos() {
    return nowNanos;
  }
}

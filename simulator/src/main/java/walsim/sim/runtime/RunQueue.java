package walsim.sim.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;

/**
 * The live threads, oldest first, the sum of their history hashes, and a cache of which ones are
 * runnable.
 */
final class RunQueue {
  private final List<SimThread> threads = new ArrayList<>();

  /** The threads of crashed nodes that are inside a continuation. They never resume. */
  private final List<SimThread> killedThreads = new ArrayList<>();

  /** The sum of the history hashes of all workers, including those that have ended. */
  private long historyHashSum;

  /** Null if the enabled threads must be recomputed. */
  private @Nullable EnabledThreads enabledWorkers;

  private @Nullable SimThread runnableTrack;
  private @Nullable SimThread runnableScript;

  List<SimThread> threads() {
    return threads;
  }

  void invalidateCache() {
    enabledWorkers = null;
  }

  void addThread(SimThread thread) {
    historyHashSum +=
        thread.schedulingClass == SimThread.SchedulingClass.WORKER ? thread.historyHash : 0;
    threads.add(thread);
    invalidateCache();
  }

  /**
   * Terminates the threads of {@code runtime}. Those inside a continuation are unwound after the
   * run, with no effect on it.
   */
  void killThreads(SimRuntime runtime) {
    for (SimThread thread : List.copyOf(threads)) {
      if (thread.runtime == runtime) {
        thread.stopWaiting();
        threads.remove(thread);
        if (thread.carrier != null) {
          killedThreads.add(thread);
        }
      }
    }
    invalidateCache();
  }

  /** Returns the killed threads and then the live ones, and clears the list of the former. */
  List<SimThread> drainThreadsToUnwind() {
    var allThreads = new ArrayList<>(killedThreads);
    allThreads.addAll(threads);
    killedThreads.clear();
    return allThreads;
  }

  /** Whether a live or killed thread other than {@code running} is inside a continuation. */
  boolean hasOtherThreadOnCarrier(@Nullable SimThread running) {
    return !killedThreads.isEmpty()
        || threads.stream().anyMatch(thread -> thread != running && thread.carrier != null);
  }

  long historyHashSum() {
    return historyHashSum;
  }

  void updateHistoryHash(SimThread thread, long historyHash) {
    historyHashSum += historyHash - thread.historyHash;
    thread.historyHash = historyHash;
  }

  /**
   * Returns an empty string, or a suffix such as " #2" if a live thread is named {@code baseName}.
   */
  String findUnusedSuffix(String baseName) {
    String suffix = "";
    for (int instanceNumber = 2; findByName(baseName + suffix) != null; instanceNumber++) {
      suffix = " #" + instanceNumber;
    }
    return suffix;
  }

  private @Nullable SimThread findByName(String name) {
    for (SimThread thread : threads) {
      if (thread.name().equals(name)) {
        return thread;
      }
    }
    return null;
  }

  /**
   * Returns the enabled workers. Only the timer of a worker that is inside a continuation can fire
   * early, so periodic background tasks keep their schedule.
   */
  EnabledThreads getEnabledWorkers(Scheduler scheduler) {
    if (enabledWorkers == null) {
      var enabledThreads = new ArrayList<SimThread>();
      runnableTrack = null;
      runnableScript = null;
      int runnableCount = 0;
      for (SimThread thread : threads) {
        thread.ignoreSpuriousSignal(scheduler);
        boolean canRun = thread.canRun(scheduler.nowNanos());
        if (canRun && thread.schedulingClass == SimThread.SchedulingClass.WORKER) {
          enabledThreads.add(runnableCount++, thread);
        } else if (canRun && thread.schedulingClass == SimThread.SchedulingClass.SCRIPT) {
          runnableScript = thread;
        } else if (canRun) {
          runnableTrack = runnableTrack == null ? thread : runnableTrack;
        } else if (thread.carrier != null && thread.deadline != NodeRuntime.NO_DEADLINE) {
          enabledThreads.add(thread);
        }
      }
      enabledWorkers = new EnabledThreads(enabledThreads.toArray(new SimThread[0]), runnableCount);
    }
    return enabledWorkers;
  }

  /**
   * Returns a runnable track, which precedes the workers, or the script if no worker is runnable;
   * otherwise null. Must be called after {@link #getEnabledWorkers}.
   */
  @Nullable SimThread findRunnableNonWorker(EnabledThreads enabled) {
    return runnableTrack != null || enabled.runnableCount() > 0 ? runnableTrack : runnableScript;
  }

  long getNextDeadline() {
    long next = NodeRuntime.NO_DEADLINE;
    for (SimThread thread : threads) {
      next = Math.min(next, thread.deadline);
    }
    return next;
  }
}

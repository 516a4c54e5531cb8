package walsim.sim.runtime;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.Suspension;

/**
 * Runs simulated threads one at a time on carrier threads, in the order that a {@link
 * ThreadSelector} chooses.
 */
public final class Scheduler {
  /** Unwinds the stack of a thread that is inside a continuation when the run ends. */
  private static final class UnwindError extends Error {
    private static final long serialVersionUID = 1L;

    UnwindError() {
      super(null, null, false, false);
    }
  }

  private final CarrierThreadPool carriers;
  private final RunQueue queue = new RunQueue();
  private final Metrics metrics = new Metrics();
  private final ThreadSelector selector = new ThreadSelector(this, queue);
  private final ThreadEventPublisher events = new ThreadEventPublisher(this, selector);

  private int serialCounter;

  /** Null once the run is over or suspended. */
  private @Nullable SimThread runningThread;

  /** While positive, operations are not scheduling points and LWLock operations have no effect. */
  private int inspectionDepth = 1;

  private @Nullable Throwable failure;

  public Scheduler(CarrierThreadPool carriers) {
    this.carriers = carriers;
  }

  /**
   * Runs until {@link #stop} is called, and then unwinds every thread that is inside a
   * continuation.
   */
  public void run(SchedulingStrategy newStrategy) {
    assert runningThread == null : "the scheduler is already running " + runningThread;
    selector.strategy = newStrategy;
    selector.stopping = false;
    CarrierThreadPool.Carrier mainCarrier = carriers.beginRun(this::runOnCarrier);
    runningThread = selector.selectNextThread(null);
    while (runningThread != null) {
      runOnCarrier(mainCarrier);
    }
    List<SimThread> remainingThreads = queue.drainThreadsToUnwind();
    for (SimThread thread : remainingThreads) {
      if (thread.carrier != null) {
        mainCarrier.transferTo(thread.carrier);
      }
    }
    assert remainingThreads.stream().allMatch(thread -> thread.carrier == null)
        : "a thread kept its carrier after the run";
    selector.strategy = SchedulingStrategy.DEFAULT;
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
  }

  /**
   * Ends the run when the running continuation returns. The run can be resumed if no other thread
   * is inside a continuation.
   */
  public void stop() {
    selector.stopping = true;
  }

  /** Whether no thread other than the running one is inside a continuation. */
  public boolean isBetweenContinuations() {
    return !queue.hasOtherThreadOnCarrier(runningThread);
  }

  /**
   * Runs continuations on {@code currentCarrier} until the next thread is bound to another carrier.
   */
  private void runOnCarrier(CarrierThreadPool.Carrier currentCarrier) {
    SimThread thread = runningThread;
    while (thread != null && thread.carrier == null) {
      thread.carrier = currentCarrier;
      runContinuation(thread);
      thread.carrier = null;
      queue.invalidateCache();
      thread = runningThread == null ? null : selectNextOrRecordFailure();
      runningThread = thread;
    }
    inspectionDepth = 1;
    CarrierThreadPool.Carrier next =
        thread == null ? carriers.mainCarrier() : requireNonNull(thread.carrier);
    if (next != currentCarrier) {
      carriers.releaseCarrier(currentCarrier, next);
    }
  }

  private @Nullable SimThread selectNextOrRecordFailure() {
    try {
      return selector.selectNextThread(null);
    } catch (RuntimeException | Error e) {
      failure = e;
      return null;
    }
  }

  private void runContinuation(SimThread thread) {
    onResume(thread);
    try {
      do {
        Suspension suspension = thread.suspension;
        if (suspension != null) {
          var event = (SimConditionVariable) suspension.conditionVariable();
          int seenSignalCount = event.signalCount;
          if (!suspension.condition().getAsBoolean() && nowNanos() < suspension.deadline()) {
            thread.startWaiting(event, seenSignalCount, suspension.deadline());
            return;
          }
        }
        suspension = requireNonNull(thread.continuation).resume();
        thread.suspension = suspension;
        thread.continuation = suspension == null ? null : suspension.next();
      } while (thread.continuation != null
          && thread.schedulingClass != SimThread.SchedulingClass.SCRIPT);
      if (thread.continuation == null) {
        endThread(thread);
      }
    } catch (RuntimeException | Error e) {
      handleFailure(thread, e);
    }
  }

  private void handleFailure(SimThread thread, Throwable cause) {
    if (runningThread == null) {
      return;
    }
    events.reportEvent(cause);
    endThread(thread);
    inspectionDepth = 1;
    if (thread.schedulingClass != SimThread.SchedulingClass.WORKER
        || cause instanceof OutOfMemoryError
        || !thread.runtime.reportFailure(cause)) {
      failure = cause;
      selector.stopping = true;
    }
  }

  private void endThread(SimThread thread) {
    thread.continuation = null;
    queue.threads().remove(thread);
    selector.stopping |= thread.schedulingClass == SimThread.SchedulingClass.SCRIPT;
    if (thread.endEvent != null) {
      thread.endEvent.signal();
    }
  }

  /** Lets the strategy select a thread, and returns when {@code thread} is scheduled again. */
  private void yieldToScheduler(SimThread thread) {
    if (selector.listener != null
        && thread.schedulingClass == SimThread.SchedulingClass.WORKER
        && !thread.canRun(nowNanos())) {
      selector.listener.onBlock(thread);
    }
    SimThread next = selector.selectNextThread(thread);
    if (next != thread) {
      thread.adjustLockWaiterCount(1);
      runningThread = next;
      CarrierThreadPool.Carrier currentCarrier = requireNonNull(thread.carrier);
      CarrierThreadPool.Carrier nextCarrier =
          next == null
              ? carriers.mainCarrier()
              : next.carrier != null ? next.carrier : carriers.findIdleCarrier();
      if (nextCarrier != currentCarrier) {
        currentCarrier.transferTo(carriers.claimCarrier(nextCarrier));
      }
      if (runningThread == null) {
        inspectionDepth = 1;
        throw new UnwindError();
      }
      thread.adjustLockWaiterCount(-1);
    }
  }

  private void onResume(SimThread thread) {
    inspectionDepth = thread.schedulingClass == SimThread.SchedulingClass.WORKER ? 0 : 1;
    if (thread.event != null) {
      queue.invalidateCache();
    }
    thread.stopWaiting();
    if (thread.schedulingClass == SimThread.SchedulingClass.WORKER) {
      queue.updateHistoryHash(thread, HashMixer.mix(thread.historyHash, 0));
    }
  }

  /**
   * A scheduling point. Returns false during an inspection or outside a worker thread; an LWLock
   * operation must then have no effect.
   */
  boolean takeStep(Operation op, SharedObject target) {
    SimThread thread = runningThread;
    if (inspectionDepth > 0 || thread == null) {
      return false;
    }
    selector.countStep(thread);
    assert thread.carrier != null : thread + " takes a step without a carrier thread";
    thread.op = op;
    thread.target = target;
    if (!thread.canRun(nowNanos())) {
      queue.invalidateCache();
      yieldToScheduler(thread);
    } else if (isRacing()) {
      yieldToScheduler(thread);
    }
    assert runningThread == thread : thread + " continues while " + runningThread + " is scheduled";
    inspectionDepth = 0;
    if (selector.listener != null) {
      selector.listener.onStep(thread, target);
    }
    thread.op = Operation.RESUME;
    thread.target = null;
    queue.updateHistoryHash(
        thread,
        target.recordAccess(
            op, op == Operation.GLOBAL ? queue.historyHashSum() : thread.historyHash));
    return true;
  }

  /**
   * Blocks until the signal count of {@code event} differs from {@code seenSignalCount}, or until
   * {@code deadline}.
   */
  void block(SimConditionVariable event, int seenSignalCount, long deadline) {
    SimThread thread = runningThread;
    if (thread == null) {
      throw new UnwindError();
    }
    thread.startWaiting(event, seenSignalCount, deadline);
    suspend(thread);
  }

  /** Suspends the running thread until {@link Breakpoints#release}. */
  void suspendAtBreakpoint(InjectionPoint point) {
    SimThread thread = requireNonNull(runningThread);
    thread.breakpoint = point;
    suspend(thread);
  }

  private void suspend(SimThread thread) {
    queue.invalidateCache();
    yieldToScheduler(thread);
    onResume(thread);
  }

  /**
   * Describes the breakpoint or LWLock that blocks a thread with {@code baseName}. Empty for a wait
   * on a condition variable.
   */
  public Optional<String> getBlockReason(String baseName) {
    return queue.threads().stream()
        .filter(thread -> thread.baseName().equals(baseName))
        .flatMap(thread -> getBlockReason(thread).stream())
        .findFirst();
  }

  RunQueue runQueue() {
    return queue;
  }

  public Optional<String> getBlockReason(SimThread thread) {
    return thread.getBlockReason(nowNanos());
  }

  /** Null once the run is over or suspended. */
  @Nullable SimThread runningThread() {
    return runningThread;
  }

  /** Runs {@code inspection} without scheduling points. It must not block. */
  public <T> T inspect(Supplier<T> inspection) {
    inspectionDepth++;
    try {
      return inspection.get();
    } finally {
      inspectionDepth--;
    }
  }

  public ThreadEventPublisher events() {
    return events;
  }

  public void setListener(SchedulerListener newListener) {
    selector.listener = newListener;
  }

  @Nullable SimThread getSteppingThread() {
    return inspectionDepth == 0 ? runningThread : null;
  }

  public void setRacing(boolean race) {
    selector.setRacing(race);
  }

  public boolean isRacing() {
    return selector.isRacing();
  }

  /** Whether a timer has fired while a thread was still runnable. */
  public boolean hasFiredEarly() {
    return selector.hasFiredEarly();
  }

  public Metrics metrics() {
    return metrics;
  }

  public long nowNanos() {
    return selector.nowNanos();
  }

  /**
   * Returns the virtual time and adds it to the thread's history hash, because later steps may
   * depend on it.
   */
  long readClock() {
    SimThread thread = getSteppingThread();
    if (thread != null) {
      queue.updateHistoryHash(thread, HashMixer.mix(thread.historyHash, nowNanos()));
    }
    return nowNanos();
  }

  int allocateSerial() {
    return serialCounter++;
  }
}

package walsim.explore;

import static walsim.explore.PreemptionFilter.hashToRange;

import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Action;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.HashMixer;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/**
 * Preempts frequently at the steps that a {@link PreemptionFilter} selects, and at no others. In a
 * long run, uniformly distributed preemptions would rarely fall into the same critical section. The
 * runnable thread with the highest priority runs.
 *
 * <p>Each decision is a hash of the thread's current statement or WAL record, and of its step count
 * since then. Most decisions therefore stay the same when the shrinker removes steps from the
 * scenario.
 */
final class FilteredPreemptionStrategy extends SearchStrategy {

  /** How threads that have not been preempted are prioritized. */
  private enum Order {
    /** Each statement of a client interleaves at a different position. */
    FIFO,
    RANDOM,
    /**
     * Sessions run only while the other threads are blocked or preempted. A track's few statements
     * then fall inside the critical sections of a long operation, and not before it.
     */
    SESSIONS_LAST,
    /** The nodes' processes run first, and then one track at a time. */
    ONE_TRACK
  }

  private static final List<Order> SHORT_DELAY_ORDERS =
      List.of(
          Order.RANDOM, Order.FIFO, Order.SESSIONS_LAST, Order.SESSIONS_LAST, Order.SESSIONS_LAST);
  private static final List<Order> LONG_DELAY_ORDERS =
      List.of(
          Order.FIFO, Order.ONE_TRACK, Order.ONE_TRACK, Order.SESSIONS_LAST, Order.SESSIONS_LAST);

  /** The position and priority of one thread. */
  private static final class ThreadState {
    long contextHash;
    long priority;
    int stepCount;

    /** The group bits of the exclusive LWLocks released during the statement or WAL record. */
    long releasedGroups;

    boolean isIncluded;

    /** Whether the rest of the current action runs without preemption. */
    boolean isExempt;

    /** Whether the thread has the highest priority, except while it is preempted. */
    boolean precedesSessions;

    /**
     * The preemption period of an injection point or record that directly precedes the next step.
     */
    int sitePeriod = PreemptionFilter.NEVER;
  }

  private static final long LONG_DELAY_PENALTY = 1L << Integer.SIZE;

  private final long seed;
  private final @Nullable Set<Long> allowedPreemptions;
  private final Set<Long> performedPreemptions = new LinkedHashSet<>();
  private final IdentityHashMap<SimThread, ThreadState> threadStates = new IdentityHashMap<>();

  private final PreemptionFilter filter;

  private final Order order;

  /** Caches one entry of {@link #threadStates}, because most steps are of the same thread. */
  private @Nullable SimThread lastThread;

  private @Nullable ThreadState lastState;

  /** The one preempted thread that has not continued yet, if only one may be delayed. */
  private @Nullable SimThread delayedThread;

  private int demotionCount;

  FilteredPreemptionStrategy(long seed) {
    this(seed, null);
  }

  private FilteredPreemptionStrategy(long seed, @Nullable Set<Long> allowedPreemptions) {
    this.seed = seed;
    this.allowedPreemptions = allowedPreemptions;
    this.filter = new PreemptionFilter(seed);
    List<Order> orders = filter.hasLongDelays() ? LONG_DELAY_ORDERS : SHORT_DELAY_ORDERS;
    this.order = orders.get(hashToRange(seed, 0, orders.size()));
  }

  @Override
  FilteredPreemptionStrategy createReplica() {
    return new FilteredPreemptionStrategy(seed, allowedPreemptions);
  }

  /** Returns a strategy with the same seed that performs only the given {@code preemptions}. */
  FilteredPreemptionStrategy withOnlyPreemptions(Collection<Long> preemptions) {
    return new FilteredPreemptionStrategy(seed, Set.copyOf(preemptions));
  }

  /** After the run, returns the decision hash of each preemption. */
  List<Long> getPreemptions() {
    return List.copyOf(performedPreemptions);
  }

  @Override
  int selectThread(int step, EnabledThreads enabled, int runningIndex, long state) {
    if (runningIndex >= 0) {
      SimThread thread = enabled.threads()[runningIndex];
      ThreadState threadState = getThreadState(thread);
      int period = takePreemptionPeriod(thread, threadState);
      if (period == PreemptionFilter.NEVER) {
        return runningIndex;
      }
      long decision = HashMixer.mix(threadState.contextHash, ++threadState.stepCount);
      if (enabled.threads().length == 1
          || enabled.indexOf(delayedThread) >= 0
          || hashToRange(decision, 0, period) != 0
          || (allowedPreemptions != null && !allowedPreemptions.contains(decision))) {
        return runningIndex;
      }
      performedPreemptions.add(decision);
      threadState.isExempt =
          thread.type() == SimThread.Type.SESSION && filter.preemptsSessionsOnce();
      // The thread gets the lowest priority, sometimes also below threads that start later.
      boolean isLong =
          filter.hasLongDelays() && (filter.delaysOneThread() || hashToRange(decision, 3, 4) > 0);
      threadState.priority = - ++demotionCount - (isLong ? LONG_DELAY_PENALTY : 0);
      delayedThread = filter.delaysOneThread() ? thread : null;
      int timerCount = enabled.threads().length - enabled.runnableCount();
      if (timerCount > 0 && hashToRange(decision, 1, 8) == 0) {
        return enabled.runnableCount() + hashToRange(decision, 2, timerCount);
      }
    }
    return selectHighestPriority(enabled);
  }

  private int selectHighestPriority(EnabledThreads enabled) {
    int bestIndex = 0;
    ThreadState best = getThreadState(enabled.threads()[0]);
    for (int i = 1; i < enabled.runnableCount(); i++) {
      ThreadState candidate = getThreadState(enabled.threads()[i]);
      if (candidate.priority > best.priority) {
        bestIndex = i;
        best = candidate;
      }
    }
    if (enabled.threads()[bestIndex] == delayedThread) {
      delayedThread = null;
    }
    if (best.precedesSessions) {
      best.priority = Long.MAX_VALUE;
    }
    return bestIndex;
  }

  @Override
  public void onEvent(SimThread thread, ThreadEvent event) {
    ThreadState state = getThreadState(thread);
    switch (event) {
      case ThreadEvent.PointReached(InjectionPoint point) ->
          state.sitePeriod = filter.getPreemptionPeriod(point);
      case ThreadEvent.RedoStarted redo -> {
        state.sitePeriod = filter.getPreemptionPeriod(redo.kind());
        resetContext(thread, state, redo.kind().toString().hashCode());
      }
      case ThreadEvent.ActionStarted(Action action) ->
          resetContext(thread, state, action.toString().hashCode());
      case ThreadEvent.ActionFinished _, ThreadEvent.Failed _ -> {}
    }
  }

  /** {@code workHash} identifies the statement or WAL record, and is the same in every JVM. */
  private void resetContext(SimThread thread, ThreadState state, int workHash) {
    state.contextHash = HashMixer.mix(HashMixer.mix(seed, thread.id()), workHash);
    state.stepCount = 0;
    state.isExempt = false;
    state.releasedGroups = 0;
  }

  private ThreadState getThreadState(SimThread thread) {
    ThreadState state = lastState;
    if (state == null || thread != lastThread) {
      state = threadStates.computeIfAbsent(thread, this::createThreadState);
      lastThread = thread;
      lastState = state;
    }
    return state;
  }

  private ThreadState createThreadState(SimThread thread) {
    var state = new ThreadState();
    state.isIncluded = filter.includes(thread);
    state.contextHash = HashMixer.mix(seed, thread.id());
    state.precedesSessions =
        switch (order) {
          case FIFO, RANDOM -> false;
          case SESSIONS_LAST -> thread.type() != SimThread.Type.SESSION;
          case ONE_TRACK -> thread.type().isNodeProcess();
        };
    state.priority =
        state.precedesSessions
            ? Long.MAX_VALUE
            : order == Order.RANDOM || order == Order.ONE_TRACK
                ? state.contextHash >>> 1
                : - ++demotionCount;
    return state;
  }

  private int takePreemptionPeriod(SimThread thread, ThreadState threadState) {
    int sitePeriod = threadState.sitePeriod;
    threadState.sitePeriod = PreemptionFilter.NEVER;
    SharedObject target = thread.target();
    if (!threadState.isIncluded || threadState.isExempt || target == null) {
      return PreemptionFilter.NEVER;
    }
    if (thread.op() == Operation.UNLOCK) {
      threadState.releasedGroups |= filter.getGroupBit(target);
    }
    return sitePeriod != PreemptionFilter.NEVER || thread.op().isRelease()
        ? sitePeriod
        : filter.getPreemptionPeriod(target, threadState.releasedGroups);
  }
}

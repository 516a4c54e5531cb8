package walsim.sim.runtime;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.Suspension;

/** A simulated thread. It needs a carrier thread only while it is inside a continuation. */
public final class SimThread {
  /** Determines when a thread is scheduled. */
  enum SchedulingClass {
    /** A track of a race. It runs as soon as it is runnable, without scheduling points. */
    TRACK,
    /** A session, a node's process or an operator. The strategy schedules each of its steps. */
    WORKER,
    /**
     * The scenario's main script. It runs only when no other thread is runnable, without scheduling
     * points.
     */
    SCRIPT
  }

  /** The function of a thread in the simulated cluster. */
  public enum Type {
    /** Executes a client's statements on a node. */
    SESSION,
    /** A node's startup process, which replays WAL. */
    STARTUP_PROCESS,
    /** Any other process of a node. */
    BACKGROUND_PROCESS,
    /** Executes a node command, such as a restart, from outside the node. */
    OPERATOR,
    /** Any other thread outside the nodes, such as the scenario's script. */
    HARNESS;

    public boolean isNodeProcess() {
      return this == STARTUP_PROCESS || this == BACKGROUND_PROCESS;
    }
  }

  final SimRuntime runtime;
  final SchedulingClass schedulingClass;
  private final Type type;
  private final String baseName;
  private final String localName;
  private final String name;
  private final long id;

  /** A hash of the thread's steps, and of the histories of the objects that they accessed. */
  long historyHash;

  /** The continuation that runs when {@link #suspension} ends. Null after the thread has ended. */
  @Nullable Continuation continuation;

  @Nullable Suspension suspension;

  /** Null between continuations. */
  CarrierThreadPool.@Nullable Carrier carrier;

  Operation op = Operation.RESUME;
  @Nullable SharedObject target;

  /** The condition variable that the thread waits on, or null if it is not waiting. */
  @Nullable SimConditionVariable event;

  int seenSignalCount;
  private int evaluatedSignalCount;
  long deadline = NodeRuntime.NO_DEADLINE;

  /** The injection point at which a breakpoint has suspended the thread, or null. */
  @Nullable InjectionPoint breakpoint;

  /** Signalled when the thread ends. */
  @Nullable SimConditionVariable endEvent;

  /** {@code suffix}, such as " #2", distinguishes live threads with the same {@code localName}. */
  SimThread(
      SimRuntime runtime,
      SchedulingClass schedulingClass,
      Type type,
      String localName,
      String suffix,
      long parentHistoryHash,
      Continuation continuation) {
    this.runtime = runtime;
    this.schedulingClass = schedulingClass;
    this.type = type;
    this.baseName = runtime.qualifyName(type, localName);
    this.localName = localName + suffix;
    this.name = baseName + suffix;
    this.id = HashMixer.of(name);
    this.historyHash = HashMixer.mix(parentHistoryHash, id);
    this.continuation = continuation;
  }

  boolean canRun(long now) {
    if (breakpoint != null) {
      return false;
    }
    if (event != null) {
      return event.signalCount != seenSignalCount || now >= deadline;
    }
    return target == null || op == Operation.TRY_LOCK || target.canProceed(op);
  }

  /**
   * Keeps a suspended thread waiting if a signal leaves its condition false. A spurious wake-up
   * would have no effect, but would multiply the number of schedules.
   */
  void ignoreSpuriousSignal(Scheduler scheduler) {
    Suspension wait = suspension;
    if (event != null
        && event.signalCount != seenSignalCount
        && event.signalCount != evaluatedSignalCount
        && carrier == null
        && wait != null) {
      evaluatedSignalCount = event.signalCount;
      seenSignalCount =
          scheduler.inspect(wait.condition()::getAsBoolean)
              ? seenSignalCount
              : evaluatedSignalCount;
    }
  }

  void startWaiting(SimConditionVariable conditionVariable, int signalCount, long deadlineNanos) {
    assert event == null : name + " already waits on a condition variable";
    op = Operation.RESUME;
    target = null;
    event = conditionVariable;
    seenSignalCount = signalCount;
    evaluatedSignalCount = signalCount;
    deadline = deadlineNanos;
    conditionVariable.waiterCount++;
  }

  /** Adds {@code delta} to the waiter count of the LWLock that the next step accesses, if any. */
  void adjustLockWaiterCount(int delta) {
    if (target instanceof SimLWLock lock) {
      lock.waiterCount += delta;
      assert lock.waiterCount >= 0 : "negative waiter count of LWLock " + lock;
    }
  }

  Optional<String> getBlockReason(long nowNanos) {
    if (breakpoint != null) {
      return Optional.of("at " + breakpoint.label());
    }
    return target == null || canRun(nowNanos)
        ? Optional.empty()
        : Optional.of("for the LWLock of " + target);
  }

  void stopWaiting() {
    if (event != null) {
      assert event.waiterCount > 0 : name + " is not counted as a waiter";
      event.waiterCount--;
    }
    event = null;
    deadline = NodeRuntime.NO_DEADLINE;
  }

  /** Returns the name, which is unique among live threads. */
  public String name() {
    return name;
  }

  /** Returns {@link #name} without a suffix such as " #2". */
  String baseName() {
    return baseName;
  }

  /** Returns {@link #name} without the node's prefix. */
  public String localName() {
    return localName;
  }

  public Type type() {
    return type;
  }

  public boolean isOnNode(String nodeName) {
    return runtime.prefix().equals(SimRuntime.toPrefix(nodeName));
  }

  /**
   * Returns the prefix of the thread's node, also for a session, or an empty string outside the
   * nodes.
   */
  public String getNodePrefix() {
    return runtime.prefix();
  }

  /** Returns a hash of {@link #name}. */
  public long id() {
    return id;
  }

  /** Returns the operation of the next step. */
  public Operation op() {
    return op;
  }

  /** Returns the object that the next step accesses, or null for {@link Operation#RESUME}. */
  public @Nullable SharedObject target() {
    return target;
  }

  @Override
  public String toString() {
    return name;
  }
}

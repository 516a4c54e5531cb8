package walsim.sim.runtime;

import java.time.Instant;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.engine.runtime.ThreadHandle;

/** The runtime of one incarnation of a node, or of the threads outside the nodes. */
public final class SimRuntime implements NodeRuntime {
  private static final Instant EPOCH = Instant.ofEpochSecond(1_800_000_000);

  private final Scheduler scheduler;
  private final Breakpoints breakpoints;
  private final long seed;
  private final String prefix;
  private final SimThread.SchedulingClass schedulingClass;
  private final ConditionVariable remoteActivityEvent;
  private final @Nullable Consumer<Throwable> onFailure;
  private @Nullable Consumer<InjectionPoint> pointListener;

  private SimRuntime(
      Scheduler scheduler,
      Breakpoints breakpoints,
      long seed,
      String prefix,
      SimThread.SchedulingClass schedulingClass,
      ConditionVariable remoteActivityEvent,
      @Nullable Consumer<Throwable> onFailure) {
    this.scheduler = scheduler;
    this.breakpoints = breakpoints;
    this.seed = seed;
    this.prefix = prefix;
    this.schedulingClass = schedulingClass;
    this.remoteActivityEvent = remoteActivityEvent;
    this.onFailure = onFailure;
  }

  /**
   * Creates the runtime of the threads outside the nodes. An exception in one of them aborts the
   * run.
   */
  public SimRuntime(Scheduler scheduler, Breakpoints breakpoints, long seed) {
    this(
        scheduler,
        breakpoints,
        seed,
        "",
        SimThread.SchedulingClass.WORKER,
        new SimConditionVariable(scheduler),
        null);
  }

  /**
   * Creates a node's runtime. {@code failureHandler} receives each uncaught exception of the node's
   * threads, and runs without scheduling points.
   */
  public SimRuntime forNode(
      String name, ConditionVariable nodeActivityEvent, Consumer<Throwable> failureHandler) {
    return new SimRuntime(
        scheduler,
        breakpoints,
        seed,
        toPrefix(name),
        SimThread.SchedulingClass.WORKER,
        nodeActivityEvent,
        failureHandler);
  }

  /**
   * Creates the runtime of a scenario's tracks, which have no scheduling points and run before any
   * worker.
   */
  public SimRuntime forTracks() {
    return new SimRuntime(
        scheduler,
        breakpoints,
        seed,
        "",
        SimThread.SchedulingClass.TRACK,
        remoteActivityEvent,
        null);
  }

  /**
   * Starts the script thread. It runs when no other thread is runnable, and the run ends when it
   * ends.
   */
  public void startScript(Continuation script) {
    startThread(SimThread.SchedulingClass.SCRIPT, SimThread.Type.HARNESS, "script", script);
  }

  /** Starts a session's thread. Its name has no node prefix, but it terminates with the node. */
  public void startSession(String name, Continuation continuation) {
    startThread(schedulingClass, SimThread.Type.SESSION, name, continuation);
  }

  /** Starts the startup process of this runtime's node. */
  public void startStartupProcess(Continuation continuation) {
    startThread(schedulingClass, SimThread.Type.STARTUP_PROCESS, "startup", continuation);
  }

  /** Starts a thread that executes a node command on {@code nodeName}. */
  public void startOperator(String nodeName, Continuation continuation) {
    startThread(schedulingClass, SimThread.Type.OPERATOR, "operator of " + nodeName, continuation);
  }

  static String toPrefix(String nodeName) {
    return nodeName + "/";
  }

  /** Only the processes of a node have its prefix. Saved schedules contain these names. */
  String qualifyName(SimThread.Type type, String localName) {
    return type.isNodeProcess() ? prefix + localName : localName;
  }

  private SimThread startThread(String name, Continuation continuation) {
    SimThread.Type type =
        onFailure == null ? SimThread.Type.HARNESS : SimThread.Type.BACKGROUND_PROCESS;
    return startThread(schedulingClass, type, name, continuation);
  }

  private SimThread startThread(
      SimThread.SchedulingClass threadClass,
      SimThread.Type type,
      String name,
      Continuation continuation) {
    RunQueue queue = scheduler.runQueue();
    SimThread parent = scheduler.runningThread();
    String suffix = queue.findUnusedSuffix(qualifyName(type, name));
    long historyHash = parent == null ? 0 : parent.historyHash;
    var thread = new SimThread(this, threadClass, type, name, suffix, historyHash, continuation);
    queue.addThread(thread);
    return thread;
  }

  /** Terminates all threads of this runtime without running their cleanup code. */
  public void kill() {
    scheduler.runQueue().killThreads(this);
  }

  /** Takes a step that is dependent on every step of every other thread. */
  public void takeGlobalStep(String name) {
    scheduler.takeStep(
        Operation.GLOBAL, new SharedObject(scheduler, SharedObject.Category.GLOBAL_EVENT, name));
  }

  /** Passes {@code cause} to the failure handler. Returns false if there is none. */
  boolean reportFailure(Throwable cause) {
    if (onFailure != null) {
      onFailure.accept(cause);
    }
    return onFailure != null;
  }

  String prefix() {
    return prefix;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  @Override
  public LWLock createLWLock(Object name) {
    return new SimLWLock(scheduler, name);
  }

  @Override
  public ConditionVariable createConditionVariable() {
    return new SimConditionVariable(scheduler);
  }

  @Override
  public ConditionVariable remoteActivityEvent() {
    return remoteActivityEvent;
  }

  @Override
  public SharedLong createSharedLong(long initial) {
    return new SimSharedLong(scheduler, initial);
  }

  @Override
  public SharedLong createSharedLong(Object name, long initial) {
    return new SimSharedLong(scheduler, name, initial);
  }

  @Override
  public <T> SharedReference<T> createSharedReference() {
    return new SimSharedReference<>(scheduler);
  }

  @Override
  public long nanoTime() {
    return scheduler.readClock();
  }

  @Override
  public Instant now() {
    return EPOCH.plusNanos(scheduler.nowNanos());
  }

  @Override
  public void sleep(long nanos) {
    createConditionVariable().await(() -> false, computeDeadline(nanos));
  }

  @Override
  public ThreadHandle spawn(String name, Runnable body) {
    return spawnResumable(
        name,
        () -> {
          body.run();
          return null;
        });
  }

  @Override
  public ThreadHandle spawnResumable(String name, Continuation continuation) {
    return createHandle(startThread(name, continuation));
  }

  @Override
  public ThreadHandle spawnResumable(String name, Suspension first) {
    SimThread thread = startThread(name, first.next());
    var event = (SimConditionVariable) first.conditionVariable();
    thread.suspension = first;
    thread.startWaiting(event, event.signalCount - 1, first.deadline());
    return createHandle(thread);
  }

  private ThreadHandle createHandle(SimThread thread) {
    return () -> {
      var ended = new SimConditionVariable(scheduler);
      thread.endEvent = ended;
      ended.await(() -> thread.continuation == null);
    };
  }

  @Override
  public RandomGenerator createRandom(String name) {
    return new SplittableRandom(HashMixer.mix(seed, HashMixer.of(prefix + name)));
  }

  /** {@code listener} runs on each thread of this runtime that reaches an injection point. */
  public void setPointListener(Consumer<InjectionPoint> listener) {
    pointListener = listener;
  }

  /**
   * {@code listener} runs after a startup process has released {@code lock} from exclusive mode.
   */
  public void setStartupReleaseListener(LWLock lock, Runnable listener) {
    ((SimLWLock) lock).startupReleaseListener = listener;
  }

  @Override
  public void reachInjectionPoint(InjectionPoint point) {
    SimThread thread = scheduler.getSteppingThread();
    if (thread != null) {
      scheduler.metrics().countPoint(point);
      scheduler.events().reportEvent(point);
      if (pointListener != null) {
        pointListener.accept(point);
      }
      breakpoints.onPointReached(thread, point);
    }
  }
}

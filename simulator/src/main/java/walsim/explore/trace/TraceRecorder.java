package walsim.explore.trace;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.sim.NodeSnapshot;
import walsim.sim.Simulation;
import walsim.sim.SimulationInspector;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SchedulerListener;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;
import walsim.wal.RecordKind;

/** Records the events of one simulated run as a {@link Trace}. */
public final class TraceRecorder implements SchedulerListener {
  public enum Scope {
    /** Every thread switch, event and access up to the violation, without node states. */
    ACCESSES,
    /**
     * Up to {@link #MAX_WHOLE_RUN_ENTRIES} entries with node states. Outside races, unless a
     * breakpoint is set, these are only statements, waits, state changes, and the WAL records that
     * cause those or conflicts.
     */
    WHOLE_RUN
  }

  private static final int MAX_WHOLE_RUN_ENTRIES = 20_000;

  /**
   * With the scope {@link Scope#ACCESSES}, the number of the latest accesses outside races that are
   * kept.
   */
  private static final int MAX_SEQUENTIAL_ACCESSES = 50_000;

  private final Simulation simulation;
  private final SimulationInspector inspector;
  private final Scope scope;
  private final HeldLWLocks heldLocks = new HeldLWLocks();
  private final StateChangeDetector stateChanges;

  /** For each thread, the start of its current redo, if that has no entry yet. */
  private final Map<SimThread, ThreadEvent.RedoStarted> unrecordedRedos = new HashMap<>();

  private final Map<String, String> waitReasons = new HashMap<>();
  private final Map<SimThread, RecordKind> redoKinds = new HashMap<>();

  /** For each thread that waits on a condition variable, the entry of that wait. */
  private final Map<SimThread, TraceEntry> conditionWaits = new HashMap<>();

  private final Deque<TraceEntry> entries = new ArrayDeque<>();
  private final Map<Integer, List<NodeSnapshot>> nodeStates = new HashMap<>();
  private final Set<Integer> zeroDurationWaits = new HashSet<>();
  private @Nullable SimThread lastThread;
  private int nextSequenceNumber;
  private int sequentialAccessCount;
  private int violationSequenceNumber = Trace.NO_VIOLATION;

  private TraceRecorder(Simulation simulation, Scope scope) {
    this.simulation = simulation;
    this.inspector = simulation.createInspector();
    this.scope = scope;
    this.stateChanges = new StateChangeDetector(inspector);
  }

  /** Runs {@code scenario} once from its start. Recording does not change the run. */
  public static TracedRun recordRun(
      Scenario scenario, long seed, SchedulingStrategy strategy, Scope scope) {
    try (var carriers = new CarrierThreadPool()) {
      var simulation = new Simulation(scenario, seed, carriers);
      var recorder = new TraceRecorder(simulation, scope);
      recorder.inspector.setListener(recorder);
      Transcript transcript = simulation.run(strategy);
      return new TracedRun(transcript, recorder.buildTrace());
    }
  }

  @Override
  public void onStep(SimThread thread, SharedObject target) {
    observeThread(thread);
    endWait(thread);
    // Shared state changes under an exclusive LWLock, and is consistent when that is released.
    if (thread.op() == Operation.UNLOCK
        && target.category() == SharedObject.Category.NAMED_LWLOCK) {
      recordStateChanges(thread);
    }
    boolean isRecorded =
        isRecordingSteps()
            && !target.category().isInternal()
            && (inspector.isRacing() || scope == Scope.WHOLE_RUN || !thread.op().isRelease());
    if (isRecorded) {
      completeLastEntry();
    }
    heldLocks.recordStep(thread, target);
    if (isRecorded) {
      addEntry(thread, new TraceEvent.Accessed(Access.of(thread.op(), target)));
      limitSequentialAccesses();
    }
  }

  /**
   * Discards the older half of the accesses outside races when there are twice as many as are kept.
   */
  private void limitSequentialAccesses() {
    if (scope == Scope.ACCESSES
        && !inspector.isRacing()
        && ++sequentialAccessCount == 2 * MAX_SEQUENTIAL_ACCESSES) {
      for (Iterator<TraceEntry> oldest = entries.iterator();
          sequentialAccessCount > MAX_SEQUENTIAL_ACCESSES; ) {
        TraceEntry entry = oldest.next();
        if (!entry.isInRace() && entry.event() instanceof TraceEvent.Accessed) {
          oldest.remove();
          sequentialAccessCount--;
        }
      }
    }
  }

  /** After a thread switch, records what the previous thread changed since its last step. */
  private void observeThread(SimThread thread) {
    if (lastThread != null && !lastThread.equals(thread)) {
      recordStateChanges(lastThread);
    }
    lastThread = thread;
  }

  private void recordStateChanges(SimThread thread) {
    List<TraceEvent.StateChange> changes = stateChanges.detectChanges(thread);
    for (TraceEvent.StateChange change : changes) {
      if (change instanceof TraceEvent.Logged) {
        unrecordedRedos.remove(thread);
      }
      recordCurrentRedo(thread);
      List<NodeSnapshot> previousNodes =
          nodeStates.get(addEntry(thread, change).sequenceNumber() - 1);
      // Nothing has run since the previous entry was completed.
      if (previousNodes != null) {
        nodeStates.putIfAbsent(entries.getLast().sequenceNumber(), previousNodes);
      }
    }
  }

  /** Adds the entry of the WAL record that {@code thread} is replaying, unless it has one. */
  private void recordCurrentRedo(SimThread thread) {
    ThreadEvent.RedoStarted redo = unrecordedRedos.remove(thread);
    if (redo != null) {
      addEntry(thread, new TraceEvent.Reported(redo));
    }
  }

  @Override
  public void onBlock(SimThread thread) {
    observeThread(thread);
    recordStateChanges(thread);
    String reason = inspector.findWaitReason(thread).orElse(null);
    // A background process without a wait reason is idle.
    if (reason == null && thread.type() == SimThread.Type.BACKGROUND_PROCESS) {
      return;
    }
    endWait(thread);
    recordCurrentRedo(thread);
    if (reason != null) {
      waitReasons.put(thread.name(), reason);
    }
    TraceEntry entry = addEntry(thread, new TraceEvent.Blocked(reason));
    if (reason == null) {
      conditionWaits.put(thread, entry);
    }
  }

  @Override
  public void onPreemption(SimThread thread) {
    observeThread(thread);
    recordStateChanges(thread);
    SharedObject target = thread.target();
    addEntry(
        thread,
        new TraceEvent.Preempted(
            target == null ? null : Access.of(thread.op(), target), redoKinds.get(thread)));
  }

  @Override
  public void onSwitch(SimThread thread, boolean timerFiredEarly) {
    observeThread(thread);
    if (scope == Scope.ACCESSES) {
      addEntry(thread, new TraceEvent.Scheduled(timerFiredEarly));
    }
  }

  @Override
  public void onEvent(SimThread thread, ThreadEvent event) {
    observeThread(thread);
    endWait(thread);
    recordStateChanges(thread);
    if (event instanceof ThreadEvent.RedoStarted redo) {
      if (inspector.isRacing()) {
        redoKinds.put(thread, redo.kind());
      }
      unrecordedRedos.put(thread, redo);
    }
    if (isRecordingSteps() || !RoutineEvents.isRoutine(event)) {
      recordCurrentRedo(thread);
      if (!(event instanceof ThreadEvent.RedoStarted)) {
        addEntry(thread, new TraceEvent.Reported(event));
      }
    }
  }

  private boolean isRecordingSteps() {
    return scope == Scope.ACCESSES || inspector.isRacing() || inspector.hasBreakpoints();
  }

  private void endWait(SimThread thread) {
    waitReasons.remove(thread.name());
    TraceEntry wait = conditionWaits.remove(thread);
    if (wait != null && wait.nanos() == inspector.nanos()) {
      zeroDurationWaits.add(wait.sequenceNumber());
    }
  }

  /**
   * At the entry limit, discards the oldest entry before a violation, and the new entry after one.
   */
  private TraceEntry addEntry(SimThread thread, TraceEvent event) {
    completeLastEntry();
    var entry =
        new TraceEntry(
            nextSequenceNumber++,
            thread,
            event,
            inspector.nanos(),
            inspector.isRacing(),
            inspector.hasBreakpoints(),
            heldLocks.copyByThreadName(),
            Map.copyOf(waitReasons));
    if (scope == Scope.WHOLE_RUN && entries.size() == MAX_WHOLE_RUN_ENTRIES) {
      if (violationSequenceNumber != Trace.NO_VIOLATION) {
        return entry;
      }
      int oldest = entries.removeFirst().sequenceNumber();
      nodeStates.remove(oldest);
      zeroDurationWaits.remove(oldest);
    }
    entries.add(entry);
    return entry;
  }

  /** Records the effects of the last entry's step: the node states, and whether a check failed. */
  private void completeLastEntry() {
    if (scope == Scope.WHOLE_RUN && !entries.isEmpty()) {
      nodeStates.computeIfAbsent(
          entries.getLast().sequenceNumber(), _ -> inspector.captureNodes(heldLocks::findHolders));
    }
    if (violationSequenceNumber == Trace.NO_VIOLATION && simulation.hasFailedCheck()) {
      violationSequenceNumber = nextSequenceNumber;
    }
  }

  private Trace buildTrace() {
    completeLastEntry();
    return new Trace(
        List.copyOf(entries),
        nodeStates,
        zeroDurationWaits,
        violationSequenceNumber,
        simulation::resolveRelationNames);
  }
}

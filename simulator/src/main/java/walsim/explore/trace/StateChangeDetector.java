package walsim.explore.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import walsim.engine.lock.LockManager;
import walsim.explore.trace.TraceEvent.LockChange;
import walsim.explore.trace.TraceEvent.StateChange;
import walsim.sim.SimulationInspector;
import walsim.sim.SimulationInspector.TracedState;
import walsim.sim.runtime.SimThread;
import walsim.standby.StandbyState;

/**
 * Finds what a thread has changed on its node, by comparing the node's state with that at the last
 * call. The engine reports nothing for it, so a run without a trace pays nothing.
 */
final class StateChangeDetector {
  /** The last observed state of one incarnation of a node. */
  private static final class Observation {
    LockManager.Status locks = new LockManager.Status(List.of(), List.of());
    List<Integer> runningXids = List.of();
    StandbyState standbyState;

    Observation(StandbyState standbyState) {
      this.standbyState = standbyState;
    }
  }

  private final SimulationInspector inspector;
  private final Map<Object, Observation> observationsByIncarnation = new HashMap<>();
  private final Map<String, Integer> logLengthsByNode = new HashMap<>();

  StateChangeDetector(SimulationInspector inspector) {
    this.inspector = inspector;
  }

  /** Must be called before another thread can change the node of {@code thread}. */
  List<StateChange> detectChanges(SimThread thread) {
    TracedState state = inspector.readTracedState(thread);
    if (state == null) {
      return List.of();
    }
    Observation last =
        observationsByIncarnation.computeIfAbsent(
            state.incarnation(), _ -> new Observation(state.standbyState()));
    var changes = new ArrayList<StateChange>();
    if (!state.locks().equals(last.locks)) {
      addLockChanges(thread, last.locks, state.locks(), changes);
      last.locks = state.locks();
    }
    List<Integer> runningXids = state.runningXids();
    if (runningXids != null
        && (!runningXids.equals(last.runningXids) || state.standbyState() != last.standbyState)) {
      changes.add(new TraceEvent.RunningXidsChanged(runningXids));
      last.runningXids = runningXids;
      last.standbyState = state.standbyState();
    }
    List<String> log = state.logLines();
    if (thread.type() == SimThread.Type.STARTUP_PROCESS) {
      log.subList(logLengthsByNode.getOrDefault(thread.getNodePrefix(), 0), log.size()).stream()
          // During a shutdown, the startup thread also reports the errors of sessions.
          .filter(line -> line.startsWith("LOG:"))
          .forEach(line -> changes.add(new TraceEvent.Logged(line)));
    }
    logLengthsByNode.put(thread.getNodePrefix(), log.size());
    return List.copyOf(changes);
  }

  /** Omits the locks on xids, which every writing transaction has. */
  private static void addLockChanges(
      SimThread thread,
      LockManager.Status before,
      LockManager.Status after,
      List<StateChange> changes) {
    List<LockManager.Grant> granted = subtractLocks(after.grants(), before.grants());
    List<LockManager.Grant> grantedAtOnce = subtractLocks(granted, before.waiters());
    BiConsumer<LockChange, List<LockManager.Grant>> add =
        (change, locks) -> {
          for (LockManager.Grant lock : locks) {
            boolean isOwn = lock.owner().name().equals(thread.localName());
            if (!lock.tag().isTransaction() && !(isOwn && change == LockChange.DEQUEUED)) {
              changes.add(
                  new TraceEvent.LockChanged(
                      change, isOwn ? null : lock.owner().name(), lock.tag(), lock.mode()));
            }
          }
        };
    // In this order, an atomic transfer never leaves the lock free, and a waiter follows a release.
    add.accept(LockChange.GRANTED, grantedAtOnce);
    add.accept(LockChange.RELEASED, subtractLocks(before.grants(), after.grants()));
    add.accept(
        LockChange.DEQUEUED,
        subtractLocks(subtractLocks(before.waiters(), after.waiters()), granted));
    add.accept(LockChange.GRANTED, subtractLocks(granted, grantedAtOnce));
  }

  /** Ignores the xid of a lock, which its owner may get later. */
  private static List<LockManager.Grant> subtractLocks(
      List<LockManager.Grant> locks, List<LockManager.Grant> others) {
    var otherKeys = others.stream().map(StateChangeDetector::getKey).collect(Collectors.toSet());
    return locks.stream().filter(lock -> !otherKeys.contains(getKey(lock))).toList();
  }

  private static List<Object> getKey(LockManager.Grant lock) {
    return List.of(lock.owner(), lock.tag(), lock.mode());
  }
}

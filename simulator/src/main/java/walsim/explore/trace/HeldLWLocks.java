package walsim.explore.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;

/** Tracks the LWLocks that each thread holds, from the thread's steps. */
final class HeldLWLocks {
  /** Has no empty values. The locks of a thread are in acquisition order. */
  private final Map<SimThread, List<Access>> acquisitions = new LinkedHashMap<>();

  /** Must be called before the step of {@code thread} on {@code target} takes effect. */
  void recordStep(SimThread thread, SharedObject target) {
    Operation op = thread.op();
    if (op.isRelease()) {
      acquisitions.computeIfPresent(
          thread,
          (_, locks) -> {
            locks.removeIf(lock -> lock.serial() == target.serial());
            return locks.isEmpty() ? null : locks;
          });
    } else if ((op == Operation.LOCK
            || op == Operation.LOCK_SHARED
            || (op == Operation.TRY_LOCK && target.canProceed(op)))
        && target.category() != SharedObject.Category.STATEMENT_LOCK) {
      acquisitions.computeIfAbsent(thread, _ -> new ArrayList<>()).add(Access.of(op, target));
    }
  }

  Map<String, List<Access>> copyByThreadName() {
    var copy = new HashMap<String, List<Access>>();
    acquisitions.forEach((thread, locks) -> copy.put(thread.name(), List.copyOf(locks)));
    return Map.copyOf(copy);
  }

  /** Returns the local names of the threads that hold the LWLock with {@code serial}. */
  List<String> findHolders(int serial) {
    var holders = new ArrayList<String>();
    acquisitions.forEach((thread, locks) -> {
      if (locks.stream().anyMatch(lock -> lock.serial() == serial)) {
        holders.add(thread.localName());
      }
    });
    return holders;
  }
}

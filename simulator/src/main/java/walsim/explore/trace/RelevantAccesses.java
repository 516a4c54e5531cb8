package walsim.explore.trace;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.sim.runtime.ThreadEvent;

/** Selects the accesses of a trace that can have led to its end. */
final class RelevantAccesses {
  /** The number of the objects that the failing statement or record accessed last. */
  private static final int MAX_INVOLVED_OBJECTS = 4;

  private static final int MAX_CHANGES_PER_OBJECT = 3;

  /** Unlike a serial number, it survives the eviction of a page and the restart of its node. */
  private record ObjectKey(String node, String name) {
    static ObjectKey of(TraceEntry entry, Access access) {
      return new ObjectKey(entry.thread().getNodePrefix(), access.objectName());
    }
  }

  private RelevantAccesses() {}

  /**
   * Returns the sequence numbers of the accesses in races that conflict with an access of another
   * thread in a race.
   */
  static Set<Integer> findRacingAccesses(List<TraceEntry> entries) {
    var accessors = new HashMap<Integer, Set<String>>();
    var writers = new HashMap<Integer, Set<String>>();
    List<TraceEntry> racing = entries.stream().filter(TraceEntry::isInRace).toList();
    for (TraceEntry entry : racing) {
      if (entry.event() instanceof TraceEvent.Accessed(Access access) && !access.op().isRelease()) {
        accessors.computeIfAbsent(access.serial(), _ -> new HashSet<>()).add(entry.thread().name());
        if (!access.op().isCommutative()) {
          writers.computeIfAbsent(access.serial(), _ -> new HashSet<>()).add(entry.thread().name());
        }
      }
    }
    var conflicting = new HashSet<Integer>();
    for (TraceEntry entry : racing) {
      if (entry.event() instanceof TraceEvent.Accessed(Access access) && !access.op().isRelease()) {
        Map<Integer, Set<String>> rivals = access.op().isCommutative() ? writers : accessors;
        if (rivals.getOrDefault(access.serial(), Set.of()).stream()
            .anyMatch(name -> !name.equals(entry.thread().name()))) {
          conflicting.add(entry.sequenceNumber());
        }
      }
    }
    return conflicting;
  }

  /**
   * Returns the sequence numbers of two kinds of page accesses: the last ones in the last statement
   * or WAL record of the thread {@code threadName}, and the latest changes of those pages by other
   * threads since that thread's first entry. A page with no such change has none.
   */
  static Set<Integer> findInvolvedAccesses(List<TraceEntry> entries, String threadName) {
    var involved = new HashSet<Integer>();
    var lastAccesses = new HashMap<ObjectKey, Integer>();
    var changeCounts = new HashMap<ObjectKey, Integer>();
    boolean isInLastAction = true;
    for (TraceEntry entry :
        entries.stream()
            .dropWhile(each -> !each.thread().name().equals(threadName))
            .toList()
            .reversed()) {
      boolean isOwn = entry.thread().name().equals(threadName);
      if (entry.event() instanceof TraceEvent.Accessed(Access access)
          && access.isPageAccess()
          && !access.op().isRelease()) {
        ObjectKey key = ObjectKey.of(entry, access);
        Integer lastAccess = lastAccesses.get(key);
        if (isOwn && isInLastAction && lastAccesses.size() < MAX_INVOLVED_OBJECTS) {
          lastAccesses.putIfAbsent(key, entry.sequenceNumber());
        } else if (!isOwn
            && lastAccess != null
            && !access.op().isCommutative()
            && changeCounts.merge(key, 1, Integer::sum) <= MAX_CHANGES_PER_OBJECT) {
          involved.addAll(List.of(lastAccess, entry.sequenceNumber()));
        }
      } else if (isOwn && entry.event() instanceof TraceEvent.Reported(ThreadEvent event)) {
        isInLastAction &=
            !(event instanceof ThreadEvent.ActionStarted
                || event instanceof ThreadEvent.RedoStarted);
      }
    }
    return involved;
  }

  /**
   * Returns the sequence number of each node's last change of each object that {@code message}
   * names.
   */
  static Collection<Integer> findNamedChanges(List<TraceEntry> entries, String message) {
    var lastChanges = new HashMap<ObjectKey, Integer>();
    for (TraceEntry entry : entries) {
      if (entry.event() instanceof TraceEvent.Accessed(Access access)
          && !access.op().isCommutative()
          && !access.op().isRelease()
          && (message + " ").contains(access.objectName() + " ")) {
        lastChanges.put(ObjectKey.of(entry, access), entry.sequenceNumber());
      }
    }
    return lastChanges.values();
  }
}

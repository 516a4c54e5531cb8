package walsim.report.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.explore.trace.Access;
import walsim.explore.trace.SignificantChanges;
import walsim.explore.trace.Trace;
import walsim.explore.trace.TraceEntry;
import walsim.explore.trace.TraceEvent;
import walsim.sim.NodeSnapshot;
import walsim.sim.runtime.ThreadEvent;

/** Selects the entries of a trace that a report shows. */
final class TraceFilter {
  /**
   * A selected entry.
   *
   * @param nodesAfterOmitted the node states after the omitted entries that follow {@code entry}
   */
  record Selection(TraceEntry entry, List<NodeSnapshot> nodesAfterOmitted) {}

  private TraceFilter() {}

  /** Omits uncontended accesses, immediate unlocks, waits of zero duration and repeated events. */
  static List<Selection> selectEntries(Trace trace) {
    Set<Integer> contendedSerials = findContendedSerials(trace);
    Set<Integer> significantChanges = SignificantChanges.findSequenceNumbers(trace);
    var selections = new ArrayList<Selection>();
    var lastEvents = new HashMap<String, TraceEvent>();
    TraceEntry previous = null;
    for (TraceEntry entry : trace.entries()) {
      List<NodeSnapshot> nodes = trace.nodeStates().getOrDefault(entry.sequenceNumber(), List.of());
      boolean isRepeated = entry.event().equals(lastEvents.get(entry.thread().name()));
      boolean isOmitted =
          switch (entry.event()) {
            case TraceEvent.Accessed(Access access) ->
                isRepeated
                    || !contendedSerials.contains(access.serial())
                    || isImmediateUnlock(entry, access, previous);
            case TraceEvent.Blocked _ ->
                isRepeated || trace.zeroDurationWaits().contains(entry.sequenceNumber());
            case TraceEvent.Reported(ThreadEvent event) ->
                isRepeated && event instanceof ThreadEvent.PointReached;
            case TraceEvent.StateChange _ -> !significantChanges.contains(entry.sequenceNumber());
            case TraceEvent.Scheduled _, TraceEvent.Preempted _ -> false;
          };
      if (isOmitted && !selections.isEmpty()) {
        selections.add(new Selection(selections.removeLast().entry, nodes));
      } else {
        selections.add(new Selection(entry, nodes));
        lastEvents.put(entry.thread().name(), entry.event());
      }
      previous = entry;
    }
    return selections;
  }

  private static boolean isImmediateUnlock(
      TraceEntry entry, Access access, @Nullable TraceEntry previous) {
    return access.op().isRelease()
        && previous != null
        && previous.thread().name().equals(entry.thread().name())
        && previous.event() instanceof TraceEvent.Accessed(Access previousAccess)
        && previousAccess.serial() == access.serial();
  }

  /**
   * Returns the serial numbers of the objects that several threads access and at least one
   * modifies.
   */
  private static Set<Integer> findContendedSerials(Trace trace) {
    var threadNamesBySerial = new HashMap<Integer, Set<String>>();
    var modifiedSerials = new HashSet<Integer>();
    for (TraceEntry entry : trace.entries()) {
      if (entry.event() instanceof TraceEvent.Accessed(Access access)) {
        threadNamesBySerial
            .computeIfAbsent(access.serial(), _ -> new HashSet<>())
            .add(entry.thread().name());
        if (!access.op().isCommutative()) {
          modifiedSerials.add(access.serial());
        }
      }
    }
    modifiedSerials.removeIf(
        serial -> threadNamesBySerial.getOrDefault(serial, Set.of()).size() < 2);
    return modifiedSerials;
  }
}

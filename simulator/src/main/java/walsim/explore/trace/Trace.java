package walsim.explore.trace;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import walsim.sim.NodeSnapshot;

/**
 * The recorded events of one run.
 *
 * @param nodeStates by sequence number, the state of the nodes after that entry; empty unless the
 *     scope was {@link TraceRecorder.Scope#WHOLE_RUN}
 * @param zeroDurationWaits the sequence numbers of the waits during which no virtual time passed
 * @param violationSequenceNumber the first sequence number after a check failed, or {@link
 *     #NO_VIOLATION}
 * @param relationNameResolver replaces relation file paths and OIDs in a text by table names
 */
public record Trace(
    List<TraceEntry> entries,
    Map<Integer, List<NodeSnapshot>> nodeStates,
    Set<Integer> zeroDurationWaits,
    int violationSequenceNumber,
    UnaryOperator<String> relationNameResolver) {
  public static final int NO_VIOLATION = Integer.MAX_VALUE;

  /** Whether the strategy preempted a thread or fired a timer early, before any violation. */
  boolean hasPreemption() {
    return entries.stream().anyMatch(entry -> isBeforeViolation(entry) && entry.isPreemption());
  }

  public boolean isBeforeViolation(TraceEntry entry) {
    return entry.sequenceNumber() < violationSequenceNumber;
  }
}

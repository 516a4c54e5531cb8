package walsim.explore.trace;

import java.util.List;
import java.util.Map;
import walsim.sim.runtime.SimThread;

/**
 * One event of a run, with its context.
 *
 * @param sequenceNumber the number of entries that were recorded before this one
 * @param nanos the virtual time
 * @param hasBreakpoint whether a breakpoint was set, or had suspended a thread
 * @param heldLocks the acquisitions of the LWLocks that are held, by thread name
 * @param waitReasons by thread name, for the threads that wait for a lock or at a breakpoint
 */
public record TraceEntry(
    int sequenceNumber,
    SimThread thread,
    TraceEvent event,
    long nanos,
    boolean isInRace,
    boolean hasBreakpoint,
    Map<String, List<Access>> heldLocks,
    Map<String, String> waitReasons) {
  /** An early timer counts as a preemption. */
  boolean isPreemption() {
    return event instanceof TraceEvent.Preempted || event.equals(new TraceEvent.Scheduled(true));
  }
}

package walsim.explore.trace;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.explore.trace.TraceEvent.LockChange;
import walsim.explore.trace.TraceEvent.LockChanged;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;
import walsim.wal.Rmgr;
import walsim.wal.Xids;

/** Selects the state changes of a trace that can explain the behaviour of another thread. */
public final class SignificantChanges {
  /** A lock of one owner. A relation has the same tag on a primary and its standbys. */
  private record Holding(LockTag tag, String owner, LockMode mode) {
    static Holding of(TraceEntry entry, LockChanged lock) {
      return new Holding(
          lock.tag(), requireNonNullElse(lock.owner(), entry.thread().localName()), lock.mode());
    }

    boolean conflictsWith(Holding other) {
      return tag.equals(other.tag) && !owner.equals(other.owner) && mode.conflictsWith(other.mode);
    }
  }

  private SignificantChanges() {}

  /**
   * Returns the sequence numbers of the changes of contended locks, of the changes of
   * KnownAssignedXids that no transaction's own record made, and of all log messages.
   */
  public static Set<Integer> findSequenceNumbers(Trace trace) {
    Set<Integer> unprompted = findChangesWithoutTransactionRecord(trace);
    Set<Integer> significant = findContendedLockChanges(trace, unprompted);
    for (TraceEntry entry : trace.entries()) {
      if (entry.event() instanceof TraceEvent.Logged
          || (entry.event() instanceof TraceEvent.RunningXidsChanged
              && unprompted.contains(entry.sequenceNumber()))) {
        significant.add(entry.sequenceNumber());
      }
    }
    return significant;
  }

  /**
   * Returns the sequence numbers of what startup processes change outside transactions' records.
   */
  private static Set<Integer> findChangesWithoutTransactionRecord(Trace trace) {
    var changes = new HashSet<Integer>();
    var isInTransactionRecord = new HashMap<String, Boolean>();
    for (TraceEntry entry : trace.entries()) {
      String thread = entry.thread().name();
      if (entry.event() instanceof TraceEvent.Reported(ThreadEvent.RedoStarted redo)) {
        isInTransactionRecord.put(
            thread, redo.xid() != Xids.NONE || redo.kind().rmgr() == Rmgr.TRANSACTION);
      } else if (entry.event() instanceof TraceEvent.Logged) {
        // A message separates the last record from the end of recovery.
        isInTransactionRecord.remove(thread);
      } else if (entry.event() instanceof TraceEvent.StateChange
          && entry.thread().type() == SimThread.Type.STARTUP_PROCESS
          && !isInTransactionRecord.getOrDefault(thread, false)) {
        changes.add(entry.sequenceNumber());
      }
    }
    return changes;
  }

  /**
   * A lock is contended if another owner has a conflicting one at any time. One that is acquired
   * and released while no other thread runs does not count, unless the violation happens meanwhile
   * or the release is in {@code unprompted}.
   */
  private static Set<Integer> findContendedLockChanges(Trace trace, Set<Integer> unprompted) {
    Map<Integer, Holding> holdings = new HashMap<>();
    Map<Holding, TraceEntry> grantsOfTimeSlice = new HashMap<>();
    String runningThread = "";
    for (TraceEntry entry : trace.entries()) {
      if (!entry.thread().name().equals(runningThread)) {
        runningThread = entry.thread().name();
        grantsOfTimeSlice.clear();
      }
      if (entry.event() instanceof LockChanged lock) {
        Holding holding = Holding.of(entry, lock);
        TraceEntry grant = grantsOfTimeSlice.remove(holding);
        if (grant != null
            && !unprompted.contains(entry.sequenceNumber())
            && trace.isBeforeViolation(grant) == trace.isBeforeViolation(entry)) {
          holdings.remove(grant.sequenceNumber());
        } else {
          holdings.put(entry.sequenceNumber(), holding);
        }
        if (lock.change() == LockChange.GRANTED) {
          grantsOfTimeSlice.put(holding, entry);
        }
      }
    }
    Map<LockTag, List<Holding>> holdingsByTag =
        holdings.values().stream().distinct().collect(Collectors.groupingBy(Holding::tag));
    var contended = new HashSet<Integer>();
    holdings.forEach((sequenceNumber, holding) -> {
      if (holdingsByTag.getOrDefault(holding.tag, List.of()).stream()
          .anyMatch(holding::conflictsWith)) {
        contended.add(sequenceNumber);
      }
    });
    return contended;
  }
}

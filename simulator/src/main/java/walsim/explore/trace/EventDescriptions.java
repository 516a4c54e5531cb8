package walsim.explore.trace;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.ThreadEvent;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.StandbyRecords.RunningXacts;

/**
 * Describes trace events as predicates whose subject is the thread, such as "reads block 2 of t".
 */
public final class EventDescriptions {
  private static final int MAX_LISTED_XIDS = 5;

  private EventDescriptions() {}

  public static String describeEvent(ThreadEvent event) {
    return switch (event) {
      case ThreadEvent.PointReached(InjectionPoint point) -> point.description();
      case ThreadEvent.RedoStarted redo ->
          "replays " + redo.kind() + " at " + Lsn.format(redo.lsn()) + describeContents(redo);
      case ThreadEvent.ActionStarted(Action action) ->
          "runs " + (action instanceof Action.Query query ? query.formatSql() : action);
      case ThreadEvent.ActionFinished(Outcome outcome) ->
          outcome.failure() == null && outcome.findLastRows().isEmpty()
              ? "completes"
              : "gets " + outcome;
      case ThreadEvent.Failed(Throwable cause) -> "FAILS: " + cause.getMessage();
    };
  }

  private static String describeContents(ThreadEvent.RedoStarted redo) {
    RunningXacts running = redo.runningXacts();
    if (running == null) {
      return redo.xid() == Xids.NONE ? "" : " of xid " + Integer.toUnsignedString(redo.xid());
    }
    return ", which lists "
        + formatXids(Arrays.stream(running.xids()).boxed().toList())
        + (running.subxids().length == 0
            ? ""
            : " and sub" + formatXids(Arrays.stream(running.subxids()).boxed().toList()))
        + (running.overflowed() ? ", and is overflowed" : "");
  }

  private static String formatXids(List<Integer> xids) {
    return xids.isEmpty()
        ? "no xid"
        : (xids.size() == 1 ? "xid " : "xids ")
            + xids.stream()
                .limit(MAX_LISTED_XIDS)
                .map(Integer::toUnsignedString)
                .collect(Collectors.joining(", "))
            + (xids.size() > MAX_LISTED_XIDS
                ? " and " + (xids.size() - MAX_LISTED_XIDS) + " more"
                : "");
  }

  public static String describeChange(TraceEvent.StateChange change) {
    return switch (change) {
      case TraceEvent.LockChanged lock -> describeLockChange(lock);
      case TraceEvent.RunningXidsChanged(List<Integer> xids) ->
          "has " + formatXids(xids) + " in KnownAssignedXids";
      case TraceEvent.Logged(String line) -> "logs " + line;
    };
  }

  private static String describeLockChange(TraceEvent.LockChanged changed) {
    String lock = changed.mode().label() + " on " + changed.tag();
    String owner = changed.owner();
    return switch (changed.change()) {
      case GRANTED -> owner == null ? "acquires " + lock : "grants " + lock + " to " + owner;
      case RELEASED -> "releases " + lock + (owner == null ? "" : " of " + owner);
      case DEQUEUED -> "removes " + owner + " from the queue for " + lock;
    };
  }

  public static String describeWait(TraceEvent.Blocked blocked) {
    return blocked.reason() == null ? "waits" : "waits " + blocked.reason();
  }

  public static String describeAccess(Access access) {
    return getVerb(access.op()) + " " + access.objectName();
  }

  static String getVerb(Operation op) {
    return switch (op) {
      case READ, LOCK_SHARED -> "reads";
      case WRITE -> "sets";
      case LOCK, TRY_LOCK -> "locks";
      case UNLOCK, UNLOCK_SHARED -> "unlocks";
      case RESUME, GLOBAL -> "reaches";
    };
  }

  /**
   * Returns a clause that starts with " before", or an empty string if the next step has no named
   * target.
   */
  public static String describeNextAccess(TraceEvent.Preempted preemption) {
    Access access = preemption.nextAccess();
    if (access == null) {
      return "";
    }
    return switch (access.category()) {
      case ANONYMOUS -> "";
      case PAGE, NAMED_FIELD, GLOBAL_EVENT -> " before it " + describeAccess(access);
      case NAMED_LWLOCK, STATEMENT_LOCK ->
          " before it "
              + (access.op().isRelease() ? "releases" : "acquires")
              + " the "
              + access.objectName()
              + " LWLock";
    };
  }

  /** Lists the LWLocks of {@code acquisitions} with their modes. */
  public static String describeHeldLocks(List<Access> acquisitions) {
    return acquisitions.stream()
        .map(lock ->
            lock.objectName() + (lock.op() == Operation.LOCK_SHARED ? " (shared)" : " (exclusive)"))
        .collect(Collectors.joining(" and "));
  }
}

package walsim.explore.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.explore.trace.TraceLine.Importance;
import walsim.scenario.Outcome;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/**
 * Converts the entries of a trace to lines. If the run has a preemption, a race has a line for each
 * event and each conflicting access. Elsewhere, a routine WAL record has a line only if one of its
 * effects has, and a routine injection point only if the thread stops there.
 */
final class TraceLineBuilder {
  private static final int MAX_OBJECTS_PER_LINE = 4;

  private final Trace trace;
  private final boolean hasPreemption;
  private final Set<Integer> racingAccesses;
  private final Set<Integer> involvedAccesses;
  private final Set<Integer> significantChanges;
  private final List<TraceLine> lines = new ArrayList<>();

  /** By thread name, the line of the WAL record in redo, until one of its effects has a line. */
  private final Map<String, TraceLine> pendingRedoLines = new HashMap<>();

  private final Map<String, String> lastTextsByThread = new HashMap<>();

  /** The following fields belong to the current time slice. */
  private String threadName = "";

  /** Consecutive accesses with the same verb, which have no line yet. */
  private final List<Access> accesses = new ArrayList<>();

  private Importance accessImportance = Importance.MEDIUM;
  private final Set<String> seenTexts = new HashSet<>();
  private boolean hasStartedAction;

  /** The line of the routine injection point that the last entry reached. */
  private @Nullable String pendingPointText;

  private TraceLineBuilder(Trace trace, Set<Integer> involvedAccesses) {
    this.trace = trace;
    this.hasPreemption = trace.hasPreemption();
    this.racingAccesses =
        hasPreemption ? RelevantAccesses.findRacingAccesses(trace.entries()) : Set.of();
    this.involvedAccesses = involvedAccesses;
    this.significantChanges = SignificantChanges.findSequenceNumbers(trace);
  }

  /**
   * @param entries consecutive entries of {@code trace}
   * @param involvedAccesses the sequence numbers of the accesses that have a line outside races too
   */
  static List<TraceLine> buildLines(
      Trace trace, List<TraceEntry> entries, Set<Integer> involvedAccesses) {
    var builder = new TraceLineBuilder(trace, involvedAccesses);
    entries.forEach(builder::addEntry);
    builder.flushAccesses();
    if (trace.violationSequenceNumber() != Trace.NO_VIOLATION) {
      builder.flushRedo(Importance.HIGH);
    }
    return builder.lines;
  }

  private void endTimeSlice() {
    flushAccesses();
    flushShownRedo();
    hasStartedAction = false;
    seenTexts.clear();
  }

  private void addEntry(TraceEntry entry) {
    if (!entry.thread().name().equals(threadName)) {
      endTimeSlice();
      threadName = entry.thread().name();
    }
    String pointText = pendingPointText;
    pendingPointText = null;
    List<Access> locks = entry.heldLocks().getOrDefault(threadName, List.of());
    switch (entry.event()) {
      case TraceEvent.Accessed(Access access) -> addAccess(entry, access);
      case TraceEvent.Scheduled(boolean timerFiredEarly) -> {
        if (timerFiredEarly) {
          addLine("resumes because its timer fires early", Importance.ANCHOR, false);
        }
      }
      case TraceEvent.Preempted preemption ->
          addLine(describePreemption(preemption, locks), Importance.ANCHOR, true);
      case TraceEvent.Blocked blocked -> addWait(entry, blocked, pointText);
      case TraceEvent.StateChange change -> {
        if (significantChanges.contains(entry.sequenceNumber())) {
          boolean isLog = change instanceof TraceEvent.Logged;
          if (isLog) {
            flushShownRedo();
            pendingRedoLines.remove(threadName);
          }
          addLine(
              EventDescriptions.describeChange(change),
              isLog ? Importance.LOW : Importance.HIGH,
              change instanceof TraceEvent.LockChanged);
        }
      }
      case TraceEvent.Reported(ThreadEvent event) -> addEvent(entry, event, locks);
    }
  }

  /** {@code pointText} is the line of a routine injection point just before the wait, or null. */
  private void addWait(TraceEntry entry, TraceEvent.Blocked blocked, @Nullable String pointText) {
    String text = EventDescriptions.describeWait(blocked);
    boolean isShown =
        blocked.reason() != null
            || (entry.thread().type() != SimThread.Type.OPERATOR
                && !trace.zeroDurationWaits().contains(entry.sequenceNumber()));
    if (isShown && !text.equals(lastTextsByThread.get(threadName))) {
      if (pointText != null && entry.hasBreakpoint()) {
        addLine(pointText, Importance.HIGH, true);
      }
      addLine(text, Importance.HIGH, false);
    }
  }

  private static String describePreemption(TraceEvent.Preempted preemption, List<Access> locks) {
    return "is PREEMPTED"
        + EventDescriptions.describeNextAccess(preemption)
        + (preemption.redoKind() == null ? "" : ", within " + preemption.redoKind())
        + ", holding "
        + (locks.isEmpty() ? "no LWLock" : EventDescriptions.describeHeldLocks(locks));
  }

  private void addEvent(TraceEntry entry, ThreadEvent event, List<Access> locks) {
    String text = EventDescriptions.describeEvent(event);
    boolean isDetailed = hasPreemption && entry.isInRace();
    switch (event) {
      case ThreadEvent.RedoStarted _ -> {
        flushAccesses();
        flushShownRedo();
        Importance importance =
            !RoutineEvents.isRoutine(event)
                ? Importance.MEDIUM
                : isDetailed ? Importance.LOW : Importance.OMITTED;
        pendingRedoLines.put(threadName, new TraceLine(threadName, text, importance));
      }
      case ThreadEvent.PointReached reached -> {
        String holding =
            locks.isEmpty() ? "" : ", holding " + EventDescriptions.describeHeldLocks(locks);
        String pointText = text + holding + " [" + reached.point().label() + "]";
        if (isDetailed || !RoutineEvents.isRoutine(event)) {
          addLine(pointText, Importance.MEDIUM, locks.stream().anyMatch(Access::isPageAccess));
        } else {
          pendingPointText = pointText;
        }
      }
      case ThreadEvent.ActionStarted _ -> {
        seenTexts.clear();
        hasStartedAction = true;
        addLine(text, Importance.HIGH, true);
      }
      case ThreadEvent.ActionFinished(Outcome outcome) -> {
        boolean hasResult = outcome.failure() != null || outcome.findLastRows().isPresent();
        if (hasResult || !hasStartedAction || isDetailed) {
          addLine(text, hasResult ? Importance.HIGH : Importance.MEDIUM, true);
        }
      }
      case ThreadEvent.Failed _ -> addLine(text, Importance.HIGH, false);
    }
  }

  private void addAccess(TraceEntry entry, Access access) {
    boolean isInvolved = involvedAccesses.contains(entry.sequenceNumber());
    if (!isInvolved && !racingAccesses.contains(entry.sequenceNumber())) {
      return;
    }
    if (!accesses.isEmpty() && !getVerb(accesses.getLast()).equals(getVerb(access))) {
      flushAccesses();
    }
    if (accesses.isEmpty() || !accesses.getLast().objectName().equals(access.objectName())) {
      accesses.add(access);
    }
    accessImportance = isInvolved ? Importance.HIGH : accessImportance;
  }

  private static String getVerb(Access access) {
    return EventDescriptions.getVerb(access.op());
  }

  private void flushAccesses() {
    if (accesses.isEmpty()) {
      return;
    }
    int firstIndex = Math.max(0, accesses.size() - MAX_OBJECTS_PER_LINE);
    List<Access> listed = List.copyOf(accesses.subList(firstIndex, accesses.size()));
    accesses.clear();
    addLine(
        getVerb(listed.getFirst())
            + (firstIndex > 0 ? " ..., " : " ")
            + listed.stream().map(Access::objectName).collect(Collectors.joining(", ")),
        accessImportance,
        listed.stream().anyMatch(Access::isPageAccess));
    accessImportance = Importance.MEDIUM;
  }

  /** Adds the line of the current WAL record if it needs no effect to be shown. */
  private void flushShownRedo() {
    TraceLine line = pendingRedoLines.get(threadName);
    if (line != null && line.importance() != Importance.OMITTED) {
      flushRedo(line.importance());
    }
  }

  private void flushRedo(Importance importance) {
    TraceLine line = pendingRedoLines.remove(threadName);
    if (line != null) {
      lines.add(line.withImportance(importance));
    }
  }

  /**
   * @param isRepeatable false for a line whose repetitions within a statement add nothing; a loop
   *     repeats its lines, which matters only for the order of page accesses
   */
  private void addLine(String text, Importance importance, boolean isRepeatable) {
    flushAccesses();
    if (seenTexts.add(text) || isRepeatable) {
      flushRedo(importance == Importance.ANCHOR ? Importance.HIGH : importance);
      lines.add(new TraceLine(threadName, text, importance));
      lastTextsByThread.put(threadName, text);
    }
  }
}

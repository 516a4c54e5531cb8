package walsim.report.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import walsim.check.Violations;
import walsim.explore.trace.Access;
import walsim.explore.trace.EventDescriptions;
import walsim.explore.trace.Trace;
import walsim.explore.trace.TraceEntry;
import walsim.explore.trace.TraceEvent;
import walsim.explore.trace.TracedRun;
import walsim.report.StepTrace;
import walsim.report.StyleClass;
import walsim.scenario.Outcome;
import walsim.scenario.Transcript;
import walsim.sim.NodeSnapshot;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/** Builds the step-by-step section of a simulated run. */
final class StepTraceBuilder {
  private static final int STEPS_AFTER_VIOLATION = 4;

  private record IndexId(String node, String path) {}

  private final Trace trace;
  private final Transcript transcript;
  private final List<TraceEntry> entries;
  private final UnaryOperator<String> nameResolver;

  /** The indexes that the section draws: those with a leaf that a selected entry locks. */
  private final Set<IndexId> contendedIndexes = new HashSet<>();

  StepTraceBuilder(
      TracedRun run, List<TraceEntry> selectedEntries, UnaryOperator<String> nameResolver) {
    this.trace = run.trace();
    this.transcript = run.transcript();
    this.entries = selectedEntries;
    this.nameResolver = nameResolver;
    for (TraceEntry entry : entries) {
      if (entry.event() instanceof TraceEvent.Accessed(Access access)) {
        getNodes(entry).forEach(node -> addContendedIndexes(node, access.serial()));
      }
    }
  }

  private void addContendedIndexes(NodeSnapshot node, int lockSerial) {
    for (NodeSnapshot.Index index : node.indexes()) {
      if (index.leaves().stream()
          .anyMatch(leaf -> leaf.lockSerial() == lockSerial && !leaf.lockHolders().isEmpty())) {
        contendedIndexes.add(new IndexId(node.name(), index.path()));
      }
    }
  }

  private List<NodeSnapshot> getNodes(TraceEntry entry) {
    return trace.nodeStates().getOrDefault(entry.sequenceNumber(), List.of());
  }

  /**
   * Returns at most {@code maxSteps} steps, up to shortly after the violation or to the end of the
   * run.
   */
  StepTrace build(int maxSteps) {
    int violationIndex = (int) entries.stream().filter(trace::isBeforeViolation).count();
    int endIndex = Math.min(entries.size(), violationIndex + STEPS_AFTER_VIOLATION);
    // The setup before the first race, or else before the first breakpoint, is omitted.
    int setupEndIndex =
        IntStream.concat(
                IntStream.range(0, violationIndex).filter(index -> entries.get(index).isInRace()),
                IntStream.range(0, violationIndex)
                    .filter(index -> entries.get(index).hasBreakpoint()))
            .findFirst()
            .orElse(0);
    int startIndex = Math.max(setupEndIndex, endIndex - maxSteps);
    var steps =
        new ArrayList<>(
            entries.subList(startIndex, endIndex).stream().map(this::createStep).toList());
    if (!transcript.ok() && violationIndex > startIndex) {
      Violations.Violation violation = transcript.violations().getFirst();
      StepTrace.Step failingStep = steps.get(violationIndex - startIndex - 1);
      steps.add(
          violationIndex - startIndex,
          new StepTrace.Step(
              "",
              "Violation of " + violation.check() + ": " + nameResolver.apply(violation.message()),
              StyleClass.ERROR,
              false,
              failingStep.nanos(),
              failingStep.heldLocks(),
              failingStep.waitReasons(),
              failingStep.state()));
    }
    return new StepTrace(transcript.scenario().name(), steps, startIndex);
  }

  private StepTrace.Step createStep(TraceEntry entry) {
    var heldLocks = new HashMap<String, String>();
    entry
        .heldLocks()
        .forEach((thread, locks) ->
            heldLocks.put(thread, nameResolver.apply(EventDescriptions.describeHeldLocks(locks))));
    var waitReasons = new HashMap<>(entry.waitReasons());
    waitReasons.replaceAll((_, reason) -> nameResolver.apply(reason));
    return new StepTrace.Step(
        // A node command names its node, so all operators share one column.
        entry.thread().type() == SimThread.Type.OPERATOR ? "operator" : entry.thread().name(),
        nameResolver.apply(describeEvent(entry.event())),
        getStyleClass(entry.event()),
        entry.event() instanceof TraceEvent.Preempted,
        entry.nanos(),
        heldLocks,
        waitReasons,
        createState(getNodes(entry)));
  }

  static String describeEvent(TraceEvent event) {
    return switch (event) {
      case TraceEvent.Scheduled _ -> "is scheduled";
      case TraceEvent.Accessed(Access access) -> EventDescriptions.describeAccess(access);
      case TraceEvent.Preempted preemption ->
          "is preempted" + EventDescriptions.describeNextAccess(preemption);
      case TraceEvent.Blocked blocked -> EventDescriptions.describeWait(blocked);
      case TraceEvent.StateChange change -> EventDescriptions.describeChange(change);
      case TraceEvent.Reported(ThreadEvent reported) -> EventDescriptions.describeEvent(reported);
    };
  }

  static StyleClass getStyleClass(TraceEvent event) {
    return switch (event) {
      case TraceEvent.Scheduled _, TraceEvent.Accessed _ -> StyleClass.NEUTRAL;
      case TraceEvent.Preempted _ -> StyleClass.WARNING;
      case TraceEvent.Blocked _ -> StyleClass.WAIT;
      case TraceEvent.StateChange change ->
          change instanceof TraceEvent.LockChanged ? StyleClass.LOCK : StyleClass.NEUTRAL;
      case TraceEvent.Reported(ThreadEvent reported) ->
          switch (reported) {
            case ThreadEvent.PointReached _ -> StyleClass.NEUTRAL;
            case ThreadEvent.RedoStarted _ -> StyleClass.LOCK;
            case ThreadEvent.ActionStarted _ -> StyleClass.SUCCESS;
            case ThreadEvent.ActionFinished(Outcome outcome) ->
                outcome.failure() == null ? StyleClass.SUCCESS : StyleClass.ERROR;
            case ThreadEvent.Failed _ -> StyleClass.ERROR;
          };
    };
  }

  private StepTrace.StateSnapshot createState(List<NodeSnapshot> nodes) {
    var trees = new ArrayList<StepTrace.Tree>();
    var queues = new ArrayList<StepTrace.LockQueue>();
    for (NodeSnapshot node : nodes) {
      for (NodeSnapshot.Index index : node.indexes()) {
        if (contendedIndexes.contains(new IndexId(node.name(), index.path()))) {
          trees.add(
              new StepTrace.Tree(
                  nameResolver.apply(node.name() + ": " + index.path()),
                  index.leaves().stream().map(StepTraceBuilder::createLeaf).toList()));
        }
      }
      for (NodeSnapshot.LockQueue queue : node.lockQueues()) {
        queues.add(
            new StepTrace.LockQueue(
                nameResolver.apply(node.name() + ": " + queue.tag()),
                describeLockEntries(queue.holders()),
                describeLockEntries(queue.waiters())));
      }
    }
    return new StepTrace.StateSnapshot(trees, queues);
  }

  private static StepTrace.Leaf createLeaf(NodeSnapshot.Leaf leaf) {
    String contents =
        switch (leaf.state()) {
          case NON_EMPTY ->
              leaf.firstKey() == leaf.lastKey()
                  ? "key " + leaf.firstKey()
                  : leaf.firstKey() + " to " + leaf.lastKey();
          case EMPTY -> "empty";
          case HALF_DEAD -> "half-dead";
          case DELETED -> "deleted";
        };
    boolean isLive =
        leaf.state() == NodeSnapshot.LeafState.NON_EMPTY
            || leaf.state() == NodeSnapshot.LeafState.EMPTY;
    return new StepTrace.Leaf(
        leaf.block(),
        leaf.leftSibling(),
        leaf.rightSibling(),
        contents,
        isLive,
        String.join(", ", leaf.lockHolders()));
  }

  private static List<String> describeLockEntries(List<NodeSnapshot.LockEntry> lockEntries) {
    return lockEntries.stream().map(lock -> lock.owner() + ", " + lock.mode().label()).toList();
  }
}

package walsim.report.trace;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import walsim.engine.RecoveryConflict;
import walsim.engine.lock.LockMode;
import walsim.explore.trace.TraceEntry;
import walsim.explore.trace.TraceEvent;
import walsim.explore.trace.TraceRecorder;
import walsim.explore.trace.TracedRun;
import walsim.report.Axis;
import walsim.report.NodeState;
import walsim.report.ReportSection;
import walsim.report.RunTimeline;
import walsim.report.StepTrace;
import walsim.report.Timeline;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.sim.NodeSnapshot;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.ThreadEvent;

/** Creates the report sections of a scenario run. */
public final class TraceSections {
  private TraceSections() {}

  /** Runs {@code scenario} under {@code strategy}, and returns the sections of that run. */
  public static List<ReportSection> traceScenario(
      Scenario scenario, long seed, SchedulingStrategy strategy, int maxSteps) {
    return of(
        TraceRecorder.recordRun(scenario, seed, strategy, TraceRecorder.Scope.WHOLE_RUN), maxSteps);
  }

  /** Returns a step trace of at most {@code maxSteps} steps, and a timeline of the whole run. */
  public static List<ReportSection> of(TracedRun run, int maxSteps) {
    var resolvedTexts = new HashMap<String, String>();
    UnaryOperator<String> nameResolver =
        text -> resolvedTexts.computeIfAbsent(text, run.trace().relationNameResolver());
    List<TraceFilter.Selection> selections = TraceFilter.selectEntries(run.trace());
    List<TraceEntry> entries = selections.stream().map(TraceFilter.Selection::entry).toList();
    return List.of(
        new StepTraceBuilder(run, entries, nameResolver).build(maxSteps),
        createTimeline(run.transcript().scenario(), selections, nameResolver));
  }

  /**
   * Returns the step trace of a run on PostgreSQL servers, for which only the transcript is known.
   */
  public static List<ReportSection> of(Transcript transcript) {
    var steps = new ArrayList<StepTrace.Step>();
    var waitReasons = new HashMap<String, String>();
    for (Transcript.Entry entry : transcript.entries()) {
      switch (entry) {
        case Transcript.Began began ->
            steps.add(
                createStep(
                    began.step(),
                    new TraceEvent.Reported(new ThreadEvent.ActionStarted(began.step().action())),
                    waitReasons));
        case Transcript.Blocked blocked -> {
          waitReasons.put(blocked.step().action().subject(), blocked.waitReason());
          steps.add(
              createStep(
                  blocked.step(), new TraceEvent.Blocked(blocked.waitReason()), waitReasons));
        }
        case Transcript.Ended ended -> {
          waitReasons.remove(ended.step().action().subject());
          steps.add(
              createStep(
                  ended.step(),
                  new TraceEvent.Reported(new ThreadEvent.ActionFinished(ended.outcome())),
                  waitReasons));
        }
      }
    }
    return List.of(new StepTrace(transcript.scenario().name(), steps, 0));
  }

  private static StepTrace.Step createStep(
      Step step, TraceEvent event, Map<String, String> waitReasons) {
    return new StepTrace.Step(
        step.action().subject(),
        StepTraceBuilder.describeEvent(event),
        StepTraceBuilder.getStyleClass(event),
        false,
        -1,
        Map.of(),
        Map.copyOf(waitReasons),
        StepTrace.StateSnapshot.EMPTY);
  }

  /** The axis counts steps, because most steps take no virtual time. */
  private static Timeline createTimeline(
      Scenario scenario,
      List<TraceFilter.Selection> selections,
      UnaryOperator<String> nameResolver) {
    var samples = new ArrayList<RunTimeline.Sample>();
    var conflictCountsByNode = new HashMap<String, Map<String, Long>>();
    for (int index = 0; index < selections.size(); index++) {
      TraceEntry entry = selections.get(index).entry();
      findConflict(entry.event())
          .ifPresent(conflict ->
              conflictCountsByNode
                  .computeIfAbsent(
                      scenario.sessions().getOrDefault(entry.thread().name(), ""),
                      _ -> new TreeMap<>())
                  .merge(conflict.label(), 1L, Long::sum));
      for (NodeSnapshot node : selections.get(index).nodesAfterOmitted()) {
        samples.add(
            new RunTimeline.Sample(
                index + 1,
                node.name(),
                getTimelineState(node),
                node.lagBytes(),
                findExclusivelyLockedRelations(node, nameResolver),
                Map.copyOf(conflictCountsByNode.getOrDefault(node.name(), Map.of()))));
      }
    }
    var axis =
        new Axis(
            "Step, and its virtual time",
            1,
            selections.size() + 1L,
            1,
            step ->
                step > selections.size()
                    ? "end"
                    : step
                        + ": "
                        + Axis.formatSeconds(selections.get((int) step - 1).entry().nanos()));
    return RunTimeline.of("The whole run", axis, samples);
  }

  private static Optional<RecoveryConflict> findConflict(TraceEvent event) {
    return event instanceof TraceEvent.Reported(ThreadEvent.ActionFinished(Outcome outcome))
        ? Optional.ofNullable(outcome.failure())
            .flatMap(failure -> RecoveryConflict.ofErrorDetail(failure.detail()))
        : Optional.empty();
  }

  private static NodeState getTimelineState(NodeSnapshot node) {
    return switch (node.role()) {
      case DOWN -> NodeState.DOWN;
      case PRIMARY -> NodeState.PRIMARY;
      case STANDBY ->
          NodeState.ofStandby(requireNonNull(node.standbyState()), node.acceptsConnections());
    };
  }

  private static Set<String> findExclusivelyLockedRelations(
      NodeSnapshot node, UnaryOperator<String> nameResolver) {
    var relations = new LinkedHashSet<String>();
    for (NodeSnapshot.LockQueue queue : node.lockQueues()) {
      if (queue.tag().isRelation()
          && queue.holders().stream()
              .anyMatch(holder -> holder.mode() == LockMode.ACCESS_EXCLUSIVE)) {
        relations.add(nameResolver.apply(queue.tag().toString()));
      }
    }
    return relations;
  }
}

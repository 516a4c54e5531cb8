package walsim.explore;

import java.util.List;
import java.util.Optional;
import walsim.explore.trace.TraceFormatter;
import walsim.explore.trace.TraceRecorder;
import walsim.explore.trace.TracedRun;
import walsim.scenario.Scenario;

/**
 * The result of one run of a scenario under an explicit schedule.
 *
 * @param matchesSchedule whether the run executed every time slice as the schedule specifies
 */
public record ScheduleReplayResult(
    boolean matchesSchedule, List<String> traceLines, Optional<Counterexample> counterexample) {
  public static ScheduleReplayResult of(Scenario scenario, long seed, Schedule schedule) {
    var replayer = new ScheduleReplayer(schedule);
    var recorder = new ScheduleRecorder(replayer);
    TracedRun run = TraceRecorder.recordRun(scenario, seed, recorder, TraceRecorder.Scope.ACCESSES);
    List<String> traceLines = TraceFormatter.formatTrace(run);
    return new ScheduleReplayResult(
        replayer.matchesSchedule(),
        traceLines,
        run.transcript().violations().stream()
            .findFirst()
            .map(violation ->
                new Counterexample(scenario, violation, recorder.toSchedule(), traceLines)));
  }
}

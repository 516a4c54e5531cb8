package walsim.explore;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import walsim.check.Violations;
import walsim.scenario.Scenario;
import walsim.sim.Simulation;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;

/** Removes preemptions and time slices from a schedule while it still causes the same violation. */
final class ScheduleShrinker {
  private static final int MAX_ATTEMPTS = 400;
  private static final Comparator<Schedule> BY_SIZE =
      Comparator.comparingInt(Schedule::countPreemptions)
          .thenComparingInt(schedule -> schedule.timeSlices().size());

  private ScheduleShrinker() {}

  /** Shrinks the schedule of {@code strategy}, and verifies the result in a new simulation. */
  static Counterexample shrinkAndVerify(
      Scenario scenario,
      long seed,
      Simulation simulation,
      SchedulingStrategy strategy,
      Violations.Violation violation,
      BooleanSupplier isStopRequested) {
    return ScheduleReplayResult.of(
            scenario, seed, shrink(simulation, strategy, violation, isStopRequested))
        .counterexample()
        .filter(counterexample -> counterexample.violation().equals(violation))
        .orElseThrow(() ->
            new IllegalStateException("the minimized schedule does not reproduce " + violation));
  }

  /**
   * {@code simulation} must be repeatable, and must produce {@code violation} under {@code
   * strategy}.
   */
  static Schedule shrink(
      Simulation simulation,
      SchedulingStrategy strategy,
      Violations.Violation violation,
      BooleanSupplier isStopRequested) {
    Schedule best = tryReproduce(simulation, strategy, violation).orElseThrow();
    Iterator<Schedule> candidates = generateCandidates(best);
    for (int attempts = 0;
        attempts < MAX_ATTEMPTS
            && best.countPreemptions() > 0
            && candidates.hasNext()
            && !isStopRequested.getAsBoolean();
        attempts++) {
      Optional<Schedule> reproducing =
          tryReproduce(simulation, new ScheduleReplayer(candidates.next()), violation);
      if (reproducing.isPresent() && BY_SIZE.compare(reproducing.get(), best) < 0) {
        best = reproducing.get();
        candidates = generateCandidates(best);
      }
    }
    // A trace is clearest if each preemption precedes an access to a page or a named field.
    Predicate<SimThread> isAtTracedAccess =
        thread -> {
          SharedObject target = thread.target();
          return target != null && !target.category().isInternal() && !thread.op().isRelease();
        };
    int preemptions = best.countPreemptions();
    return tryReproduce(simulation, new ScheduleReplayer(best, isAtTracedAccess), violation)
        .filter(deferred -> deferred.countPreemptions() <= preemptions)
        .orElse(best);
  }

  private static Optional<Schedule> tryReproduce(
      Simulation simulation, SchedulingStrategy strategy, Violations.Violation violation) {
    var recorder = new ScheduleRecorder(strategy);
    return simulation.run(recorder).violations().contains(violation)
        ? Optional.of(recorder.toSchedule())
        : Optional.empty();
  }

  /**
   * For each time slice, generates three candidates: without its preemption, without the slice, and
   * without the slice and its successor.
   */
  private static Iterator<Schedule> generateCandidates(Schedule schedule) {
    List<Schedule.TimeSlice> timeSlices = schedule.timeSlices();
    return IntStream.range(0, timeSlices.size())
        .boxed()
        .flatMap(index ->
            Stream.of(
                replaceSlices(
                    timeSlices, index, 1, List.of(timeSlices.get(index).withoutPreemption())),
                replaceSlices(timeSlices, index, 1, List.of()),
                replaceSlices(timeSlices, index, 2, List.of())))
        .filter(candidate -> !candidate.equals(schedule))
        .iterator();
  }

  private static Schedule replaceSlices(
      List<Schedule.TimeSlice> timeSlices,
      int fromIndex,
      int count,
      List<Schedule.TimeSlice> replacements) {
    var changed = new ArrayList<>(timeSlices.subList(0, fromIndex));
    changed.addAll(replacements);
    changed.addAll(
        timeSlices.subList(Math.min(timeSlices.size(), fromIndex + count), timeSlices.size()));
    return new Schedule(changed);
  }
}

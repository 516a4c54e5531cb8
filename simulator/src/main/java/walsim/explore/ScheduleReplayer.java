package walsim.explore;

import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.SimThread;

/** Replays a schedule, and skips each time slice whose thread is not enabled. */
final class ScheduleReplayer implements SchedulingStrategy {
  private final Iterator<Schedule.TimeSlice> timeSlices;
  private final Predicate<SimThread> isPreemptible;
  private final StepCounts stepCounts = new StepCounts();
  private Schedule.@Nullable TimeSlice currentSlice;
  private boolean isPreemptionPending;
  private boolean matches = true;

  ScheduleReplayer(Schedule schedule) {
    this(schedule, _ -> true);
  }

  /** Defers each preemption until the thread satisfies {@code isPreemptible}. */
  ScheduleReplayer(Schedule schedule, Predicate<SimThread> isPreemptible) {
    this.timeSlices = schedule.timeSlices().iterator();
    this.isPreemptible = isPreemptible;
  }

  @Override
  public int selectThread(EnabledThreads enabled, int runningIndex, long state) {
    int selectedIndex =
        runningIndex >= 0 && !shouldPreempt(enabled.threads()[runningIndex])
            ? runningIndex
            : startNextSlice(enabled, runningIndex, state);
    stepCounts.countStep(enabled.threads()[selectedIndex]);
    return selectedIndex;
  }

  private boolean shouldPreempt(SimThread thread) {
    isPreemptionPending |=
        currentSlice != null
            && currentSlice.preemptedBefore().equals(StepCounts.describeNextStep(thread))
            && currentSlice.occurrence() == stepCounts.getNextOccurrence(thread);
    return isPreemptionPending && isPreemptible.test(thread);
  }

  private int startNextSlice(EnabledThreads enabled, int runningIndex, long state) {
    isPreemptionPending = false;
    matches &=
        runningIndex >= 0 || currentSlice == null || currentSlice.preemptedBefore().isEmpty();
    while (timeSlices.hasNext()) {
      Schedule.TimeSlice next = timeSlices.next();
      for (int i = 0;
          i < (next.startsWithTimer() ? enabled.threads().length : enabled.runnableCount());
          i++) {
        if (enabled.threads()[i].name().equals(next.threadName())) {
          currentSlice = next;
          return i;
        }
      }
      matches = false;
    }
    currentSlice = null;
    return SchedulingStrategy.DEFAULT.selectThread(enabled, runningIndex, state);
  }

  /** After the run, whether every time slice was executed as the schedule specifies. */
  boolean matchesSchedule() {
    return matches && !timeSlices.hasNext();
  }
}

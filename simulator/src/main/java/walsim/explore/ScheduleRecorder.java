package walsim.explore;

import java.util.ArrayList;
import java.util.List;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/** Records the decisions of another strategy as a {@link Schedule}. */
final class ScheduleRecorder implements SchedulingStrategy {
  private final SchedulingStrategy delegate;
  private final StepCounts stepCounts = new StepCounts();
  private final List<Schedule.TimeSlice> timeSlices = new ArrayList<>();

  ScheduleRecorder(SchedulingStrategy strategy) {
    this.delegate = strategy;
  }

  @Override
  public int selectThread(EnabledThreads enabled, int runningIndex, long state) {
    int selectedIndex = delegate.selectThread(enabled, runningIndex, state);
    if (selectedIndex != runningIndex) {
      if (runningIndex >= 0) {
        SimThread preempted = enabled.threads()[runningIndex];
        Schedule.TimeSlice last = timeSlices.removeLast();
        timeSlices.add(
            new Schedule.TimeSlice(
                last.threadName(),
                last.startsWithTimer(),
                StepCounts.describeNextStep(preempted),
                stepCounts.getNextOccurrence(preempted)));
      }
      timeSlices.add(
          new Schedule.TimeSlice(
              enabled.threads()[selectedIndex].name(),
              selectedIndex >= enabled.runnableCount(),
              "",
              0));
    }
    stepCounts.countStep(enabled.threads()[selectedIndex]);
    return selectedIndex;
  }

  @Override
  public void onEvent(SimThread thread, ThreadEvent event) {
    delegate.onEvent(thread, event);
  }

  Schedule toSchedule() {
    return new Schedule(List.copyOf(timeSlices));
  }
}

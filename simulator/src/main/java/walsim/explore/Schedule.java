package walsim.explore;

import java.util.List;
import walsim.sim.runtime.SchedulingStrategy;

/**
 * The order in which threads run in a scenario's races. After the last time slice, no thread is
 * preempted.
 */
public record Schedule(List<TimeSlice> timeSlices) {
  /**
   * An uninterrupted run of one thread. Its end is identified by an operation, not by a total step
   * count, so a schedule stays valid when unrelated code changes.
   *
   * @param startsWithTimer whether a timer that fires early resumes the thread
   * @param preemptedBefore the description of the step before which the thread is preempted, or
   *     empty if it runs until it blocks or ends
   * @param occurrence which of the thread's steps with that description in the whole run, from 1
   */
  public record TimeSlice(
      String threadName, boolean startsWithTimer, String preemptedBefore, int occurrence) {
    TimeSlice withoutPreemption() {
      return new TimeSlice(threadName, startsWithTimer, "", 0);
    }
  }

  /** Returns a strategy that follows this schedule in one run. */
  public SchedulingStrategy toStrategy() {
    return new ScheduleReplayer(this);
  }

  /** A timer that fires early and the switch to its thread count as one preemption. */
  public int countPreemptions() {
    int count = 0;
    for (int i = 0; i < timeSlices.size(); i++) {
      count +=
          timeSlices.get(i).startsWithTimer
                  || (i > 0 && !timeSlices.get(i - 1).preemptedBefore.isEmpty())
              ? 1
              : 0;
    }
    return count;
  }
}

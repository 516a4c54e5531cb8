package walsim.explore;

import java.util.EnumSet;
import java.util.Set;
import walsim.engine.runtime.InjectionPoint;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/** Schedules the steps of one run, and records the injection points that its races reach. */
abstract class SearchStrategy implements SchedulingStrategy {
  private final Set<InjectionPoint> reachedPoints = EnumSet.noneOf(InjectionPoint.class);
  private int stepCount;

  /**
   * {@code step} counts from 0. The other parameters are those of {@link
   * SchedulingStrategy#selectThread}.
   */
  abstract int selectThread(int step, EnabledThreads enabled, int runningIndex, long state);

  /** Returns an unused strategy that makes the same decisions. */
  abstract SearchStrategy createReplica();

  /** Called after the run, on the worker thread that executed it. */
  void analyzeRun() {}

  @Override
  public final int selectThread(EnabledThreads enabled, int runningIndex, long state) {
    return selectThread(stepCount++, enabled, runningIndex, state);
  }

  @Override
  public void onEvent(SimThread thread, ThreadEvent event) {
    if (event instanceof ThreadEvent.PointReached(InjectionPoint point)) {
      reachedPoints.add(point);
    }
  }

  Set<InjectionPoint> reachedPoints() {
    return reachedPoints;
  }

  int stepCount() {
    return stepCount;
  }
}

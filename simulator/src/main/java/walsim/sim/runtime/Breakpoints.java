package walsim.sim.runtime;

import java.util.HashMap;
import java.util.Map;
import walsim.engine.runtime.InjectionPoint;

/** The injection points at which a scenario's {@code hold} steps suspend threads. */
public final class Breakpoints {
  private record Breakpoint(InjectionPoint point, int skipCount) {}

  private final Scheduler scheduler;
  private final Map<String, Breakpoint> byThreadName = new HashMap<>();

  public Breakpoints(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Suspends the thread {@code threadName} once, when it reaches {@code point} after passing it
   * {@code skipCount} times.
   */
  public void add(String threadName, InjectionPoint point, int skipCount) {
    byThreadName.put(threadName, new Breakpoint(point, skipCount));
  }

  public void release(String threadName) {
    byThreadName.remove(threadName);
    for (SimThread suspended : scheduler.runQueue().threads()) {
      if (suspended.baseName().equals(threadName)) {
        suspended.breakpoint = null;
      }
    }
    scheduler.runQueue().invalidateCache();
  }

  /** Whether a breakpoint is set, or has suspended a thread that is not released yet. */
  public boolean hasAny() {
    return !byThreadName.isEmpty()
        || scheduler.runQueue().threads().stream().anyMatch(thread -> thread.breakpoint != null);
  }

  void onPointReached(SimThread thread, InjectionPoint point) {
    Breakpoint breakpoint = byThreadName.isEmpty() ? null : byThreadName.get(thread.baseName());
    if (breakpoint != null && breakpoint.point == point) {
      if (breakpoint.skipCount > 0) {
        add(thread.baseName(), point, breakpoint.skipCount - 1);
      } else {
        byThreadName.remove(thread.baseName());
        scheduler.suspendAtBreakpoint(point);
      }
    }
  }
}

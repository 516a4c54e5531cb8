package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.live.LiveRuntime;

/**
 * A single-threaded runtime in which a wait on a false condition advances the clock to its
 * deadline.
 */
final class VirtualTime extends LiveRuntime {
  private final NavigableMap<Long, Runnable> timers = new TreeMap<>();
  private long nanos;

  VirtualTime() {
    super(0, _ -> {});
  }

  long millis() {
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }

  void advanceClock(long millis) {
    nanos += TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /**
   * Schedules {@code action} at {@code millis}. It runs only if the thread is waiting at that time.
   */
  void scheduleAt(long millis, Runnable action) {
    timers.put(TimeUnit.MILLISECONDS.toNanos(millis), action);
  }

  @Override
  public long nanoTime() {
    return nanos;
  }

  @Override
  public ConditionVariable createConditionVariable() {
    return new ConditionVariable() {
      @Override
      public boolean await(BooleanSupplier condition, long deadline) {
        while (!condition.getAsBoolean()) {
          if (timers.isEmpty() || timers.firstKey() > deadline) {
            assertThat(deadline).as("a wait that never ends").isLessThan(TimeUnit.DAYS.toNanos(1));
            nanos = Math.max(nanos, deadline);
            return false;
          }
          nanos = timers.firstKey();
          timers.pollFirstEntry().getValue().run();
        }
        return true;
      }

      @Override
      public void signal() {}
    };
  }
}

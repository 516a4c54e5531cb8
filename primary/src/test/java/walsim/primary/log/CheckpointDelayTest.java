package walsim.primary.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.live.LiveRuntime;

class CheckpointDelayTest {
  @Test
  void checkpointWaitsOnlyForDelaysThatBeganBeforeIt() {
    var guards = new ArrayList<LWLock.Guard>();
    var conditionResults = new ArrayList<Boolean>();
    var whileWaiting = new ArrayList<Runnable>();
    // The checkpoint's wait runs the other threads' steps, and evaluates its condition after each.
    var checkpointDelay =
        new CheckpointDelay(
            new LiveRuntime(0, _ -> {}) {
              @Override
              public ConditionVariable createConditionVariable() {
                return new ConditionVariable() {
                  @Override
                  public boolean await(BooleanSupplier condition, long deadline) {
                    for (Runnable step : whileWaiting) {
                      step.run();
                      conditionResults.add(condition.getAsBoolean());
                    }
                    return true;
                  }

                  @Override
                  public void signal() {}
                };
              }
            });
    guards.add(checkpointDelay.beginDelay());
    guards.add(checkpointDelay.beginDelay());
    whileWaiting.addAll(
        List.of(
            () -> guards.add(checkpointDelay.beginDelay()),
            guards.get(0)::close,
            guards.get(1)::close));

    checkpointDelay.awaitActiveDelays();

    assertThat(conditionResults).containsExactly(false, false, true);
  }
}

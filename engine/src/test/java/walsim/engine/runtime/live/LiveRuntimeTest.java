package walsim.engine.runtime.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.ConditionVariable.LockFreeCondition;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.ThreadHandle;

class LiveRuntimeTest {
  private final List<Throwable> failures = new ArrayList<>();
  private final NodeRuntime runtime = new LiveRuntime(1, failures::add);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void conditionVariableLosesNoSignal(boolean isLockFree) {
    ConditionVariable conditionVariable = runtime.createConditionVariable();
    SharedLong turn = runtime.createSharedLong(0);
    List<ThreadHandle> threads =
        IntStream.of(0, 1)
            .mapToObj(side ->
                runtime.spawn(
                    "player",
                    () -> {
                      for (int round = 0; round < 300; round++) {
                        BooleanSupplier hasTurn = () -> turn.get() % 2 == side;
                        conditionVariable.await(
                            isLockFree ? (LockFreeCondition) hasTurn::getAsBoolean : hasTurn);
                        turn.add(1);
                        conditionVariable.signal();
                      }
                    }))
            .toList();
    threads.forEach(ThreadHandle::join);

    assertThat(turn.get()).isEqualTo(600);
  }

  @Test
  void waitTimesOutUnlessTheEventIsSet() {
    var oneShotEvent = new OneShotEvent(runtime);
    assertThat(oneShotEvent.await(1000)).isFalse();

    oneShotEvent.set();
    assertThat(oneShotEvent.await(-1)).isTrue();
  }

  @Test
  void optimisticReadIsInvalidatedOnlyByAnExclusiveLock() {
    LWLock lwLock = runtime.createLWLock("test");
    long stamp = lwLock.beginOptimisticRead();
    lwLock.acquireShared().close();
    assertThat(lwLock.validateOptimisticRead(stamp)).isTrue();

    long before = lwLock.beginOptimisticRead();
    lwLock.acquireExclusive().close();
    assertThat(lwLock.validateOptimisticRead(before)).isFalse();
  }

  @Test
  void uncaughtExceptionIsReported() {
    var cause = new IllegalStateException();
    runtime
        .spawn(
            "doomed",
            () -> {
              throw cause;
            })
        .join();

    assertThat(failures).containsExactly(cause);
  }

  @Test
  void randomGeneratorDependsOnlyOnSeedAndName() {
    assertThat(runtime.createRandom("a").nextLong())
        .isEqualTo(new LiveRuntime(1, failures::add).createRandom("a").nextLong())
        .isNotEqualTo(runtime.createRandom("b").nextLong())
        .isNotEqualTo(new LiveRuntime(2, failures::add).createRandom("a").nextLong());
  }
}

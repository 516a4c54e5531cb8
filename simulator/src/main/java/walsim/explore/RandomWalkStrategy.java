package walsim.explore;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import walsim.sim.runtime.EnabledThreads;

/**
 * Selects a random thread when the running thread blocks, and preempts at about 1 to 8 random steps
 * per run.
 */
final class RandomWalkStrategy extends SearchStrategy {
  private static final int MAX_PREEMPTIONS = 8;

  private final long seed;
  private final int estimatedStepCount;
  private final RandomGenerator random;
  private final int expectedPreemptionCount;

  /** {@code estimatedStepCount} is the approximate number of steps in a run. */
  RandomWalkStrategy(long seed, int estimatedStepCount) {
    this.seed = seed;
    this.estimatedStepCount = estimatedStepCount;
    this.random = new SplittableRandom(seed);
    this.expectedPreemptionCount = 1 + random.nextInt(MAX_PREEMPTIONS);
  }

  @Override
  int selectThread(int step, EnabledThreads enabled, int runningIndex, long state) {
    if (random.nextInt(estimatedStepCount) < expectedPreemptionCount) {
      return random.nextInt(enabled.threads().length);
    }
    return runningIndex >= 0 ? runningIndex : random.nextInt(enabled.runnableCount());
  }

  @Override
  SearchStrategy createReplica() {
    return new RandomWalkStrategy(seed, estimatedStepCount);
  }
}

package walsim.explore;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.HashMixer;
import walsim.sim.runtime.SimThread;

/**
 * Probabilistic concurrency testing (PCT). Threads get random priorities, and the runnable thread
 * with the highest priority runs. At {@code depth - 1} random steps, the running thread gets the
 * lowest priority.
 */
final class PctStrategy extends SearchStrategy {
  private static final int MIN_DEPTH = 3;
  private static final int MAX_DEPTH = 6;

  private final long seed;
  private final int estimatedStepCount;
  private final RandomGenerator random;
  private final BitSet changePoints = new BitSet();

  /** The threads whose priority was lowered, in decreasing priority. */
  private final List<SimThread> demotedThreads = new ArrayList<>();

  /** {@code estimatedStepCount} is the approximate number of steps in a run. */
  PctStrategy(long seed, int estimatedStepCount) {
    this.seed = seed;
    this.estimatedStepCount = estimatedStepCount;
    this.random = new SplittableRandom(seed);
    for (int depth = MIN_DEPTH + random.nextInt(MAX_DEPTH - MIN_DEPTH + 1); depth > 1; depth--) {
      changePoints.set(random.nextInt(estimatedStepCount));
    }
  }

  @Override
  int selectThread(int step, EnabledThreads enabled, int runningIndex, long state) {
    if (changePoints.get(step) && runningIndex >= 0) {
      demotedThreads.add(enabled.threads()[runningIndex]);
      int timerCount = enabled.threads().length - enabled.runnableCount();
      if (timerCount > 0 && random.nextBoolean()) {
        return enabled.runnableCount() + random.nextInt(timerCount);
      }
    }
    int bestIndex = 0;
    for (int i = 1; i < enabled.runnableCount(); i++) {
      bestIndex =
          getPriority(enabled.threads()[i]) > getPriority(enabled.threads()[bestIndex])
              ? i
              : bestIndex;
    }
    return bestIndex;
  }

  private long getPriority(SimThread thread) {
    int demotionIndex = demotedThreads.lastIndexOf(thread);
    return demotionIndex >= 0 ? -1L - demotionIndex : HashMixer.mix(seed, thread.id()) >>> 1;
  }

  @Override
  SearchStrategy createReplica() {
    return new PctStrategy(seed, estimatedStepCount);
  }
}

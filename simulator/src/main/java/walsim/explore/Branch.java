package walsim.explore;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A schedule, represented by its deviations from the default strategy: those of {@code parent}, and
 * one at {@code step}.
 *
 * @param threadIndex the index of the enabled thread that executes {@code step}
 * @param preemptionCount the total number of preemptions, including timers that fire early
 */
record Branch(@Nullable Branch parent, int step, int threadIndex, int preemptionCount) {
  static final Branch ROOT = new Branch(null, -1, 0, 0);

  /** Returns the deviations in step order. */
  Deque<Branch> getDeviations() {
    var path = new ArrayDeque<Branch>();
    for (Branch branch = this; branch.parent != null; branch = branch.parent) {
      path.push(branch);
    }
    return path;
  }
}

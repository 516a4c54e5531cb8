package walsim.explore;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Enumerates the schedules with at most {@code preemptionBound} preemptions, depth first, in
 * increasing number of preemptions. Two reductions limit their number, and neither loses an
 * outcome.
 *
 * <ol>
 *   <li>The search switches threads only before a step whose signature some run found contended. If
 *       it finds contention on a signature that it skipped earlier, it starts a new pass.
 *   <li>It takes each transition from a state only once, regardless of the path to that state.
 * </ol>
 */
final class BoundedSearch {
  /**
   * A pass with fewer runs restarts immediately on new contention. A longer pass finishes first.
   */
  private static final int IMMEDIATE_RESTART_RUN_LIMIT = 500;

  /**
   * A stored transition takes about 100 bytes. A search that exceeds this limit is not exhaustive.
   */
  private static final long MAX_TRANSITIONS =
      Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 1000);

  private final int preemptionBound;
  private final BoundedDfsStrategy.ContentionSets contention =
      new BoundedDfsStrategy.ContentionSets();

  /** The fewest preemptions with which each transition has been taken or queued. */
  private final Map<Long, Integer> transitions = new HashMap<>();

  /** The pending branches, by number of preemptions. */
  private final NavigableMap<Integer, Deque<Branch>> pendingBranches = new TreeMap<>();

  private int runsInPass;

  private boolean incomplete;

  BoundedSearch(int preemptionBound) {
    this.preemptionBound = preemptionBound;
    beginPass();
  }

  private void beginPass() {
    transitions.clear();
    pendingBranches.clear();
    enqueueBranch(Branch.ROOT);
    runsInPass = 0;
    contention.skipped().clear();
  }

  private void enqueueBranch(Branch branch) {
    pendingBranches.computeIfAbsent(branch.preemptionCount(), _ -> new ArrayDeque<>()).push(branch);
  }

  /**
   * Returns up to {@code limit} strategies. Pass them all to {@link #recordBatch} before the next
   * call.
   */
  List<BoundedDfsStrategy> takeBatch(int limit) {
    var batch = new ArrayList<BoundedDfsStrategy>();
    Deque<Branch> branches = requireNonNull(pendingBranches.firstEntry()).getValue();
    while (batch.size() < limit && !branches.isEmpty()) {
      batch.add(new BoundedDfsStrategy(branches.pop(), preemptionBound, contention));
    }
    return batch;
  }

  void recordBatch(List<BoundedDfsStrategy> batch) {
    for (BoundedDfsStrategy strategy : batch) {
      contention.contended().addAll(strategy.discoveredContention().contended());
      contention.skipped().addAll(strategy.discoveredContention().skipped());
      enqueueTransitions(strategy.transitions());
    }
    runsInPass += batch.size();
    pendingBranches.values().removeIf(Deque::isEmpty);
    if (!incomplete
        && (pendingBranches.isEmpty() || runsInPass < IMMEDIATE_RESTART_RUN_LIMIT)
        && !Collections.disjoint(contention.contended(), contention.skipped())) {
      beginPass();
    }
  }

  private void enqueueTransitions(List<BoundedDfsStrategy.Transition> runTransitions) {
    incomplete |= transitions.size() > MAX_TRANSITIONS;
    for (int i = 0; i < runTransitions.size() && !incomplete; i++) {
      BoundedDfsStrategy.Transition transition = runTransitions.get(i);
      Branch branch = transition.branch();
      if (transitions.getOrDefault(transition.hash(), Integer.MAX_VALUE)
          > transition.preemptionCount()) {
        transitions.put(transition.hash(), transition.preemptionCount());
        if (branch != null) {
          enqueueBranch(branch);
        }
      } else if (branch == null) {
        // Another run has already branched from the remaining states of this run.
        return;
      }
    }
  }

  /** Records that some schedules from {@link #takeBatch} were not executed. */
  void markIncomplete() {
    incomplete = true;
  }

  boolean isFinished() {
    return pendingBranches.isEmpty();
  }

  boolean isExhausted() {
    return isFinished() && !incomplete;
  }

  /** Returns the number of preemptions of the next schedules. */
  int getNextPreemptionCount() {
    return pendingBranches.isEmpty() ? preemptionBound + 1 : pendingBranches.firstKey();
  }
}

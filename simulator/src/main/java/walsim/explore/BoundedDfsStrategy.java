package walsim.explore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.SchedulingStrategy;

/**
 * Executes one {@link Branch} of a {@link BoundedSearch}, and computes the branches that diverge
 * from it.
 */
final class BoundedDfsStrategy extends SearchStrategy {
  /**
   * A transition from a state of the run.
   *
   * @param branch the schedule that takes the transition, or null if this run took it
   */
  record Transition(long hash, int preemptionCount, @Nullable Branch branch) {}

  /**
   * Sets of {@linkplain ExecutedStep#computeSignature step signatures}.
   *
   * @param contended the signatures that some run found dependent on another thread's step
   * @param skipped the signatures at which some run did not branch, because no contention was known
   */
  record ContentionSets(Set<Long> contended, Set<Long> skipped) {
    ContentionSets() {
      this(new HashSet<>(), new HashSet<>());
    }
  }

  private final Branch branch;
  private final int preemptionBound;
  private final ContentionSets knownContention;
  private final Deque<Branch> deviations;
  private final List<ExecutedStep> executedSteps = new ArrayList<>();
  private final ContentionSets discoveredContention = new ContentionSets();
  private final List<Transition> transitions = new ArrayList<>();

  /** Does not modify {@code knownContention}, which concurrent runs share. */
  BoundedDfsStrategy(Branch branch, int preemptionBound, ContentionSets knownContention) {
    this.branch = branch;
    this.preemptionBound = preemptionBound;
    this.knownContention = knownContention;
    this.deviations = branch.getDeviations();
  }

  /** Returns the strategy that never deviates from {@link SchedulingStrategy#DEFAULT}. */
  static SearchStrategy createDefault() {
    return new BoundedDfsStrategy(Branch.ROOT, 0, new ContentionSets());
  }

  @Override
  int selectThread(int step, EnabledThreads enabled, int runningIndex, long stateHash) {
    int selectedIndex =
        !deviations.isEmpty() && deviations.getFirst().step() == step
            ? deviations.pop().threadIndex()
            : SchedulingStrategy.DEFAULT.selectThread(enabled, runningIndex, stateHash);
    executedSteps.add(ExecutedStep.of(enabled, runningIndex, stateHash, selectedIndex));
    return selectedIndex;
  }

  @Override
  SearchStrategy createReplica() {
    return new BoundedDfsStrategy(branch, preemptionBound, knownContention);
  }

  @Override
  void analyzeRun() {
    BitSet contended = DependencyAnalysis.findDependentSteps(executedSteps);
    for (int i = contended.nextSetBit(0); i >= 0; i = contended.nextSetBit(i + 1)) {
      if (!knownContention.contended().contains(executedSteps.get(i).computeSignature())) {
        discoveredContention.contended().add(executedSteps.get(i).computeSignature());
      }
    }
    IntPredicate isContended =
        step -> contended.get(step) || isKnownContended(executedSteps.get(step).computeSignature());
    for (int step = branch.step() + 1; step < executedSteps.size(); step++) {
      if (executedSteps.get(step).enabled().threads().length > 1) {
        addTransitions(step, isContended);
      }
    }
    executedSteps.clear();
  }

  private boolean isKnownContended(Long signature) {
    boolean contended = knownContention.contended().contains(signature);
    if (!contended && !knownContention.skipped().contains(signature)) {
      discoveredContention.skipped().add(signature);
    }
    return contended;
  }

  private void addTransitions(int step, IntPredicate isContended) {
    ExecutedStep executedStep = executedSteps.get(step);
    EnabledThreads enabled = executedStep.enabled();
    int preemptionCount = branch.preemptionCount();
    boolean isPreviousBlocked = executedStep.runningIndex() < 0;
    boolean canPreempt = preemptionCount < preemptionBound;
    boolean exploresSwitches =
        isPreviousBlocked
            ? enabled.runnableCount() > 1 && hasContendedStep(step, isContended)
            : canPreempt && isContended.test(step);
    // The effect of a timer is unknown until it fires, so a newly set timer is always explored.
    boolean exploresTimers =
        canPreempt
            && (isPreviousBlocked
                || exploresSwitches
                || step == 0
                || !Arrays.equals(
                    executedSteps.get(step - 1).enabled().threads(), enabled.threads()));
    int defaultIndex = Math.max(0, executedStep.runningIndex());
    int initialCount = transitions.size();
    for (int threadIndex = 0; threadIndex < enabled.threads().length; threadIndex++) {
      boolean isTimer = threadIndex >= enabled.runnableCount();
      if (threadIndex != defaultIndex && (isTimer ? exploresTimers : exploresSwitches)) {
        int cost = isPreviousBlocked && !isTimer ? preemptionCount : preemptionCount + 1;
        transitions.add(
            new Transition(
                executedStep.computeTransitionHash(threadIndex),
                cost,
                new Branch(branch, step, threadIndex, cost)));
      }
    }
    if (transitions.size() > initialCount) {
      transitions.add(
          new Transition(executedStep.computeTransitionHash(defaultIndex), preemptionCount, null));
    }
  }

  /**
   * Whether the time slice that starts at {@code firstStep} has a contended step. Otherwise its
   * order relative to other threads is irrelevant.
   */
  private boolean hasContendedStep(int firstStep, IntPredicate isContended) {
    for (int step = firstStep;
        step == firstStep
            || (step < executedSteps.size() && executedSteps.get(step).runningIndex() >= 0);
        step++) {
      if (isContended.test(step)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the signatures that this run found and that were not known before. */
  ContentionSets discoveredContention() {
    return discoveredContention;
  }

  /** Returns the transitions in step order. */
  List<Transition> transitions() {
    return transitions;
  }
}

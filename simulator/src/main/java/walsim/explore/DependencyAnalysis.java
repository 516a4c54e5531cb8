package walsim.explore;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SimThread;

/**
 * Finds the steps of a run that are dependent on a later step of another thread, for partial-order
 * reduction.
 */
final class DependencyAnalysis {
  /**
   * For each object, whether no thread, one thread or several threads access it later in the run.
   */
  private static final class AccessorSets {
    private final @Nullable SimThread[] firstThreads;
    private final BitSet hasMultipleThreads = new BitSet();

    AccessorSets(int objectCount) {
      firstThreads = new SimThread[objectCount];
    }

    void add(int serial, SimThread thread) {
      if (firstThreads[serial] == null) {
        firstThreads[serial] = thread;
      } else if (firstThreads[serial] != thread) {
        hasMultipleThreads.set(serial);
      }
    }

    boolean hasOtherThread(int serial, SimThread thread) {
      return firstThreads[serial] != null
          && (firstThreads[serial] != thread || hasMultipleThreads.get(serial));
    }
  }

  private DependencyAnalysis() {}

  /**
   * Returns the indexes of the dependent steps. An LWLock release is dependent only on a {@link
   * Operation#TRY_LOCK}, because a blocking acquisition waits for the release in either order.
   */
  static BitSet findDependentSteps(List<ExecutedStep> executedSteps) {
    int objectCount = 0;
    for (ExecutedStep executedStep : executedSteps) {
      objectCount = Math.max(objectCount, executedStep.objectSerial() + 1);
    }
    var accessors = new AccessorSets(objectCount);
    var modifiers = new AccessorSets(objectCount);
    var tryLockers = new AccessorSets(objectCount);
    var contended = new BitSet();
    boolean hasLaterGlobalStep = false;
    for (int i = executedSteps.size() - 1; i >= 0; i--) {
      ExecutedStep executedStep = executedSteps.get(i);
      Operation op = executedStep.op();
      hasLaterGlobalStep |= op == Operation.GLOBAL;
      if (executedStep.objectSerial() >= 0) {
        AccessorSets conflictingAccessors =
            op.isRelease() ? tryLockers : op.isCommutative() ? modifiers : accessors;
        if (conflictingAccessors.hasOtherThread(executedStep.objectSerial(), executedStep.thread())
            || (hasLaterGlobalStep && !op.isRelease())) {
          contended.set(i);
        }
        accessors.add(executedStep.objectSerial(), executedStep.thread());
        if (!op.isCommutative() && !op.isRelease()) {
          modifiers.add(executedStep.objectSerial(), executedStep.thread());
        }
        if (op == Operation.TRY_LOCK) {
          tryLockers.add(executedStep.objectSerial(), executedStep.thread());
        }
      }
    }
    return contended;
  }
}

package walsim.explore;

import walsim.sim.runtime.EnabledThreads;
import walsim.sim.runtime.HashMixer;
import walsim.sim.runtime.Operation;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;

/**
 * One executed step, and the threads that were enabled before it.
 *
 * @param runningIndex the index of the previous thread if it was still runnable, or -1
 * @param objectSerial the serial number of the accessed object, or -1
 */
record ExecutedStep(
    EnabledThreads enabled,
    int runningIndex,
    long stateHash,
    SimThread thread,
    Operation op,
    int objectSerial) {
  static ExecutedStep of(
      EnabledThreads enabled, int runningIndex, long stateHash, int selectedIndex) {
    SimThread thread = enabled.threads()[selectedIndex];
    SharedObject target = thread.target();
    return new ExecutedStep(
        enabled,
        runningIndex,
        stateHash,
        thread,
        thread.op(),
        target == null ? -1 : target.serial());
  }

  /** Returns a hash of the thread, the object and the operation, which is equal in all runs. */
  long computeSignature() {
    return HashMixer.mix(thread.id() + objectSerial, op.name().hashCode());
  }

  /**
   * Returns a hash that identifies the selection of the thread at {@code threadIndex} in this
   * state.
   */
  long computeTransitionHash(int threadIndex) {
    long key = stateHash;
    for (int i = 0; i < enabled.runnableCount(); i++) {
      key += enabled.threads()[i].id();
    }
    return HashMixer.mix(key, enabled.threads()[threadIndex].id());
  }
}

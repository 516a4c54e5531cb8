package walsim.primary.log;

import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;

/**
 * Delays checkpoints between the insertion of a record and the corresponding state change, where no
 * content lock does so. A checkpoint whose redo position is past such a record must include the
 * change, so it waits for the delays that were active when it began (DELAY_CHKPT_START). A delaying
 * thread never waits for the checkpoint.
 */
public final class CheckpointDelay {
  private final LWLock lwLock;
  private final ConditionVariable delayEnded;

  /** The number of active delays, by the parity of the checkpoint count at which they began. */
  private final int[] activeCounts = new int[2];

  private int parity;

  public CheckpointDelay(NodeRuntime runtime) {
    this.lwLock = runtime.createLWLock("checkpoint-gate");
    this.delayEnded = runtime.createConditionVariable();
  }

  public LWLock.Guard beginDelay() {
    int entryParity;
    try (var _ = lwLock.acquireExclusive()) {
      entryParity = parity;
      activeCounts[entryParity]++;
    }
    return () -> {
      try (var _ = lwLock.acquireExclusive()) {
        assert activeCounts[entryParity] > 0 : "a checkpoint delay is ended twice";
        activeCounts[entryParity]--;
      }
      delayEnded.signal();
    };
  }

  public void awaitActiveDelays() {
    int previousParity;
    try (var _ = lwLock.acquireExclusive()) {
      previousParity = parity;
      parity ^= 1;
    }
    delayEnded.await(() -> {
      try (var _ = lwLock.acquireShared()) {
        return activeCounts[previousParity] == 0;
      }
    });
  }
}

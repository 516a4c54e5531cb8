package walsim.engine.replication;

/**
 * The process that has acquired a replication slot.
 *
 * @param terminate asks the process to release the slot, because it has been invalidated. It runs
 *     on another thread, with no LWLock held, and must not block.
 */
public record SlotOwner(int pid, Runnable terminate) {
  /** An owner that learns of an invalidation when it next updates the slot. */
  public static SlotOwner of(int pid) {
    return new SlotOwner(pid, () -> {});
  }
}

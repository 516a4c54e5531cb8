package walsim.sim;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.standby.StandbyState;

/**
 * The state of a simulated node at one step of a trace.
 *
 * @param standbyState null unless {@code role} is {@code STANDBY}
 * @param lagBytes WAL that the upstream has flushed and this node has not replayed, or -1 if the
 *     node is down or is not a standby
 * @param lockQueues the relation locks, and every other lock that has a waiter
 */
public record NodeSnapshot(
    String name,
    Role role,
    @Nullable StandbyState standbyState,
    boolean acceptsConnections,
    long lagBytes,
    List<Index> indexes,
    List<LockQueue> lockQueues) {
  public enum Role {
    DOWN,
    PRIMARY,
    STANDBY
  }

  /**
   * A B-tree index.
   *
   * @param leaves in key order; a deleted leaf keeps the position that it had when it was live
   */
  public record Index(String path, List<Leaf> leaves) {}

  public enum LeafState {
    NON_EMPTY,
    EMPTY,
    HALF_DEAD,
    DELETED
  }

  /**
   * A leaf page. A sibling block number is 0 if there is no sibling. The keys are valid only if
   * {@code state} is {@code NON_EMPTY}.
   *
   * @param lockSerial the serial number of the buffer's LWLock, or -1 if the page is not in a
   *     buffer
   * @param lockHolders the local names of the threads that hold that LWLock
   */
  public record Leaf(
      int block,
      int leftSibling,
      int rightSibling,
      LeafState state,
      long firstKey,
      long lastKey,
      int lockSerial,
      List<String> lockHolders) {}

  /** The holders of a heavyweight lock, and its waiters in queue order. */
  public record LockQueue(LockTag tag, List<LockEntry> holders, List<LockEntry> waiters) {}

  public record LockEntry(String owner, LockMode mode) {}

  static NodeSnapshot ofStoppedNode(String name) {
    return new NodeSnapshot(name, Role.DOWN, null, false, -1, List.of(), List.of());
  }
}

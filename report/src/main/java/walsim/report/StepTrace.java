package walsim.report;

import java.util.List;
import java.util.Map;

/**
 * A report section that lists the steps of a run, each with the B-trees and lock queues after it.
 *
 * @param omittedCount the number of steps before the first one that is shown
 */
public record StepTrace(String heading, List<Step> steps, int omittedCount)
    implements ReportSection {
  /**
   * One step.
   *
   * @param threadName empty for a violation, which belongs to no thread
   * @param nanos the virtual time, or a negative value for a run on PostgreSQL servers
   * @param heldLocks by thread name, for the threads that hold an LWLock
   * @param waitReasons by thread name, for the blocked threads
   */
  public record Step(
      String threadName,
      String text,
      StyleClass styleClass,
      boolean isPreemption,
      long nanos,
      Map<String, String> heldLocks,
      Map<String, String> waitReasons,
      StateSnapshot state) {}

  public record StateSnapshot(List<Tree> trees, List<LockQueue> queues) {
    public static final StateSnapshot EMPTY = new StateSnapshot(List.of(), List.of());
  }

  /** The leaves of a B-tree in key order. A deleted leaf keeps its former position. */
  public record Tree(String name, List<Leaf> leaves) {}

  /**
   * A leaf page. A sibling is a block number, or 0 if there is none.
   *
   * @param contents the key range, or the page's state if it has no keys
   */
  public record Leaf(
      int block,
      int leftSibling,
      int rightSibling,
      String contents,
      boolean isLive,
      String lockHolders) {}

  /** The holders of a heavyweight lock, and its waiters in queue order. */
  public record LockQueue(String name, List<String> holders, List<String> waiters) {}
}

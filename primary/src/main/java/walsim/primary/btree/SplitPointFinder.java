package walsim.primary.btree;

import java.util.List;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Page;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexEntryOrder;

/**
 * Chooses how many tuples stay on the left half of a split page, with the goals of
 * _bt_findsplitloc: both halves fit, the left half is as full as the insertion pattern suggests,
 * and the new high key is short.
 */
final class SplitPointFinder {
  /** The fill factor of the left half when no later entry is expected there. */
  private static final int APPEND_FILL_PERCENT = 90;

  private static final int EVEN_FILL_PERCENT = 50;

  /** How far a split point may be from the balanced one to shorten the high key. */
  private static final int TOLERANCE_PERCENT = 5;

  private static final int USABLE_BYTES = Page.SIZE - Page.HEADER_SIZE - BtreePage.SPECIAL_SIZE;

  private final IndexDefinition index;
  private final IndexEntryOrder order;
  private final BtreePage page;
  private final List<byte[]> tuples;
  private final int newIndex;

  /** Element i is the space that the first i tuples and their line pointers occupy. */
  private final int[] cumulativeBytes;

  /** {@code tuples} are those of {@code page} but its high key, with the new one at newIndex. */
  SplitPointFinder(IndexDefinition index, BtreePage page, List<byte[]> tuples, int newIndex) {
    this.index = index;
    this.order = new IndexEntryOrder(index);
    this.page = page;
    this.tuples = tuples;
    this.newIndex = newIndex;
    cumulativeBytes = new int[tuples.size() + 1];
    for (int i = 0; i < tuples.size(); i++) {
      cumulativeBytes[i + 1] = cumulativeBytes[i] + tuples.get(i).length + Page.POINTER_SIZE;
    }
  }

  int findLeftCount() {
    boolean isFull = page.page().freeSpace() < tuples.get(newIndex).length;
    int percent = isAppend(isFull) ? APPEND_FILL_PERCENT : EVEN_FILL_PERCENT;
    // One column of fixed width gives tuples of nearly one size, and no suffix to truncate.
    boolean balancesBytes =
        isFull
            && (index.descriptor().getColumnCount() > 1
                || index.descriptor().getAttribute(0).type().layout().length() < 0);
    int target = balancesBytes ? countTuplesWithin(percent) : tuples.size() * percent / 100;
    int balanced = findNearestFitting(Math.clamp(target, 1, getMaxLeftCount()));
    return balancesBytes ? findShortestHighKey(balanced) : balanced;
  }

  /** Whether the new tuple is the last of its level, or of a full leaf of its own duplicates. */
  private boolean isAppend(boolean isFull) {
    return newIndex == tuples.size() - 1
        && (page.isRightmost()
            || (isFull
                && page.isLeaf()
                && order.countEqualColumns(tuples.getFirst(), tuples.getLast())
                    == index.keys().size()));
  }

  /**
   * Two children stay on the right, so that even tiny pages make a tree of logarithmic height. Of
   * only three tuples, a new last one is alone, so that the next insertion there needs no split.
   */
  private int getMaxLeftCount() {
    return Math.max(tuples.size() - 2, Math.min(newIndex, 2));
  }

  private int countTuplesWithin(int percent) {
    int limit = cumulativeBytes[tuples.size()] * percent / 100;
    int count = 0;
    while (cumulativeBytes[count + 1] <= limit) {
      count++;
    }
    return count;
  }

  private int findNearestFitting(int target) {
    for (int distance = 0; distance < tuples.size(); distance++) {
      if (canFit(target - distance)) {
        return target - distance;
      }
      if (canFit(target + distance)) {
        return target + distance;
      }
    }
    throw new IllegalStateException(
        "could not find a feasible split point for index \"" + index.name() + "\"");
  }

  /** Assumes that a leaf's new high key loses no column and gains a heap TID (_bt_recsplitloc). */
  private boolean canFit(int leftCount) {
    if (leftCount < 1 || leftCount >= tuples.size()) {
      return false;
    }
    int firstRightSize = tuples.get(leftCount).length;
    int leftBytes = cumulativeBytes[leftCount] + firstRightSize + Page.POINTER_SIZE;
    int rightBytes = cumulativeBytes[tuples.size()] - cumulativeBytes[leftCount];
    if (page.isLeaf()) {
      leftBytes += IndexTuple.PIVOT_TID_SIZE;
    } else {
      rightBytes -= firstRightSize - IndexTuple.HEADER_SIZE;
    }
    if (!page.isRightmost()) {
      rightBytes += page.getTuple(BtreePage.HIGH_KEY).size() + Page.POINTER_SIZE;
    }
    return leftBytes <= USABLE_BYTES && rightBytes <= USABLE_BYTES;
  }

  /** Returns the nearest of the split points within the tolerance that have the least penalty. */
  private int findShortestHighKey(int balanced) {
    int toleranceBytes = cumulativeBytes[tuples.size()] * TOLERANCE_PERCENT / 100;
    int best = balanced;
    int bestPenalty = computePenalty(balanced);
    for (int count = 1; count <= getMaxLeftCount(); count++) {
      if (Math.abs(cumulativeBytes[count] - cumulativeBytes[balanced]) <= toleranceBytes
          && canFit(count)) {
        int penalty = computePenalty(count);
        if (penalty < bestPenalty
            || (penalty == bestPenalty && Math.abs(count - balanced) < Math.abs(best - balanced))) {
          best = count;
          bestPenalty = penalty;
        }
      }
    }
    return best;
  }

  /** Returns a number that grows with the size of the new high key (_bt_split_penalty). */
  private int computePenalty(int leftCount) {
    return page.isLeaf()
        ? order.countEqualColumns(tuples.get(leftCount - 1), tuples.get(leftCount))
        : tuples.get(leftCount).length;
  }
}

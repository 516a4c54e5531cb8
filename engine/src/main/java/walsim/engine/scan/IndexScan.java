package walsim.engine.scan;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Tid;

/**
 * Returns the heap TIDs in a key range. It copies all matches of a leaf and retains no pin, so a
 * TID may have been reused when it is fetched; the new tuple is invisible to the snapshot. Like a
 * scan on a standby, it returns entries that are marked as killed.
 */
public final class IndexScan {
  public static final long END = -1;

  private final BtreeReader index;
  private final IndexRange range;
  private final boolean forward;
  private final CycleDetector cycles = new CycleDetector();

  /** The matches of the current leaf, in index order. */
  private long[] tids = {};

  private int tidCount;
  private int returnedCount;
  private boolean started;

  /**
   * In a forward scan, the right link at the time that the leaf was read, so that entries that a
   * later split moves right are not read twice. In a backward scan, the leaf itself. {@link
   * BtreePage#NONE} at the end of the range.
   */
  private int resumeBlock;

  public IndexScan(BtreeReader index, IndexRange range, Direction direction) {
    this.index = index;
    this.range = range;
    this.forward = direction == Direction.FORWARD;
  }

  /** Returns the next TID, which may be that of a dead row or of a HOT chain, or {@link #END}. */
  public long nextTid() {
    while (returnedCount == tidCount) {
      Buffer leaf = lockNextLeaf();
      if (leaf == null) {
        return END;
      }
      index.requireNoCycle(cycles, leaf);
      try {
        copyMatches(leaf);
      } catch (IndexOutOfBoundsException _) {
        throw index.createCorruptionError("an invalid tuple", leaf.block());
      } finally {
        leaf.unlockSharedAndUnpin();
      }
    }
    return getBufferedTid(returnedCount++);
  }

  private long getBufferedTid(int number) {
    return tids[forward ? number : tidCount - 1 - number];
  }

  /** Whether the next TID is already buffered, and is on heap page {@code block}. */
  boolean isNextTidOnBlock(int block) {
    return returnedCount < tidCount && Tid.block(getBufferedTid(returnedCount)) == block;
  }

  private @Nullable Buffer lockNextLeaf() {
    if (!started) {
      started = true;
      return index.findLeaf(forward ? range.start() : range.end());
    }
    int block = resumeBlock;
    resumeBlock = BtreePage.NONE;
    if (block == BtreePage.NONE) {
      return null;
    }
    return forward ? index.pinAndLockShared(block) : index.stepLeft(index.pinAndLockShared(block));
  }

  private void copyMatches(Buffer leaf) {
    BtreePage page = BtreeReader.asBtreePage(leaf);
    returnedCount = 0;
    tidCount = 0;
    boolean hasMore = true;
    if (!page.isIgnored()) {
      if (!page.isLeaf()) {
        throw index.createCorruptionError("a non-leaf page on the leaf level", leaf.block());
      }
      int first = page.binarySearch(range.start());
      int end = page.binarySearch(range.end());
      if (end - first > tids.length) {
        tids = new long[end - first];
      }
      for (int offset = first; offset < end; offset++) {
        IndexTuple entry = page.getTuple(offset);
        if (entry.hasHeapTidInHeader()) {
          tids[tidCount++] = entry.headerTid();
        } else {
          copyPostingList(entry, end - offset, leaf.block());
        }
      }
      hasMore = forward ? page.endsBefore(range.end()) : first == page.firstOffset();
    }
    resumeBlock = !hasMore ? BtreePage.NONE : forward ? page.rightSibling() : leaf.block();
  }

  /** Leaves space for one TID of each of the {@code remainingEntryCount} entries. */
  private void copyPostingList(IndexTuple entry, int remainingEntryCount, int block) {
    if (!entry.isValidLeafEntry() || entry.isPivot()) {
      throw index.createCorruptionError("an invalid tuple", block);
    }
    int count = entry.tidCount();
    if (tidCount + count + remainingEntryCount > tids.length) {
      tids = Arrays.copyOf(tids, 2 * (tidCount + count + remainingEntryCount));
    }
    for (int i = 0; i < count; i++) {
      tids[tidCount++] = entry.getHeapTid(i);
    }
  }
}

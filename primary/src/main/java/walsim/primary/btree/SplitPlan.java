package walsim.primary.btree;

import java.util.ArrayList;
import walsim.engine.page.BtreePage;
import walsim.engine.page.IndexTuple;
import walsim.wal.ByteWriter;
import walsim.wal.record.BtreeRecords;

/** The split point of a full page, and the block data of the split record. */
record SplitPlan(BtreeRecords.Split split, boolean newOnLeft, byte[] leftData, byte[] rightData) {
  static SplitPlan of(Btree tree, BtreePage page, int newOffset, byte[] newTuple) {
    int first = page.firstOffset();
    var tuples = new ArrayList<byte[]>();
    for (int offset = first; offset <= page.lastOffset(); offset++) {
      tuples.add(page.page().copyItem(offset));
    }
    tuples.add(newOffset - first, newTuple);
    int leftCount =
        new SplitPointFinder(tree.definition(), page, tuples, newOffset - first).findLeftCount();
    boolean newOnLeft = newOffset - first < leftCount;

    var left = new ByteWriter();
    if (newOnLeft) {
      left.writeBytes(newTuple);
    }
    IndexTuple firstRight = IndexTuple.of(tuples.get(leftCount));
    left.writeBytes(
        page.isLeaf()
            ? tree.createCodec().encodeHighKey(tuples.get(leftCount - 1), firstRight.bytes())
            : firstRight.bytes());

    var right = new ByteWriter();
    for (int i = tuples.size() - 1; i > leftCount; i--) {
      right.writeBytes(tuples.get(i));
    }
    right.writeBytes(
        page.isLeaf() ? firstRight.bytes() : IndexTuple.encodeKeylessPivot(firstRight.link()));
    if (!page.isRightmost()) {
      right.writeBytes(page.page().copyItem(BtreePage.HIGH_KEY));
    }

    var split =
        new BtreeRecords.Split(page.level(), first + leftCount - (newOnLeft ? 1 : 0), newOffset, 0);
    return new SplitPlan(split, newOnLeft, left.toArray(), right.toArray());
  }
}

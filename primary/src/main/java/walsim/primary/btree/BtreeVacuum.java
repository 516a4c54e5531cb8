package walsim.primary.btree;

import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.BtreePage;
import walsim.engine.scan.BtreeReader;
import walsim.wal.ByteWriter;
import walsim.wal.Xids;
import walsim.wal.record.BtreeRecords;

/**
 * Removes an index's dead entries, deletes the leaves that become empty, and frees old deleted
 * pages.
 */
public final class BtreeVacuum {
  private final Btree tree;
  private final PageDeleter deleter;

  public BtreeVacuum(Btree tree) {
    this.tree = tree;
    this.deleter = new PageDeleter(tree);
  }

  /** Scans the leaves from left to right. A split moves entries only right, so none is missed. */
  public void removeEntries(LongPredicate isDead) {
    for (int block = tree.findLeftmostBlock(0); block != BtreePage.NONE; ) {
      Buffer leaf = tree.pinAndLockExclusive(block);
      BtreePage page = BtreeReader.asBtreePage(leaf);
      int[] offsets =
          IntStream.rangeClosed(page.firstOffset(), page.lastOffset())
              .filter(offset -> isDead.test(page.getTuple(offset).heapTid()))
              .toArray();
      if (offsets.length > 0) {
        tree.beginPageChange(
                new BtreeRecords.DeleteItems(Xids.NONE, offsets.length, 0).toVacuumRecord())
            .registerPage(0, leaf, new ByteWriter().writeUint16Array(offsets).toArray())
            .apply();
      }
      int next = page.rightSibling();
      boolean deletable = page.isHalfDead() || PageDeleter.isDeletable(page);
      leaf.unlockExclusiveAndUnpin();
      if (deletable) {
        deleter.deleteLeaf(block);
      }
      block = next;
    }
  }

  /** Scans the file, to fill the free list and to complete interrupted page deletions. */
  public void recyclePages() {
    BufferPool pool = tree.engine().bufferPool();
    RelationFork fork = tree.reader().fork();
    int horizon = tree.engine().procArray().computeHorizon();
    for (int block = BtreePage.META_BLOCK + 1, blockCount = pool.getBlockCount(fork);
        block < blockCount;
        block++) {
      Buffer buffer = pool.pinAndLockShared(fork, block);
      boolean reusable = Btree.isReusable(buffer.page(), horizon);
      boolean halfDead = BtreeReader.asBtreePage(buffer).isHalfDead();
      buffer.unlockSharedAndUnpin();
      if (reusable) {
        pool.setHasFreeSpace(fork, block, true);
      } else if (halfDead) {
        deleter.deleteLeaf(block);
      }
    }
  }
}

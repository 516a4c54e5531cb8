package walsim.primary.heap;

import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.scan.HotChain;
import walsim.engine.xact.CommitLog;
import walsim.primary.log.WalWriter;
import walsim.wal.ByteWriter;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;

/** Removes the row versions on one page that no snapshot sees any more (heap_page_prune). */
public final class Pruner {
  private static final int MIN_FREE_BYTES = Page.SIZE / 10;

  private final Engine engine;
  private final WalWriter wal;

  public Pruner(Engine engine, WalWriter wal) {
    this.engine = engine;
    this.wal = wal;
  }

  /**
   * Prunes a page that is short of free space, if no other thread has a pin. On entry and exit the
   * caller holds a pin and no content lock.
   */
  public void prunePageIfLowOnSpace(RelFileLocator locator, int fillFactor, Buffer buffer) {
    assert buffer.isPinned() : buffer + " is examined without a pin";
    Page page = buffer.page();
    int minFreeBytes = Math.max(MIN_FREE_BYTES, HeapPlacement.getReservedBytes(fillFactor));
    int oldest;
    try (var _ = buffer.contentLock().acquireShared()) {
      oldest =
          page.hasFlag(Page.FULL) || page.freeSpace() < minFreeBytes ? page.pruneXid() : Xids.NONE;
    }
    if (oldest != Xids.NONE) {
      int horizon = engine.procArray().computeHorizon();
      if (Xids.precedes(oldest, horizon) && buffer.tryCleanupLock()) {
        prune(locator, buffer, horizon);
        buffer.contentLock().unlockExclusive();
      }
    }
  }

  /** Prunes a page. The caller holds the cleanup lock on entry and exit. */
  void prune(RelFileLocator locator, Buffer buffer, int horizon) {
    assert buffer.isPinnedAndLockedExclusively()
        : buffer + " is pruned without a pin and an exclusive content lock";
    Page page = buffer.page();
    var plan = new PrunePlan(page, horizon);
    for (int offset = 1; offset <= page.maxOffset(); offset++) {
      plan.planItem(offset);
    }
    if (plan.redirected.length() + plan.dead.length() + plan.unused.length() > 0) {
      var prune =
          new HeapRecords.Prune(
              plan.newestRemovedXid, plan.redirected.length() / 4, plan.dead.length() / 2);
      byte[] offsets =
          plan.redirected
              .writeBytes(plan.dead.toArray())
              .writeBytes(plan.unused.toArray())
              .toArray();
      wal.beginPageChange(prune.toRecord(), locator).registerPage(0, buffer, offsets).apply();
    }
    page.setPruneXid(plan.oldestRemainingXid);
    page.setFlags(Page.FULL, false);
  }

  /** The changes to the line pointers of one page. */
  private final class PrunePlan {
    final ByteWriter redirected = new ByteWriter();
    final ByteWriter dead = new ByteWriter();
    final ByteWriter unused = new ByteWriter();

    /** The newest deleter of a removed version: the record's snapshot conflict horizon. */
    int newestRemovedXid;

    /** The oldest deleter of a retained version: the page's new prune hint. */
    int oldestRemainingXid;

    private final Page page;
    private final int horizon;
    private int lastCommittedXid;

    PrunePlan(Page page, int horizon) {
      this.page = page;
      this.horizon = horizon;
    }

    void planItem(int offset) {
      HeapTuple tuple = HeapTuple.existsAt(page, offset) ? HeapTuple.of(page, offset) : null;
      if (tuple != null && isAborted(tuple.xmin())) {
        (tuple.isHeapOnly() ? unused : dead).writeUint16(offset);
        return;
      }
      if (tuple != null && !Xids.precedes(tuple.deleterXid(), horizon)) {
        oldestRemainingXid = Xids.getOlder(oldestRemainingXid, tuple.deleterXid());
      }
      pruneChain(offset);
    }

    /**
     * Removes the dead prefix of a HOT chain. The root remains, since an index entry points to it.
     */
    private void pruneChain(int root) {
      int first = HotChain.findFirstVersion(page, root);
      int offset = first;
      while (offset != HotChain.END && isDead(HeapTuple.of(page, offset))) {
        newestRemovedXid = Xids.getNewer(newestRemovedXid, HeapTuple.of(page, offset).deleterXid());
        if (offset != root) {
          unused.writeUint16(offset);
        }
        offset = HotChain.findNextVersion(page, offset);
      }
      if (offset == first) {
        return;
      }
      if (offset == HotChain.END) {
        dead.writeUint16(root);
      } else {
        redirected.writeUint16(root).writeUint16(offset);
      }
    }

    private boolean isDead(HeapTuple tuple) {
      int deleter = tuple.deleterXid();
      return deleter != Xids.NONE && Xids.precedes(deleter, horizon) && !isAborted(deleter);
    }

    private boolean isAborted(int xid) {
      if (xid == lastCommittedXid || engine.commitLog().isCommitted(xid)) {
        lastCommittedXid = xid;
        return false;
      }
      return Xids.precedes(xid, horizon)
          || engine.procArray().getStatus(xid, engine.commitLog()) == CommitLog.Status.ABORTED;
    }
  }
}

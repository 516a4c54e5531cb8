package walsim.check;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.BtreePage;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.SharedLong;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;

/**
 * Checks that a backward traversal of B-tree leaves succeeds while redo modifies them. Used for WAL
 * whose catalog walsim cannot read. A traversal has no snapshot and no relation lock, so its pages
 * can be reused or removed; a traversal that overlaps either event is neither checked nor counted.
 */
public final class BtreeSiblingLinkCheck {
  public static final String NAME = "btree-links-hold";

  private final Engine engine;
  private final ScanCounts counts;
  private final Violations violations;
  private final LWLock lock;

  /**
   * For each index, the leaf block that redo modified last. Traversals start there, because the
   * root may be missing from the WAL.
   */
  private final Map<RelFileLocator, Integer> startBlocks = new LinkedHashMap<>();

  private final SharedLong removalCount;

  public BtreeSiblingLinkCheck(Engine engine, ScanCounts counts, Violations violations) {
    this.engine = engine;
    this.counts = counts;
    this.violations = violations;
    this.lock = engine.runtime().createLWLock("link-check");
    this.removalCount = engine.runtime().createSharedLong(0);
  }

  /** Must be called before the redo of each Btree record and of each record that removes pages. */
  public void observeRecord(WalRecord record) {
    try (var _ = lock.acquireExclusive()) {
      if (record.kind().rmgr() != Rmgr.BTREE) {
        startBlocks.clear();
        removalCount.add(1);
      } else if (record.type() == RecordType.BTREE_REUSE_PAGE) {
        removalCount.add(1);
      } else if (record.type() == RecordType.BTREE_INSERT_LEAF
          || record.type() == RecordType.BTREE_VACUUM) {
        startBlocks.put(record.getBlock(0).locator(), record.getBlock(0).blockNumber());
      }
    }
  }

  public void checkRandomIndex(RandomGenerator random) {
    long before = removalCount.get();
    List<Map.Entry<RelFileLocator, Integer>> startEntries = listStartBlocks();
    if (!startEntries.isEmpty()) {
      checkIndex(startEntries.get(random.nextInt(startEntries.size())), before);
    }
  }

  /** Traverses every index. Redo must have stopped. */
  public void checkAllIndexes() {
    listStartBlocks().forEach(entry -> checkIndex(entry, removalCount.get()));
  }

  private List<Map.Entry<RelFileLocator, Integer>> listStartBlocks() {
    try (var _ = lock.acquireShared()) {
      return startBlocks.entrySet().stream()
          .map(entry -> Map.entry(entry.getKey(), entry.getValue()))
          .toList();
    }
  }

  private void checkIndex(Map.Entry<RelFileLocator, Integer> entry, long removalsBefore) {
    var index =
        new BtreeReader(
            engine.runtime(), engine.bufferPool(), entry.getKey(), entry.getKey().toString());
    String fault = null;
    try {
      int last = findRightmostLeaf(index, entry.getValue());
      if (last == BtreePage.NONE) {
        return;
      }
      var visited = new BitSet();
      for (Buffer leaf = index.pinAndLockShared(last); leaf != null; leaf = index.stepLeft(leaf)) {
        if (!BtreeReader.asBtreePage(leaf).isLeaf() || visited.get(leaf.block())) {
          fault =
              "the left links of index \""
                  + entry.getKey()
                  + "\" reach a non-leaf page or form a cycle at block "
                  + leaf.block();
          leaf.unlockSharedAndUnpin();
          break;
        }
        visited.set(leaf.block());
      }
    } catch (SqlException e) {
      // A traversal ends without a violation at a page that the WAL did not contain.
      fault = e.state() == SqlState.INDEX_CORRUPTED ? null : e.getMessage();
    }
    if (removalCount.get() == removalsBefore) {
      counts.recordCompletion(Direction.BACKWARD);
      if (fault != null) {
        violations.add(NAME, fault);
      }
    }
  }

  /** Returns the rightmost readable leaf that the right links reach from block {@code start}. */
  private static int findRightmostLeaf(BtreeReader index, int start) {
    int last = BtreePage.NONE;
    var visited = new BitSet();
    try {
      for (int block = start; block > BtreePage.NONE && !visited.get(block); ) {
        Buffer buffer = index.pinAndLockShared(block);
        visited.set(block);
        last =
            BtreeReader.asBtreePage(buffer).isLeaf() && !BtreeReader.asBtreePage(buffer).isDeleted()
                ? block
                : last;
        block = BtreeReader.asBtreePage(buffer).rightSibling();
        buffer.unlockSharedAndUnpin();
      }
      return last;
    } catch (SqlException _) {
      return last;
    }
  }
}

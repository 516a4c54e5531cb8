package walsim.standby;

import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Variant;
import walsim.wal.BlockRef;
import walsim.wal.WalRecord;
import walsim.wal.record.BtreeRecords;
import walsim.wal.record.SnapshotConflict;

/**
 * Replays Btree records, with their recovery conflicts and lock order. Queries only read, so pages
 * of different levels need not be locked together; pages of one level must be.
 */
final class BtreeRedo {
  private final NodeRuntime runtime;
  private final boolean unlinksOneAtATime;
  private final boolean restoresImagesFirst;
  private final boolean reusesWithoutConflict;
  private final BlockRedo blocks;
  private final ConflictResolver conflicts;

  BtreeRedo(Engine engine, BlockRedo blocks, ConflictResolver conflicts) {
    this.runtime = engine.runtime();
    this.unlinksOneAtATime = engine.settings().has(Variant.UNLINK_ONE_PAGE_AT_A_TIME);
    this.restoresImagesFirst = engine.settings().has(Variant.SPLIT_EXPOSES_UNWRITTEN_SIBLING);
    this.reusesWithoutConflict = engine.settings().has(Variant.PAGE_REUSE_WITHOUT_CONFLICT);
    this.blocks = blocks;
    this.conflicts = conflicts;
  }

  /** Replays {@code record} (btree_redo). {@code nextXid} is a full xid. */
  void redo(WalRecord record, long nextXid) {
    switch (record.type()) {
      case BTREE_INSERT_UPPER, BTREE_INSERT_META -> {
        blocks.redo(record, BtreeRecords.Insert.CHILD);
        blocks.redo(record, BtreeRecords.Insert.PAGE);
        blocks.redo(record, BtreeRecords.Insert.META);
      }
      case BTREE_SPLIT_LEFT, BTREE_SPLIT_RIGHT -> redoSplit(record);
      case BTREE_VACUUM -> blocks.redoWithCleanupLock(record, 0);
      case BTREE_DELETE -> {
        conflicts.awaitSnapshots(SnapshotConflict.of(record, nextXid));
        blocks.redo(record, 0);
      }
      case BTREE_HALF_DEAD -> {
        blocks.redo(record, BtreeRecords.HalfDead.PARENT);
        blocks.redo(record, BtreeRecords.HalfDead.LEAF);
      }
      case BTREE_UNLINK, BTREE_UNLINK_META -> redoUnlinkPage(record);
      case BTREE_NEW_ROOT -> {
        Buffer root = blocks.redoAndKeepLocked(record, BtreeRecords.NewRoot.ROOT);
        blocks.redo(record, BtreeRecords.NewRoot.CHILD);
        BlockRedo.releaseBuffer(root);
        blocks.redo(record, BtreeRecords.NewRoot.META);
      }
      case BTREE_REUSE_PAGE -> {
        runtime.reachInjectionPoint(InjectionPoint.REDO_REUSES_PAGE);
        if (!reusesWithoutConflict) {
          conflicts.awaitSnapshots(SnapshotConflict.of(record, nextXid));
        }
      }
      case BTREE_INSERT_LEAF, BTREE_INSERT_POSTING, BTREE_DEDUP, BTREE_META_CLEANUP ->
          blocks.redo(record, 0);
      default -> throw new IllegalArgumentException("not a B-tree record: " + record.kind());
    }
  }

  /**
   * Replays a page split (btree_xlog_split). The new right page is written before any page links to
   * it, and both halves stay locked until the old right sibling's left link is updated.
   */
  private void redoSplit(WalRecord record) {
    if (restoresImagesFirst) {
      // RestoreBkpBlocks. Restoring an image again below is idempotent.
      for (BlockRef block : record.listBlocks()) {
        if (block.appliesImage()) {
          blocks.redo(record, block.id());
        }
      }
    }
    blocks.redo(record, BtreeRecords.Split.CHILD);
    Buffer right = blocks.redoAndKeepLocked(record, BtreeRecords.Split.RIGHT);
    Buffer left = blocks.redoAndKeepLocked(record, BtreeRecords.Split.LEFT);
    assert isLockedOrAbsent(right) && isLockedOrAbsent(left) : "a half of the split is unlocked";
    blocks.redo(record, BtreeRecords.Split.OLD_RIGHT);
    BlockRedo.releaseBuffer(right);
    BlockRedo.releaseBuffer(left);
  }

  /**
   * Replays the second phase of page deletion (btree_xlog_unlink_page).
   *
   * <p>Locks the left sibling, the target and the right sibling, in that order, before it releases
   * any. Otherwise a backward scan could see relinked siblings while the target is not yet marked
   * deleted, and could not recover its position.
   */
  private void redoUnlinkPage(WalRecord record) {
    runtime.reachInjectionPoint(InjectionPoint.REDO_UNLINK_BEGINS);
    if (unlinksOneAtATime) {
      blocks.redo(record, BtreeRecords.Unlink.RIGHT);
      runtime.reachInjectionPoint(InjectionPoint.REDO_UNLINK_RIGHT_SIBLING_FIXED);
      blocks.redo(record, BtreeRecords.Unlink.LEFT);
      runtime.reachInjectionPoint(InjectionPoint.REDO_UNLINK_LEFT_SIBLING_FIXED);
      blocks.redo(record, BtreeRecords.Unlink.TARGET);
    } else {
      Buffer left = blocks.redoAndKeepLocked(record, BtreeRecords.Unlink.LEFT);
      runtime.reachInjectionPoint(InjectionPoint.REDO_UNLINK_LEFT_SIBLING_FIXED);
      Buffer target = blocks.redoAndKeepLocked(record, BtreeRecords.Unlink.TARGET);
      assert isLockedOrAbsent(left) && isLockedOrAbsent(target)
          : "the left sibling or the target is unlocked";
      blocks.redo(record, BtreeRecords.Unlink.RIGHT);
      runtime.reachInjectionPoint(InjectionPoint.REDO_UNLINK_RIGHT_SIBLING_FIXED);
      BlockRedo.releaseBuffer(left);
      BlockRedo.releaseBuffer(target);
    }
    blocks.redo(record, BtreeRecords.Unlink.LEAF);
    blocks.redo(record, BtreeRecords.Unlink.META);
  }

  private static boolean isLockedOrAbsent(@Nullable Buffer buffer) {
    return buffer == null || buffer.contentLock().isHeldExclusively();
  }
}

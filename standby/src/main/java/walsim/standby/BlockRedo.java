package walsim.standby;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.buffer.VisibilityMapFork;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.engine.page.VisibilityMap;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.RedoRule;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.MapChange;

/** Replays one block reference of a record (XLogReadBufferForRedoExtended). */
final class BlockRedo {
  private static final int CACHED_FORKS = 64;

  private final BufferPool pool;
  private final ConflictResolver conflicts;
  private final PageRedoStatus status;
  private final boolean hasAllPages;
  private final @Nullable RelationFork[] forks = new RelationFork[CACHED_FORKS];

  /**
   * Whether setting a heap page all-visible advances its LSN, as with data checksums or
   * wal_log_hints.
   */
  boolean logsHintBits;

  @Nullable DeferredEdits deferred;

  BlockRedo(
      BufferPool pool, ConflictResolver conflicts, PageRedoStatus status, RecoveryStart start) {
    this.pool = pool;
    this.conflicts = conflicts;
    this.status = status;
    this.hasAllPages = start.checkpoint() != null;
    this.logsHintBits = start.logsHintBits();
  }

  /** Replays block {@code id}, if {@code record} has it, and releases the buffer. */
  void redo(WalRecord record, int id) {
    releaseBuffer(redoAndKeepLocked(record, id));
  }

  /**
   * Replays block {@code id} under a cleanup lock, which requires that no query has the page
   * pinned.
   */
  void redoWithCleanupLock(WalRecord record, int id) {
    releaseBuffer(redo(record, record.getBlock(id), true));
  }

  /**
   * Replays block {@code id} and returns its buffer, pinned and locked exclusively. Returns null if
   * the record has no such block, the page is missing, or the edit was deferred.
   */
  @Nullable Buffer redoAndKeepLocked(WalRecord record, int id) {
    return record.hasBlock(id) ? redo(record, record.getBlock(id), false) : null;
  }

  static void releaseBuffer(@Nullable Buffer buffer) {
    if (buffer != null) {
      buffer.unlockExclusiveAndUnpin();
    }
  }

  private @Nullable Buffer redo(WalRecord record, BlockRef block, boolean cleanup) {
    RelationFork fork = getFork(block.locator(), block.fork());
    if (deferred != null && deferred.tryDefer(record, block, fork, logsHintBits)) {
      return null;
    }
    if (block.appliesImage()) {
      return restoreImage(record, block, fork, cleanup);
    }
    Buffer buffer =
        block.willInit()
            ? pool.pinAndLockForOverwrite(fork, block.blockNumber())
            : lockExistingPage(fork, block.blockNumber(), cleanup);
    // Only a record that sets bits may create a map page (RBM_ZERO_ON_ERROR).
    if (buffer == null
        && hasAllPages
        && block.fork() == ForkNumber.VM
        && MapChange.getSetBits(record) != 0) {
      buffer = pool.pinAndLockForOverwrite(fork, block.blockNumber());
    }
    if (buffer == null) {
      status.recordMissingPage(record, block);
      markUninitialized(block);
      return null;
    }
    assert buffer.contentLock().isHeldExclusively() : buffer;
    if (applyEdit(record, block, buffer, logsHintBits)
        && block.hasImage()
        && block.fork() == ForkNumber.MAIN) {
      status.checkConsistency(record, block, buffer.page());
    }
    return buffer;
  }

  /**
   * Applies {@code record} to the page. Returns false if the page LSN shows that it was already
   * applied.
   */
  static boolean applyEdit(WalRecord record, BlockRef block, Buffer buffer, boolean logsHintBits) {
    Page page = buffer.page();
    if (!block.willInit() && page.lsn() >= record.endLsn()) {
      return false;
    }
    if (PageEdits.apply(record, block, page) || (logsHintBits && block.fork() == ForkNumber.MAIN)) {
      page.setLsn(record.endLsn());
    }
    buffer.markDirty();
    return true;
  }

  private void markUninitialized(BlockRef block) {
    if (deferred != null) {
      deferred.markUninitialized(block);
    }
  }

  /** Restores the full-page image regardless of the page LSN, since the page may be torn. */
  private Buffer restoreImage(
      WalRecord record, BlockRef block, RelationFork fork, boolean cleanup) {
    Buffer buffer = cleanup ? pool.pinCached(fork, block.blockNumber()) : null;
    if (buffer != null) {
      conflicts.lockForCleanup(buffer);
    } else {
      buffer = pool.pinAndLockForOverwrite(fork, block.blockNumber());
    }
    status.notifyImageRestored(block, restoreImage(record, block, buffer));
    if (buffer.page().isNew()) {
      markUninitialized(block);
    }
    return buffer;
  }

  /** Restores the image, and returns its LSN, which is the page LSN before {@code record}. */
  static long restoreImage(WalRecord record, BlockRef block, Buffer buffer) {
    block.restoreImage(buffer.page().bytes());
    long previousLsn = buffer.page().lsn();
    if (!buffer.page().isNew()) {
      buffer.page().setLsn(record.endLsn());
    }
    buffer.markDirty();
    return previousLsn;
  }

  private @Nullable Buffer lockExistingPage(RelationFork fork, int number, boolean cleanup) {
    Buffer buffer = pool.pinIfPresent(fork, number);
    if (buffer == null) {
      return null;
    }
    if (cleanup) {
      conflicts.lockForCleanup(buffer);
    } else {
      buffer.contentLock().lockExclusive();
    }
    if (!buffer.page().isNew()) {
      return buffer;
    }
    buffer.unlockExclusiveAndUnpin();
    return null;
  }

  /**
   * Clears a heap page's bits in a visibility map page that the record does not register. The map
   * page's LSN is unchanged.
   */
  void clearUnregisteredMapBits(WalRecord record, BlockRef heap, int bits) {
    RelationFork fork = getFork(heap.locator(), ForkNumber.VM);
    int mapBlock = VisibilityMap.getMapBlock(heap.blockNumber());
    // PostgreSQL's visibilitymap_pin extends a map that is too short.
    while (hasAllPages && pool.getBlockCount(fork) <= mapBlock) {
      Buffer added = pool.extendFork(fork);
      if (record.version().hasRule(RedoRule.MAP_EXTENSION_INITIALIZES_PAGES)) {
        added.page().init(0);
      }
      added.markDirty();
      added.unlockExclusiveAndUnpin();
    }
    VisibilityMapFork.clearBits(pool, fork, heap.blockNumber(), bits);
  }

  /** Truncates the visibility map to cover {@code heapBlocks} heap pages. */
  void truncateVisibilityMap(RelFileLocator locator, int heapBlocks) {
    VisibilityMapFork.truncate(pool, getFork(locator, ForkNumber.VM), heapBlocks);
  }

  private RelationFork getFork(RelFileLocator locator, ForkNumber kind) {
    int slot = (locator.relation() + kind.number() * 17) & (CACHED_FORKS - 1);
    RelationFork fork = forks[slot];
    if (fork == null || fork.forkNumber() != kind || !fork.locator().equals(locator)) {
      fork = pool.getFork(locator, kind);
      forks[slot] = fork;
    }
    return fork;
  }

  /** Clears the fork cache. Must be called after any relation is dropped. */
  void clearForkCache() {
    Arrays.fill(forks, null);
  }
}

package walsim.primary.heap;

import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Catalog;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.primary.log.CheckpointDelay;
import walsim.primary.log.WalWriter;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.XlogRecords;

/** One vacuum of one heap. The caller's table lock excludes other vacuums. */
public final class HeapVacuum {
  private static final int MIN_FREE_BYTES = Page.SIZE / 16;
  private static final int TRUNCATE_FRACTION = 16;
  private static final int TRUNCATE_PAGES = 1000;

  private final Engine engine;
  private final BufferPool pool;
  private final WalWriter wal;
  private final RelFileLocator locator;
  private final RelationFork fork;
  private final VisibilityMapWriter map;

  /** No snapshot treats an older xid as running. The first pass computes it. */
  private int horizon;

  /** By block: the dead offsets, which index entries may still point to. */
  private final Map<Integer, BitSet> deadOffsets = new TreeMap<>();

  public HeapVacuum(Engine engine, WalWriter wal, RelFileLocator locator) {
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.wal = wal;
    this.locator = locator;
    this.fork = pool.getFork(locator, ForkNumber.MAIN);
    this.map = new VisibilityMapWriter(engine, wal, locator);
  }

  /**
   * First pass: prunes each page that no other thread has pinned, and collects dead line pointers.
   */
  public void pruneAndCollectDeadItems(Pruner pruner) {
    horizon =
        locator.equals(Catalog.LOCATOR)
            ? engine.procArray().computeCatalogHorizon()
            : engine.procArray().computeHorizon();
    for (int block = 0, blockCount = pool.getBlockCount(fork); block < blockCount; block++) {
      Buffer buffer = pool.pin(fork, block);
      if (buffer.tryCleanupLock()) {
        Page page = buffer.page();
        if (!page.isNew()) {
          pruner.prune(locator, buffer, horizon);
          markIfAllVisible(buffer);
        }
        for (int offset = 1; offset <= page.maxOffset(); offset++) {
          if (page.getLinePointer(offset) == LinePointer.DEAD) {
            deadOffsets.computeIfAbsent(block, _ -> new BitSet()).set(offset);
          }
        }
        if (page.isNew() || page.freeSpace() >= MIN_FREE_BYTES) {
          pool.setHasFreeSpace(fork, block, true);
        }
        buffer.contentLock().unlockExclusive();
      }
      buffer.unpin();
    }
  }

  /** The catalog has no visibility map, so its vacuum conflicts only by removing rows. */
  private void markIfAllVisible(Buffer buffer) {
    if (!locator.equals(Catalog.LOCATOR)) {
      map.setBitsIfAllVisible(buffer, horizon);
    }
  }

  public boolean hasDeadItems() {
    return !deadOffsets.isEmpty();
  }

  public boolean isDead(long tid) {
    BitSet offsets = deadOffsets.get(Tid.block(tid));
    return offsets != null && offsets.get(Tid.offset(tid));
  }

  /**
   * Second pass: marks the dead line pointers unused. Their index entries must have been removed.
   */
  public void markDeadItemsUnused() {
    deadOffsets.forEach((block, offsets) -> {
      Buffer buffer = pool.pinAndLockExclusive(fork, block);
      wal.beginPageChange(new HeapRecords.Vacuum(offsets.cardinality()).toRecord(), locator)
          .registerPage(
              0, buffer, new ByteWriter().writeUint16Array(offsets.stream().toArray()).toArray())
          .apply();
      markIfAllVisible(buffer);
      buffer.unlockExclusiveAndUnpin();
    });
  }

  /** Whether enough trailing pages are empty to justify an AccessExclusiveLock. */
  public boolean shouldTruncate() {
    int blockCount = pool.getBlockCount(fork);
    int empty = blockCount - countUsedBlocks();
    return empty > 0 && (empty >= TRUNCATE_PAGES || empty >= blockCount / TRUNCATE_FRACTION);
  }

  /** Removes the empty trailing pages. The caller holds an AccessExclusiveLock. */
  public void truncate(CheckpointDelay checkpointDelay) {
    int used = countUsedBlocks();
    if (used < pool.getBlockCount(fork)) {
      try (var _ = checkpointDelay.beginDelay()) {
        wal.flush(
            wal.insert(
                    new XlogRecords.StorageTruncate(
                            used, locator, XlogRecords.StorageTruncate.ALL_FORKS)
                        .toRecord())
                .endLsn());
        map.truncate(used);
        pool.truncateFork(fork, used);
      }
    }
  }

  private int countUsedBlocks() {
    int used = pool.getBlockCount(fork);
    while (used > 0 && isPageEmpty(used - 1)) {
      used--;
    }
    return used;
  }

  private boolean isPageEmpty(int block) {
    Buffer buffer = pool.pinAndLockShared(fork, block);
    Page page = buffer.page();
    boolean empty =
        IntStream.rangeClosed(1, page.maxOffset())
            .allMatch(offset -> page.getLinePointer(offset) == LinePointer.UNUSED);
    buffer.unlockSharedAndUnpin();
    return empty;
  }
}

package walsim.engine.buffer;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.Page;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedReference;
import walsim.wal.ForkNumber;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;

/**
 * At most {@code shared_buffers} pages, replaced by a clock sweep. A miss performs its I/O under
 * the buffer-mapping LWLock, so no thread observes a partially loaded page.
 */
public final class BufferPool {
  /**
   * Limits sparse extension: a fork's length costs memory even where the fork has no pages, and one
   * record can extend it to 16 TB.
   */
  private static final long MAX_SKIPPED_PAGES = 1L << 33;

  private final NodeRuntime runtime;
  private final Disk disk;
  private final PostgresVersion version;
  private final long capacity;
  private final LWLock mappingLock;

  /**
   * Held shared while a checkpoint writes a page, so that the page's file cannot be truncated or
   * dropped concurrently.
   */
  private final LWLock flushLock;

  /** Signalled when the pin count of any buffer drops to 1, for a waiter for a cleanup lock. */
  final ConditionVariable unpinCondition;

  private final SharedReference<LongConsumer> walBarrier;
  private final OpenForks openForks;
  private final ClockSweep sweep = new ClockSweep();
  private long skippedPages;
  private Runnable flushDeferredEdits = () -> {};
  private boolean deferredEditsEnabled;
  private boolean hasEvictedPage;

  public BufferPool(NodeRuntime runtime, Disk disk, PostgresVersion version, long capacity) {
    this.version = version;
    this.runtime = runtime;
    this.disk = disk;
    this.capacity = capacity;
    this.openForks = new OpenForks(disk, version);
    this.mappingLock = runtime.createLWLock("buffer-mapping");
    this.flushLock = runtime.createLWLock("buffer-flush");
    this.unpinCondition = runtime.createConditionVariable();
    this.walBarrier = runtime.createSharedReference();
  }

  /** Sets the action that {@link #awaitWal} runs to enforce the WAL-before-data rule. */
  public void setWalBarrier(LongConsumer barrier) {
    walBarrier.set(barrier);
  }

  /**
   * Lets the pool's only user modify pages without a pin. {@code action} completes those deferred
   * edits, and runs before a flush, a truncation, a drop and the first eviction. After that
   * eviction, a buffer without a pin can receive another page at any time.
   */
  public void enableDeferredEdits(Runnable action) {
    flushDeferredEdits = action;
    deferredEditsEnabled = true;
  }

  /**
   * Whether pages may be changed without a pin, because {@link #enableDeferredEdits} was called.
   */
  boolean hasDeferredEdits() {
    return deferredEditsEnabled;
  }

  /** Whether any page was evicted. The caller must be the pool's only user. */
  public boolean hasEvictedPage() {
    return hasEvictedPage;
  }

  /** Brings every page up to date, for a reader on the thread that defers edits. */
  public void completeDeferredEdits() {
    flushDeferredEdits.run();
  }

  public PostgresVersion version() {
    return version;
  }

  /** In pages. */
  public long capacity() {
    return capacity;
  }

  /**
   * Returns the unique object of a fork, whether or not the fork has a file. The object is valid
   * until its relation is dropped.
   */
  public RelationFork getFork(RelFileLocator locator, ForkNumber fork) {
    try (var _ = mappingLock.acquireExclusive()) {
      return openForks.getOrOpenFork(locator, fork);
    }
  }

  public int getBlockCount(RelationFork fork) {
    try (var _ = mappingLock.acquireShared()) {
      return fork.blockCount;
    }
  }

  /** Pins a page, or returns null if {@code block} is past the end of the fork. */
  public @Nullable Buffer pinIfPresent(RelationFork fork, int block) {
    Buffer buffer = pinCached(fork, block);
    if (buffer != null) {
      return buffer;
    }
    try (var _ = mappingLock.acquireExclusive()) {
      return Integer.compareUnsigned(block, fork.blockCount) < 0
          ? loadAndPin(fork, block, true)
          : null;
    }
  }

  public Buffer pin(RelationFork fork, int block) {
    Buffer buffer = pinIfPresent(fork, block);
    if (buffer == null) {
      throw new SqlException(
          SqlState.INTERNAL_ERROR,
          "could not read block "
              + Integer.toUnsignedString(block)
              + " in file \""
              + fork.getFilePath(0)
              + "\"");
    }
    return buffer;
  }

  /** Pins a page and acquires its content lock in shared mode. */
  public Buffer pinAndLockShared(RelationFork fork, int block) {
    Buffer buffer = pin(fork, block);
    buffer.contentLock().lockShared();
    return buffer;
  }

  /** Returns a copy of a page, taken under its shared content lock. */
  public Page copyPage(RelationFork fork, int block) {
    Buffer buffer = pinAndLockShared(fork, block);
    Page copy = buffer.page().copy();
    buffer.unlockSharedAndUnpin();
    return copy;
  }

  /** Pins a page and acquires its content lock exclusively. */
  public Buffer pinAndLockExclusive(RelationFork fork, int block) {
    Buffer buffer = pin(fork, block);
    buffer.contentLock().lockExclusive();
    return buffer;
  }

  /**
   * Pins and exclusively locks a page that the caller will overwrite entirely, and extends the fork
   * if necessary. The page is not read from disk, so a newly mapped buffer is locked before the
   * mapping lock is released; otherwise another thread could read the zeroed page.
   */
  public Buffer pinAndLockForOverwrite(RelationFork fork, int block) {
    Buffer buffer = pinCached(fork, block);
    if (buffer == null) {
      requireWithinLimit(block);
      try (var _ = mappingLock.acquireExclusive()) {
        skippedPages += Math.max(0, block - fork.blockCount);
        if (skippedPages > MAX_SKIPPED_PAGES) {
          throw new MalformedWalException(
              "with block "
                  + block
                  + ", over 64 TB of relations were never written, which is walsim's limit");
        }
        boolean absent = fork.getCachedBuffer(block) == null;
        buffer = loadAndPin(fork, block, false);
        if (absent) {
          buffer.contentLock().lockExclusive();
          return buffer;
        }
      }
    }
    buffer.contentLock().lockExclusive();
    return buffer;
  }

  private static void requireWithinLimit(int block) {
    if (block < 0 || block == Integer.MAX_VALUE) {
      throw new MalformedWalException(
          "block number "
              + Integer.toUnsignedString(block)
              + " is past walsim's limit of 2^31 - 1 pages");
    }
  }

  /** Appends a zeroed page to the fork, and returns it pinned and locked exclusively. */
  public Buffer extendFork(RelationFork fork) {
    try (var _ = mappingLock.acquireExclusive()) {
      Buffer buffer = loadAndPin(fork, fork.blockCount, false);
      buffer.contentLock().lockExclusive();
      return buffer;
    }
  }

  /**
   * Pins a page if it is in the pool. An eviction acquires the mapping lock before it reads pin
   * counts, so either the eviction observes this pin or the optimistic read fails validation.
   */
  public @Nullable Buffer pinCached(RelationFork fork, int block) {
    long stamp = mappingLock.beginOptimisticRead();
    Buffer buffer = pinMapped(fork, block);
    if (mappingLock.validateOptimisticRead(stamp)) {
      return buffer;
    }
    if (buffer != null) {
      buffer.unpin();
    }
    try (var _ = mappingLock.acquireShared()) {
      return pinMapped(fork, block);
    }
  }

  private static @Nullable Buffer pinMapped(RelationFork fork, int block) {
    Buffer buffer = fork.getCachedBuffer(block);
    if (buffer != null) {
      buffer.pinCount.add(1);
      buffer.recentlyUsed = true;
    }
    return buffer;
  }

  private Buffer loadAndPin(RelationFork fork, int block, boolean read) {
    assert mappingLock.isHeldExclusively() : "the buffer-mapping LWLock is not held exclusively";
    Buffer buffer = fork.getCachedBuffer(block);
    if (buffer == null) {
      buffer = allocateBuffer(!read);
      if (read) {
        fork.readPage(block, buffer.page());
      }
      if (block >= fork.blockCount) {
        fork.extendTo(block + 1);
      }
      buffer.fork = fork;
      buffer.block = block;
      fork.setCachedBuffer(block, buffer);
    }
    buffer.pinCount.add(1);
    buffer.recentlyUsed = true;
    return buffer;
  }

  private Buffer allocateBuffer(boolean zeroed) {
    Buffer buffer = sweep.pollFreeBuffer();
    if (buffer == null) {
      if (sweep.buffers.size() < capacity) {
        buffer = new Buffer(runtime, this);
        sweep.buffers.add(buffer);
        return buffer;
      }
      buffer = evictBuffer();
    }
    if (zeroed) {
      Arrays.fill(buffer.page().bytes(), (byte) 0);
    }
    return buffer;
  }

  /**
   * Evicts an unpinned page. No thread can retain a new pin while the caller holds the mapping lock
   * exclusively, so that page needs no content lock.
   */
  private Buffer evictBuffer() {
    assert mappingLock.isHeldExclusively() : "the buffer-mapping LWLock is not held exclusively";
    if (!hasEvictedPage) {
      flushDeferredEdits.run();
      hasEvictedPage = true;
    }
    Buffer buffer = sweep.selectVictim();
    RelationFork fork = buffer.fork;
    if (fork != null) {
      writeIfDirty(fork, buffer);
      fork.setCachedBuffer(buffer.block, null);
      if (deferredEditsEnabled) {
        fork.markEvicted(buffer.block);
      }
      buffer.fork = null;
    }
    return buffer;
  }

  private void writeIfDirty(RelationFork fork, Buffer buffer) {
    assert buffer.isPinnedAndLocked() || mappingLock.isHeldExclusively()
        : buffer + " is written while it can be modified";
    if (buffer.dirty) {
      long pageLsn = buffer.page().lsn();
      awaitWal(pageLsn);
      assert buffer.page().lsn() == pageLsn : buffer + " changed after its WAL was flushed";
      fork.writePage(buffer.block, buffer.page());
      buffer.dirty = false;
    }
  }

  /** Returns once changes up to {@code lsn} may be written to the data files. */
  public void awaitWal(long lsn) {
    LongConsumer barrier = walBarrier.get();
    if (barrier != null) {
      barrier.accept(lsn);
    }
  }

  /** Writes every page that was dirty when the call began. One thread at a time may call it. */
  public void flush() {
    flushDeferredEdits.run();
    for (int index = 0; ; index++) {
      try (var _ = flushLock.acquireShared()) {
        Buffer buffer;
        RelationFork fork;
        try (var _ = mappingLock.acquireShared()) {
          if (index == sweep.buffers.size()) {
            return;
          }
          buffer = sweep.buffers.get(index);
          fork = buffer.fork;
          if (fork == null) {
            continue;
          }
          buffer.pinCount.add(1);
        }
        try (var _ = buffer.contentLock().acquireShared()) {
          writeIfDirty(fork, buffer);
        } finally {
          buffer.unpin();
        }
      }
    }
  }

  /** Records in the free space map whether {@code block} may have free space or be reusable. */
  public void setHasFreeSpace(RelationFork fork, int block, boolean free) {
    try (var _ = mappingLock.acquireExclusive()) {
      fork.freeSpaceMap.set(block, free);
    }
  }

  /** Returns the first block at or after {@code block} that the free space map lists, or -1. */
  public int findBlockWithFreeSpace(RelationFork fork, int block) {
    try (var _ = mappingLock.acquireShared()) {
      return fork.freeSpaceMap.nextSetBit(block);
    }
  }

  /** Creates an empty file for a fork, unless the file exists. */
  public void createFork(RelationFork fork) {
    try (var _ = mappingLock.acquireExclusive()) {
      if (!fork.exists) {
        fork.truncateTo(0, sweep.freeBuffers);
      }
    }
  }

  /** Truncates a fork. The caller must prevent concurrent access to the removed pages. */
  public void truncateFork(RelationFork fork, int blockCount) {
    requireWithinLimit(blockCount);
    flushDeferredEdits.run();
    try (var _ = flushLock.acquireExclusive();
        var _ = mappingLock.acquireExclusive()) {
      if (blockCount < fork.blockCount) {
        fork.truncateTo(blockCount, sweep.freeBuffers);
      }
    }
  }

  /**
   * Removes a relation's pages and files. A pinned page keeps its contents until it is unpinned.
   */
  public void dropRelation(RelFileLocator locator) {
    flushDeferredEdits.run();
    try (var _ = flushLock.acquireExclusive();
        var _ = mappingLock.acquireExclusive()) {
      openForks.deleteRelation(locator, sweep.freeBuffers);
    }
  }

  /** Removes the relations of a database in one tablespace. */
  public void dropDatabase(int tablespace, int database) {
    List<RelFileLocator> openRelations;
    try (var _ = mappingLock.acquireShared()) {
      openRelations = openForks.listRelations();
    }
    for (RelFileLocator locator : openRelations) {
      if (locator.tablespace() == tablespace && locator.database() == database) {
        dropRelation(locator);
      }
    }
    String directory = getDatabaseDirectory(tablespace, database);
    disk.list(directory).forEach(name -> disk.delete(directory + "/" + name));
  }

  /** Returns the directory of a database's relations in one tablespace. */
  public String getDatabaseDirectory(int tablespace, int database) {
    return RelFileLocator.getDatabaseDirectory(tablespace, database, version);
  }

  /** Returns the existing forks that were created, modified or truncated since the pool opened. */
  public List<RelationFork> listChangedForks() {
    try (var _ = mappingLock.acquireShared()) {
      return openForks.listChangedForks();
    }
  }
}

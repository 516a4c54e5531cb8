package walsim.engine.buffer;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.WalLayout;

/**
 * One fork of a relation: its length, its pages in the pool, and its files of 1 GB each. Guarded by
 * the pool's buffer-mapping LWLock.
 */
public final class RelationFork {
  public static final int PAGES_PER_FILE = WalLayout.PAGES_PER_RELATION_FILE;

  private static final int CHUNK_BITS = 10;
  private static final int CHUNK_SIZE = 1 << CHUNK_BITS;

  /** The first chunk of a small fork, of which a cluster can have 100,000s. */
  private static final int SMALL_CHUNK_SIZE = 16;

  private final Disk disk;
  private final RelFileLocator locator;
  private final ForkNumber forkNumber;
  private final String path;

  /**
   * Buffers by block number, in chunks, so that a large, rarely accessed relation needs little
   * memory.
   */
  private @Nullable Buffer[] @Nullable [] chunks = new Buffer[1][];

  /** The free space map: pages that may have free space or be reusable. A hint, never persisted. */
  final BitSet freeSpaceMap = new BitSet(0);

  /** Null until {@link #markEvicted} is called. */
  private @Nullable BlockSet evictedBlocks;

  /** The length in pages. The files may be shorter until dirty pages are written. */
  int blockCount;

  boolean exists;

  /** Whether the fork was modified since the pool opened. Never reset. */
  boolean changed;

  RelationFork(Disk disk, RelFileLocator locator, ForkNumber forkNumber, PostgresVersion version) {
    this.disk = disk;
    this.locator = locator;
    this.forkNumber = forkNumber;
    this.path = locator.getPath(forkNumber, version);
    for (int file = 0; ; file++) {
      long size = disk.size(getSegmentPath(file));
      exists |= size >= 0;
      blockCount += (int) (Math.max(0, size) / Page.SIZE);
      if (size < (long) PAGES_PER_FILE * Page.SIZE) {
        break;
      }
    }
  }

  public RelFileLocator locator() {
    return locator;
  }

  public ForkNumber forkNumber() {
    return forkNumber;
  }

  /** Records that the fork's files were created outside the pool, before the pool opened them. */
  public void markChanged() {
    changed = true;
  }

  /** Omits a scratch copy, which is no part of the cluster, from the changed forks. */
  public void markUnchanged() {
    changed = false;
  }

  /** The path of the file that holds a block. */
  public String getFilePath(int block) {
    return getSegmentPath(block / PAGES_PER_FILE);
  }

  public static long getFilePosition(int block) {
    return (long) (block % PAGES_PER_FILE) * Page.SIZE;
  }

  private String getSegmentPath(int index) {
    return index == 0 ? path : path + "." + index;
  }

  /**
   * Returns the buffer of {@code block} without pinning it, or null. The caller holds the mapping
   * lock, is in an optimistic read of that lock, or is the pool's only user.
   */
  public @Nullable Buffer getCachedBuffer(int block) {
    int index = block >>> CHUNK_BITS;
    @Nullable Buffer[] @Nullable [] all = chunks;
    @Nullable Buffer[] chunk = index < all.length ? all[index] : null;
    int slot = block & (CHUNK_SIZE - 1);
    return chunk == null || slot >= chunk.length ? null : chunk[slot];
  }

  void setCachedBuffer(int block, @Nullable Buffer buffer) {
    int index = block >>> CHUNK_BITS;
    if (index >= chunks.length) {
      chunks = Arrays.copyOf(chunks, Math.max(index + 1, chunks.length * 2));
    }
    @Nullable Buffer[] chunk = chunks[index];
    int slot = block & (CHUNK_SIZE - 1);
    if (chunk == null || slot >= chunk.length) {
      int length = block < SMALL_CHUNK_SIZE ? SMALL_CHUNK_SIZE : CHUNK_SIZE;
      chunk = chunk == null ? new Buffer[length] : Arrays.copyOf(chunk, length);
      chunks[index] = chunk;
    }
    chunk[slot] = buffer;
  }

  void markEvicted(int block) {
    if (evictedBlocks == null) {
      evictedBlocks = new BlockSet();
    }
    evictedBlocks.add(block);
  }

  /**
   * Whether a pool with deferred edits has evicted {@code block}, and the block was not truncated
   * since. It may be in the pool again.
   */
  public boolean wasEvicted(int block) {
    return evictedBlocks != null && evictedBlocks.contains(block);
  }

  void readPage(int block, Page page) {
    disk.read(getFilePath(block), getFilePosition(block), page.bytes());
  }

  void writePage(int block, Page page) {
    disk.write(getFilePath(block), getFilePosition(block), page.bytes());
  }

  /** Extends the fork. Every file but the last must be full, so that a restart finds the end. */
  void extendTo(int length) {
    for (int file = blockCount / PAGES_PER_FILE; file < (length - 1) / PAGES_PER_FILE; file++) {
      disk.resize(getSegmentPath(file), (long) PAGES_PER_FILE * Page.SIZE);
    }
    blockCount = length;
    exists = true;
  }

  /** Truncates the fork, or creates it empty, and discards the buffers past its new end. */
  void truncateTo(int length, Collection<Buffer> freeBuffers) {
    for (int index = length >>> CHUNK_BITS; index < chunks.length; index++) {
      @Nullable Buffer[] chunk = chunks[index];
      for (int slot = 0; chunk != null && slot < chunk.length; slot++) {
        Buffer buffer = chunk[slot];
        if (buffer != null && buffer.block >= length) {
          buffer.fork = null;
          buffer.dirty = false;
          buffer.recentlyUsed = false;
          chunk[slot] = null;
          freeBuffers.add(buffer);
        }
      }
    }
    for (int file = blockCount / PAGES_PER_FILE; file > length / PAGES_PER_FILE; file--) {
      disk.delete(getSegmentPath(file));
    }
    disk.resize(getFilePath(length), getFilePosition(length));
    freeSpaceMap.clear(length, Integer.MAX_VALUE);
    if (evictedBlocks != null) {
      evictedBlocks.removeFrom(length);
    }
    blockCount = length;
    exists = true;
    changed = true;
  }

  /** For assertions: it takes no lock. */
  public boolean hasPinnedBuffer() {
    return Stream.of(chunks)
        .filter(Objects::nonNull)
        .flatMap(Stream::of)
        .anyMatch(buffer -> buffer != null && buffer.isPinned());
  }

  void delete(Collection<Buffer> freeBuffers) {
    if (exists) {
      truncateTo(0, freeBuffers);
      disk.delete(path);
      exists = false;
    }
  }
}

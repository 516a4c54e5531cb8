package walsim.engine.scan;

import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.BtreePage;
import walsim.engine.page.SearchKey;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;

/**
 * Searches and traverses one B-tree, concurrently with page splits and deletions. A method that
 * finds the index corrupted releases its page, and throws {@link SqlException}.
 */
public final class BtreeReader {
  /** The maximum number of right moves in a backward step before it rereads its origin page. */
  private static final int MAX_STEPS_RIGHT = 4;

  private final NodeRuntime runtime;
  private final BufferPool pool;
  private final RelationFork fork;
  private final String name;

  public BtreeReader(NodeRuntime runtime, BufferPool pool, RelFileLocator locator, String name) {
    this.runtime = runtime;
    this.pool = pool;
    this.fork = pool.getFork(locator, ForkNumber.MAIN);
    this.name = name;
  }

  public RelationFork fork() {
    return fork;
  }

  /** Pins a page and acquires its content lock in shared mode. Throws for an invalid header. */
  public Buffer pinAndLockShared(int block) {
    Buffer buffer = pool.pinIfPresent(fork, block);
    boolean isNew = true;
    if (buffer != null) {
      buffer.contentLock().lockShared();
      if (asBtreePage(buffer).hasValidHeader()) {
        return buffer;
      }
      isNew = buffer.page().isNew();
      buffer.unlockSharedAndUnpin();
    }
    throw createCorruptionError(isNew ? "unexpected zero page" : "corrupted page", block);
  }

  /** Returns the root's block number, or {@link BtreePage#NONE} if the index has no root yet. */
  public int readRootBlock() {
    return readRootBlock(false);
  }

  private int readRootBlock(boolean fastRoot) {
    Buffer buffer = pinAndLockShared(BtreePage.META_BLOCK);
    BtreePage meta = asBtreePage(buffer);
    boolean valid = meta.isValidMetapage();
    int root = fastRoot ? meta.fastRootBlock() : meta.rootBlock();
    buffer.unlockSharedAndUnpin();
    if (!valid) {
      throw createCorruptionError("no metapage of B-tree version 2 to 4", BtreePage.META_BLOCK);
    }
    return root;
  }

  /**
   * Returns the leaf for {@code key}, pinned and share-locked, or null if the index has no root
   * (_bt_search).
   */
  public @Nullable Buffer findLeaf(SearchKey key) {
    int block = readRootBlock(true);
    if (block == BtreePage.NONE) {
      return null;
    }
    for (var cycles = new CycleDetector(); ; ) {
      Buffer buffer = pinAndLockShared(block);
      requireNoCycle(cycles, buffer);
      BtreePage page = asBtreePage(buffer);
      boolean found = false;
      try {
        if (page.endsBefore(key)) {
          block = page.rightSibling();
        } else if (page.isLeaf()) {
          found = true;
          return buffer;
        } else {
          block = findChild(page, key, block);
        }
      } catch (IndexOutOfBoundsException _) {
        throw createCorruptionError("an invalid tuple", block);
      } finally {
        if (!found) {
          buffer.unlockSharedAndUnpin();
        }
      }
    }
  }

  private int findChild(BtreePage page, SearchKey key, int block) {
    int child =
        page.isIgnored() || page.isEmpty()
            ? BtreePage.NONE
            : page.getTuple(page.binarySearch(key) - 1).link();
    if (child == BtreePage.NONE) {
      throw createCorruptionError("an internal page without a downlink", block);
    }
    return child;
  }

  /** Releases {@code from}, and only then pins and share-locks {@code block}. */
  public Buffer moveToBlock(Buffer from, int block) {
    from.unlockSharedAndUnpin();
    return pinAndLockShared(block);
  }

  /**
   * Steps to the left sibling (_bt_walk_left). On entry {@code start} is pinned and share-locked;
   * it is released. Returns the sibling, possibly half-dead, pinned and share-locked, or null if
   * there is none.
   *
   * <ol>
   *   <li>Follow the left link. That page is the sibling if it is not deleted and links back.
   *   <li>Otherwise it has split concurrently, so examine a few pages to its right.
   *   <li>If none links back, return to the origin. If the origin was deleted, the first live page
   *       to its right has inherited its key range and becomes the origin. Otherwise the sibling
   *       was deleted, so the origin's left link must have changed.
   * </ol>
   *
   * <p>The last conclusion holds only if the three pages of an unlink change atomically.
   */
  public @Nullable Buffer stepLeft(Buffer start) {
    Buffer buffer = start;
    while (!asBtreePage(buffer).isLeftmost()) {
      int origin = buffer.block();
      int left = asBtreePage(buffer).leftSibling();
      buffer.unlockSharedAndUnpin();
      runtime.reachInjectionPoint(InjectionPoint.SCAN_LEFT_LINK_READ);
      buffer = pinAndLockShared(left);
      for (int steps = 0; ; steps++) {
        BtreePage page = asBtreePage(buffer);
        if (!page.isDeleted() && page.rightSibling() == origin) {
          return buffer;
        }
        if (page.isRightmost() || steps == MAX_STEPS_RIGHT) {
          break;
        }
        int right = page.rightSibling();
        buffer.unlockSharedAndUnpin();
        runtime.reachInjectionPoint(InjectionPoint.SCAN_LOOKS_RIGHT);
        buffer = pinAndLockShared(right);
      }
      buffer = returnToOrigin(origin, left, buffer);
    }
    buffer.unlockSharedAndUnpin();
    return null;
  }

  private Buffer returnToOrigin(int origin, int oldLeft, Buffer current) {
    current.unlockSharedAndUnpin();
    runtime.reachInjectionPoint(InjectionPoint.SCAN_RETURNS_TO_ORIGIN);
    Buffer buffer = pinAndLockShared(origin);
    if (!asBtreePage(buffer).isDeleted() && asBtreePage(buffer).leftSibling() == oldLeft) {
      buffer.unlockSharedAndUnpin();
      throw new SqlException(
          SqlState.INTERNAL_ERROR,
          "could not find left sibling of block " + origin + " in index \"" + name + "\"");
    }
    for (var cycles = new CycleDetector(); asBtreePage(buffer).isDeleted(); ) {
      requireNoCycle(cycles, buffer);
      runtime.reachInjectionPoint(InjectionPoint.SCAN_ORIGIN_DELETED);
      if (asBtreePage(buffer).isRightmost()) {
        buffer.unlockSharedAndUnpin();
        throw new SqlException(
            SqlState.INTERNAL_ERROR, "fell off the end of index \"" + name + "\"");
      }
      buffer = moveToBlock(buffer, asBtreePage(buffer).rightSibling());
    }
    return buffer;
  }

  /** Releases {@code buffer} and throws, if its traversal is known to have visited it before. */
  void requireNoCycle(CycleDetector cycles, Buffer buffer) {
    int block = buffer.block();
    if (cycles.isRepeated(block)) {
      buffer.unlockSharedAndUnpin();
      throw createCorruptionError("a cycle of links", block);
    }
  }

  SqlException createCorruptionError(String problem, int block) {
    return new SqlException(
        SqlState.INDEX_CORRUPTED,
        "index \""
            + name
            + "\" contains "
            + problem
            + " at block "
            + Integer.toUnsignedString(block));
  }

  public static BtreePage asBtreePage(Buffer buffer) {
    assert buffer.isPinnedAndLocked() : buffer + " is read without a pin and a content lock";
    return new BtreePage(buffer.page());
  }
}

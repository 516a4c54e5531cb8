package walsim.engine.scan;

import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.wal.MalformedWalException;

/**
 * The versions of a row on one page that share an index entry. The caller holds the content lock.
 */
public final class HotChain {
  public static final int END = 0;

  private HotChain() {}

  /** The offset of the first version behind an index entry, or {@link #END}. */
  public static int findFirstVersion(Page page, int root) {
    if (root < 1 || root > page.maxOffset()) {
      return END;
    }
    int pointer = page.getLinePointer(root);
    if (LinePointer.isRedirect(pointer)) {
      return LinePointer.getPosition(pointer);
    }
    return LinePointer.isNormal(pointer) && !HeapTuple.of(page, root).isHeapOnly() ? root : END;
  }

  /** Returns the successor's offset, or {@link #END}, in a table that has no multixacts. */
  public static int findNextVersion(Page page, int offset) {
    return findNextVersion(page, offset, HeapTuple::xmax);
  }

  /**
   * Returns the offset of the successor of the version at {@code offset}, or {@link #END}. An
   * aborted update leaves a link to a line pointer that may have been reused; the xmin comparison
   * detects that.
   */
  private static int findNextVersion(Page page, int offset, ToIntFunction<HeapTuple> updaterXid) {
    HeapTuple tuple = HeapTuple.of(page, offset);
    int next = Tid.offset(tuple.nextVersionTid());
    return tuple.isHotUpdated()
            && HeapTuple.existsAt(page, next)
            && HeapTuple.of(page, next).xmin() == updaterXid.applyAsInt(tuple)
        ? next
        : END;
  }

  /** Returns the offset of the version that a snapshot sees, or {@link #END}. */
  public static int findVisibleVersion(Page page, int root, Visibility visibility) {
    if (HeapTuple.existsAt(page, root)) {
      HeapTuple tuple = HeapTuple.of(page, root);
      // Most chains have one version.
      if (!tuple.isHeapOnly() && !tuple.isHotUpdated()) {
        return visibility.test(tuple) ? root : END;
      }
    }
    return findVersion(page, root, visibility, visibility::getUpdaterXid);
  }

  /**
   * Returns the offset of the first version that satisfies the predicate, or {@link #END}, in a
   * table that has no multixacts.
   */
  public static int findVersion(Page page, int root, Predicate<HeapTuple> predicate) {
    return findVersion(page, root, predicate, HeapTuple::xmax);
  }

  private static int findVersion(
      Page page, int root, Predicate<HeapTuple> predicate, ToIntFunction<HeapTuple> updaterXid) {
    int offset = findFirstVersion(page, root);
    for (int length = 1; offset != END && !predicate.test(HeapTuple.of(page, offset)); length++) {
      if (length > page.maxOffset()) {
        throw new MalformedWalException("the HOT chain at offset " + root + " has a cycle");
      }
      offset = findNextVersion(page, offset, updaterXid);
    }
    return offset;
  }
}

package walsim.engine.xact;

import java.util.Arrays;
import walsim.wal.Xids;

/** A growable list of xids. */
public final class XidList {
  private static final int[] EMPTY = {};

  private int[] xids = EMPTY;
  private int size;

  public void add(int xid) {
    if (size == xids.length) {
      xids = Arrays.copyOf(xids, Math.max(8, size * 2));
    }
    xids[size++] = xid;
  }

  public void addAll(XidList other) {
    for (int i = 0; i < other.size; i++) {
      add(other.xids[i]);
    }
  }

  public int size() {
    return size;
  }

  /** Whether the list contains {@code xid}. The list must be in ascending order. */
  public boolean contains(int xid) {
    return Xids.indexOf(xids, 0, size, xid) >= 0;
  }

  /** Removes {@code xid} and all newer xids. The list must be in ascending order. */
  public void removeFrom(int xid) {
    while (size > 0 && !Xids.precedes(xids[size - 1], xid)) {
      size--;
    }
  }

  /** Returns a copy of {@code xid} and all newer xids. The list must be in ascending order. */
  public int[] copyFrom(int xid) {
    int first = size;
    while (first > 0 && !Xids.precedes(xids[first - 1], xid)) {
      first--;
    }
    return Arrays.copyOfRange(xids, first, size);
  }

  public void clear() {
    size = 0;
  }

  /** Returns a copy, oldest xid first. */
  int[] toSortedArray() {
    int[] sorted = toArray();
    Xids.sort(sorted);
    return sorted;
  }

  public int[] toArray() {
    return size == 0 ? EMPTY : Arrays.copyOf(xids, size);
  }
}

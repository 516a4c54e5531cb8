package walsim.standby;

import java.util.Arrays;
import java.util.function.IntPredicate;
import walsim.engine.xact.RecoveryXids;
import walsim.engine.xact.XidList;
import walsim.wal.MalformedWalException;
import walsim.wal.Xids;

/**
 * The xids that may be running on the primary, oldest first. Removal only marks an entry, and the
 * array is compacted when about half of the entries are marked. Guarded by the proc array lock.
 */
final class KnownAssignedXids implements RecoveryXids {
  /**
   * Each observed xid adds all skipped xids, so without this limit one corrupted record could
   * exhaust the heap.
   */
  private static final int MAX_CAPACITY = 1 << 20;

  private final long capacity;
  private int[] xids = new int[16];
  private boolean[] removed = new boolean[16];
  private int tail;
  private int head;
  private int count;

  /**
   * A snapshot whose xmin is at or before this xid must look up the parents of subtransactions
   * (lastOverflowedXid).
   */
  private int lastOverflowedXid;

  KnownAssignedXids(long capacity) {
    this.capacity = Math.min(capacity, MAX_CAPACITY);
  }

  /**
   * Adds the xids from {@code first} to {@code last} inclusive, which must follow all existing
   * entries.
   */
  void add(int first, int last) {
    assert Xids.isNormal(first) : "special xid " + first + " cannot be running";
    // The second comparison keeps all entries within 2^31 xids, where their order is transitive.
    if (head > tail && !(Xids.precedes(xids[head - 1], first) && Xids.precedes(xids[tail], last))) {
      throw new MalformedWalException("out-of-order XID insertion in KnownAssignedXids");
    }
    if (count + Integer.toUnsignedLong(last - first) >= capacity) {
      throw new MalformedWalException("too many KnownAssignedXids");
    }
    for (int xid = first; !Xids.precedes(last, xid); xid = Xids.getNext(xid)) {
      if (head == xids.length) {
        compactEntries(Math.max(xids.length, count * 2));
      }
      xids[head] = xid;
      removed[head++] = false;
      count++;
    }
  }

  /**
   * Removes {@code xid}. An absent xid is not an error: it may have overflowed, or precede the
   * start of recovery.
   */
  void remove(int xid) {
    int index = Xids.indexOf(xids, tail, head, xid);
    if (index >= 0 && !removed[index]) {
      removed[index] = true;
      count--;
      trimRemovedEntries();
    }
  }

  /**
   * Removes the xids before {@code oldestRunning}, which crashed without an abort record, unless
   * {@code keep} accepts them.
   */
  void removeBefore(int oldestRunning, IntPredicate keep) {
    for (int i = tail; i < head && Xids.precedes(xids[i], oldestRunning); i++) {
      if (!removed[i] && !keep.test(xids[i])) {
        removed[i] = true;
        count--;
      }
    }
    trimRemovedEntries();
    if (Xids.precedes(lastOverflowedXid, oldestRunning)) {
      lastOverflowedXid = Xids.NONE;
    }
  }

  void clear() {
    tail = 0;
    head = 0;
    count = 0;
    lastOverflowedXid = Xids.NONE;
  }

  void advanceLastOverflowedXid(int xid) {
    lastOverflowedXid = Xids.getNewer(lastOverflowedXid, xid);
  }

  private void trimRemovedEntries() {
    assert count <= head - tail : count;
    while (tail < head && removed[tail]) {
      tail++;
    }
    if (head - tail > 2 * count + 64) {
      compactEntries(xids.length);
    }
  }

  private void compactEntries(int length) {
    int[] packed = length == xids.length ? xids : new int[length];
    int size = 0;
    for (int i = tail; i < head; i++) {
      if (!removed[i]) {
        assert size == 0 || Xids.precedes(packed[size - 1], xids[i])
            : "xid " + Xids.format(xids[i]) + " is out of order";
        packed[size++] = xids[i];
      }
    }
    assert size == count : size + " entries remain, but count is " + count;
    removed = length == xids.length ? removed : new boolean[length];
    Arrays.fill(removed, 0, size, false);
    xids = packed;
    tail = 0;
    head = size;
  }

  @Override
  public void collectXids(int xmax, XidList into) {
    for (int i = tail; i < head && Xids.precedes(xids[i], xmax); i++) {
      if (!removed[i]) {
        into.add(xids[i]);
      }
    }
  }

  @Override
  public boolean isOverflowedAt(int xmin) {
    return lastOverflowedXid != Xids.NONE && !Xids.precedes(lastOverflowedXid, xmin);
  }
}

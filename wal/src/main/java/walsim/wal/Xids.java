package walsim.wal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Transaction id arithmetic. An xid has 32 bits and wraps around, so 2^31 xids precede each one. A
 * full xid is a {@code long} with the epoch in its upper half.
 */
public final class Xids {
  public static final int NONE = 0;
  private static final int FIRST_NORMAL = 3;

  private Xids() {}

  /** Returns the unsigned values, as results show them. */
  public static List<Long> toUnsignedList(int[] xids) {
    var unsigned = new ArrayList<Long>();
    for (int xid : xids) {
      unsigned.add(Integer.toUnsignedLong(xid));
    }
    return unsigned;
  }

  public static boolean isNormal(int xid) {
    return xid < 0 || xid >= FIRST_NORMAL;
  }

  /** Whether {@code a} is older than {@code b}. The three special xids precede all others. */
  public static boolean precedes(int a, int b) {
    return isNormal(a) && isNormal(b) ? a - b < 0 : Integer.compareUnsigned(a, b) < 0;
  }

  /** Returns the older of {@code a} and {@code b}, ignoring an argument that is {@link #NONE}. */
  public static int getOlder(int a, int b) {
    return a == NONE || (b != NONE && precedes(b, a)) ? b : a;
  }

  public static int getNewer(int a, int b) {
    return precedes(a, b) ? b : a;
  }

  public static int getNewest(int xid, int[] others) {
    int newest = xid;
    for (int other : others) {
      newest = getNewer(newest, other);
    }
    return newest;
  }

  public static int getNext(int xid) {
    return isNormal(xid + 1) ? xid + 1 : FIRST_NORMAL;
  }

  public static int getPrevious(int xid) {
    return isNormal(xid - 1) ? xid - 1 : -1;
  }

  /** The full xid nearest to {@code reference} whose lower half is {@code xid}. */
  public static long toFullXid(int xid, long reference) {
    int distance = xid - (int) reference;
    return reference + distance;
  }

  /** Sorts {@code xids} oldest first, with wraparound. */
  public static void sort(int[] xids) {
    if (xids.length > 1) {
      int origin = xids[0];
      Arrays.setAll(xids, i -> xids[i] - origin);
      Arrays.sort(xids);
      Arrays.setAll(xids, i -> xids[i] + origin);
    }
  }

  /** Searches a range that is sorted oldest first, and returns the index or -1. */
  public static int indexOf(int[] sorted, int from, int to, int xid) {
    int low = from;
    int high = to - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int distance = sorted[middle] - xid;
      if (distance == 0) {
        return middle;
      }
      if (distance < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1;
  }

  public static String format(int xid) {
    return Integer.toUnsignedString(xid);
  }
}

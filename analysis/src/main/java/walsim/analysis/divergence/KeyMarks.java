package walsim.analysis.divergence;

import java.util.Arrays;
import java.util.BitSet;

/**
 * A set of 64-bit hashes with one mark for each. All keys are added before the first mark is set,
 * and marks of other keys are ignored, so memory does not grow with the new primary's WAL.
 */
final class KeyMarks {
  private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private long[] keys = new long[16];
  private int keyCount;
  private boolean isSorted = true;

  /** By index in {@link #keys}, once that is sorted. */
  private final BitSet marks = new BitSet();

  static long mixHash(long hash, long value) {
    long product = (hash ^ value) * HASH_MULTIPLIER;
    return product ^ (product >>> Integer.SIZE);
  }

  void addKey(long key) {
    if (keyCount == keys.length) {
      keys = Arrays.copyOf(keys, 2 * keyCount);
    }
    keys[keyCount++] = key;
    isSorted = false;
  }

  void setMark(long key, boolean isMarked) {
    int index = findIndex(key);
    if (index >= 0) {
      marks.set(index, isMarked);
    }
  }

  boolean isMarked(long key) {
    int index = findIndex(key);
    return index >= 0 && marks.get(index);
  }

  /** Among equal keys, a binary search always finds the same one. */
  private int findIndex(long key) {
    if (!isSorted) {
      Arrays.sort(keys, 0, keyCount);
      isSorted = true;
    }
    return Arrays.binarySearch(keys, 0, keyCount, key);
  }
}

package walsim.analysis.forecast;

import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** Binary search with a monotonic predicate. */
public final class BinarySearch {
  private BinarySearch() {}

  /**
   * Returns the first index whose element matches {@code condition}, or the size of {@code list}.
   * All later elements must match too.
   */
  public static <T> int findFirstIndex(List<T> list, Predicate<T> condition) {
    return (int) findFirstValue(list.size(), index -> condition.test(list.get((int) index)));
  }

  /** Returns the first value from 0 on that matches {@code condition}, or {@code limit}. */
  public static long findFirstValue(long limit, LongPredicate condition) {
    long low = 0;
    for (long high = limit; low < high; ) {
      long middle = (low + high) >>> 1;
      if (condition.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}

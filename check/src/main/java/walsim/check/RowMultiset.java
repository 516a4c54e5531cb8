package walsim.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table, with duplicates. Additions and removals commute, so the rows that a
 * snapshot sees are the sum of the visible changes, whatever the table's keys. Not thread-safe.
 */
final class RowMultiset {
  /** The count of each row, which is never 0. It is negative until a removed row is added. */
  private final Map<RowValues, Integer> counts = new LinkedHashMap<>();

  void add(RowValues row) {
    counts.merge(row, 1, RowMultiset::sumCounts);
  }

  /** Removes one occurrence of {@code row}, and returns whether there was one. */
  boolean remove(RowValues row) {
    Integer remaining = counts.merge(row, -1, RowMultiset::sumCounts);
    return remaining == null || remaining > 0;
  }

  boolean contains(RowValues row) {
    return counts.getOrDefault(row, 0) > 0;
  }

  /** Returns each row as often as it occurs. */
  List<RowValues> toList() {
    var rows = new ArrayList<RowValues>(counts.size());
    counts.forEach((row, count) -> {
      for (int index = 0; index < count; index++) {
        rows.add(row);
      }
    });
    return rows;
  }

  private static @Nullable Integer sumCounts(Integer left, Integer right) {
    int sum = left + right;
    return sum == 0 ? null : sum;
  }
}

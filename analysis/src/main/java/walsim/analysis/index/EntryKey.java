package walsim.analysis.index;

import org.jspecify.annotations.Nullable;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.type.Datum;

/**
 * The leading key columns of an index tuple or of a row. Missing columns sort before all values.
 */
final class EntryKey {
  /** The result of a comparison. It is unknown if the keys differ in an incomparable column. */
  enum Order {
    BEFORE,
    EQUAL,
    AFTER,
    UNKNOWN
  }

  private final @Nullable Datum[] values;

  EntryKey(@Nullable Datum[] values) {
    this.values = values;
  }

  @Nullable Datum getValue(int column) {
    return values[column];
  }

  /** Returns the position of this key relative to {@code other}. */
  Order compare(EntryKey other, IndexDefinition index) {
    for (int column = 0; column < Math.min(values.length, other.values.length); column++) {
      Datum left = values[column];
      Datum right = other.values[column];
      if (left == null || right == null || index.keys().get(column).isComparable()) {
        int order = index.compareValues(column, left, right);
        if (order != 0) {
          return toOrder(order);
        }
      } else if (!left.equals(right)) {
        return Order.UNKNOWN;
      }
    }
    return toOrder(values.length - other.values.length);
  }

  static Order toOrder(int comparison) {
    return comparison < 0 ? Order.BEFORE : comparison == 0 ? Order.EQUAL : Order.AFTER;
  }
}

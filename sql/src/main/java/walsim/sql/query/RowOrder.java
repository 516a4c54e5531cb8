package walsim.sql.query;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import walsim.engine.type.Datum;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.ValueOrder;

/**
 * Compares rows by consecutive elements.
 *
 * @param keyOrders the order of each element from {@code firstIndex} on, which includes NULL
 */
record RowOrder(int firstIndex, List<Comparator<Datum>> keyOrders) implements Comparator<Datum[]> {
  /** Returns an order in which rows tie exactly if they belong to one group. */
  static RowOrder ofGroups(int firstIndex, List<BoundExpression> keys) {
    var orders = new ArrayList<Comparator<Datum>>();
    for (BoundExpression key : keys) {
      orders.add(Comparator.nullsLast(ValueOrder.requireEquality(key.type(), key.collation())));
    }
    return new RowOrder(firstIndex, orders);
  }

  static RowOrder ofSortKeys(int firstIndex, List<SortKey> keys) {
    var orders = new ArrayList<Comparator<Datum>>();
    for (SortKey key : keys) {
      Comparator<Datum> ascending =
          ValueOrder.requireOrder(key.expression().type(), key.expression().collation());
      Comparator<Datum> order = key.isDescending() ? ascending.reversed() : ascending;
      orders.add(
          key.sortsNullsFirst() ? Comparator.nullsFirst(order) : Comparator.nullsLast(order));
    }
    return new RowOrder(firstIndex, orders);
  }

  @Override
  public int compare(Datum[] left, Datum[] right) {
    for (int key = 0; key < keyOrders.size(); key++) {
      int order = keyOrders.get(key).compare(left[firstIndex + key], right[firstIndex + key]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}

package walsim.sql.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.expression.Accumulator;
import walsim.sql.expression.Aggregate;

/** The first row of a group, and the state of each of its aggregates. */
final class AggregateGroup implements AutoCloseable {
  private final Datum[] firstRow;
  private final List<Aggregate> aggregates;
  private final List<Accumulator> accumulators = new ArrayList<>();

  /** For each aggregate with DISTINCT, the values of its argument. */
  private final @Nullable Sorter[] distinctValues;

  AggregateGroup(Datum[] firstRow, List<Aggregate> aggregates, WorkMemory memory) {
    this.firstRow = firstRow;
    this.aggregates = aggregates;
    this.distinctValues = new Sorter[aggregates.size()];
    for (Aggregate aggregate : aggregates) {
      if (aggregate.isDistinct()) {
        distinctValues[accumulators.size()] =
            new Sorter(
                getArgumentOrder(aggregate), Long.MAX_VALUE, memory.divide(aggregates.size()));
      }
      accumulators.add(aggregate.createAccumulator());
    }
  }

  private static RowOrder getArgumentOrder(Aggregate aggregate) {
    return RowOrder.ofGroups(0, List.of(aggregate.argument()));
  }

  void addRow(Datum[] row) {
    for (int i = 0; i < distinctValues.length; i++) {
      Aggregate aggregate = aggregates.get(i);
      Datum value = aggregate.filter().isTrueFor(row) ? aggregate.argument().evaluate(row) : null;
      Sorter sorter = distinctValues[i];
      if (value != null && sorter != null) {
        sorter.addRow(new Datum[] {value});
      } else if (value != null) {
        accumulators.get(i).addValue(value, row);
      }
    }
  }

  /**
   * Returns the first {@code width} elements of the first row, then each aggregate's result, and
   * then the rest of the first row, which has the group keys.
   */
  Datum[] finishRow(int width) {
    Datum[] result = Arrays.copyOf(firstRow, firstRow.length + aggregates.size());
    System.arraycopy(firstRow, width, result, width + aggregates.size(), firstRow.length - width);
    for (int i = 0; i < distinctValues.length; i++) {
      Sorter sorter = distinctValues[i];
      if (sorter != null) {
        addDistinctValues(sorter, getArgumentOrder(aggregates.get(i)), accumulators.get(i));
      }
      result[width + i] = accumulators.get(i).getResult();
    }
    return result;
  }

  private static void addDistinctValues(Sorter sorter, RowOrder order, Accumulator accumulator) {
    Datum[] previous = null;
    for (Datum[] row = sorter.nextRow(); row != null; row = sorter.nextRow()) {
      if (previous == null || order.compare(previous, row) != 0) {
        accumulator.addValue(row[0], row);
        previous = row;
      }
    }
  }

  @Override
  public void close() {
    for (Sorter sorter : distinctValues) {
      if (sorter != null) {
        sorter.close();
      }
    }
  }
}

package walsim.sql.query;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.expression.Aggregate;

/**
 * GROUP BY and DISTINCT in bounded memory. Groups are aggregated in a map until it is full. The
 * rows of further groups are sorted, and those groups are aggregated one at a time.
 */
final class GroupAggregator implements RowSource {
  private final RowSource input;
  private final RowOrder keyOrder;
  private final List<Aggregate> aggregates;
  private final int width;
  private final WorkMemory memory;
  private final TreeMap<Datum[], AggregateGroup> groups;
  private final Sorter overflow;
  private boolean hasReadInput;
  private long groupBytes;
  private Datum @Nullable [] nextOverflowRow;

  /**
   * Creates the step, whose rows are those of {@link AggregateGroup#finishRow}.
   *
   * @param keyOrder without keys, there is one group even if there are no rows
   */
  GroupAggregator(
      RowSource input,
      RowOrder keyOrder,
      List<Aggregate> aggregates,
      int width,
      WorkMemory memory) {
    this.input = input;
    this.keyOrder = keyOrder;
    this.aggregates = aggregates;
    this.width = width;
    this.memory = memory.divide(2);
    this.groups = new TreeMap<>(keyOrder);
    this.overflow = new Sorter(keyOrder, Long.MAX_VALUE, this.memory);
  }

  @Override
  public @Nullable Datum @Nullable [] nextRow() {
    if (!hasReadInput) {
      hasReadInput = true;
      readInput();
      nextOverflowRow = overflow.nextRow();
    }
    Map.Entry<Datum[], AggregateGroup> entry = groups.pollFirstEntry();
    if (entry == null) {
      return aggregateOverflowGroup();
    }
    try (AggregateGroup group = entry.getValue()) {
      return group.finishRow(width);
    }
  }

  private void readInput() {
    if (keyOrder.keyOrders().isEmpty()) {
      addGroup(new Datum[width]);
    }
    // A DISTINCT aggregate has a sort of its own, so only one such group may exist at a time.
    long maxBytes = aggregates.stream().anyMatch(Aggregate::isDistinct) ? 0 : memory.maxBytes();
    for (Datum[] row = input.nextRow(); row != null; row = input.nextRow()) {
      AggregateGroup group = groups.get(row);
      if (group == null && groupBytes < maxBytes) {
        group = addGroup(Sorter.detachValues(row));
        // An aggregate such as max keeps a value, which is assumed to be no larger than the row.
        long byteCount = Sorter.estimateSize(row) * (2 + aggregates.size());
        groupBytes += byteCount;
        memory.usageListener().accept(byteCount);
      }
      if (group == null) {
        overflow.addRow(row);
      } else {
        group.addRow(row);
      }
    }
  }

  private AggregateGroup addGroup(Datum[] firstRow) {
    var group = new AggregateGroup(firstRow, aggregates, memory);
    groups.put(firstRow, group);
    return group;
  }

  private @Nullable Datum @Nullable [] aggregateOverflowGroup() {
    Datum[] firstRow = nextOverflowRow;
    if (firstRow == null) {
      return null;
    }
    try (var group = new AggregateGroup(firstRow, aggregates, memory)) {
      Datum[] row = firstRow;
      for (; row != null && keyOrder.compare(firstRow, row) == 0; row = overflow.nextRow()) {
        group.addRow(row);
      }
      nextOverflowRow = row;
      return group.finishRow(width);
    }
  }

  @Override
  public void close() {
    memory.usageListener().accept(-groupBytes);
    groupBytes = 0;
    groups.values().forEach(AggregateGroup::close);
    overflow.close();
    input.close();
  }
}

package walsim.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Table;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.xact.CommitLog;

/** Compares the rows of a subscriber's table with those of its publisher's {@link History}. */
final class SubscribedTableCheck {
  private final History history;
  private final NodeView publisher;
  private final Table source;
  private final Table table;

  /** {@code source} is the publisher's table, and {@code table} the subscriber's. */
  SubscribedTableCheck(History history, NodeView publisher, Table source, Table table) {
    this.history = history;
    this.publisher = publisher;
    this.source = source;
    this.table = table;
  }

  /**
   * Describes the first difference in the publisher's columns. Returns empty if there is none, or
   * if the definitions of the two tables allow one. Unless the table {@code isCopied}, it may lack
   * rows.
   */
  Optional<String> findDifference(NodeView subscriber, boolean isCopied) {
    if (!mustHaveEqualRows()) {
      return Optional.empty();
    }
    CommitLog commitLog = publisher.engine().commitLog();
    List<RowValues> expected =
        history
            .computeRows(
                source, publisher, change -> commitLog.isCommitted(change.xid()), _ -> true)
            .toList();
    var actual = new ArrayList<RowValues>();
    for (RowValues row : CommittedDataReader.readRowValues(subscriber.engine(), table)) {
      actual.add(toSourceColumns(row));
    }
    expected.sort(this::compareRows);
    actual.sort(this::compareRows);
    String location = " in \"" + table.name() + "\", which its publisher ";
    int actualIndex = 0;
    for (RowValues row : expected) {
      int order = actualIndex < actual.size() ? compareRows(row, actual.get(actualIndex)) : -1;
      if (order > 0) {
        break;
      }
      if (order < 0 && isCopied) {
        return Optional.of("lacks row " + row.format(source) + location + "has");
      }
      actualIndex += order == 0 ? 1 : 0;
    }
    return actualIndex < actual.size()
        ? Optional.of("has row " + actual.get(actualIndex).format(source) + location + "lacks")
        : Optional.empty();
  }

  /**
   * Values may differ after a conversion to another type, and in the rows that precede an added
   * column. Without a primary key, a column of the subscriber's own can prevent a row's match.
   */
  private boolean mustHaveEqualRows() {
    if (table.findPrimaryKey() == null && table.columns().size() != source.columns().size()) {
      return false;
    }
    int initialColumnCount =
        history.changes().stream()
            .filter(change -> publisher.containsChange(change))
            .filter(change -> change.table().oid() == source.oid())
            .mapToInt(change -> change.table().columns().size())
            .min()
            .orElse(0);
    for (int index = 0; index < source.columns().size(); index++) {
      Column remote = source.columns().get(index);
      int localIndex = table.descriptor().findColumn(remote.name());
      if (localIndex < 0) {
        return false;
      }
      Column local = table.columns().get(localIndex);
      if (local.type().oid() != remote.type().oid()
          || local.typeModifier() != remote.typeModifier()
          || (index >= initialColumnCount && !hasEqualDefault(local, remote))) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasEqualDefault(Column local, Column remote) {
    return Objects.equals(local.missingValue(), remote.missingValue())
        && Objects.equals(local.defaultExpression(), remote.defaultExpression());
  }

  private RowValues toSourceColumns(RowValues row) {
    @Nullable Datum[] values = new Datum[source.columns().size()];
    for (int column = 0; column < values.length; column++) {
      values[column] =
          row.values()[table.descriptor().findColumn(source.columns().get(column).name())];
    }
    return new RowValues(values);
  }

  /** Uses SQL equality, by which the apply worker also chooses among rows such as 1.0 and 1.00. */
  private int compareRows(RowValues left, RowValues right) {
    for (int column = 0; column < source.columns().size(); column++) {
      DataType type = source.columns().get(column).type();
      int order =
          type.isComparable()
              ? type.compareNullsLast(left.values()[column], right.values()[column])
              : 0;
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}

package walsim.analysis.changes.output;

import java.util.IdentityHashMap;
import java.util.function.Function;
import walsim.analysis.changes.ChangedTable;

/** What a writer prepares once for each version of a table. DDL makes new versions without end. */
final class TableCache<T> {
  private static final int MAX_SIZE = 4096;

  private final IdentityHashMap<ChangedTable, T> values = new IdentityHashMap<>();
  private final Function<ChangedTable, T> factory;

  TableCache(Function<ChangedTable, T> factory) {
    this.factory = factory;
  }

  T getValue(ChangedTable table) {
    T value = values.get(table);
    if (value == null) {
      if (values.size() == MAX_SIZE) {
        values.clear();
      }
      value = factory.apply(table);
      values.put(table, value);
    }
    return value;
  }
}

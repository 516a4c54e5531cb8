package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.wal.record.PrepareRecord;

/**
 * The expected contents of a database, in immutable maps.
 *
 * @param tables each table's values by id
 * @param prepared by GID
 */
record DatabaseModel(
    Map<String, NavigableMap<Long, Long>> tables, Map<String, PreparedChanges> prepared) {
  static final DatabaseModel EMPTY = new DatabaseModel(Map.of(), Map.of());

  /** A prepared transaction: the tables that it used, and their contents if it commits. */
  record PreparedChanges(int xid, Set<String> used, DatabaseModel outcome) {}

  /**
   * Returns a copy in which {@code table} has {@code rows}, or is dropped if {@code rows} is null.
   */
  DatabaseModel withTable(String table, NavigableMap<Long, Long> rows) {
    var changed = new TreeMap<>(tables);
    changed.compute(table, (_, _) -> rows);
    return new DatabaseModel(changed, prepared);
  }

  DatabaseModel withChangedRows(String table, Consumer<NavigableMap<Long, Long>> change) {
    var rows = new TreeMap<>(tables.get(table));
    change.accept(rows);
    return withTable(table, rows);
  }

  DatabaseModel withPrepared(String gid, PreparedChanges pending) {
    var more = new TreeMap<>(prepared);
    more.put(gid, pending);
    return new DatabaseModel(tables, more);
  }

  DatabaseModel withPreparedFinished(String gid, boolean commit) {
    var rest = new TreeMap<>(prepared);
    PreparedChanges pending = rest.remove(gid);
    var model = new DatabaseModel(tables, rest);
    for (String table : commit ? pending.used : Set.<String>of()) {
      model = model.withTable(table, pending.outcome.tables.get(table));
    }
    return model;
  }

  boolean isUsedByPrepared(String table) {
    return prepared.values().stream().anyMatch(pending -> pending.used.contains(table));
  }

  static NavigableMap<Long, Long> selectRange(NavigableMap<Long, Long> rows, KeyRange ids) {
    return rows.subMap(ids.low(), true, ids.high(), true);
  }

  void assertScan(Session session, String table, KeyRange ids, Direction direction) {
    assertRows(
        session.select(table, ids, direction), selectRange(tables.get(table), ids), direction);
  }

  static void assertRows(List<Row> actual, NavigableMap<Long, Long> rows, Direction direction) {
    assertThat(actual.stream().map(row -> Map.entry(row.id(), row.value())).toList())
        .isEqualTo(
            List.copyOf((direction == Direction.FORWARD ? rows : rows.descendingMap()).entrySet()));
  }

  /** Compares tables, prepared transactions, and the rows of each table that is not locked. */
  void assertMatchesNode(TestNode node) {
    List<Table> actual = node.listTables();
    assertThat(actual).map(Table::name).containsExactlyInAnyOrderElementsOf(tables.keySet());
    assertThat(node.engine().preparedTransactions().list())
        .map(PrepareRecord::gid)
        .containsExactlyInAnyOrderElementsOf(prepared.keySet());
    try (Session session = node.engine().connect("inspector")) {
      for (Table table : actual) {
        if (session.runQuery(
            reader -> reader.acquireLock(table.lockTag(), LockMode.ACCESS_SHARE, false))) {
          assertScan(session, table.name(), KeyRange.ALL, Direction.FORWARD);
          assertScan(session, table.name(), KeyRange.ALL, Direction.BACKWARD);
        } else if (node.node.getPrimaryState() != null) {
          assertThat(isUsedByPrepared(table.name())).as("%s is locked", table).isTrue();
        }
      }
    }
  }
}

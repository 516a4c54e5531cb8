package walsim.primary;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.Cursor;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableRow;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/**
 * A primary with a table {@code items (id integer primary key, label text, note text)} and an index
 * on its label. Rows are written as text, with {@code |} between values and {@code -} for NULL.
 */
abstract class TableFixture extends PrimaryFixture {
  static final String ITEMS = "items";
  static final String LABEL_INDEX = "items_label_idx";

  Table items;

  void createItems(int fillFactor) {
    List<Column> columns =
        List.of(
            Column.of("id", DataTypes.INT4),
            Column.of("label", DataTypes.TEXT),
            Column.of("note", DataTypes.TEXT));
    List<Index> indexes =
        List.of(defineIndex(Index.Kind.PRIMARY_KEY, 0), defineIndex(Index.Kind.NON_UNIQUE, 1));
    items =
        session.runQuery(transaction ->
            sql.tableCommands().createTable(transaction, ITEMS, columns, indexes, fillFactor));
  }

  static Index defineIndex(Index.Kind kind, int... columns) {
    return Index.of(
        null,
        kind,
        Arrays.stream(columns).mapToObj(column -> KeyColumn.of(column, false, false)).toList());
  }

  @Nullable Datum[] parseRow(String row) {
    String[] texts = row.split("\\|", -1);
    @Nullable Datum[] values = new Datum[texts.length];
    for (int i = 0; i < values.length; i++) {
      if (!texts[i].equals("-")) {
        values[i] = items.columns().get(i).type().parseText(texts[i], TextFormat.DEFAULT);
      }
    }
    return values;
  }

  String formatRow(@Nullable Datum[] values) {
    var row = new StringJoiner("|");
    for (int i = 0; i < values.length; i++) {
      Datum value = values[i];
      row.add(
          value == null
              ? "-"
              : items.columns().get(i).type().formatText(value, TextFormat.DEFAULT));
    }
    return row.toString();
  }

  List<String> fetchAll(Cursor cursor) {
    try (cursor) {
      return cursor.fetchRows(Integer.MAX_VALUE).stream()
          .map(row -> formatRow(row.values()))
          .toList();
    }
  }

  /** Runs one statement of {@code client} that changes the table. */
  <T> T modifyItems(WriteStatements client, BiFunction<Transaction, TableModifier, T> action) {
    return client
        .session()
        .runQuery(transaction -> {
          Table table = transaction.openTable(ITEMS, LockMode.ROW_EXCLUSIVE);
          return action.apply(transaction, client.createModifier(transaction, table));
        });
  }

  long insertRow(String row) {
    return modifyItems(sql, (_, modifier) -> modifier.insert(parseRow(row)));
  }

  void copyRows(List<String> rows) {
    modifyItems(
        sql,
        (_, modifier) -> {
          modifier.insertAll(rows.stream().map(this::parseRow).toList());
          return true;
        });
  }

  /** Replaces the row with {@code id} by {@code row}, or deletes it if that is null. */
  boolean changeRow(WriteStatements client, int id, @Nullable String row) {
    return modifyItems(
        client,
        (transaction, modifier) -> {
          TableRow old = findRow(transaction, id);
          return (row == null
                  ? modifier.delete(old, _ -> true)
                  : modifier.update(old, _ -> parseRow(row)))
              != null;
        });
  }

  TableRow findRow(Transaction transaction, int id) {
    Table table = transaction.openTable(ITEMS, LockMode.ACCESS_SHARE);
    Index key = table.getPrimaryKey();
    IndexRange range =
        table.getDefinition(key).createRange(List.of(Datum.ofLong(id, Integer.BYTES)), null, null);
    try (Cursor cursor = transaction.openIndexScan(table, key, range, Direction.FORWARD)) {
      return cursor.fetchRows(1).getFirst();
    }
  }

  List<String> scanHeap() {
    return session.runQuery(transaction ->
        fetchAll(
            transaction.openSequentialScan(transaction.openTable(ITEMS, LockMode.ACCESS_SHARE))));
  }

  List<String> scanIndex(String name) {
    return session.runQuery(transaction -> {
      Table table = transaction.openTable(ITEMS, LockMode.ACCESS_SHARE);
      return fetchAll(
          transaction.openIndexScan(
              table, table.findIndex(name), IndexRange.ALL, Direction.FORWARD));
    });
  }

  /** Returns the list that receives a description of each later record of the given types. */
  <T> List<T> collectRecords(Function<WalRecord, T> describe, RecordType... types) {
    primary.wal().flushAll();
    var descriptions = new ArrayList<T>();
    store.onRecord =
        record -> {
          if (List.of(types).contains(record.type())) {
            descriptions.add(describe.apply(record));
          }
        };
    return descriptions;
  }
}

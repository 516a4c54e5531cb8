package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.executor.TableScanInfo;
import walsim.wal.Lsn;

/**
 * Tests {@link RowCheck} with injected faults, on a table without a key. Its visible rows are (1,
 * 7) twice, (2, 7) and (4, 40), of which only the last was written after the second column was
 * added with the default 7.
 */
class RowCheckTest extends CheckFixture {
  private final History history = new History();
  private final WalGeneration walGeneration = new WalGeneration(null, Lsn.NONE);
  private final Table oneColumn =
      table.withIndexes(List.of()).withColumns(List.of(Column.of("a", DataTypes.INT8)));
  private final Table twoColumns =
      oneColumn.withColumns(
          List.of(
              Column.of("a", DataTypes.INT8),
              new Column("b", DataTypes.INT8, -1, false, "7", Datum.ofLong(7, Long.BYTES), 0)));

  @BeforeEach
  void recordHistory() {
    recordChange(oneColumn, "", "1 1 1 2 3", true);
    recordChange(oneColumn, "1", "", true);
    recordChange(twoColumns, "3,7", "4,40", true);
    recordChange(twoColumns, "2,7", "5,50", false);
  }

  private void recordChange(Table definition, String oldRows, String newRows, boolean commits) {
    int xid = beginTransaction();
    if (commits) {
      session.commit();
    } else {
      session.rollback();
    }
    history.add(
        new History.Change(
            new History.TransactionInfo("a writer", walGeneration, xid),
            xid,
            0,
            1,
            definition,
            History.Operation.UPDATE,
            RowValues.listOf(parseRows(oldRows)),
            RowValues.listOf(parseRows(newRows))));
  }

  private static List<Datum[]> parseRows(String text) {
    return Stream.of(text.split(" "))
        .filter(row -> !row.isEmpty())
        .map(row ->
            Stream.of(row.split(","))
                .map(value -> Datum.ofLong(Long.parseLong(value), Long.BYTES))
                .toArray(Datum[]::new))
        .toList();
  }

  private static Predicate<Datum[]> createFilter(String name) {
    return switch (name) {
      case "none" -> _ -> true;
      case "b = 7" -> row -> row[1].toLong() == 7;
      case "fails for 2" ->
          row -> {
            if (row[0].toLong() == 2) {
              throw new SqlException(SqlState.DIVISION_BY_ZERO, "division by zero");
            }
            return true;
          };
      default -> null;
    };
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          none        | false | true  | 4,40 1,7 2,7 1,7     |
          none        | false | true  | 4,40 1,7 2,7         | returned end of scan, expected (1, 7)
          none        | false | true  | 4,40 1,7 1,7 1,7 2,7 | returned (1, 7), expected only rows
          none        | false | true  | 1,7 1,7 2,7 3,7 4,40 | returned (3, 7), expected only rows
          none        | false | true  | 1,7 1,7 5,50 4,40    | returned (5, 50), expected only rows
          none        | false | true  | 1,0 1,7 2,7 4,40     | returned (1, 0), expected only rows
          none        | false | false | 4,40                 |
          none        | true  | false | 1,7 1,7              |
          none        | true  | false | 1,7 2,7              | returned (2, 7), expected (1, 7)
          b = 7       | true  | true  | 1,7 1,7 2,7          |
          b = 7       | true  | true  | 1,7 1,7 2,7 4,40     | returned (4, 40), expected end of scan
          fails for 2 | true  | true  | 1,7 1,7 4,40         |
          volatile    | true  | true  | 2,7                  |
          volatile    | true  | true  | 2,7 1,7              | returned (1, 7)
          volatile    | true  | true  | 3,7                  | returned (3, 7)
          """)
  void scanMustReturnEachVisibleRowAsOftenAsItOccurs(
      String filter, boolean isOrdered, boolean isExhausted, String rows, String problem) {
    Comparator<Datum[]> order = isOrdered ? Comparator.comparingLong(row -> row[0].toLong()) : null;
    var scan = new TableScanInfo(twoColumns, takeSnapshot(), createFilter(filter), order, "a scan");
    var view = new NodeView(engine, walGeneration, Lsn.MAX, Lsn.NONE);

    session.execute(transaction ->
        new RowCheck(history, view, transaction, scan)
            .checkRows(parseRows(rows), isExhausted, violations));

    if (problem == null) {
      assertThat(violations.list()).isEmpty();
    } else {
      assertThat(violations.list().getLast().message()).contains(problem);
    }
  }
}

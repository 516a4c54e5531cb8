package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.analysis.replay.ReplayOptions;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/** The formats and the input errors of the files of {@code --queries} and {@code --names}. */
class QueryFileTest {
  private static final String NAMES =
      """
      database_oid,database,oid,file,kind,parent,schema,name
      5,shop,,,,,,
      6,other,,,,,,
      5,shop,20,21,r,,public,orders
      5,shop,22,22,i,20,public,orders_pkey
      5,shop,23,23,t,20,pg_toast,pg_toast_20
      5,shop,30,30,r,,public,items
      5,shop,31,31,r,,archive,items
      """;

  @TempDir Path directory;

  private List<Query> readQueries(String text) throws IOException {
    var names =
        new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), NAMES)));
    return new QueryFile(Files.writeString(directory.resolve("queries.csv"), text), null)
        .resolveNames(names);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name,database,duration,start,tables\nreport,shop,90s,2026-03-01T02:00:00Z,orders;archive.items",
        "\uFEFFName;Database;Duration;Start;Tables\r\n\r\nreport;SHOP;1,5 min;2026-03-01 03:00+01:00;\"Public.Orders; 31\"\r\n;;;;\r\n",
        "Nightly jobs,,\nsep=,\nowner,start,tables,duration,database,name\nops,2026-03-01 02:00:00.000+00,20;31,00:01:30,5,report\n(1 row)\n",
        "name\tdatabase\tduration\tstart\ttables\rreport\tshop\tPT1M30S\t2026/03/01 2:00:00 UTC\torders;archive.items\r"
      })
  void allCsvDialectsParseToTheSameQuery(String text) throws IOException {
    assertThat(readQueries(text))
        .containsExactly(
            new Query(
                "report",
                5,
                90_000_000_000L,
                Interval.toNanos(TimedWalBuilder.START),
                0,
                Map.of(20, TriState.YES, 22, TriState.YES, 23, TriState.MAYBE, 31, TriState.YES)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      textBlock =
          """
          q,shop,5s,,ordres                  | is not in --names; did you mean "orders"?
          q,shop,5s,,777                     | the table "777" is not in --names
          q,shop,5s,,items                   | has 2 matches
          q,shpo,5s,,                        | did you mean "shop"?
          q,7,5s,,                           | the database "7" is not in --names
          q,other,5s,,orders                 | --names-query in that database too
          q,shop,90,,                        | needs a unit
          q,shop,"1,500ms",,                 | has an ambiguous comma
          q,shop,0s,,                        | greater than 0
          q,shop,5s,01/03/2026 02:00,        | with the year first
          q,shop,5s,2026-03-01 02:00,        | has no offset
          q,shop,5s,2026-02-30T02:00Z,       | is not a valid time
          q,shop,5s,,orders,items            | "items" has no column
          q,shop,"5s,,                       | is not closed
          first,shop,5s,,                    | is named "first" too
          """)
  void inputErrorIncludesTheLineNumber(String row, String cause) {
    assertThatThrownBy(
            () -> readQueries("name,database,duration,start,tables\nfirst,shop,1s,,\n\n" + row))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("queries.csv, line 4: ", cause);
  }

  @Test
  void unnamedRelationMayBeLockedByAQueryThatReadsATable() throws IOException {
    var wal = new TimedWalBuilder(true);
    wal.writeLock(0, wal.beginTransaction(0), 5, 19);
    var names =
        new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), NAMES)));
    names.registerWalObjects(ConflictEventLog.read(wal, ReplayOptions.createDefaultSettings()));

    List<Query> queries =
        new QueryFile(
                Files.writeString(
                    directory.resolve("q.csv"),
                    "name,database,duration,tables\na,shop,1s,orders\nb,shop,1s,-"),
                null)
            .resolveNames(names);

    assertThat(queries.get(0).locks()).containsEntry(19, TriState.MAYBE);
    assertThat(queries.get(1).locks()).isEmpty();
  }

  @Test
  void misspelledColumnIsRejected() {
    assertThatThrownBy(() -> readQueries("name,database,duration,table\nq,shop,1s,orders"))
        .hasMessageContaining("did you mean \"tables\"?");
  }

  @Test
  void fileNumbersAndOidsAreResolvedSeparately() throws IOException {
    var names =
        new RelationNames(List.of(Files.writeString(directory.resolve("names.csv"), NAMES)));

    assertThat(
            List.of(
                names.getTableNameOfFile(5, 21, Lsn.MAX),
                names.getTableNameOfFile(5, 20, Lsn.MAX),
                names.getTableName(5, 22, Lsn.MAX),
                names.getTableName(5, 21, Lsn.MAX)))
        .containsExactly("public.orders", "file 20", "public.orders", "relation 21");
  }
}

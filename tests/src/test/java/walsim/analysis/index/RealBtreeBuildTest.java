package walsim.analysis.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.error.SqlException;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.engine.page.Tid;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.IndexRange;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.primary.btree.BtreeBuilder;

/** Compares the pages and the errors of an index build with those of PostgreSQL 15. */
@NeedsPostgres
class RealBtreeBuildTest {
  private static final List<DataType> TYPES =
      List.of(
          DataTypes.INT4,
          DataTypes.INT2,
          DataTypes.TEXT,
          DataTypes.INT8,
          DataTypes.NUMERIC,
          DataTypes.TEXT,
          DataTypes.NAME,
          DataTypes.UUID);

  private static Sandbox sandbox;
  private static PostgresProcess server;
  private static PostgresClient client;
  private static List<String[]> rows;

  /** The one long value of c5 is incompressible, so that PostgreSQL's entry has walsim's size. */
  @BeforeAll
  static void createTable() {
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    server = sandbox.initdb("primary").setParameter("fsync", "off").start();
    client = new PostgresClient(sandbox, server);
    client.runSql(
        """
        create table t (c0 int4, c1 int2, c2 text, c3 int8, c4 numeric, c5 text, c6 name, c7 uuid);
        insert into t
        select g * 7919 % 3001 - 1500, nullif(g % 7, 3), nullif(repeat(md5((g % 400)::text), g % 9), ''),
               g / 50, nullif(g % 90, 0) / 8.0,
               case when g = 77 then (select string_agg(md5(n::text), '') from generate_series(1, 85) n) end,
               'name ' || g % 500, md5(g::text)::uuid
        from generate_series(1, 3000) g;
        """);
    rows =
        client.runSql("select *, ctid from t").lines().map(line -> line.split("\\|", -1)).toList();
  }

  @AfterAll
  static void removeServer() {
    sandbox.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "c0",
        "c3",
        "c2 desc",
        "c1 nulls first, c2, c0 desc",
        "c4 desc nulls last, c3",
        "c6, c7"
      })
  void pagesAreThoseOfPostgres(String columns) throws IOException {
    String path =
        client.runSql(
            """
            create index i on t (%s) with (deduplicate_items = off);
            checkpoint;
            select pg_relation_filepath('i');
            """
                .formatted(columns));
    byte[] file = Files.readAllBytes(server.dataDirectory().resolve(path.strip()));
    client.runSql("drop index i");

    try (WrittenIndex index = buildIndex(columns, false)) {
      assertThat(index.getBlockCount()).isEqualTo(file.length / Page.SIZE);
      for (int block = 0; block < index.getBlockCount(); block++) {
        var expected =
            new Page(Arrays.copyOfRange(file, block * Page.SIZE, (block + 1) * Page.SIZE));
        assertThat(PageEdits.findMaskedMismatch(index.copyPage(block), expected, block))
            .as("the first different byte of block %s", block)
            .isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"c5", "c5, c5, c5, c5"})
  void oversizedEntryHasTheErrorOfPostgres(String columns) {
    SqlException error = catchThrowableOfType(SqlException.class, () -> buildIndex(columns, false));

    assertThat(describeError(error)).isEqualTo(queryError("create index i on t (" + columns + ")"));
  }

  @Test
  void duplicateHasTheErrorOfPostgres() {
    SqlException error = catchThrowableOfType(SqlException.class, () -> buildIndex("c3, c1", true));

    // The two sorts may meet different duplicates first.
    assertThat(describeError(error).replaceAll("=\\(\\d+, \\d+\\)", ""))
        .isEqualTo(
            queryError("create unique index i on t (c3, c1)").replaceAll("=\\(\\d+, \\d+\\)", ""));
  }

  @Test
  void nullsAndDeadRowsAreNotDuplicates() {
    try (var index = new WrittenIndex(TYPES, List.of(KeyColumn.of(0, false, false)), 1000)) {
      var builder = new BtreeBuilder(index.tree, true);
      Datum[] one = {Datum.ofLong(1, Integer.BYTES)};
      builder.add(one, Tid.of(0, 2), true);
      builder.add(one, Tid.of(0, 1), false);
      builder.add(new Datum[1], Tid.of(0, 3), true);
      builder.add(new Datum[1], Tid.of(0, 4), true);
      builder.build();

      assertThat(index.scanTids(IndexRange.ALL, Direction.FORWARD))
          .containsExactly(Tid.of(0, 1), Tid.of(0, 2), Tid.of(0, 3), Tid.of(0, 4));
    }
  }

  private static String describeError(SqlException error) {
    return String.join("|", error.state().code(), error.getMessage(), error.detail(), error.hint());
  }

  private static String queryError(String sql) {
    return client
        .runSql(
            """
            create function pg_temp.get_error() returns text language plpgsql as $$
            declare detail text; hint text;
            begin
              %s;
            exception when others then
              get stacked diagnostics detail = pg_exception_detail, hint = pg_exception_hint;
              return concat_ws('|', sqlstate, sqlerrm, detail, hint);
            end $$;
            select pg_temp.get_error();
            """
                .formatted(sql))
        .strip();
  }

  private static WrittenIndex buildIndex(String columns, boolean isUnique) {
    List<KeyColumn> keys =
        Arrays.stream(columns.split(", ")).map(RealBtreeBuildTest::parseKeyColumn).toList();
    var index = new WrittenIndex(TYPES, keys, 1000);
    try {
      var builder = new BtreeBuilder(index.tree, isUnique);
      for (String[] row : rows) {
        var values = new Datum[TYPES.size()];
        Arrays.setAll(
            values,
            i -> row[i].isEmpty() ? null : TYPES.get(i).parseText(row[i], TextFormat.DEFAULT));
        String[] tid = row[TYPES.size()].split("[(,)]", -1);
        builder.add(
            index.definition.extractKey(values),
            Tid.of(Integer.parseInt(tid[1]), Integer.parseInt(tid[2])),
            true);
      }
      builder.build();
      return index;
    } catch (SqlException e) {
      index.close();
      throw e;
    }
  }

  private static KeyColumn parseKeyColumn(String text) {
    boolean isDescending = text.contains("desc");
    return KeyColumn.of(
        text.charAt(1) - '0',
        isDescending,
        text.contains("nulls") ? text.contains("first") : isDescending);
  }
}

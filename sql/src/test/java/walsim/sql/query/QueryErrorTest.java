package walsim.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.QualifiedName;
import walsim.sql.SelectParser;
import walsim.sql.expression.Collation;
import walsim.wal.FileIo;

/** Refusals, limits and corrupted statements. PostgresQueryTest compares results with a server. */
class QueryErrorTest {
  private static final List<String> VALID_STATEMENTS =
      List.of(
          "select distinct t . a , - a * 2.5e-1 as x from only public . t t order by 2 desc nulls last limit 1 offset 0",
          "select count ( distinct a ) , max ( b collate \"C\" ) filter ( where a in ( 1 , 2 ) ) from t group by b having sum ( a ) is null",
          "select case 1 when 2 then 'x' else E'\\u00e9\\x41' end || $q$ y $q$ , cast ( '7' as numeric ( 3 , 1 ) ) % 4",
          "select 'ab' not like 'a%' escape '!' or 3 not between symmetric 1 and 2 and 1 = any ( '{1}' :: int4 [ ] )",
          "select extract ( epoch from date '2020-01-01' + interval '1 day' ) , substring ( 'abc' from 2 for 1 )",
          "select '[1]' :: jsonb ->> 0 , nullif ( 1 , 2.0 ) , round ( 1.5 , 1 ) /* c */ fetch first 1 row only ;");

  /** Every name is a table whose one row is all NULL. */
  private static final QueryCatalog CATALOG =
      new QueryCatalog() {
        @Override
        public QueryTable openTable(QualifiedName name, boolean only) {
          var columns =
              List.of(
                  new QueryTable.Column("a", DataTypes.INT4, null, false),
                  new QueryTable.Column("b", DataTypes.TEXT, Collation.C, false));
          return new QueryTable(
              "public",
              "t",
              columns,
              List.of(),
              List.of(
                  new ComputedPart(
                      () -> RowSources.ofRows(List.<Datum[]>of(new Datum[columns.size()])))));
        }

        @Override
        public TextFormat getTextFormat() {
          return TextFormat.DEFAULT;
        }

        @Override
        public DataType findType(QualifiedName name) {
          return DataTypes.findBuiltIn(name.name());
        }

        @Override
        public Collation findCollation(QualifiedName name) {
          return Collation.C;
        }

        @Override
        public Collation getDefaultCollation() {
          return Collation.C;
        }
      };

  /** Returns the number of rows. */
  private static int runQuery(String sql) {
    var memory = new WorkMemory(1 << 20, () -> FileIo.openTemporaryFile("walsim-test"));
    int rowCount = 0;
    try (RowSource rows = PlannedQuery.plan(SelectParser.parse(sql), CATALOG).openRows(memory)) {
      while (rows.nextRow() != null) {
        rowCount++;
      }
    }
    return rowCount;
  }

  @Test
  void failureOfATemporaryFileIsAnErrorOfTheStatement() throws IOException {
    FileChannel closedFile = FileIo.openTemporaryFile("walsim-test");
    closedFile.close();
    Supplier<FileChannel> failingOpen =
        () -> {
          throw new UncheckedIOException(new IOException("No space left on device"));
        };

    for (Supplier<FileChannel> files : List.of(failingOpen, () -> closedFile)) {
      Sorter sorter = Sorter.createBuffer(new WorkMemory(1, files));
      assertThatThrownBy(() -> sorter.addRow(new Datum[1]))
          .isInstanceOfSatisfying(
              SqlException.class, error -> assertThat(error.state()).isEqualTo(SqlState.IO_ERROR));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select * from t join u on true | joins
          select * from t where a in (select 1) | subqueries
          select * from (select 1) s | subqueries
          with s as (select 1) table s | WITH
          delete from t | DELETE
          select 1 union select 2 | UNION
          select 1 operator(pg_catalog.+) 2 | OPERATOR
          select 125::numeric(4, -1) | negative type modifiers
          select count(*) over () from t | window functions
          select distinct on (a) a from t | DISTINCT ON
          select a from t group by rollup (a) | ROLLUP
          select * from t for update | FOR UPDATE
          select b ~ 'x' from t | the operator text ~ unknown
          select array_agg(b) from t | the function array_agg
          select interval '1' day | interval fields
          select t from t | a whole row
          select 1; select 2 | more than one statement
          """)
  void unsupportedFeatureIsNamed(String sql, String feature) {
    assertError(sql, SqlState.FEATURE_NOT_SUPPORTED, feature);
  }

  static Stream<String> listComplexExpressions() {
    return Stream.of(
        "(".repeat(100_000),
        "not ".repeat(100_000) + "true",
        "1" + " + 1".repeat(100_000),
        "1" + "::int".repeat(100_000),
        "(".repeat(60) + "true" + " between false and true)".repeat(60),
        "(".repeat(60) + "true" + " in (true, false))".repeat(60),
        "nullif(".repeat(60) + "a" + ", 1)".repeat(60));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("listComplexExpressions")
  void complexExpressionIsRefused(String expression) {
    assertError("select " + expression + " from t", SqlState.STATEMENT_TOO_COMPLEX, "at most");
  }

  @Test
  void longListIsNotNesting() {
    assertThat(runQuery("select where 1 in (2" + ", 2".repeat(20_000) + ", 1)")).isOne();
    assertThat(runQuery("select where false" + " or 1 = 2".repeat(20_000))).isZero();
  }

  @Test
  void corruptedStatementCausesOnlySqlException() {
    VALID_STATEMENTS.forEach(sql -> assertThat(runQuery(sql)).as(sql).isOne());
    var random = new Random(Long.getLong("walsim.seed", 1));
    int validCount = 0;
    for (int i = 0; i < Integer.getInteger("walsim.cases", 20_000); i++) {
      String sql = corruptStatement(random);
      try {
        runQuery(sql);
        validCount++;
      } catch (SqlException e) {
        assertThat(e.getMessage()).isNotEmpty();
      } catch (RuntimeException e) {
        throw new AssertionError(sql, e);
      }
    }
    assertThat(validCount).isPositive();
  }

  private static String corruptStatement(Random random) {
    var tokens = new ArrayList<>(pickTokens(random));
    for (int count = 1 + random.nextInt(2); count > 0 && !tokens.isEmpty(); count--) {
      int index = random.nextInt(tokens.size());
      List<String> other = pickTokens(random);
      String token = other.get(random.nextInt(other.size()));
      switch (random.nextInt(6)) {
        case 0 -> tokens.remove(index);
        case 1 -> tokens.add(index, token);
        case 2 -> tokens.subList(index, tokens.size()).clear();
        case 3 -> tokens.set(index, token.substring(0, random.nextInt(token.length())));
        case 4 -> tokens.set(index, tokens.get(index) + (char) random.nextInt(0x100));
        default -> tokens.set(index, token);
      }
    }
    return String.join(" ", tokens);
  }

  private static List<String> pickTokens(Random random) {
    return List.of(VALID_STATEMENTS.get(random.nextInt(VALID_STATEMENTS.size())).split(" ", -1));
  }

  private static void assertError(String sql, SqlState expectedState, String expectedMessagePart) {
    assertThatThrownBy(() -> runQuery(sql))
        .hasMessageContaining(expectedMessagePart)
        .isInstanceOfSatisfying(
            SqlException.class, error -> assertThat(error.state()).isEqualTo(expectedState));
  }
}

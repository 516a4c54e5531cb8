package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How often, and in which order, a volatile function is called. */
class VolatileExpressionTest extends ExecutorFixture {
  /** The expected rows and call counts are those of PostgreSQL 15. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select case nextval('s') when 2 then 'b' when 1 then 'a' end from t | [[a], [b], [null]] | 3
          select nextval('s') in (3, 1) from t | [[t], [f], [t]] | 3
          select nullif(nextval('s'), 2) from t | [[1], [null], [3]] | 3
          select nullif(nullif(nextval('s'), 1), id - 1) in (2, 5) from t | [[null], [t], [f]] | 3
          select id, nextval('s') from t order by value desc | [[3, 1], [2, 2], [1, 3]] | 3
          select nextval('s') + id from t order by value desc limit 1 offset 1 | [[4]] | 2
          select nextval('s'), id from t order by 1 desc limit 1 | [[3, 3]] | 3
          select nextval('s') % 2, count(*) from t group by 1 order by 1 | [[0, 1], [1, 2]] | 3
          select nextval('s') % 2 * 10, sum(id) from t group by nextval('s') % 2 order by 2 | [[0, 2], [10, 4]] | 3
          """)
  void functionIsCalledAsInPostgres(String query, String expectedRows, String expectedCallCount) {
    executeSql("create sequence s");

    assertThat(queryRows(query)).hasToString(expectedRows);
    assertThat(queryColumn("select currval('s')")).containsExactly(expectedCallCount);
  }
}

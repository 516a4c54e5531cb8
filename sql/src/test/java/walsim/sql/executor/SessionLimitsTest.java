package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.type.Datum;
import walsim.sql.SqlParser;
import walsim.sql.Statement;

/** The memory that a session can retain, and the time that a function runs without cancellation. */
class SessionLimitsTest extends ExecutorFixture {
  private static final String PORTAL_LIMIT_MESSAGE = "may retain at most 256 MB";

  private void openCursors(String query, int count, boolean closesCursors) {
    for (int i = 0; i < count; i++) {
      executeSql("declare c%d cursor for %s; move 1 c%1$d".formatted(i, query));
      if (closesCursors) {
        executeSql("close c" + i);
      }
    }
  }

  /** The rows share one value of 1 MB, which counts for each of them. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select repeat('x', 1000000), g from generate_series(1, 15) g order by g desc",
        "select distinct g, repeat('x', 1000000) from generate_series(1, 8) g"
      })
  void sortsAndGroupsOfOpenCursorsAreLimited(String query) {
    executeSql("begin");
    openCursors(query, 30, true);

    assertThatThrownBy(() -> openCursors(query, 30, false))
        .hasMessageContaining(PORTAL_LIMIT_MESSAGE);
    executeSql("rollback");
    assertThat(queryColumn("select 1")).containsExactly("1");
  }

  @Test
  void parametersOfOpenPortalsAreLimited() {
    executeSql("begin");
    PreparedStatement prepared = executor.prepare("", "select $1::bytea", List.of());
    Datum[] parameters = {Datum.of(new byte[1 << 20])};
    for (int i = 0; i <= 256; i++) {
      executor.bind("p" + i, prepared, parameters);
    }

    assertThatThrownBy(() -> executor.bind("last", prepared, parameters))
        .hasMessageContaining(PORTAL_LIMIT_MESSAGE);
  }

  @Test
  void textOfPreparedStatementsIsLimited() {
    String text = "select '" + "x".repeat(6 << 20) + "'";
    executor.prepare("a", text, List.of());
    executor.prepare("b", text, List.of());

    assertThatThrownBy(() -> executor.prepare("c", text, List.of()))
        .hasMessageContaining("16777216 characters in total");
    executor.closePreparedStatement("a");
    executor.prepare("c", text, List.of());
  }

  @Test
  void openSavepointsAreLimited() {
    executeSql("begin");
    Statement savepoint = SqlParser.parse("savepoint s").getFirst();
    for (int i = 0; i < 100_000; i++) {
      executor.execute(savepoint);
    }

    assertSqlError("savepoint s", "54000", "at most 100000 open savepoints");
  }

  /** A quadratic algorithm would need about 10^11 steps for each of these calls. */
  @Test
  void stringSearchesAreLinear() {
    String text = "repeat('a', 1000000) || 'bc'";
    String target = "repeat('a', 100000) || 'b'";
    String query =
        """
        select strpos(%1$s, %2$s), length(replace(%1$s, %2$s, 'z')), split_part(%1$s, %2$s, 2),
          ltrim(%1$s, repeat('x', 100000) || 'a')
        """;

    assertThat(queryRows(query.formatted(text, target)))
        .containsExactly(List.of("900001", "900002", "c", "bc"));
  }

  @Test
  void likeMatchIsLimited() {
    assertSqlError(
        "select repeat('a', 1000000) like '%' || repeat('a', 100000) || 'b'",
        "54001", "character comparisons");
  }
}

package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.Session;
import walsim.engine.type.Datum;
import walsim.sql.PlanSlot;
import walsim.sql.Sql;

/** Prepared statements, their cached plans, and the streaming of results. */
class PortalTest extends ExecutorFixture {
  private final RecordingSink sink = new RecordingSink();

  private List<String> executePrepared(PreparedStatement prepared, Datum... parameters) {
    sink.events.clear();
    executor.executePortal(executor.bind("", prepared, parameters), 0, sink);
    executor.sync();
    return sink.events;
  }

  private static PlanSlot.Plan getPlan(PreparedStatement prepared) {
    return ((Sql.Plannable) prepared.statement().sql()).planSlot().getPlan();
  }

  /** The expected types are those of pg_prepared_statements on PostgreSQL 15. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select $1, $2::int + $3 | [text, integer, integer]
          select * from t where id in ($1, $2) limit $3 | [bigint, bigint, bigint]
          update t set value = value + $2 where id = any($1) | [bigint[], bigint]
          insert into t select $1, length($2) | [bigint, text]
          select * from generate_series(1, $1) where $2 | [integer, boolean]
          """)
  void parameterTypesAreInferredFromTheirContext(String sql, String expectedTypes) {
    assertThat(executor.prepare("", sql, List.of()).parameterTypes()).hasToString(expectedTypes);
  }

  @Test
  void planIsReusedUntilTheColumnsOfItsTableChange() {
    PreparedStatement prepared =
        executor.prepare("p", "select value from t where id = $1", List.of());
    PlanSlot.Plan firstPlan = getPlan(prepared);
    Datum key = Datum.ofLong(2, Long.BYTES);

    assertThat(executePrepared(prepared, key)).containsExactly("20", "SELECT 1");
    executeSql("truncate t; insert into t values (2, 21); create index on t (value)");
    assertThat(executePrepared(prepared, key)).containsExactly("21", "SELECT 1");
    assertThat(getPlan(prepared)).isSameAs(firstPlan);

    executeSql(
        "drop table t; create table t (value bigint, id bigint); insert into t values (7, 2)");
    assertThat(executePrepared(prepared, key)).containsExactly("7", "SELECT 1");
  }

  @Test
  void cursorCannotBeFetchedAfterAnErrorInItsFetch() {
    executeSql("begin; declare c cursor for select 1 / (id - 2) from t; savepoint s");
    assertSqlError("fetch 2 c", "22012", "division by zero");
    executeSql("rollback to s");

    assertSqlError("fetch 1 c", "55000", "portal \"c\" cannot be run");
  }

  @Test
  void suspendedPortalResumesAfterAFetchInAFailedBlock() {
    executeSql("begin");
    Portal portal =
        executor.bind("p", executor.prepare("", "select id from t", List.of()), new Datum[0]);
    executor.executePortal(portal, 1, sink);
    executeSql("savepoint s");
    assertSqlError("select 1 / 0", "22012", "division by zero");
    assertThatThrownBy(() -> executor.executePortal(portal, 1, sink))
        .hasMessageContaining("current transaction is aborted");
    executeSql("rollback to s");

    executor.executePortal(portal, 0, sink);

    assertThat(sink.events).containsExactly("1", "2", "3", "SELECT 2");
  }

  @Test
  void suspendedPortalKeepsItsSnapshotAndEndsAtSync() {
    Portal portal =
        executor.bind("p", executor.prepare("", "select id from t", List.of()), new Datum[0]);

    assertThat(executor.executePortal(portal, 2, sink)).isFalse();
    executeSql(createExecutor(openSession()), "delete from t");
    assertThat(executor.executePortal(portal, 2, sink)).isTrue();
    executor.sync();

    assertThat(sink.events).containsExactly("1", "2", "3", "SELECT 1");
    assertThatThrownBy(() -> executor.getPortal("p")).hasMessage("portal \"p\" does not exist");
  }

  /** A termination releases the locks at once only if it can take the session lock. */
  @Test
  void endlessResultStreamsWithoutTheSessionLockWhileTheClientReads() {
    Session session = openSession();
    var slowSink =
        new RecordingSink() {
          @Override
          public boolean isFull() {
            return events.size() % 10 == 0;
          }

          @Override
          public void flush() {
            if (events.size() == 30) {
              session.terminate();
              executeSql("begin; lock t nowait; commit");
            }
          }
        };
    String sql = "select g from generate_series((select min(id) from t), 9e18::bigint) g";

    assertThatThrownBy(() -> createExecutor(session).executeQuery(sql, slowSink))
        .hasMessageContaining("terminating connection");
    assertThat(slowSink.events).hasSize(30).endsWith("30");
  }

  @Test
  void nestingBeyondTheLimitIsRefused() {
    for (String sql :
        List.of(
            "select 1" + " + 1".repeat(100_000),
            "select " + "(select ".repeat(100_000),
            "select * from " + "(select * from ".repeat(100_000))) {
      assertThatThrownBy(() -> executor.executeQuery(sql, sink))
          .hasMessageContaining("at most 200 deep");
    }
  }
}

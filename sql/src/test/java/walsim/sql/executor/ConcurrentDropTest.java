package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** IF EXISTS, for a relation that another transaction drops while the statement awaits its lock. */
class ConcurrentDropTest extends ExecutorFixture {
  @ParameterizedTest
  @CsvSource({
    "drop table t, drop table if exists t",
    "drop table t, alter table if exists t add note text",
    "drop index i, drop index if exists i",
    "drop sequence s, drop sequence if exists s"
  })
  void statementSkipsTheDroppedRelation(String drop, String statement) {
    executeSql("create index i on t (value); create sequence s; begin; " + drop);
    StatementExecutor waiter = createExecutor(openSession());
    var result = CompletableFuture.supplyAsync(() -> executeSql(waiter, statement));
    while (!result.isDone() && queryRows("select pid from pg_locks where not granted").isEmpty()) {
      Thread.onSpinWait();
    }
    assertThat(result).isNotDone();

    executeSql("commit");

    assertThat(result.join()).isNotInstanceOf(StatementResult.RowSet.class);
  }
}

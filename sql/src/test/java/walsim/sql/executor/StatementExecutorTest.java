package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.engine.type.DataTypes.NAME;
import static walsim.engine.type.DataTypes.NUMERIC;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.StatementResult.RowSet;

/** The results and errors of an executor with no listener. Expected values are PostgreSQL's. */
class StatementExecutorTest extends ExecutorFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          insert into t values (4, 0), (5, 0)                            | INSERT 0 2
          insert into t select g, g from generate_series(4, 10) g        | INSERT 0 7
          insert into t select g, g from generate_series(5, 4) g         | INSERT 0 0
          update t set value = 0 where id >= 2                           | UPDATE 2
          delete from t where id = 9                                     | DELETE 0
          select * from t limit 2                                        | SELECT 2
          select count(*) from t                                         | SELECT 1
          select pg_sleep(0)                                             | SELECT 1
          create table u (id bigint primary key, value bigint)           | CREATE TABLE
          drop table t                                                   | DROP TABLE
          truncate t                                                     | TRUNCATE TABLE
          vacuum                                                         | VACUUM
          checkpoint                                                     | CHECKPOINT
          set synchronous_commit = local                                 | SET
          start transaction                                              | START TRANSACTION
          begin; end                                                     | COMMIT
          begin; lock t                                                  | LOCK TABLE
          begin; savepoint s; release s                                  | RELEASE
          begin; savepoint s; rollback to s                              | ROLLBACK
          begin; declare c cursor for select * from t; fetch 5 from c    | FETCH 3
          begin; declare c cursor for select * from t; close c           | CLOSE CURSOR
          begin; prepare transaction 'p'                                 | PREPARE TRANSACTION
          prepare transaction 'p'                                        | ROLLBACK
          begin; prepare transaction 'p'; rollback prepared 'p'          | ROLLBACK PREPARED
          create publication p; alter publication p add table t          | ALTER PUBLICATION
          create publication p; drop publication p                       | DROP PUBLICATION
          """)
  void statementReturnsItsCommandTag(String sql, String expectedTag) {
    assertThat(executeSql(sql).commandTag()).isEqualTo(expectedTag);
  }

  @Test
  void selectReturnsTypedColumnsInSelectListOrder() {
    var result = (RowSet) executeSql("select value, id from t order by id desc limit 2");

    assertThat(result.columns())
        .containsExactly(new ColumnDefinition("value", INT8), new ColumnDefinition("id", INT8));
    assertThat(collectRows(result)).containsExactly(List.of("30", "3"), List.of("20", "2"));
  }

  @Test
  void rowIteratorRemainsValidAfterLaterStatements() {
    StatementResult result = executeSql("select id from t where id = 1");
    executeSql("drop table t");

    assertThat(collectRows(result)).containsExactly(List.of("1"));
  }

  @Test
  void sumIsNumericAndDoesNotOverflow() {
    executeSql("update t set value = 9223372036854775807");
    var result = (RowSet) executeSql("select count(*), sum(value) from t");

    assertThat(result.columns())
        .containsExactly(new ColumnDefinition("count", INT8), new ColumnDefinition("sum", NUMERIC));
    assertThat(collectRows(result)).containsExactly(List.of("3", "27670116110564327421"));
  }

  @Test
  void sumOfNoRowsIsNull() {
    assertThat(queryRows("select count(*), sum(value) from t where id > 3"))
        .containsExactly(Arrays.asList("0", null));
  }

  @Test
  void failedAutocommitInsertRollsBackAllItsRows() {
    assertSqlError("insert into t values (4, 40), (1, 0)", "23505", "duplicate key");

    assertThat(queryColumn("select id from t")).containsExactly("1", "2", "3");
  }

  @Test
  void commitOfFailedBlockRollsBack() {
    assertSqlError("begin; delete from t; select * from missing", "42P01", "does not exist");
    assertSqlError("select * from t", "25P02", "current transaction is aborted");

    assertThat(executeSql("commit").commandTag()).isEqualTo("ROLLBACK");
    assertThat(queryColumn("select count(*) from t")).containsExactly("3");
  }

  @Test
  void cursorDoesNotSeeLaterWritesOfItsTransaction() {
    assertThat(queryColumn("begin; declare c cursor for select value from t; fetch c"))
        .containsExactly("10");
    executeSql("update t set value = 0; insert into t values (4, 40)");

    assertThat(queryColumn("fetch all c")).containsExactly("20", "30");
  }

  @Test
  void cursorLimitAppliesAcrossFetches() {
    executeSql("begin; declare c cursor for select id from t limit 2; fetch c");

    assertThat(queryColumn("fetch all c")).containsExactly("2");
  }

  @Test
  void cursorExistsOnlyInItsTransactionBlock() {
    String declare = "declare c cursor for select * from t";

    assertSqlError(declare, "25P01", "can only be used in transaction blocks");
    assertSqlError("begin; " + declare + "; commit; fetch c", "34000", "\"c\" does not exist");
    assertSqlError("begin; " + declare + "; " + declare, "42P03", "\"c\" already exists");
  }

  @Test
  void importedSnapshotHidesLaterCommits() {
    var exporter = createExecutor(openSession());
    String snapshotId =
        collectRows(executeSql(exporter, "begin; select pg_export_snapshot()"))
            .getFirst()
            .getFirst();
    executeSql("delete from t; begin isolation level repeatable read");

    executeSql("set transaction snapshot '" + snapshotId + "'");

    assertThat(queryColumn("select id from t")).containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          delete from t                  | cannot execute DELETE in a read-only transaction
          truncate t                     | cannot execute TRUNCATE TABLE in a read-only transaction
          create publication p           | cannot execute CREATE PUBLICATION in a read-only transaction
          drop subscription s            | cannot execute DROP SUBSCRIPTION in a read-only transaction
          vacuum t                       | cannot execute VACUUM during recovery
          begin; prepare transaction 'p' | cannot execute PREPARE TRANSACTION during recovery
          commit prepared 'p'            | cannot execute COMMIT PREPARED during recovery
          """)
  void writeIsRejectedDuringRecovery(String sql, String expectedMessage) {
    inRecovery = true;

    assertSqlError(sql, "25006", expectedMessage);
  }

  @Test
  void transactionStartedInRecoveryStaysReadOnlyAfterPromotion() {
    inRecovery = true;
    assertThat(queryColumn("begin; select pg_is_in_recovery()")).containsExactly("t");
    inRecovery = false;

    assertThat(queryColumn("select pg_is_in_recovery()")).containsExactly("f");
    assertSqlError("delete from t", "25006", "read-only transaction");
    assertThat(executeSql("rollback; delete from t").commandTag()).isEqualTo("DELETE 3");
  }

  @Test
  void preparedTransactionsAreListedInGidOrderExceptDuringRecovery() {
    executeSql("begin; prepare transaction 'b'; begin; prepare transaction 'a'");

    assertThat(queryColumn("select gid from pg_prepared_xacts")).containsExactly("a", "b");
    inRecovery = true;
    assertThat(queryColumn("select count(*) from pg_prepared_xacts")).containsExactly("0");
  }

  @Test
  void slotViewIsSortedBySelectedColumns() {
    executeSql("select pg_create_logical_replication_slot('a', 'pgoutput', false, true)");
    executeSql("select pg_create_logical_replication_slot('b', 'pgoutput')");

    var result = (RowSet) executeSql("select two_phase, slot_name from pg_replication_slots");

    assertThat(result.columns())
        .containsExactly(
            new ColumnDefinition("two_phase", BOOL), new ColumnDefinition("slot_name", NAME));
    assertThat(collectRows(result)).containsExactly(List.of("f", "b"), List.of("t", "a"));
  }

  @Test
  void waitEventIsPublisherOnlyDuringSubscriptionCommand() {
    var observedEvents = new ArrayList<WaitEvent>();
    onPublisherConnect = () -> observedEvents.add(executor.getWaitEvent());

    assertSqlError(
        "create subscription s connection 'host=other' publication p",
        "08006",
        "could not connect to the publisher");

    assertThat(observedEvents).containsExactly(WaitEvent.PUBLISHER);
    assertThat(executor.getWaitEvent()).isEqualTo(WaitEvent.NONE);
  }
}

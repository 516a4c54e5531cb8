package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Durability;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.type.Datum;
import walsim.sql.Statement;
import walsim.sql.system.SystemCatalog;

/** The events that a listener receives, and their order. */
class StatementListenerTest extends ExecutorFixture {
  private final List<String> events = new ArrayList<>();

  private final class RecordingListener implements StatementListener {
    @Override
    public ScanListener afterScanStart(Transaction transaction, TableScanInfo scan) {
      events.add("scan " + scan.table().name());
      return (rows, _) -> events.add("fetch " + rows.stream().map(row -> row[0].toLong()).toList());
    }

    @Override
    public void afterLockTable(Table table, LockMode mode) {
      events.add("lock " + table.name() + " " + mode.label());
    }

    @Override
    public void beforeWrite(Statement statement) {
      events.add("write");
    }

    @Override
    public void afterWriteFailure() {
      events.add("write failed");
    }

    @Override
    public void afterRowChanges(
        Transaction transaction, Table table, List<Datum[]> oldRows, List<Datum[]> newRows) {
      if (!oldRows.isEmpty() && !newRows.isEmpty()) {
        events.add("update " + newRows.stream().map(row -> row[1].toLong()).toList());
      }
    }

    @Override
    public void beforeCheckpoint() {
      events.add("checkpoint");
    }

    @Override
    public void beforeTransactionEnd(TransactionEndState outcome) {
      events.add("request " + outcome);
    }

    @Override
    public void afterTransactionEnd(TransactionEndState outcome, Durability durability) {
      events.add("end " + outcome);
    }

    @Override
    public void beforeFinishPrepared(int xid, TransactionEndState outcome) {
      events.add("request prepared " + outcome);
    }

    @Override
    public void afterFinishPrepared(TransactionEndState outcome, Durability durability) {
      events.add("end prepared " + outcome);
    }
  }

  @BeforeEach
  void attachListener() {
    executor =
        new StatementExecutor(this, openSession(), new RecordingListener(), SystemCatalog.INSTANCE);
  }

  @Test
  void autocommitWriteReportsNewRowsBeforeCommit() {
    executeSql("update t set value = value + 1 where id <= 2");

    assertThat(events)
        .containsExactly("write", "update [11, 21]", "request COMMITTED", "end COMMITTED");
  }

  @Test
  void commitAfterFailedWriteIsReportedAsRollback() {
    assertSqlError("begin; insert into t values (1, 0)", "23505", "duplicate key");
    executeSql("commit");

    assertThat(events)
        .containsExactly("write", "write failed", "request ROLLED_BACK", "end ROLLED_BACK");
  }

  @Test
  void aggregateQueryReportsItsInputRows() {
    executeSql("select count(*) from t where id >= 2");

    assertThat(events).containsExactly("scan t", "fetch [2, 3]");
  }

  @Test
  void cursorReportsEachFetch() {
    executeSql("begin; declare c cursor for select value from t; fetch 2 c; fetch 2 c");

    assertThat(events).containsExactly("scan t", "fetch [1, 2]", "fetch [3]");
  }

  @Test
  void twoPhaseCommitReportsBothPhases() {
    executeSql("begin; lock t in share mode; prepare transaction 'p'; commit prepared 'p'");

    assertThat(events)
        .containsExactly(
            "lock t ShareLock",
            "request PREPARED",
            "end PREPARED",
            "request prepared COMMITTED",
            "end prepared COMMITTED");
  }

  @Test
  void unknownGidIsNotReported() {
    assertSqlError("commit prepared 'missing'", "42704", "does not exist");

    assertThat(events).isEmpty();
  }

  @Test
  void writesAndCheckpointsAreReportedOnlyAfterRecovery() {
    inRecovery = true;
    executeSql("checkpoint");
    assertSqlError("delete from t", "25006", "read-only transaction");
    inRecovery = false;
    executeSql("checkpoint");

    assertThat(events).containsExactly("checkpoint");
  }
}

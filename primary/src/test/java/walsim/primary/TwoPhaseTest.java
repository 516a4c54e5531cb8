package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import walsim.engine.Durability;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.KeyRange;
import walsim.wal.RecordType;

/** PREPARE TRANSACTION's locks, files and errors, with PostgreSQL's SQLSTATEs. */
class TwoPhaseTest extends PrimaryFixture {
  @Test
  void preparedTransactionKeepsItsLockAfterItsSessionCloses() {
    startPrimary();
    WriteStatements owner = beginTransaction();
    owner.session().lockTable("t", LockMode.ACCESS_EXCLUSIVE, true);
    owner.insert("t", KeyRange.of(1), 1);
    owner.prepare("p");
    owner.session().close();

    var read = startBlockedStatement(this::selectValues);
    connect().finishPrepared("p", true);
    assertThat(read.join()).containsExactly(1L);
  }

  @Test
  void stateFileExistsFromTheNextCheckpointToTheEnd() {
    startPrimary();
    beginTransaction().prepare("p");
    assertThat(engine.disk().list("pg_twophase")).isEmpty();
    primary.checkpointer().createOnlineCheckpoint();
    // The table's creation had xid 1000.
    assertThat(engine.disk().list("pg_twophase")).containsExactly("000003E9");
    sql.finishPrepared("p", false);
    assertThat(engine.disk().list("pg_twophase")).isEmpty();
  }

  @Test
  void duplicateGidAbortsOnlyTheSecondTransaction() {
    startPrimary();
    WriteStatements first = beginTransaction();
    first.insert("t", KeyRange.of(1), 1);
    first.prepare("p");
    WriteStatements second = beginTransaction();
    second.insert("t", KeyRange.of(2), 2);

    assertFails("42710", () -> second.prepare("p"));

    second.insert("t", KeyRange.of(2), 3);
    sql.finishPrepared("p", true);
    assertThat(selectValues()).containsExactly(1L, 3L);
  }

  @Test
  void limitCountsOnlyUnfinishedTransactions() {
    startPrimary("max_prepared_transactions=1");
    beginTransaction().prepare("p");
    assertFails("53200", () -> beginTransaction().prepare("q"));
    sql.finishPrepared("p", true);
    assertThat(beginTransaction().prepare("q")).isEqualTo(Durability.LOCAL);
  }

  @Test
  void limitOfZeroDisablesPrepare() {
    startPrimary("max_prepared_transactions=0");
    assertFails("55000", () -> beginTransaction().prepare("p"));
  }

  @Test
  void identifierHasFewerThan200Bytes() {
    startPrimary();
    beginTransaction().prepare("x".repeat(199));
    assertFails("22023", () -> beginTransaction().prepare("é".repeat(100)));
  }

  @Test
  void finishingRequiresAKnownGidAndNoTransactionBlock() {
    startPrimary();
    beginTransaction().prepare("p");
    assertFails("25001", () -> beginTransaction().finishPrepared("p", true));
    sql.finishPrepared("p", true);
    assertFails("42704", () -> sql.finishPrepared("p", true));
  }

  @Test
  void onlyOneSessionFinishesATransaction() {
    startPrimary();
    beginTransaction().prepare("p");
    store.forceAllowed = new CompletableFuture<>();
    var commit = runInThread(() -> connect().finishPrepared("p", true));
    awaitCondition(() -> store.countRecords(RecordType.COMMIT_PREPARED) == 1);
    assertFails("55000", () -> sql.finishPrepared("p", false));
    store.forceAllowed.complete(true);
    assertThat(commit.join()).isEqualTo(Durability.LOCAL);
  }
}

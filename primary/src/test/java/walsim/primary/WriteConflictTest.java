package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.buffer.Buffer;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.KeyRange;
import walsim.wal.ForkNumber;

/**
 * Two writers of one row, key or name, as "Transaction Isolation" in PostgreSQL's manual has it.
 */
class WriteConflictTest extends PrimaryFixture {
  private static final KeyRange ROW = KeyRange.of(1);
  private WriteStatements concurrentWriter;

  @BeforeEach
  void insertRowAndBeginConcurrentTransaction() {
    startPrimary();
    sql.insert("t", ROW, 10);
    concurrentWriter = beginTransaction();
  }

  @Test
  void secondUpdateWaitsAndThenReadsTheFirstResult() {
    concurrentWriter.update("t", ROW, value -> value + 1);
    var update = startBlockedStatement(() -> sql.update("t", ROW, value -> value * 2));
    concurrentWriter.session().commit();
    assertThat(update.join().rowCount()).isOne();
    assertThat(selectValues()).containsExactly(22L);
  }

  @Test
  void updateOfAConcurrentlyDeletedRowChangesNothing() {
    concurrentWriter.delete("t", ROW);
    var update = startBlockedStatement(() -> sql.update("t", ROW, _ -> 0));
    concurrentWriter.session().commit();
    assertThat(update.join().rowCount()).isZero();
  }

  @Test
  void repeatableReadCannotChangeARowThatChangedSinceItsSnapshot() {
    concurrentWriter.update("t", ROW, _ -> 11);
    session.begin(Isolation.REPEATABLE_READ);
    var delete = startBlockedStatement(() -> sql.delete("t", ROW));
    concurrentWriter.session().commit();
    assertFails("40001", delete);
  }

  @Test
  void rollbackToASavepointReleasesItsRowLocks() {
    concurrentWriter.session().defineSavepoint("s");
    concurrentWriter.update("t", ROW, _ -> 11);
    var update = startBlockedStatement(() -> sql.update("t", ROW, value -> value * 2));
    concurrentWriter.session().rollbackToSavepoint("s");
    update.join();
    assertThat(selectValues()).containsExactly(20L);
  }

  @Test
  void rowOfAnOverflowedReleasedSubtransactionStaysLockedThroughPrepare() {
    for (int i = 0; i < 70; i++) {
      concurrentWriter.session().defineSavepoint("s");
      concurrentWriter.insert("t", KeyRange.of(100 + i), 0);
      concurrentWriter.session().releaseSavepoint("s");
    }
    concurrentWriter.session().defineSavepoint("s");
    concurrentWriter.update("t", ROW, _ -> 11);
    concurrentWriter.session().releaseSavepoint("s");
    concurrentWriter.prepare("p");
    var update = startBlockedStatement(() -> sql.update("t", ROW, value -> value * 2));
    concurrentWriter.finishPrepared("p", true);
    update.join();
    assertThat(selectValues()).startsWith(22L);
  }

  @Test
  void insertWaitsForAConcurrentDuplicateAndFailsIfItCommits() {
    concurrentWriter.insert("t", KeyRange.of(2), 1);
    var insert = startBlockedStatement(() -> sql.insert("t", KeyRange.of(2), 2));
    concurrentWriter.session().commit();
    assertFails("23505", insert);
    assertThat(selectValues()).containsExactly(10L, 1L);
  }

  @Test
  void insertSucceedsIfTheConcurrentDuplicateAborts() {
    concurrentWriter.insert("t", KeyRange.of(2), 1);
    var insert = startBlockedStatement(() -> sql.insert("t", KeyRange.of(2), 2));
    concurrentWriter.session().rollback();
    insert.join();
    assertThat(selectValues()).containsExactly(10L, 2L);
  }

  @Test
  void insertSucceedsOnceTheDeleteOfItsKeyCommits() {
    concurrentWriter.delete("t", ROW);
    var insert = startBlockedStatement(() -> sql.insert("t", ROW, 2));
    concurrentWriter.session().commit();
    insert.join();
    assertThat(selectValues()).containsExactly(2L);
  }

  @Test
  void secondCreatorOfANameWaitsForTheFirst() {
    concurrentWriter.createTable("u");
    var create = startBlockedStatement(() -> sql.createTable("u"));
    concurrentWriter.session().commit();
    assertFails("23505", create);
  }

  @Test
  void writerThatWaitedForATruncationUsesTheNewFiles() {
    concurrentWriter.truncate("t");
    var insert = startBlockedStatement(() -> sql.insert("t", ROW, 2));
    concurrentWriter.session().commit();
    insert.join();
    assertThat(selectValues()).containsExactly(2L);
  }

  @Test
  void updateThatFailsWhileComputingItsValueReleasesThePage() {
    assertFails(
        "22023",
        () ->
            sql.update(
                "t",
                ROW,
                _ -> {
                  throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "no value");
                }));
    Table table = concurrentWriter.insert("t", new KeyRange(1, 0), 0);
    Buffer page =
        engine
            .bufferPool()
            .pin(engine.bufferPool().getFork(table.heapLocator(), ForkNumber.MAIN), 0);
    assertThat(page.contentLock().tryLockExclusive()).isTrue();
    page.unlockExclusiveAndUnpin();
    assertThat(selectValues()).containsExactly(10L);
  }
}

package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import walsim.check.clientlog.RangeWrite;
import walsim.engine.Isolation;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;

/** Tests real scans against the client log, and the readers' error handling. */
class ReaderPoolTest extends CheckFixture {
  private void scanTwentyTimes() {
    QueryReader reader = createQueryReader();
    for (int i = 0; i < 20; i++) {
      reader.scanRandomTable(session);
    }
  }

  @Test
  void scansThatMatchClientLogPassAndAreCounted() {
    beginInsert(1, 2500, 10);
    session.commit();
    scanTwentyTimes();
    assertThat(listFailedChecks()).isEmpty();
    assertThat(counts.getBackwardCount()).isGreaterThan(counts.getForwardCount());
    assertThat(counts.getBackwardCount() + counts.getForwardCount()).isEqualTo(20);
  }

  @Test
  void unloggedDeleteIsViolation() {
    beginInsert(1, 50, 10);
    session.commit();
    sql.delete("t", KeyRange.of(25));
    scanTwentyTimes();
    assertThat(listFailedChecks()).containsOnly("scan-returns-snapshot");
  }

  @Test
  void wrongSumIsViolationEvenIfClientLogMatches() {
    sql.dropTable("t");
    int xid = beginTransaction();
    Table accounts = sql.createTable("accounts");
    sql.insert("accounts", new KeyRange(1, 1000), 99);
    node.getClientLog()
        .logIntent(
            xid,
            List.of(
                new RangeWrite(
                    RangeWrite.Kind.INSERT, accounts.file(), new KeyRange(1, 1000), 99)));
    session.commit();
    scanTwentyTimes();
    assertThat(listFailedChecks()).containsOnly("transfers-keep-sum");
  }

  /**
   * Runs {@code step} as a reader's first iteration, and waits until the second iteration starts.
   */
  private void runReaderWithFailingStep(Consumer<Session> step) {
    var steps = new AtomicInteger();
    ReaderPool readers = createReaderPool();
    readers.startThread(
        "reader",
        reader -> {
          if (steps.incrementAndGet() == 1) {
            step.accept(reader);
          }
        });
    node.waitUntil(() -> steps.get() > 1);
    readers.stop();
  }

  @Test
  void internalErrorIsViolation() {
    runReaderWithFailingStep(_ -> {
      throw new SqlException(SqlState.INTERNAL_ERROR, "could not find left sibling");
    });
    assertThat(violations.list())
        .containsExactly(
            new Violations.Violation(
                "no-unexpected-error", "ERROR XX000: could not find left sibling"));
  }

  @Test
  void droppedTableIsNoViolation() {
    runReaderWithFailingStep(reader -> reader.select("gone", KeyRange.ALL, Direction.FORWARD));
    assertThat(listFailedChecks()).isEmpty();
  }

  @Test
  void recoveryConflictIsCountedAndReaderReconnects() {
    runReaderWithFailingStep(reader -> {
      reader.begin(Isolation.REPEATABLE_READ);
      reader.interrupt(RecoveryConflict.LOCK, reader.backend().transactionNumber());
      reader.commit();
    });
    assertThat(counts.getConflictCounts()).containsEntry("lock", 1L).containsEntry("snapshot", 0L);
    assertThat(listFailedChecks()).isEmpty();
  }
}

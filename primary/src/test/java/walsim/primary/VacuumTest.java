package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.replication.StandbyReply;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;

/** The conditions that prevent vacuum from removing rows and pages. */
class VacuumTest extends PrimaryFixture {
  private static final KeyRange ROWS = new KeyRange(1, 400);
  private Table table;

  @BeforeEach
  void fillThreeHeapPages() {
    startPrimary("walsim.max_keys_per_page=10");
    table = sql.insert("t", ROWS, 0);
  }

  private int getBlockCount(RelFileLocator file) {
    return engine.bufferPool().getBlockCount(engine.bufferPool().getFork(file, ForkNumber.MAIN));
  }

  private void runVacuum() {
    sql.vacuum("t", true);
    primary.wal().flushAll();
  }

  @Test
  void truncationIsLoggedUnderALoggedExclusiveLock() {
    sql.delete("t", new KeyRange(101, 400));
    runVacuum();
    assertThat(getBlockCount(table.heapLocator())).isOne();
    assertThat(store.batches.stream().flatMap(List::stream))
        .endsWith(RecordType.STANDBY_LOCK, RecordType.STORAGE_TRUNCATE, RecordType.COMMIT);
    assertThat(selectValues()).hasSize(100);
  }

  @Test
  void truncationIsSkippedWhileAReaderHoldsALock() {
    sql.delete("t", ROWS);
    beginTransaction().session().lockTable("t", LockMode.ACCESS_SHARE, true);
    runVacuum();
    assertThat(store.countRecords(RecordType.HEAP_VACUUM)).isEqualTo(3);
    assertThat(getBlockCount(table.heapLocator())).isEqualTo(3);
  }

  @Test
  void standbyFeedbackKeepsDeadRows() {
    reply =
        new StandbyReply(
            Lsn.NONE,
            Lsn.NONE,
            Lsn.NONE,
            new StandbyReply.Feedback((int) engine.procArray().nextXid(), Xids.NONE));
    processStandbyReply();
    sql.delete("t", ROWS);
    runVacuum();
    assertThat(store.countRecords(RecordType.HEAP_PRUNE)).isZero();

    reply = StandbyReply.NONE;
    processStandbyReply();
    runVacuum();
    assertThat(store.countRecords(RecordType.HEAP_PRUNE)).isEqualTo(3);
  }

  @Test
  void deletedIndexPageIsReusedOnlyAfterEveryOlderSnapshotEnds() {
    sql.delete("t", new KeyRange(1, 200));
    Session reader = connect().session();
    reader.begin(Isolation.REPEATABLE_READ);
    reader.select("t", ROWS, Direction.BACKWARD);
    runVacuum();
    assertThat(store.countRecords(RecordType.BTREE_UNLINK)).isPositive();

    sql.insert("t", new KeyRange(401, 410), 0);
    runVacuum();
    sql.insert("t", new KeyRange(411, 450), 0);
    assertThat(store.countRecords(RecordType.BTREE_REUSE_PAGE)).isZero();

    reader.commit();
    runVacuum();
    int before = getBlockCount(table.getPrimaryKey().locator());
    sql.insert("t", new KeyRange(451, 490), 0);
    assertThat(store.countRecords(RecordType.BTREE_REUSE_PAGE)).isPositive();
    assertThat(getBlockCount(table.getPrimaryKey().locator())).isEqualTo(before);
  }

  @Test
  void pruneRecordNamesThePagesNewestCommittedDeleter() {
    var horizons = new ArrayList<Integer>();
    store.onRecord =
        record -> {
          if (record.type() == RecordType.HEAP_PRUNE) {
            horizons.add(HeapRecords.Prune.of(record).horizon());
          }
        };
    int older = (int) engine.procArray().nextXid();
    WriteStatements first = beginTransaction();
    first.delete("t", KeyRange.of(400));
    sql.delete("t", KeyRange.of(399));
    first.session().commit();
    WriteStatements aborted = beginTransaction();
    aborted.delete("t", KeyRange.of(398));
    aborted.insert("t", KeyRange.of(401), 0);
    aborted.session().rollback();
    runVacuum();
    assertThat(horizons).containsExactly(older + 1);
  }

  @Test
  void plainReadPrunesAFullPage() {
    sql.delete("t", KeyRange.of(1));
    assertThat(selectValues()).hasSize(399);
    primary.wal().flushAll();
    assertThat(store.countRecords(RecordType.HEAP_PRUNE)).isOne();
  }

  @Test
  void vacuumFailsInATransactionBlockAndSupportsNowait() {
    assertFails("25001", () -> beginTransaction().vacuum("t", true));
    beginTransaction().session().lockTable("t", LockMode.SHARE, true);
    assertFails("55P03", () -> sql.vacuum("t", false));
  }
}

package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.clientlog.ClientLogWriter;
import walsim.check.clientlog.RangeWrite;
import walsim.engine.page.Tid;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.xact.Snapshot;
import walsim.wal.Lsn;

class ClientLogScanCheckTest extends CheckFixture {
  private final ClientLogScanCheck check = createScanCheck();

  private void checkFullScan(Snapshot snapshot, Row... rows) {
    check.checkScan(
        new ScanResult(table, KeyRange.ALL, Direction.FORWARD, snapshot, List.of(rows)));
  }

  private static Row createRow(long id, long value) {
    return new Row(id, value, Tid.NONE);
  }

  private static Snapshot createSnapshotOmitting(int xid) {
    return Snapshot.of(xid + 1, xid + 1);
  }

  @Test
  void expectedRowsAreCommittedIntentsInScanRangeAndOrder() {
    beginInsert(1, 5, 10);
    session.commit();
    logIntent(beginTransaction(), RangeWrite.Kind.ADD, new KeyRange(4, 9), 1);
    session.commit();
    logIntent(beginTransaction(), RangeWrite.Kind.DELETE, KeyRange.of(3), 0);
    session.commit();
    logIntent(beginTransaction(), RangeWrite.Kind.DELETE, KeyRange.ALL, 0);
    session.rollback();
    List<Row> rows = List.of(createRow(4, 11), createRow(2, 10));
    var range = new KeyRange(2, 4);

    check.checkScan(new ScanResult(table, range, Direction.BACKWARD, takeSnapshot(), rows));
    assertThat(listFailedChecks()).isEmpty();

    check.checkScan(new ScanResult(table, range, Direction.FORWARD, takeSnapshot(), rows));
    assertThat(listFailedChecks()).containsExactly("scan-returns-snapshot");
  }

  @Test
  void commitIsVisibleOnlyToLaterSnapshots() {
    beginInsert(1, 1, 10);
    Snapshot before = takeSnapshot();
    session.commit();

    checkFullScan(before);
    checkFullScan(takeSnapshot(), createRow(1, 10));

    assertThat(listFailedChecks()).isEmpty();
  }

  @Test
  void snapshotThatOmitsRunningTransactionIsViolation() {
    checkFullScan(createSnapshotOmitting(beginInsert(1, 1, 10)));

    assertThat(listFailedChecks()).containsExactly("unfinished-xid-is-running");
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "true, 1"})
  void snapshotMayOmitTransactionOfCrashedPrimaryUnlessPrepared(
      boolean prepared, int violationCount) {
    int xid = beginInsert(1, 1, 10);
    if (prepared) {
      sql.prepare("p");
    }
    ClientLogWriter.createFirstFile(engine.disk(), 2, Lsn.MAX);

    checkFullScan(createSnapshotOmitting(xid));

    assertThat(listFailedChecks())
        .isEqualTo(Collections.nCopies(violationCount, "unfinished-xid-is-running"));
  }
}

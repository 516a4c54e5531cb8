package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.node.TestNode;
import walsim.engine.Durability;
import walsim.engine.Session;
import walsim.engine.page.Page;
import walsim.engine.scan.KeyRange;
import walsim.engine.type.Datum;
import walsim.engine.xact.Snapshot;
import walsim.primary.WriteStatements;
import walsim.sql.executor.TableScanInfo;
import walsim.wal.Lsn;

/** Tests each check of a simulated run with an injected fault. */
class HistoryChecksTest extends CheckFixture {
  private final History history = new History();
  private final WalGeneration walGeneration = new WalGeneration(null, Lsn.NONE);
  private final NodeView view = new NodeView(engine, walGeneration, Lsn.MAX, Lsn.NONE);
  private final Session reader = engine.connect("reader");

  private History.TransactionInfo recordChange(int xid, History.Operation kind, RowValues... rows) {
    var writer = new History.TransactionInfo("a writer", walGeneration, xid);
    history.add(new History.Change(writer, xid, 0, 1, table, kind, List.of(), List.of(rows)));
    return writer;
  }

  @ParameterizedTest
  @CsvSource({
    "10, false, ''",
    "10, true, scan-returns-snapshot",
    "11, true, visible-row-not-removed"
  })
  void missingRowIsClassifiedByPresenceInHeap(long recordedValue, boolean hidden, String check) {
    recordChange(beginInsert(1, 1, 10), History.Operation.INSERT, createValues(1, recordedValue));
    session.commit();
    List<Datum[]> rows = hidden ? List.of() : List.<Datum[]>of(createValues(1, 10).values());

    reader.execute(transaction ->
        new RowCheck(
                history,
                view,
                transaction,
                new TableScanInfo(table, takeSnapshot(), _ -> true, null, "a scan"))
            .checkRows(rows, true, violations));

    assertThat(listFailedChecks().stream().findFirst().orElse("")).isEqualTo(check);
  }

  @Test
  void snapshotMustListTransactionInProgress() {
    int xid = beginInsert(1, 1, 10);
    recordChange(xid, History.Operation.INSERT);

    reader.execute(transaction ->
        SnapshotCheck.checkSnapshot(
            history, view, transaction::ownsXid, takeSnapshot(), violations));
    assertThat(listFailedChecks()).isEmpty();
    var incompleteSnapshot = Snapshot.of(xid + 1, xid + 1);
    reader.execute(transaction ->
        SnapshotCheck.checkSnapshot(
            history, view, transaction::ownsXid, incompleteSnapshot, violations));
    assertThat(listFailedChecks()).containsExactly("unfinished-xid-is-running");
  }

  @Test
  void lockMustBeHeldUntilTransactionEnds() {
    recordChange(beginTransaction(), History.Operation.LOCK);

    reader.execute(
        transaction -> LockCheck.checkLock(history, view, transaction, table, violations));
    session.commit();
    reader.execute(
        transaction -> LockCheck.checkLock(history, view, transaction, table, violations));

    assertThat(listFailedChecks()).containsExactly("lock-never-free");
  }

  @Test
  void replicatedCommitMustSurviveAPromotion() {
    int xid = beginTransaction();
    session.rollback();
    history.recordAcknowledgement(
        recordChange(xid, History.Operation.INSERT),
        walGeneration,
        new ClientLogEntry(
            ClientLogEntry.Kind.COMMITTED, xid, 1, Durability.REPLICATED, List.of()));

    assertThat(history.auditOutcomes(engine, walGeneration, true, _ -> true, _ -> true, violations))
        .singleElement()
        .returns(xid, lost -> lost.writer().xid());
    assertThat(listFailedChecks()).containsExactly("acknowledged-outcome-survives");
  }

  @Test
  void pageMismatchBetweenNodesIsViolation() {
    sql.insert("t", KeyRange.of(1), 10);
    try (TestNode otherNode = TestNode.startPrimary("walsim.max_keys_per_page=4")) {
      WriteStatements otherStatements = otherNode.connect();
      otherStatements.createTable("t");
      otherStatements.insert("t", KeyRange.of(1), 10);

      PageCheck.comparePages(engine, otherNode.engine(), "twin", violations);
      assertThat(listFailedChecks()).isEmpty();
      otherNode.corruptPage(table.heapLocator(), 0, page -> page.bytes()[Page.SIZE - 1]++);
      PageCheck.comparePages(engine, otherNode.engine(), "twin", violations);
      assertThat(listFailedChecks()).containsExactly("pages-match-primary");
    }
  }
}

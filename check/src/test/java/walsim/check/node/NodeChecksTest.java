package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.clientlog.ClientLogReplicator;
import walsim.check.workload.Workload;
import walsim.engine.Durability;
import walsim.engine.Isolation;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.page.Page;
import walsim.engine.scan.KeyRange;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;

/** The checks that a node runs on itself, as its status reports them. */
class NodeChecksTest {
  private final TestNode primary = TestNode.startPrimary("wal_consistency_checking=all");
  private final WriteStatements sql = primary.connect();
  private final Table table = sql.createTable("t");

  @AfterEach
  void stopPrimary() {
    primary.close();
  }

  private static List<String> listFailedChecks(TestNode node) {
    return node.getStatus().violations().stream().map(violation -> violation.check()).toList();
  }

  @Test
  void pageThatChangedWithoutWalDiffersFromItsNextImage() {
    sql.insert("t", KeyRange.of(1), 1);
    primary.corruptPage(table.heapLocator(), 0, page -> page.bytes()[Page.SIZE - 1]++);
    sql.insert("t", KeyRange.of(2), 2);
    try (TestNode standby = primary.startStandby(new MemoryDisk(), primary.flush())) {
      assertThat(listFailedChecks(standby)).containsExactly("page-matches-image");
      assertThat(standby.node.violations().list().get(0).message()).endsWith("block 0, byte 8191");
    }
  }

  @Test
  void intentIsInTheClientLogBeforeItsCommitIsInTheWal() {
    var seen = new ArrayList<ClientLogEntry>();
    var clientLog = new ClientLogReader(primary.disk, "node");
    primary.wal.onAppend = _ -> clientLog.readUpTo(Lsn.MAX, seen::add);
    sql.session().begin(Isolation.READ_COMMITTED);
    int xid = sql.session().runQuery(Transaction::getOrAssignXid);
    primary.getClientLog().logIntent(xid, List.of());
    sql.session().commit();

    assertThat(seen).map(ClientLogEntry::xid).containsExactly(xid);
  }

  @Test
  void readersSeeTheIntentsOfUnflushedCommits() {
    try (TestNode busy =
        TestNode.startPrimary(
            new NodeOptions(Workload.TRANSFERS, 5000, 2), "synchronous_commit=off")) {
      busy.waitUntil(() -> busy.getStatus().getScans().backwardScans() >= 50);
      assertThat(listFailedChecks(busy)).isEmpty();
    }
  }

  /**
   * Promotes a standby that has the complete client log, and WAL with or without the last commit.
   */
  @ParameterizedTest
  @CsvSource({
    "REPLICATED, node, true, 0, 0",
    "REPLICATED, node, false, 1, 1",
    "REPLICATED, , false, 1, 1",
    "REPLICATED, other, false, 1, 0",
    "LOCAL, , false, 1, 0"
  })
  void promotionCountsALostCommitAndFailsIfTheStandbyConfirmedIt(
      Durability acknowledgedDurability,
      String confirmingStandby,
      boolean received,
      long lost,
      int violations) {
    long before = primary.flush();
    sql.session().begin(Isolation.READ_COMMITTED);
    int xid = sql.session().runQuery(Transaction::getOrAssignXid);
    sql.session().commit();
    primary
        .getClientLog()
        .logOutcome(
            ClientLogEntry.Kind.COMMITTED,
            xid,
            acknowledgedDurability,
            Stream.ofNullable(confirmingStandby).toList());
    var files = new MemoryDisk();
    new ClientLogReplicator(primary.disk, files).copyNewEntries();

    try (TestNode standby = primary.startStandby(files, received ? primary.flush() : before)) {
      standby.promote();
      WorkloadStatus status = standby.getStatus().workload();
      assertThat(status.acknowledgedCommits()).isOne();
      assertThat(status.lostCommits()).isEqualTo(lost);
      assertThat(listFailedChecks(standby))
          .isEqualTo(Collections.nCopies(violations, "acknowledged-outcome-survives"));
    }
  }
}

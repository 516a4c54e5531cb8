package walsim.check;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.clientlog.RangeWrite;
import walsim.check.node.TestNode;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.scan.KeyRange;
import walsim.engine.type.Datum;
import walsim.engine.xact.Proc;
import walsim.engine.xact.Snapshot;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;
import walsim.wal.record.PrepareRecord;

/**
 * Provides an idle primary with table {@code t}, its client log, and a factory method for each
 * check.
 */
abstract class CheckFixture {
  final TestNode node = TestNode.startPrimary("walsim.max_keys_per_page=4");
  final Engine engine = node.engine();
  final WriteStatements sql = node.connect();
  final Session session = sql.session();
  final Table table = sql.createTable("t");
  final Violations violations = new Violations(engine.runtime());
  final ScanCounts counts = new ScanCounts(engine.runtime());

  @AfterEach
  void closeNode() {
    node.close();
  }

  /** Returns a row of a key-value table. */
  static RowValues createValues(long id, long value) {
    return new RowValues(
        new Datum[] {Datum.ofLong(id, Long.BYTES), Datum.ofLong(value, Long.BYTES)});
  }

  List<String> listFailedChecks() {
    return violations.list().stream().map(Violations.Violation::check).toList();
  }

  /** Begins a transaction, assigns it an xid, and returns the xid. */
  int beginTransaction() {
    session.begin(Isolation.READ_COMMITTED);
    return session.runQuery(Transaction::getOrAssignXid);
  }

  /**
   * Begins a transaction that inserts the ids from {@code low} to {@code high}, logs its intent,
   * and returns its xid.
   */
  int beginInsert(long low, long high, long value) {
    int xid = beginTransaction();
    sql.insert("t", new KeyRange(low, high), value);
    logIntent(xid, RangeWrite.Kind.INSERT, new KeyRange(low, high), value);
    return xid;
  }

  void logIntent(int xid, RangeWrite.Kind kind, KeyRange ids, long amount) {
    node.getClientLog().logIntent(xid, List.of(new RangeWrite(kind, table.file(), ids, amount)));
    node.getClientLog().flush();
  }

  Snapshot takeSnapshot() {
    return engine.procArray().takeSnapshot(new Proc(engine.runtime(), "a test"));
  }

  private ClientLogReader openClientLog() {
    return new ClientLogReader(engine.disk(), "node");
  }

  ClientLogScanCheck createScanCheck() {
    return new ClientLogScanCheck(engine, openClientLog(), () -> Lsn.MAX, violations);
  }

  QueryReader createQueryReader() {
    return new QueryReader(
        _ -> true, createScanCheck()::checkScan, counts, violations, new Random(1));
  }

  CommitAudit runCommitAudit(boolean promoted) {
    return CommitAudit.begin(
            engine,
            openClientLog(),
            promoted ? entry -> entry.isReplicatedTo("node") : ClientLogEntry::isFlushed,
            violations)
        .get();
  }

  PreparedLockCheck createPreparedLockCheck(List<PrepareRecord> exempt) {
    return new PreparedLockCheck(engine, exempt, violations);
  }

  BtreeSiblingLinkCheck createLinkCheck() {
    return new BtreeSiblingLinkCheck(engine, counts, violations);
  }

  ReaderPool createReaderPool() {
    return new ReaderPool(engine, counts, violations);
  }
}

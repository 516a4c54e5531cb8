package walsim.primary.xact;

import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.LWLock;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.Proc;
import walsim.primary.log.WalWriter;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.XlogRecords;

/** Assigns xids and OIDs, and logs the records that keep them unique after recovery. */
public final class XidOidAllocator {
  private static final int OID_BATCH_SIZE = 8192;

  /** walsim never freezes, so it stops where PostgreSQL would without vacuum. */
  private static final int XID_LIMIT = Integer.MAX_VALUE - 3_000_000;

  private final Engine engine;
  private final WalWriter wal;
  private final int oldestXid;
  private final LWLock lwLock;
  private int clogPage;
  private int nextOid;
  private int oidLimit;

  public XidOidAllocator(Engine engine, WalWriter wal, int oldestXid, int nextOid) {
    this.engine = engine;
    this.wal = wal;
    this.oldestXid = oldestXid;
    this.lwLock = engine.runtime().createLWLock("xid-generator");
    int next = (int) engine.procArray().nextXid();
    this.clogPage = next == oldestXid ? 0 : CommitLog.getPageNumber(Xids.getPrevious(next));
    this.nextOid = nextOid;
    this.oidLimit = nextOid;
  }

  int assignXid(Proc proc) {
    try (var _ = lwLock.acquireExclusive()) {
      int xid = (int) engine.procArray().nextXid();
      if (xid - oldestXid >= XID_LIMIT) {
        throw new SqlException(
            SqlState.PROGRAM_LIMIT_EXCEEDED,
            "database is not accepting commands to avoid wraparound data loss");
      }
      int page = CommitLog.getPageNumber(xid);
      // Page 0 also holds initdb's transactions, which replay of an export must not erase.
      if (page != clogPage && page != 0) {
        engine.commitLog().zeroPage(page);
        wal.insert(new XlogRecords.ClogZeroPage(page).toRecord());
      }
      clogPage = page;
      return engine.procArray().assignXid(proc);
    }
  }

  /** Assigns {@code count} consecutive OIDs, and returns the first. */
  public int assignOids(int count) {
    try (var _ = lwLock.acquireExclusive()) {
      if (nextOid + count > oidLimit) {
        oidLimit = nextOid + OID_BATCH_SIZE;
        wal.insert(new XlogRecords.NextOid(oidLimit).toRecord());
      }
      nextOid += count;
      return nextOid - count;
    }
  }

  /**
   * Logs the running transactions under the xid-generator LWLock. Otherwise a standby that starts
   * at this record could miss an xid that is neither in the list nor first seen after it.
   */
  void logRunningXacts() {
    try (var _ = lwLock.acquireExclusive()) {
      wal.insert(engine.procArray().getRunningXacts().toRecord());
    }
  }

  Checkpoint buildCheckpoint(long redoLsn, int previousTimeline, int oldestActiveXid) {
    try (var _ = lwLock.acquireExclusive()) {
      return new Checkpoint(
          redoLsn,
          wal.timeline(),
          previousTimeline,
          engine.procArray().nextXid(),
          oidLimit,
          oldestXid,
          engine.runtime().now().getEpochSecond(),
          oldestActiveXid);
    }
  }
}

package walsim.standby;

import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.StandbyRecords;

/** The xid and OID counters that the replayed WAL implies. Startup thread only. */
final class RecoveryCounters {
  private long nextXid;
  private int oldestRunningXid;
  private int nextOid;

  /** Takes the counters of the checkpoint at which recovery starts. */
  void restoreFrom(Checkpoint checkpoint) {
    advanceTo(checkpoint);
    oldestRunningXid =
        checkpoint.oldestActiveXid() == Xids.NONE ? (int) nextXid : checkpoint.oldestActiveXid();
  }

  void advanceTo(Checkpoint checkpoint) {
    nextXid = Math.max(nextXid, checkpoint.nextXid());
    nextOid = Math.max(nextOid, checkpoint.nextOid());
  }

  void advanceTo(StandbyRecords.RunningXacts running) {
    advanceNextXid(Xids.getPrevious(running.nextXid()));
    oldestRunningXid = Xids.getNewer(oldestRunningXid, running.oldestRunningXid());
  }

  /** Advances the next xid past {@code xid} (AdvanceNextFullTransactionIdPastXid). */
  void advanceNextXid(int xid) {
    int next = Xids.getNext(xid);
    nextXid =
        nextXid == 0
            ? Integer.toUnsignedLong(next)
            : Math.max(nextXid, Xids.toFullXid(next, nextXid));
  }

  /** No xid that was assigned before a shutdown or an end of recovery can write WAL after it. */
  void endRunningXids() {
    oldestRunningXid = (int) nextXid;
  }

  boolean mayBeRunning(int xid) {
    return !Xids.precedes(xid, oldestRunningXid) && Xids.precedes(xid, (int) nextXid);
  }

  /** The next full xid. Without a starting checkpoint, it is 0 until a record contains an xid. */
  long nextXid() {
    return nextXid;
  }

  int nextOid() {
    return nextOid;
  }

  void setNextOid(int oid) {
    nextOid = oid;
  }
}

package walsim.standby;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import walsim.engine.Engine;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.settings.Settings;
import walsim.engine.xact.Proc;
import walsim.engine.xact.Snapshot;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;

/** A standby's transaction tracking, which tests call as redo would. */
abstract class StandbyFixture {
  static final int FIRST_XID = 1000;

  final VirtualTime time = new VirtualTime();
  Engine engine;
  StandbyDelayTimer delayTimer;
  ConflictResolver conflicts;
  HotStandby standby;

  @BeforeEach
  void startWithDefaults() {
    startStandby(true, FIRST_XID);
  }

  /** Begins at a checkpoint whose next xid is {@code nextXid}. */
  void startStandby(boolean hot, int nextXid, String... settings) {
    engine = Engine.create(time, Settings.DEFAULTS.with(List.of(settings)), new OverlayDisk(null));
    engine.procArray().resetXidCounters(Integer.toUnsignedLong(nextXid));
    engine.sessions().acceptingConnections().set();
    delayTimer = new StandbyDelayTimer(engine);
    conflicts = new ConflictResolver(engine, delayTimer);
    standby = new HotStandby(engine, conflicts, hot, Xids.getPrevious(nextXid));
  }

  /** A running-xacts record. The oldest xid comes first. */
  void replayRunningXacts(int nextXid, int... xids) {
    replayRunningXacts(false, nextXid, xids);
  }

  private void replayRunningXacts(boolean overflowed, int nextXid, int[] xids) {
    int oldest = xids.length == 0 ? nextXid : xids[0];
    standby.applyRunningXacts(
        new StandbyRecords.RunningXacts(
            xids, new int[0], overflowed, nextXid, oldest, Xids.getPrevious(nextXid)));
  }

  void replayOverflowedRunningXacts(int nextXid, int... xids) {
    replayRunningXacts(true, nextXid, xids);
  }

  void replayShutdownCheckpoint(int nextXid) {
    standby.applyShutdownCheckpoint(
        new Checkpoint(Lsn.NONE, 1, 1, nextXid, 0, FIRST_XID, 0, Xids.NONE));
  }

  void replayTransactionEnd(boolean commit, boolean heldLocks, int xid, int... subxids) {
    standby.completeTransaction(
        new TransactionEndRecord(commit, false, xid, 0, subxids, List.of(), List.of(), heldLocks));
  }

  void replayCommit(int xid, int... subxids) {
    replayTransactionEnd(true, true, xid, subxids);
  }

  /** A prepared transaction whose state names an exclusive lock on a relation. */
  PrepareRecord replayPrepare(int xid, int relation, int... subxids) {
    var prepare =
        new PrepareRecord(
            xid,
            "p" + xid,
            Table.DATABASE,
            0,
            subxids,
            List.of(),
            List.of(),
            List.of(),
            List.of(createLockTag(relation).toHeldLock(LockMode.ACCESS_EXCLUSIVE)));
    engine.preparedTransactions().add(prepare, 1);
    return prepare;
  }

  void replayLock(int xid, int relation) {
    standby.observeXid(xid);
    standby.acquireLocks(List.of(new StandbyRecords.LoggedLock(xid, Table.DATABASE, relation)));
  }

  static LockTag createLockTag(int relation) {
    return LockTag.ofRelation(Table.DATABASE, relation);
  }

  Snapshot takeSnapshot() {
    return engine.procArray().takeSnapshot(new Proc(time, "a test"));
  }
}

package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.engine.xact.Snapshot;
import walsim.wal.record.StandbyRecords;

/** The states of ProcArrayApplyRecoveryInfo, and the snapshots that they lead to. */
class HotStandbyTest extends StandbyFixture {
  private IntStream filterRunningXids(Snapshot snapshot, int... xids) {
    return IntStream.of(xids).filter(xid -> snapshot.isRunning(xid, engine.subtransactions()));
  }

  @Test
  void crashRecoveryStaysDisabledAndTracksNothing() {
    startStandby(false, FIRST_XID);
    replayRunningXacts(1002, 1000, 1001);
    replayLock(1002, 1);
    replayCommit(1003);
    assertThat(standby.state()).isEqualTo(StandbyState.DISABLED);
    assertThat(takeSnapshot().listRunningXids()).isEmpty();
    assertThat(engine.lockManager().listGrants()).isEmpty();
    assertThat(engine.commitLog().isCommitted(1003)).isTrue();
  }

  @Test
  void completeListMakesTheStandbyReadyWithOnlyItsXids() {
    standby.observeXid(1003);
    assertThat(standby.state()).isEqualTo(StandbyState.INITIALIZED);
    standby.applyRunningXacts(
        new StandbyRecords.RunningXacts(
            new int[] {1003, 990}, new int[] {995}, false, 1005, 990, 1004));
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(takeSnapshot()).hasToString("990:1005:990,995,1003");
    assertThat(takeSnapshot().overflowed()).isFalse();
  }

  @Test
  void listedXidThatHasFinishedIsExcluded() {
    replayCommit(1001);
    replayRunningXacts(1003, 1000, 1001, 1002);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(1000, 1002);
  }

  @Test
  void xidThatIsListedTwiceDuringItsPrepareCountsOnce() {
    replayRunningXacts(1003, 1000, 1002, 1000);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(1000, 1002);
  }

  @Test
  void listIsSortedByAgeAcrossWraparound() {
    startStandby(true, -3);
    replayRunningXacts(6, -3, 4, -1, 3);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(-3, -1, 3, 4);
  }

  @Test
  void observedXidAddsAllSkippedXids() {
    startStandby(true, -2);
    replayRunningXacts(-2);
    replayCommit(5);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(-2, -1, 3, 4);
  }

  @Test
  void overflowedListLeavesTheStandbyPendingPastTheCommit() {
    replayOverflowedRunningXacts(1100, 1000);
    replayCommit(1000);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_PENDING);
    replayRunningXacts(1100);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
  }

  @Test
  void completeListReplacesTheXidsOfAPendingStandby() {
    replayOverflowedRunningXacts(1100, 1000, 1050);
    standby.observeXid(1105);
    replayRunningXacts(1106, 1050, 1102);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(1050, 1102);
    assertThat(takeSnapshot().overflowed()).isFalse();
  }

  @Test
  void overflowedListsEndPendingOnlyAfterAllInitialXidsEnd() {
    replayOverflowedRunningXacts(1100, 1000, 1099);
    replayCommit(1102);
    replayOverflowedRunningXacts(1103, 1099, 1100);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_PENDING);
    replayOverflowedRunningXacts(1103, 1100);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(1100, 1101);
  }

  @Test
  void readyStandbyTakesOnlyTheOldestXidFromLaterLists() {
    replayRunningXacts(1003, 1000, 1001, 1002);
    replayOverflowedRunningXacts(1003, 1001);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(takeSnapshot().listRunningXids()).containsExactly(1001, 1002);
  }

  @Test
  void assignedSubtransactionsLeaveTheListAndStillRunWithTheirParent() {
    replayRunningXacts(1000);
    int[] children = IntStream.rangeClosed(1001, 1064).toArray();
    standby.applyAssignment(new StandbyRecords.Assignment(1000, children));
    replayCommit(1065);
    Snapshot before = takeSnapshot();
    replayCommit(1000, children);

    assertThat(before.listRunningXids()).containsExactly(1000);
    assertThat(filterRunningXids(before, 1001, 1064, 1065)).containsExactly(1001, 1064);
    assertThat(filterRunningXids(takeSnapshot(), 1000, 1001, 1064)).isEmpty();
  }

  @Test
  void shutdownCheckpointOpensWithPreparedTransactionsAndTheirChildrenRunning() {
    replayPrepare(990, 1, 992);
    replayShutdownCheckpoint(1000);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(filterRunningXids(takeSnapshot(), 990, 991, 992)).containsExactly(990, 992);
  }

  @Test
  void shutdownCheckpointEndsPendingAndTheTransactionsThatCrashed() {
    replayOverflowedRunningXacts(1100, 1000);
    replayShutdownCheckpoint(1100);
    assertThat(standby.state()).isEqualTo(StandbyState.SNAPSHOT_READY);
    assertThat(takeSnapshot()).hasToString("1100:1100:");
  }

  @Test
  void endOfRecoveryDisablesTheStandbyAndClearsItsXids() {
    replayRunningXacts(1002, 1000);
    standby.shutDown();
    assertThat(standby.state()).isEqualTo(StandbyState.DISABLED);
    assertThat(takeSnapshot().listRunningXids()).isEmpty();
  }
}

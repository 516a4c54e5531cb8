package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockRequest;

/** When the startup process takes and releases locks, as in PostgreSQL's standby.c. */
class RecoveryLocksTest extends StandbyFixture {
  /** Lists the relations on which a reader's lock request would block. */
  private List<Integer> listLockedRelations() {
    var reader = new LockOwner("reader", time.createConditionVariable());
    LockManager locks = engine.lockManager();
    List<Integer> refused =
        Stream.of(1, 2, 3)
            .filter(relation ->
                locks.getOutcome(
                        locks.requestLock(
                            reader, createLockTag(relation), LockMode.ACCESS_SHARE, false))
                    == LockRequest.Outcome.NOT_AVAILABLE)
            .toList();
    locks.releaseAll(reader);
    return refused;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void commitOrAbortReleasesItsOwnAndItsSubtransactionsLocks(boolean commit) {
    replayLock(1000, 1);
    replayLock(1001, 2);
    replayLock(1002, 3);
    assertThat(listLockedRelations()).containsExactly(1, 2, 3);
    replayTransactionEnd(commit, true, 1000, 1002);
    assertThat(listLockedRelations()).containsExactly(2);
  }

  @Test
  void commitWithoutLockFlagReleasesNoLocks() {
    replayLock(1000, 1);
    replayTransactionEnd(true, false, 1000);
    assertThat(listLockedRelations()).containsExactly(1);
  }

  @Test
  void lockOfAFinishedTransactionIsSkipped() {
    replayCommit(1000);
    replayLock(1000, 1);
    assertThat(listLockedRelations()).isEmpty();
  }

  @Test
  void lockLoggedTwiceNeedsOneRelease() {
    replayLock(1000, 1);
    replayLock(1000, 1);
    assertThat(standby.locks().listGrants()).map(LockManager.Grant::xid).containsExactly(1000);
    replayCommit(1000);
    assertThat(listLockedRelations()).isEmpty();
  }

  @Test
  void subtransactionLockIsReleasedAtRollbackUnlessLoggedUnderTopXid() {
    replayLock(1001, 1);
    replayLock(1000, 1);
    replayLock(1001, 2);
    replayTransactionEnd(false, true, 1001);
    assertThat(listLockedRelations()).containsExactly(1);
    replayCommit(1000);
    assertThat(listLockedRelations()).isEmpty();
  }

  @Test
  void runningXactsReleasesOnlyLocksBeforeItsOldestXid() {
    startStandby(true, -1);
    replayLock(-1, 1);
    replayLock(3, 2);
    // A subtransaction of 3, which the record does not list.
    replayLock(4, 3);
    replayRunningXacts(5, 3);
    assertThat(listLockedRelations()).containsExactly(2, 3);
  }

  @Test
  void preparedTransactionsLockOutlivesRunningXacts() {
    replayLock(1000, 1);
    replayPrepare(1000, 1);
    replayRunningXacts(1005);
    assertThat(listLockedRelations()).containsExactly(1);
  }

  @Test
  void shutdownCheckpointReleasesCrashedLocksOnlyUpToTheOldestPreparedXid() {
    replayLock(1000, 1);
    replayLock(1001, 2);
    replayPrepare(1001, 2);
    replayLock(1002, 3);
    replayShutdownCheckpoint(1003);
    assertThat(listLockedRelations()).containsExactly(2, 3);
  }

  @Test
  void startFromAShutdownCheckpointHoldsNoPreparedLockUntilItIsLoggedAgain() {
    replayPrepare(990, 1);
    replayShutdownCheckpoint(1000);
    assertThat(listLockedRelations()).isEmpty();
    replayLock(990, 1);
    assertThat(listLockedRelations()).containsExactly(1);
  }

  @Test
  void promotionReleasesPreparedLockTreeBeforeRemainingLocks() {
    replayLock(1000, 1);
    replayLock(1001, 2);
    replayLock(1002, 3);
    standby.releasePreparedLocks(replayPrepare(1000, 1, 1001));
    assertThat(listLockedRelations()).containsExactly(3);
    standby.shutDown();
    assertThat(listLockedRelations()).isEmpty();
  }

  @Test
  void fullLockTableStopsReplay() {
    startStandby(
        true,
        FIRST_XID,
        "max_locks_per_transaction=10",
        "max_connections=1",
        "max_prepared_transactions=0");
    // 22 slots are for PostgreSQL's default workers and WAL senders.
    IntStream.rangeClosed(1, 230).forEach(relation -> replayLock(1000, relation));
    assertThatThrownBy(() -> replayLock(1000, 231)).hasMessage("out of shared memory");
  }
}

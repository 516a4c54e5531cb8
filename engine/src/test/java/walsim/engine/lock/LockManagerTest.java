package walsim.engine.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static walsim.engine.lock.LockMode.ACCESS_EXCLUSIVE;
import static walsim.engine.lock.LockMode.ACCESS_SHARE;
import static walsim.engine.lock.LockMode.ROW_EXCLUSIVE;
import static walsim.engine.lock.LockMode.SHARE;
import static walsim.engine.lock.LockRequest.Outcome.ALREADY_HELD;
import static walsim.engine.lock.LockRequest.Outcome.DEADLOCK;
import static walsim.engine.lock.LockRequest.Outcome.GRANTED;
import static walsim.engine.lock.LockRequest.Outcome.NOT_AVAILABLE;
import static walsim.engine.lock.LockRequest.Outcome.WAITING;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.error.SqlException;
import walsim.engine.lock.LockRequest.Outcome;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;

class LockManagerTest {
  private static final LockTag X = LockTag.ofRelation(5, 1);
  private static final LockTag Y = LockTag.ofRelation(5, 2);

  private final NodeRuntime runtime = new SingleThreadedRuntime();
  private final LockManager locks = new LockManager(runtime, 2);
  private final List<String> woken = new ArrayList<>();
  private final LockOwner a = createOwner("a");
  private final LockOwner b = createOwner("b");
  private final LockOwner c = createOwner("c");
  private final LockOwner d = createOwner("d");

  private LockOwner createOwner(String name) {
    return new LockOwner(
        name,
        new ConditionVariable() {
          @Override
          public boolean await(BooleanSupplier condition, long deadline) {
            throw new AssertionError("the lock manager never waits");
          }

          @Override
          public void signal() {
            woken.add(name);
          }
        });
  }

  private LockRequest requestLock(LockOwner owner, LockTag tag, LockMode mode) {
    return locks.requestLock(owner, tag, mode, true);
  }

  private List<Outcome> getOutcomes(LockRequest... requests) {
    return Arrays.stream(requests).map(locks::getOutcome).toList();
  }

  /** The table "Conflicting Lock Modes" in PostgreSQL's manual, by mode number. */
  @ParameterizedTest
  @CsvSource({
    "1, AccessShareLock, 8",
    "2, RowShareLock, 7 8",
    "3, RowExclusiveLock, 5 6 7 8",
    "4, ShareUpdateExclusiveLock, 4 5 6 7 8",
    "5, ShareLock, 3 4 6 7 8",
    "6, ShareRowExclusiveLock, 3 4 5 6 7 8",
    "7, ExclusiveLock, 2 3 4 5 6 7 8",
    "8, AccessExclusiveLock, 1 2 3 4 5 6 7 8"
  })
  void modesConflictAsDocumentedButNeverWithinOneOwner(int number, String label, String conflicts) {
    LockMode held = LockMode.of(number);
    assertThat(held.label()).isEqualTo(label);
    for (int other = 1; other <= 8; other++) {
      requestLock(a, X, held);
      assertThat(locks.getOutcome(locks.requestLock(b, X, LockMode.of(other), false)))
          .as("mode %d", other)
          .isEqualTo(conflicts.contains(String.valueOf(other)) ? NOT_AVAILABLE : GRANTED);
      locks.releaseAll(b);
      assertThat(locks.getOutcome(requestLock(a, X, LockMode.of(other))))
          .isEqualTo(other == number ? ALREADY_HELD : GRANTED);
      locks.releaseAll(a);
    }
  }

  @Test
  void readersQueueBehindAWaitingWriterAndAreGrantedTogether() {
    requestLock(a, X, ACCESS_SHARE);
    LockRequest writer = requestLock(b, X, ACCESS_EXCLUSIVE);
    LockRequest first = requestLock(c, X, ACCESS_SHARE);
    LockRequest second = requestLock(d, X, ACCESS_SHARE);
    assertThat(getOutcomes(writer, first, second)).containsOnly(WAITING);
    assertThat(locks.findBlockers(writer)).containsExactly(a);

    locks.release(a, X, ACCESS_SHARE);
    assertThat(getOutcomes(writer, first, second)).containsExactly(GRANTED, WAITING, WAITING);
    locks.releaseAll(b);
    assertThat(getOutcomes(first, second)).containsOnly(GRANTED);
    assertThat(woken).containsExactly("b", "c", "d");
  }

  @Test
  void requestBypassesNonConflictingWaiters() {
    requestLock(a, X, ROW_EXCLUSIVE);
    assertThat(
            getOutcomes(
                requestLock(b, X, SHARE),
                requestLock(c, X, ACCESS_SHARE),
                requestLock(d, X, ROW_EXCLUSIVE)))
        .containsExactly(WAITING, GRANTED, WAITING);
  }

  @Test
  void holderIsQueuedBeforeItsWaitersEvenWithNowait() {
    requestLock(a, X, ACCESS_SHARE);
    LockRequest writer = requestLock(b, X, ACCESS_EXCLUSIVE);

    assertThat(
            getOutcomes(
                locks.requestLock(a, X, SHARE, false), requestLock(a, X, ROW_EXCLUSIVE), writer))
        .containsExactly(GRANTED, GRANTED, WAITING);
  }

  @Test
  void cancellationUnblocksLaterWaitersAndKeepsALateGrant() {
    requestLock(a, X, ACCESS_SHARE);
    LockRequest writer = requestLock(b, X, ACCESS_EXCLUSIVE);
    LockRequest reader = requestLock(c, X, ACCESS_SHARE);

    assertThat(locks.cancelRequest(writer)).isEqualTo(NOT_AVAILABLE);
    assertThat(locks.cancelRequest(reader)).isEqualTo(GRANTED);
  }

  @Test
  void releasingOneModeKeepsTheOthers() {
    requestLock(a, X, ACCESS_SHARE);
    requestLock(a, X, ACCESS_EXCLUSIVE);
    locks.release(a, X, ACCESS_EXCLUSIVE);

    assertThat(locks.listGrants()).containsExactly(new LockManager.Grant(a, 0, X, ACCESS_SHARE));
    assertThatThrownBy(() -> locks.release(a, X, ACCESS_EXCLUSIVE))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void deadlockFailsOnlyTheCheckingOwnerAndReportsTheCycle() {
    requestLock(a, X, ACCESS_EXCLUSIVE);
    requestLock(b, Y, ACCESS_EXCLUSIVE);
    LockRequest first = requestLock(a, Y, ACCESS_SHARE);
    LockRequest second = requestLock(b, X, SHARE);
    LockRequest unrelatedRequest = requestLock(c, X, ACCESS_SHARE);
    List.of(c, b, a).forEach(locks::checkDeadlock);

    assertThat(getOutcomes(first, second, unrelatedRequest))
        .containsExactly(WAITING, DEADLOCK, WAITING);
    assertThat(second.createDeadlockError().state().code()).isEqualTo("40P01");
    assertThat(second.createDeadlockError().detail().lines())
        .containsExactly(
            "Process b waits for ShareLock on relation 1 of database 5; blocked by process a.",
            "Process a waits for AccessShareLock on relation 2 of database 5; blocked by process b.");
  }

  @Test
  void softCycleIsResolvedByQueueReordering() {
    requestLock(a, X, ACCESS_SHARE);
    requestLock(c, Y, ACCESS_EXCLUSIVE);
    LockRequest writer = requestLock(b, X, ACCESS_EXCLUSIVE);
    LockRequest behindWriter = requestLock(c, X, ACCESS_SHARE);
    LockRequest closing = requestLock(a, Y, ACCESS_SHARE);
    locks.checkDeadlock(a);

    assertThat(getOutcomes(writer, behindWriter, closing))
        .containsExactly(WAITING, GRANTED, WAITING);
  }

  @Test
  void secondOfTwoConflictingUpgradesFailsWithoutADeadlockCheck() {
    requestLock(a, X, SHARE);
    requestLock(b, X, SHARE);
    LockRequest first = requestLock(a, X, ACCESS_EXCLUSIVE);
    LockRequest second = requestLock(b, X, ACCESS_EXCLUSIVE);

    assertThat(getOutcomes(first, second)).containsExactly(WAITING, DEADLOCK);
    assertThat(locks.listWaiters()).extracting(LockManager.Grant::owner).containsExactly(a);
    assertThat(second.createDeadlockError().detail().lines())
        .containsExactly(
            "Process b waits for AccessExclusiveLock on relation 1 of database 5; blocked by process a.",
            "Process a waits for AccessExclusiveLock on relation 1 of database 5; blocked by process b.");
  }

  @Test
  void lastSoftEdgeOfACycleIsReversedFirst() {
    requestLock(a, X, ACCESS_SHARE);
    requestLock(b, Y, ACCESS_SHARE);
    requestLock(c, X, ACCESS_EXCLUSIVE);
    requestLock(d, Y, ACCESS_EXCLUSIVE);
    LockRequest lastEdge = requestLock(a, Y, ACCESS_SHARE);
    LockRequest firstEdge = requestLock(b, X, ACCESS_SHARE);
    locks.checkDeadlock(b);

    assertThat(getOutcomes(firstEdge, lastEdge)).containsExactly(WAITING, GRANTED);
  }

  @Test
  void capacityCountsLockTagsAndIsFreedOnRelease() {
    requestLock(a, X, SHARE);
    requestLock(a, Y, SHARE);
    assertThat(getOutcomes(requestLock(b, X, SHARE))).containsExactly(GRANTED);
    assertThatThrownBy(() -> requestLock(b, LockTag.ofTransaction(1000), SHARE))
        .isInstanceOfSatisfying(
            SqlException.class,
            e ->
                assertThat(e.describe())
                    .startsWith("ERROR 53200: out of shared memory")
                    .contains("max_locks_per_transaction"));

    locks.releaseAll(a);
    assertThat(getOutcomes(requestLock(b, LockTag.ofTransaction(1000), SHARE)))
        .containsExactly(GRANTED);
  }

  @Test
  void lockStaysHeldDuringTransferToADummyProcess() {
    LockOwner dummy = createOwner("dummy");
    locks.setXid(dummy, 1000);
    requestLock(a, X, ACCESS_EXCLUSIVE);
    LockRequest reader = requestLock(b, X, ACCESS_SHARE);
    locks.transferAll(a, dummy);

    assertThat(locks.listGrants())
        .containsExactly(new LockManager.Grant(dummy, 1000, X, ACCESS_EXCLUSIVE));
    assertThat(getOutcomes(reader, requestLock(a, X, ACCESS_SHARE))).containsOnly(WAITING);
    locks.releaseAll(dummy);
    assertThat(woken).containsExactly("b", "a");
  }

  @Test
  void dummyProcessSharesAnExclusiveLockUntilStartupReleasesIt() {
    LockOwner startup = createOwner("startup");
    LockOwner dummy = createOwner("dummy");
    requestLock(startup, X, ACCESS_EXCLUSIVE);
    LockRequest reader = requestLock(a, X, ACCESS_SHARE);

    locks.recoverLock(dummy, X, ACCESS_EXCLUSIVE, LockManager.HandOver.NONE);
    assertThat(locks.findBlockers(reader)).containsExactly(startup, dummy);
    locks.releaseAll(startup);
    assertThat(locks.findBlockers(reader)).containsExactly(dummy);
  }

  @Test
  void handOverThatResetsTheListsLosesAHolderWhichCanStillRelease() {
    LockOwner dummy = createOwner("dummy");
    requestLock(a, X, ACCESS_SHARE);

    locks.recoverLock(dummy, X, ACCESS_EXCLUSIVE, new LockManager.HandOver(null, true));
    locks.releaseAll(dummy);
    requestLock(b, X, ACCESS_EXCLUSIVE);

    assertThat(locks.isHeldBy(a, X)).isTrue();
    locks.release(a, X, ACCESS_SHARE);
    assertThat(locks.listGrants()).extracting(LockManager.Grant::owner).containsExactly(b);
  }
}

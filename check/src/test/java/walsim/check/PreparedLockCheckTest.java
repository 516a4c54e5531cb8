package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Session;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.runtime.ThreadHandle;

class PreparedLockCheckTest extends CheckFixture {
  private LockOwner preparedOwner;

  @BeforeEach
  void prepareTransactionWithLock() {
    beginTransaction();
    session.lockTable("t", LockMode.ACCESS_EXCLUSIVE, true);
    sql.prepare("p");
    preparedOwner = engine.lockManager().listGrants().get(0).owner();
  }

  /** Returns once the check waits in the lock's queue. */
  private ThreadHandle startCheckAndAwaitLockWait() {
    Session watcher = engine.connect("watcher");
    ThreadHandle task =
        engine
            .runtime()
            .spawn("watcher", () -> createPreparedLockCheck(List.of()).checkOneLock(watcher));
    node.waitUntil(() -> node.hasReachedInjectionPoint("session-awaits-lock"));
    return task;
  }

  @Test
  void lockThatIsHeldUntilTheCommitPasses() {
    ThreadHandle watcher = startCheckAndAwaitLockWait();
    sql.finishPrepared("p", true);
    watcher.join();
    assertThat(listFailedChecks()).isEmpty();
  }

  @Test
  void releaseFollowedByImmediateRegrantIsViolation() {
    ThreadHandle watcher = startCheckAndAwaitLockWait();
    engine.lockManager().release(preparedOwner, table.lockTag(), LockMode.ACCESS_EXCLUSIVE);
    engine
        .lockManager()
        .recoverLock(
            preparedOwner, table.lockTag(), LockMode.ACCESS_EXCLUSIVE, LockManager.HandOver.NONE);
    watcher.join();
    assertThat(listFailedChecks()).containsExactly("prepared-lock-never-free");
  }

  @Test
  void missingLockIsReportedOnce() {
    engine.lockManager().releaseAll(preparedOwner);
    PreparedLockCheck check = createPreparedLockCheck(List.of());
    check.checkOneLock(session);
    check.checkOneLock(session);
    assertThat(listFailedChecks()).containsExactly("prepared-lock-never-free");
  }

  @Test
  void lockMayBeMissingAfterAStartFromAShutdownCheckpoint() {
    engine.lockManager().releaseAll(preparedOwner);
    createPreparedLockCheck(engine.preparedTransactions().list()).checkOneLock(session);
    assertThat(listFailedChecks()).isEmpty();
  }
}
